/* agents.c - Browser(agent): the name of the browser that sent a User-Agent header. */
#include <trotter/udf.h>

/* The first mark that a header holds decides. Edge also claims to be Chrome, and Chrome Safari. */
static const struct {
    const char *mark;
    const char *name;
} browsers[] = {
    { "bot/", "robot" },       { "Edg/", "Edge" },      { "Chrome/", "Chrome" },
    { "Firefox/", "Firefox" }, { "Safari/", "Safari" },
};

/* A text has a length and no NUL after it, so strstr will not do. */
static bool holds(TrValue text, const char *mark)
{
    size_t length = strlen(mark);
    for (size_t at = 0; at + length <= text.length; at++) {
        if (memcmp(text.as.text + at, mark, length) == 0)
            return true;
    }
    return false;
}

static TrValue browser(TrCall *call, const TrValue *args)
{
    for (size_t i = 0; i < sizeof browsers / sizeof *browsers; i++) {
        if (args[0].type != TR_NULL && holds(args[0], browsers[i].mark))
            return tr_text(call, browsers[i].name, strlen(browsers[i].name));
    }
    return tr_text(call, "other", strlen("other"));
}

static const TrFunction functions[] = {
    { .name = "Browser",
      .takes = "agent:chararray",
      .returns = "chararray",
      .flags = TR_PURE,
      .eval = browser,
      .summary = "The browser that a User-Agent header names." },
    { 0 },
};

TR_PLUGIN(.functions = functions)
