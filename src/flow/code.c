#include "flow/code.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BETWEEN_WORDS " \t\r\n'\"`;,()<>|&=\\"
#define CODE "*.@(pig|macro|py|jar|so|sh|pl|rb|awk)"
#define NAMES_MORE_CODE "*.@(pig|macro|sh)"

static void add_words(FlowCode *code, const char *text, const char *beside);

static bool is_like(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* The digest leaves out the path, so that a tree can be moved. */
static void add_file(FlowCode *code, const char *path)
{
    char resolved[PATH_MAX];
    struct stat file;
    if (!realpath(path, resolved) || stat(resolved, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    for (size_t i = 0; i < code->seen_count; i++) {
        if (strcmp(code->seen[i], resolved) == 0)
            return;
    }
    code->seen = lasting_grow(code->seen, code->seen_count, sizeof *code->seen);
    code->seen[code->seen_count++] = lasting_printf("%s", resolved);
    FlowDigest contents;
    if (SHA256File(path, contents.hex))
        digest_add(code->digest, contents.hex);
    size_t length;
    const char *text = is_like(NAMES_MORE_CODE, path) ? lasting_file(path, &length) : NULL;
    if (text)
        add_words(code, text, lasting_printf("%s", path));
}

/* REGISTER takes globs. */
static void add_matches(FlowCode *code, const char *pattern)
{
    glob_t matches = { 0 };
    if (glob(pattern, 0, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++)
            add_file(code, matches.gl_pathv[i]);
    }
    globfree(&matches);
}

static void add_name(FlowCode *code, const char *name, const char *beside)
{
    const char *slash = strrchr(beside, '/');
    add_matches(code, name);
    if (slash && name[0] != '/')
        add_matches(code, lasting_printf("%.*s/%s", (int)(slash - beside), beside, name));
    /* A plugin stands in for the jar of its name. */
    if (is_like("*.jar", name))
        add_name(code, lasting_printf("%.*s.so", (int)(strrchr(name, '.') - name), name), beside);
}

static void add_words(FlowCode *code, const char *text, const char *beside)
{
    while (*(text += strspn(text, BETWEEN_WORDS))) {
        char word[PATH_MAX];
        size_t length = strcspn(text, BETWEEN_WORDS);
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (is_like(CODE, word))
            add_name(code, word, beside);
        text += length;
    }
}

void code_add_named(FlowCode *code, const char *text)
{
    add_words(code, text, code->script);
}
