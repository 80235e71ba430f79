#include "session/properties.h"

#include "fs/fs.h"
#include "syntax/script.h"

#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>

#define BLANKS " \t\f"
#define LINE_ENDS "\r\n"

bool properties_set(Settings *settings, Property property, Arena *arena, Error *err)
{
    return ARENA_PUSH(arena, settings->properties, settings->property_count, property, err);
}

/* Decodes what follows a backslash, and returns the place after it. */
static const char *read_escape(const char *at, char **out)
{
    static const char controls[] = { ['t'] = '\t', ['n'] = '\n', ['r'] = '\r', ['f'] = '\f' };
    if (*at == '\r' || *at == '\n') {
        at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
        return at + strspn(at, BLANKS);
    }
    if (*at == 'u' && strspn(at + 1, "0123456789abcdefABCDEF") >= 4) {
        char digits[] = { at[1], at[2], at[3], at[4], '\0' };
        int length = u8_uctomb((uint8_t *)*out, (ucs4_t)strtoul(digits, NULL, 16), 3);
        if (length > 0) {
            *out += length;
            return at + 5;
        }
    }
    unsigned char letter = (unsigned char)*at;
    if (!letter)
        return at;
    *(*out)++ = letter < sizeof controls && controls[letter] ? controls[letter] : *at;
    return at + 1;
}

/* Copies a key or value to `*out`, with a NUL, and returns the place after it. */
static const char *read_until(const char *at, const char *stops, char **out)
{
    while (!strchr(stops, *at)) {
        if (*at == '\\')
            at = read_escape(at + 1, out);
        else
            *(*out)++ = *at++;
    }
    *(*out)++ = '\0';
    return at;
}

bool properties_load(Settings *settings, const char *path, Arena *arena, Error *err)
{
    const Source *source = script_load(arena, path, err);
    if (!source)
        return false;
    /* At worst each byte is a line, and gains two NULs. */
    char *out = arena_alloc(arena, 3 * source->length);
    if (!out)
        return error_no_memory(err);
    for (const char *at = source->text; *(at += strspn(at, BLANKS LINE_ENDS));) {
        if (*at == '#' || *at == '!') {
            at += strcspn(at, LINE_ENDS);
            continue;
        }
        Property property = { .key = out };
        at = read_until(at, "=:" BLANKS LINE_ENDS, &out);
        at += strspn(at, BLANKS);
        at += *at == '=' || *at == ':';
        property.value = out;
        at = read_until(at + strspn(at, BLANKS), LINE_ENDS, &out);
        if (!properties_set(settings, property, arena, err))
            return false;
    }
    return true;
}

bool properties_define(Settings *settings, const char *pair, Arena *arena, Error *err)
{
    size_t length = strcspn(pair, "=");
    Property property = { arena_text(arena, pair, length), pair + length + (pair[length] == '=') };
    return property.key ? properties_set(settings, property, arena, err) : error_no_memory(err);
}

/* Loads the file of that name, if there is one in the folder that the variable names. */
static bool load_if_present(Settings *settings, const char *variable, const char *name,
                            Arena *arena, Error *err)
{
    const char *folder = getenv(variable);
    if (!folder || !*folder)
        return true;
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    if (!path)
        return error_no_memory(err);
    return !fs_exists(path) || properties_load(settings, path, arena, err);
}

bool properties_inherit(Settings *settings, Arena *arena, Error *err)
{
    if (!load_if_present(settings, "HOME", ".pigrc", arena, err) ||
        !load_if_present(settings, "PIG_CONF_DIR", "pig.properties", arena, err))
        return false;
    /* Apache Pig's launcher cuts the variable at blanks, and gives quotes no meaning. */
    const char *at = getenv("PIG_OPTS");
    for (size_t length; at && *(at += strspn(at, BLANKS LINE_ENDS)); at += length) {
        length = strcspn(at, BLANKS LINE_ENDS);
        if (strncmp(at, "-D", 2) != 0)
            continue;
        const char *pair = arena_text(arena, at + 2, length - 2);
        if (!pair)
            return error_no_memory(err);
        if (!properties_define(settings, pair, arena, err))
            return false;
    }
    return true;
}
