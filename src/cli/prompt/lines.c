#include "cli/prompt/lines.h"

#include <sys/param.h>
#include <wchar.h>

static const wchar_t *line_start(const LineInfoW *info, const wchar_t *at)
{
    while (at > info->buffer && at[-1] != L'\n')
        at--;
    return at;
}

static const wchar_t *line_end(const LineInfoW *info, const wchar_t *at)
{
    while (at < info->lastchar && *at != L'\n')
        at++;
    return at;
}

static long indent(const LineInfoW *info, const wchar_t *start)
{
    return start == info->buffer ? (long)strlen(FIRST_PROMPT) : 0;
}

bool lines_move(EditLine *line, bool up)
{
    const LineInfoW *info = el_wline(line);
    const wchar_t *start = line_start(info, info->cursor);
    const wchar_t *end = line_end(info, info->cursor);
    if (up ? start == info->buffer : end == info->lastchar)
        return false;
    const wchar_t *other = up ? line_start(info, start - 1) : end + 1;
    long column = MAX(indent(info, start) + (info->cursor - start) - indent(info, other), 0);
    el_cursor(line, (int)(other + MIN(column, line_end(info, other) - other) - info->cursor));
    return true;
}

/* The screen's rows above the cursor that hold the entry, or 0 if that is not certain. A line
 * with no tab is at most as wide as it has bytes. */
static size_t rows_above(EditLine *line, const PromptEntry *entry)
{
    int columns = 0;
    char *moves_up = NULL;
    el_get(line, EL_GETTC, "co", &columns);
    el_get(line, EL_GETTC, "up", &moves_up);
    const LineInfo *info = el_line(line);
    size_t room = (size_t)MAX(columns - (int)strlen(FIRST_PROMPT), 0);
    if (entry->interrupted || !moves_up || strchr(entry->text, '\t') || !info || !info->buffer ||
        (size_t)(info->lastchar - info->buffer) >= room)
        return 0;
    size_t rows = 0;
    for (const char *at = entry->text; *at; rows++) {
        size_t length = strcspn(at, "\n");
        if (length >= room)
            return 0;
        at += length + (at[length] != '\0');
    }
    return rows;
}

bool lines_take_back(EditLine *line, PromptEntry *entry, FILE *screen)
{
    size_t rows = rows_above(line, entry);
    const LineInfoW *info = el_wline(line);
    int offset = (int)(info->cursor - info->buffer);
    el_cursor(line, -offset);
    bool taken = el_insertstr(line, entry->text) == 0;
    el_cursor(line, offset);
    if (!taken)
        return false;
    entry->text[0] = '\0';
    entry->length = 0;
    entry->interrupted = false;
    if (rows > 0)
        fprintf(screen, "\r\033[%zuA\033[J", rows);
    else
        fputc('\n', screen);
    el_set(line, EL_REFRESH);
    return true;
}
