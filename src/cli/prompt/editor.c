#include "cli/prompt/editor.h"

#include "cli/prompt/lines.h"
#include "cli/signals.h"

#include <errno.h>
#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uniwidth.h>
#include <wchar.h>

enum {
    HISTORY_ENTRIES = 1000,
    USUAL_COLUMNS = 80,
    MOST_LISTED = 100, /* Candidates for completion. */
};

/* Between these two, the terminal marks pasted text, so that a tab in it completes nothing. */
#define MARK_PASTES "\033[?2004h"
#define STOP_MARKING_PASTES "\033[?2004l"

struct Editor {
    TrSession *session;
    EditLine *line;
    History *history;
    char history_path[PATH_MAX]; /* Empty if there is nowhere to keep it. */
    FILE *screen;
    locale_t utf8; /* libedit decodes by the locale, whereas our text is always UTF-8. */
    sigset_t usual_signals;
    PromptEntry *entry; /* While a line is being read. */
    bool pasting;
};

static Editor *editor_of(EditLine *line)
{
    void *editor;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static char *prompt_text(EditLine *line)
{
    const PromptEntry *entry = editor_of(line)->entry;
    return entry && entry->length > 0 ? LATER_PROMPT : FIRST_PROMPT;
}

/* ---- Keys ---- */

static void wake_up(int signal_number)
{
    (void)signal_number;
}

static void set_paste_marks(const Editor *editor, const char *request)
{
    const char *kind = getenv("TERM");
    if (isatty(STDIN_FILENO) && isatty(fileno(editor->screen)) &&
        !(kind && strcmp(kind, "dumb") == 0))
        fputs(request, editor->screen);
    fflush(editor->screen);
}

/* After the window has changed its size, or the process has been suspended and continued. */
static void redraw(Editor *editor)
{
    if (!isatty(STDIN_FILENO))
        return;
    el_set(editor->line, EL_PREP_TERM, 0);
    el_set(editor->line, EL_PREP_TERM, 1);
    el_resize(editor->line);
    set_paste_marks(editor, MARK_PASTES);
    fputc('\r', editor->screen);
    editor->entry->interrupted = true;
    el_set(editor->line, EL_REFRESH);
}

/* Signals are let in only while this waits, so none can slip by unnoticed just before it. */
static int read_byte(Editor *editor, char *byte)
{
    while (!signals_pending()) {
        struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
        ssize_t got =
            ppoll(&input, 1, NULL, &editor->usual_signals) < 0 ? -1 : read(STDIN_FILENO, byte, 1);
        if (got >= 0)
            return (int)got;
        if (errno != EINTR && errno != EAGAIN) {
            editor->entry->failure = errno;
            break;
        }
        if (!signals_pending())
            redraw(editor);
    }
    return -1;
}

/* A byte that is not UTF-8 shows as U+FFFD, where libedit's own reader would drop it unseen. */
static int read_character(EditLine *line, wchar_t *character)
{
    mbstate_t state = { 0 };
    for (;;) {
        char byte;
        int got = read_byte(editor_of(line), &byte);
        if (got <= 0)
            return got;
        size_t decoded = mbrtowc(character, &byte, 1, &state);
        if (decoded == (size_t)-1)
            *character = 0xFFFD;
        if (decoded != (size_t)-2)
            return 1;
    }
}

static unsigned char start_paste(EditLine *line, int key)
{
    (void)key;
    editor_of(line)->pasting = true;
    return CC_NORM;
}

static unsigned char end_paste(EditLine *line, int key)
{
    (void)key;
    editor_of(line)->pasting = false;
    return CC_NORM;
}

/* One of our functions cannot call one of libedit's, so it presses a key that no terminal has. */
#define OLDER_ENTRY "[901~"
#define NEWER_ENTRY "[902~"

static unsigned char go_up(EditLine *line, int key)
{
    (void)key;
    Editor *editor = editor_of(line);
    if (lines_move(line, true))
        return CC_CURSOR;
    if (editor->entry->length == 0) {
        el_wpush(line, L"\033" OLDER_ENTRY);
        return CC_NORM;
    }
    return lines_take_back(line, editor->entry, editor->screen) && lines_move(line, true)
               ? CC_CURSOR
               : CC_ERROR;
}

static unsigned char go_down(EditLine *line, int key)
{
    (void)key;
    if (lines_move(line, false))
        return CC_CURSOR;
    el_wpush(line, L"\033" NEWER_ENTRY);
    return CC_NORM;
}

static unsigned char break_line(EditLine *line, int key)
{
    (void)key;
    return el_insertstr(line, "\n") == 0 ? CC_REFRESH : CC_ERROR;
}

/* ---- Completion ---- */

static size_t word_width(const char *word)
{
    return (size_t)u8_strwidth((const uint8_t *)word, "UTF-8");
}

static void list_candidates(Editor *editor, const TrCompletions *found)
{
    size_t count = MIN(found->count, MOST_LISTED);
    size_t widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = MAX(widest, word_width(found->words[i]));
    struct winsize size = { 0 };
    ioctl(fileno(editor->screen), TIOCGWINSZ, &size);
    size_t across = MAX((size.ws_col ? size.ws_col : USUAL_COLUMNS) / (widest + 2), 1);
    for (size_t i = 0; i < count; i++) {
        size_t gap = i % across ? widest + 2 - word_width(found->words[i - 1]) : 0;
        fprintf(editor->screen, "%s%*s", i % across ? "" : "\n", (int)gap, "");
        tr_print_escaped(editor->screen, found->words[i]);
    }
    if (count < found->count)
        fprintf(editor->screen, "\nand %zu more", found->count - count);
    fputc('\n', editor->screen);
    editor->entry->interrupted |= editor->entry->length > 0;
    el_set(editor->line, EL_REFRESH);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static size_t common_length(const TrCompletions *found)
{
    const char *first = found->words[0];
    const char *last = found->words[found->count - 1];
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    while (length > 0 && continues_character(first[length]))
        length--;
    return length;
}

static unsigned char apply_completions(Editor *editor, const TrCompletions *found,
                                       const char *typed)
{
    if (found->count == 0)
        return CC_ERROR;
    size_t length = common_length(found);
    if (found->count > 1 && length <= strlen(typed)) {
        list_candidates(editor, found);
        return CC_NORM;
    }
    char *word;
    if (asprintf(&word, "%.*s%s", (int)length, found->words[0],
                 found->count == 1 ? found->after : "") < 0)
        return CC_ERROR;
    int characters = 0;
    for (const char *byte = typed; *byte; byte++)
        characters += !continues_character(*byte);
    el_deletestr(editor->line, characters);
    el_insertstr(editor->line, word);
    free(word);
    return CC_REFRESH;
}

/* Where a terminal does not mark pastes, keys that are already waiting give one away. */
static bool tab_is_text(const Editor *editor, const LineInfo *line)
{
    const char *newline = memrchr(line->buffer, '\n', (size_t)(line->cursor - line->buffer));
    const char *start = newline ? newline + 1 : line->buffer;
    bool indents = start + strspn(start, " \t") >= line->cursor;
    bool keys_wait = poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) > 0;
    return editor->pasting || (indents && (newline || editor->entry->length > 0)) ||
           (keys_wait && (indents || strchr(" \t',=;()", line->cursor[-1])));
}

static unsigned char complete_word(EditLine *line, int key)
{
    (void)key;
    Editor *editor = editor_of(line);
    const LineInfo *info = el_line(line);
    if (!info || !info->buffer)
        return CC_ERROR;
    if (tab_is_text(editor, info))
        return el_insertstr(line, "\t") == 0 ? CC_REFRESH : CC_ERROR;
    char *text;
    if (asprintf(&text, "%s%.*s", editor->entry->text ? editor->entry->text : "",
                 (int)(info->cursor - info->buffer), info->buffer) < 0)
        return CC_ERROR;
    const TrCompletions *found = tr_complete(editor->session, text);
    unsigned char outcome = apply_completions(editor, found, text + found->start);
    free(text);
    return outcome;
}

/* ---- History ---- */

static void open_history(Editor *editor)
{
    const char *chosen = getenv("TROTTER_HISTORY");
    const char *home = getenv("HOME");
    if (chosen)
        snprintf(editor->history_path, sizeof editor->history_path, "%s", chosen);
    else if (home && *home)
        snprintf(editor->history_path, sizeof editor->history_path, "%s/.trotter_history", home);
    if (!isatty(STDIN_FILENO))
        editor->history_path[0] = '\0';
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    history(editor->history, &event, H_LOAD, editor->history_path);
}

/* The file is read afresh, so that shells that are open together do not undo each other. */
static void save_entry(const char *path, const char *entry)
{
    History *all = history_init();
    if (!all)
        return;
    HistEvent event;
    history(all, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(all, &event, H_SETUNIQUE, 1);
    struct stat status;
    bool is_new = stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0);
    if (is_new || history(all, &event, H_LOAD, path) >= 0) {
        history(all, &event, H_ENTER, entry);
        history(all, &event, H_SAVE, path);
    }
    history_end(all);
}

void editor_remember(Editor *editor, const char *entry, size_t length)
{
    while (length > 0 && strchr(" \t\r\n", entry[length - 1]))
        length--;
    char *trimmed = length ? strndup(entry, length) : NULL;
    if (!trimmed)
        return;
    locale_t outer = uselocale(editor->utf8);
    HistEvent event;
    history(editor->history, &event, H_ENTER, trimmed);
    if (editor->history_path[0])
        save_entry(editor->history_path, tr_mask_secrets(trimmed));
    uselocale(outer);
    free(trimmed);
}

/* ---- Reading ---- */

static void configure(Editor *editor)
{
    EditLine *line = editor->line;
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, prompt_text);
    el_set(line, EL_HIST, history, editor->history);
    el_wset(line, EL_GETCFN, read_character);
    /* The narrow form of this call leaks its texts. */
    el_wset(line, EL_ADDFN, L"complete", L"Complete a name", complete_word);
    el_wset(line, EL_ADDFN, L"start-paste", L"Take tabs as text", start_paste);
    el_wset(line, EL_ADDFN, L"end-paste", L"Take tabs as keys", end_paste);
    el_wset(line, EL_ADDFN, L"go-up", L"Go to the line or entry above", go_up);
    el_wset(line, EL_ADDFN, L"go-down", L"Go to the line or entry below", go_down);
    el_wset(line, EL_ADDFN, L"break-line", L"Insert a line break", break_line);
    static const char *const keys[][2] = {
        { "\\e[A", "go-up" },
        { "\\eOA", "go-up" },
        { "\\e[B", "go-down" },
        { "\\eOB", "go-down" },
        { "\\e" OLDER_ENTRY, "ed-prev-history" },
        { "\\e" NEWER_ENTRY, "ed-next-history" },
        { "\\e^J", "break-line" },
        { "\\e^M", "break-line" },
        { "^I", "complete" },
        { "\\e[200~", "start-paste" },
        { "\\e[201~", "end-paste" },
        { "^R", "em-inc-search-prev" },
        { "^W", "ed-delete-prev-word" },
        { "\\e[3~", "ed-delete-next-char" },
        { "\\e[1~", "ed-move-to-beg" },
        { "\\e[4~", "ed-move-to-end" },
        { "\\e[1;5D", "ed-prev-word" },
        { "\\e[1;5C", "em-next-word" },
    };
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        el_set(line, EL_BIND, keys[i][0], keys[i][1], NULL);
    el_source(line, NULL);
}

