/* glob.c - braces are spelled out first, and each spelling is then matched part by part. Only the
 * folders under a wildcard are listed, as a listing on an object store is slow. */
#include "fs/glob.h"

#include "base/interrupt.h"

#include <fnmatch.h>
#include <locale.h>

typedef struct GlobSearch {
    FileEntries *matches;
    Arena *arena;  /* For the matches. */
    Arena scratch; /* For listings. */
    char path[PATH_MAX];
} GlobSearch;

const char *glob_member_end(const char *at)
{
    for (size_t depth = 0; *at && (depth > 0 || !strchr(",}", *at)); at++) {
        depth += *at == '{';
        depth -= *at == '}';
        at += *at == '\\' && at[1];
    }
    return at;
}

const char *glob_closing_brace(const char *open)
{
    do {
        open = glob_member_end(open + 1);
    } while (*open == ',');
    return open;
}

static bool is_absent(void)
{
    return errno == ENOENT || errno == ENOTDIR;
}

static bool add_match(GlobSearch *search, const char *path, const TrFileInfo *info)
{
    FileEntry match = { arena_text(search->arena, path, strlen(path)),
                        info ? arena_copy(search->arena, info, sizeof *info) : NULL };
    return (!info || match.info) && file_entries_add(search->matches, match, search->arena);
}

/* The first `length` bytes of search->path have been matched, and `rest` has not. */
static bool match_parts(GlobSearch *search, size_t length, const char *rest)
{
    char *path = search->path;
    const char *part = rest;
    size_t folder = length;
    for (; *rest && !strchr("*?[", *rest) && length + 1 < PATH_MAX; rest++) {
        rest += *rest == '\\' && rest[1];
        path[length++] = *rest;
        if (*rest == '/') {
            part = rest + 1;
            folder = length;
        }
    }
    errno = interrupt_signal() ? EINTR : ENAMETOOLONG;
    if (interrupt_signal() || length + 1 >= PATH_MAX)
        return false;
    path[*rest ? folder - (folder > 1) : length] = '\0';
    if (!*rest)
        return fs_stat(path, false, &(TrFileInfo){ 0 }) ? add_match(search, path, NULL)
                                                        : is_absent();
    rest = part + strcspn(part, "/");
    ArenaMark mark = arena_mark(&search->scratch);
    const char *wanted = arena_text(&search->scratch, part, (size_t)(rest - part));
    FileEntries entries = { 0 };
    bool going =
        wanted && (fs_list(folder ? path : ".", &entries, &search->scratch) || is_absent());
    for (const FileEntry *entry = entries.at; going && entries.count-- > 0; entry++) {
        if (fnmatch(wanted, path_base_name(entry->path), FNM_PERIOD) != 0)
            continue;
        size_t matched = (size_t)snprintf(path, PATH_MAX, "%s", entry->path);
        going = *rest ? match_parts(search, matched, rest)
                      : add_match(search, entry->path, entry->info);
    }
    arena_rewind(&search->scratch, mark);
    return going;
}

/* `pattern` has no braces to spell out before `from`. */
static bool match_spellings(GlobSearch *search, size_t literal, const char *pattern, size_t from)
{
    const char *open = pattern + from;
    while (*open && *open != '{')
        open += 1 + (*open == '\\' && open[1]);
    const char *close = *open ? glob_closing_brace(open) : open;
    if (!*close) {
        snprintf(search->path, PATH_MAX, "%.*s", (int)literal, pattern);
        return match_parts(search, literal, pattern + literal);
    }
    bool going = true;
    for (const char *at = open; going && at < close;) {
        const char *member = at + 1;
        at = glob_member_end(member);
        ArenaMark mark = arena_mark(&search->scratch);
        const char *one = arena_printf(&search->scratch, "%.*s%.*s%s", (int)(open - pattern),
                                       pattern, (int)(at - member), member, close + 1);
        going = one && match_spellings(search, literal, one, (size_t)(open - pattern));
        arena_rewind(&search->scratch, mark);
    }
    return going;
}

bool glob_match(const char *pattern, size_t literal, FileEntries *matches, Arena *arena)
{
    GlobSearch search = { .matches = matches, .arena = arena };
    TrFileInfo info;
    *matches = (FileEntries){ 0 };
    if (fs_stat(pattern, false, &info))
        return add_match(&search, pattern, info.kind == TR_KIND_LINK ? NULL : &info);
    /* A server that has failed is not asked again. In a URL, "?" may start a query. */
    if (!strpbrk(pattern + literal, GLOB_MARKS) || (path_root_length(pattern) && !is_absent()))
        return is_absent();
    /* In any locale, `?` and a class match one UTF-8 character. */
    locale_t utf8 = strpbrk(pattern, "?[") ? newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) : NULL;
    locale_t usual = uselocale(utf8);
    bool searched = match_spellings(&search, literal, pattern, literal);
    int cause = errno;
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    arena_free(&search.scratch);
    file_entries_sort(matches);
    size_t kept = 0;
    for (size_t i = 0; i < matches->count; i++) { /* Braces that overlap match a path twice. */
        if (!kept || strcmp(matches->at[i].path, matches->at[kept - 1].path) != 0)
            matches->at[kept++] = matches->at[i];
    }
    matches->count = kept;
    errno = cause;
    return searched;
}
