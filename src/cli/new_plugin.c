#include "cli/new_plugin.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD_BYTES LETTERS "0123456789_"

enum {
    LONGEST_NAME = 64
};

/* The files of packaging/new-plugin, in which ` stands for the plugin's name, and ~ for the path of
 * this program. */
extern const char new_plugin_source[], new_plugin_makefile[], new_plugin_script[];

typedef struct Template {
    const char *suffix; /* Follows the plugin's name, if it starts with a dot. */
    const char *text;
} Template;

static const Template templates[] = {
    { ".c", new_plugin_source },
    { "Makefile", new_plugin_makefile },
    { ".pig", new_plugin_script },
    { "names.txt", "Ada\nGrace\n" },
    { 0 },
};

static void fill_in(FILE *out, const char *text, const char *name, const char *program)
{
    for (; *text; text++) {
        if (*text == '`' || *text == '~')
            fputs(*text == '`' ? name : program, out);
        else
            fputc(*text, out);
    }
}

/* A path that make or the shell would read as code is left for PATH to find. */
static const char *find_program(char path[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0 && !strpbrk(path, "'$#\\\n") ? path : "trotter";
}

static const char *path_of(const Template *template, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s", name, template->suffix[0] == '.' ? name : "",
             template->suffix);
    return path;
}

static bool write_template(const Template *template, const char *name, const char *program)
{
    char path[PATH_MAX];
    FILE *file = fopen(path_of(template, name, path), "wx");
    if (!file)
        return false;
    fill_in(file, template->text, name, program);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

TrStatus new_plugin(TrSession *session, const char *name)
{
    if (!strspn(name, LETTERS) || name[strspn(name, WORD_BYTES "-")] || strlen(name) > LONGEST_NAME)
        return tr_complain(session, TR_BAD_USAGE,
                           "Start with a letter, and use at most 64 letters, digits, _ and -.",
                           "\"%s\" cannot be the name of a plugin", name);
    if (mkdir(name, 0777) != 0)
        return tr_complain(session, TR_RUN_FAILED, NULL, "cannot make the folder \"%s\": %s", name,
                           strerror(errno));
    char room[PATH_MAX];
    const char *program = find_program(room);
    for (const Template *template = templates; template->text; template ++) {
        if (write_template(template, name, program))
            continue;
        int cause = errno;
        for (const Template *made = templates; made->text; made++)
            unlink(path_of(made, name, room));
        rmdir(name);
        return tr_complain(session, TR_RUN_FAILED, NULL, "cannot write \"%s\": %s",
                           path_of(template, name, room), strerror(cause));
    }
    fill_in(stdout, "Wrote a plugin in `/`.c. To build it and run `/`.pig:\n\n    make -C ` run\n",
            name, program);
    return TR_OK;
}
