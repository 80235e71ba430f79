/* crash.h - the report when a plugin crashes or calls exit.
 * It names the function, and unfinished output is removed before the process ends. */
#pragma once

void crashes_catch(void);      /* Call it before any thread starts. */
void crashes_allow_exit(void); /* And this before main returns. */
