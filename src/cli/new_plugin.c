#include "cli/new_plugin.h"

#include "session/files.h"

#include <limits.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD_BYTES LETTERS "0123456789_"

enum {
    LONGEST_NAME = 64
};

/* In these texts ` stands for the plugin's name, and ~ for the path of this program. */
static const char source[] =
    "#include <trotter/udf.h>\n"
    "\n"
    "static TrValue greet(TrCall *call, const TrValue *args)\n"
    "{\n"
    "    if (args[0].length == 0)\n"
    "        return tr_warn(call, \"an empty name became null\", args[0]);\n"
    "    return tr_printf(call, \"Hello, %s!\", tr_c_string(call, args[0]));\n"
    "}\n"
    "\n"
    "static const TrFunction functions[] = {\n"
    "    { .name = \"Greet\",\n"
    "      .takes = \"name:chararray\",\n"
    "      .returns = \"chararray\",\n"
    "      .summary = \"A greeting for someone.\",\n"
    "      .flags = TR_PURE | TR_SKIP_NULLS,\n"
    "      .eval = greet },\n"
    "    { 0 }, /* Ends the table. */\n"
    "};\n"
    "\n"
    "TR_PLUGIN(.functions = functions)\n";

static const char makefile[] =
    "TROTTER ?= ~\n"
    "CFLAGS ?= -O2 -g -Wall -Wextra\n"
    "\n"
    "# The header lies beside the program, or else where pkg-config says.\n"
    "PROGRAM = $(shell realpath \"$$(command -v '$(TROTTER)')\")\n"
    "HEADER = -I\"$$(dirname '$(PROGRAM)')/../include\" \\\n"
    "         $(shell pkg-config --cflags trotter 2>/dev/null)\n"
    "\n"
    "`.so: `.c\n"
    "\t$(CC) -shared -fPIC -fvisibility=hidden $(HEADER) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \\\n"
    "\t    -o $@ $^ -lm $(LDLIBS)\n"
    "\n"
    "run: `.so\n"
    "\t'$(TROTTER)' `.pig\n"
    "\n"
    "clean:\n"
    "\trm -f `.so\n"
    "\n"
    ".PHONY: run clean\n";

static const char script[] = "REGISTER '`.so';\n"
                             "\n"
                             "people = LOAD 'names.txt' AS (name:chararray);\n"
                             "greetings = FOREACH people GENERATE Greet(name);\n"
                             "DUMP greetings;\n";

typedef struct Template {
    const char *path;
    const char *text;
} Template;

static const Template templates[] = {
    { "`/`.c", source },
    { "`/Makefile", makefile },
    { "`/`.pig", script },
    { "`/names.txt", "Ada\nGrace\n" },
};

static void fill_in(Buffer *out, const char *text, const char *name, const char *program)
{
    for (; *text; text++) {
        if (*text == '`' || *text == '~')
            buffer_add_text(out, *text == '`' ? name : program);
        else
            buffer_add(out, text, 1);
    }
}

/* A path that make or the shell would read as code is left for PATH to find. */
static const char *find_program(char path[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0 && !strpbrk(path, "'$#\\\n") ? path : "trotter";
}

static bool write_template(Template template, const char *name, const char *program, Error *err)
{
    Buffer path = { 0 };
    Buffer text = { 0 };
    fill_in(&path, template.path, name, program);
    fill_in(&text, template.text, name, program);
    const char *file = buffer_text(&path);
    bool written = path.failed || text.failed ? error_no_memory(err) : files_save(file, &text, err);
    buffer_free(&path);
    buffer_free(&text);
    return written;
}

bool new_plugin(const char *name, Buffer *out, Error *err)
{
    if (!strspn(name, LETTERS) || name[strspn(name, WORD_BYTES "-")] ||
        strlen(name) > LONGEST_NAME) {
        error_set(err, ERROR_USAGE, NOWHERE, "\"%s\" cannot be the name of a plugin", name);
        return error_hint(err, "Start with a letter, and use at most %d letters, digits, _ and -.",
                          LONGEST_NAME);
    }
    if (mkdir(name, 0777) != 0)
        return error_system(err, "cannot make the folder \"%s\"", name);
    char room[PATH_MAX];
    const char *program = find_program(room);
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (!write_template(templates[i], name, program, err)) {
            files_remove(name, &(Error){ 0 });
            return false;
        }
    }
    fill_in(out, "Wrote a plugin in `/`.c. To build it and run `/`.pig:\n\n    make -C ` run\n",
            name, program);
    return true;
}
