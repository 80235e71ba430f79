/* lines.h - editing a statement of several lines.
 * Lines are read one at a time, each with its prompt. To go back to an earlier one, they are all
 * put into libedit's buffer, where a statement from the history is too. */
#pragma once

#include "cli/prompt/editor.h"

#include <histedit.h>

#define FIRST_PROMPT "grunt> "
#define LATER_PROMPT ">> "

/* Moves the cursor one line up or down in the buffer. False if there is no such line. */
bool lines_move(EditLine *line, bool up);

/* Moves the text of `entry` into the buffer, before what is there, and draws it all again. */
bool lines_take_back(EditLine *line, PromptEntry *entry, FILE *screen);