Editor *editor_new(TrSession *session)
{
    Editor *editor = calloc(1, sizeof *editor);
    if (editor) {
        editor->session = session;
        editor->screen = isatty(STDOUT_FILENO) ? stdout : stderr;
        editor->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    }
    if (editor && editor->utf8) {
        locale_t outer = uselocale(editor->utf8);
        editor->history = history_init();
        editor->line = el_init("trotter", stdin, editor->screen, stderr);
        if (editor->history && editor->line) {
            open_history(editor);
            configure(editor);
        }
        uselocale(outer);
    }
    if (editor && editor->history && editor->line)
        return editor;
    int cause = errno;
    editor_free(editor);
    errno = cause;
    return NULL;
}

void editor_free(Editor *editor)
{
    if (!editor)
        return;
    if (editor->line)
        el_end(editor->line);
    if (editor->history)
        history_end(editor->history);
    if (editor->utf8)
        freelocale(editor->utf8);
    free(editor);
}

static void start_reading(Editor *editor)
{
    static const int awaited[] = { SIGINT, SIGTERM, SIGHUP, SIGWINCH, SIGCONT };
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&held, awaited[i]);
    pthread_sigmask(SIG_BLOCK, &held, &editor->usual_signals);
    signal(SIGWINCH, wake_up);
    signal(SIGCONT, wake_up);
    set_paste_marks(editor, MARK_PASTES);
    /* libedit would do this after the prompt, and a key typed between the two would echo twice. */
    el_set(editor->line, EL_PREP_TERM, 1);
}

static void stop_reading(Editor *editor)
{
    set_paste_marks(editor, STOP_MARKING_PASTES);
    signal(SIGWINCH, SIG_DFL);
    signal(SIGCONT, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &editor->usual_signals, NULL);
}

static bool append_line(PromptEntry *entry, const char *line)
{
    char *longer = realloc(entry->text, entry->length + strlen(line) + 1);
    if (!longer) {
        entry->failure = ENOMEM;
        return false;
    }
    entry->text = longer;
    entry->last_line = entry->length;
    entry->length = (size_t)(stpcpy(longer + entry->length, line) - longer);
    return true;
}

bool editor_read_line(Editor *editor, PromptEntry *entry)
{
    editor->entry = entry;
    locale_t outer = uselocale(editor->utf8);
    start_reading(editor);
    int count;
    const char *line = el_gets(editor->line, &count);
    stop_reading(editor);
    uselocale(outer);

    /* After a failed read libedit gives the line so far, which must not run. */
    if (line && !entry->failure && !signals_pending())
        return append_line(entry, line);
    editor->pasting = false;
    if (isatty(STDIN_FILENO))
        fputs(signals_pending() == SIGINT ? "^C\n" : "\n", editor->screen);
    fflush(editor->screen);
    return false;
}
