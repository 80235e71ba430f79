#include "cli/prompt/prompt.h"

#include "cli/prompt/editor.h"
#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static bool must_end(void)
{
    return signals_pending() && signals_pending() != SIGINT;
}

/* Reads until a statement is complete. False if there will be no more. */
static bool read_entry(TrSession *session, Editor *editor, PromptEntry *entry)
{
    while (editor_read_line(editor, entry)) {
        TrEntry state = tr_check_entry(session, entry->text, entry->last_line);
        if (state == TR_ENTRY_COMPLETE)
            return true;
        if (state == TR_ENTRY_STRANDED && isatty(STDIN_FILENO)) {
            fputs("(The statement is still open: \";\" ends it, and Ctrl-C drops it.)\n", stderr);
            entry->interrupted = true;
        }
    }
    return signals_pending() == SIGINT;
}

TrStatus prompt_run(TrSession *session)
{
    /* An empty entry has the session read its parameters and the bootup file. */
    TrStatus status = tr_set(session, "interactive", NULL);
    if (status != TR_OK || (status = tr_execute(session, "")) != TR_OK)
        return status;
    Editor *editor = editor_new(session);
    if (!editor)
        return tr_complain(session, TR_RUN_FAILED, NULL, "cannot start the line editor: %s",
                           strerror(errno));
    if (isatty(STDIN_FILENO))
        fputs("Trotter " TROTTER_VERSION ". Type help for help, and quit or Ctrl-D to leave.\n",
              stderr);
    size_t lines = 0;
    for (bool more = true; more && !must_end();) {
        PromptEntry entry = { 0 };
        size_t first_line = lines + 1;
        more = read_entry(session, editor, &entry);
        for (size_t i = 0; i < entry.length; i++)
            lines += entry.text[i] == '\n';
        editor_remember(editor, entry.text, entry.length);
        if (entry.failure)
            status = tr_complain(session, TR_RUN_FAILED, NULL, "cannot read from the terminal: %s",
                                 strerror(entry.failure));
        else if (entry.text && !signals_pending())
            more &= tr_execute_at(session, entry.text, "grunt", first_line) != TR_QUIT;
        free(entry.text);
        signals_forget_interrupt();
    }
    editor_free(editor);
    return status;
}
