/* An eval function: Initials('Ada King Lovelace') is 'AKL'. */
#include <trotter/udf.h>

static TrValue initials(TrCall *call, const TrValue *args)
{
    const char *name = args[0].as.text; /* UTF-8, with no NUL after it. */
    char *letters = tr_alloc(call, args[0].length);
    size_t count = 0;
    bool in_initial = false;
    for (size_t i = 0; letters && i < args[0].length; i++) {
        if ((name[i] & 0xC0) != 0x80) /* A character starts here. */
            in_initial = name[i] != ' ' && (i == 0 || name[i - 1] == ' ');
        if (in_initial)
            letters[count++] = name[i];
    }
    return tr_text(call, letters, count);
}

static const TrFunction functions[] = {
    { .name = "Initials",
      .takes = "name:chararray",
      .returns = "chararray",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = initials },
    { 0 },
};

TR_PLUGIN(.package = "com.example", .functions = functions)
