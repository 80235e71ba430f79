/* crash.h - the last words, when a plugin crashes or calls exit.
 * They name the function, and unfinished output is removed before the process ends. */
#pragma once

void crashes_catch(void);      /* Call it before any thread starts. */
void crashes_allow_exit(void); /* And this before main returns. */
