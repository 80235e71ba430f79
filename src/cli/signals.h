/* signals.h - turns SIGINT, SIGTERM and SIGHUP into a request to stop, so that a job cleans up. */
#pragma once

#include <trotter/trotter.h>

/* Also ignores SIGPIPE and SIGXFSZ, so that such a write fails like any other. */
void signals_catch(TrSession *session);
void signals_detach(void); /* Before the session is closed. Signals are still noted. */

int signals_pending(void);           /* The signal that asked, or 0. */
void signals_forget_interrupt(void); /* If that was SIGINT, lets the session go on. */

/* Ends the process as the signal would have, which is how a parent learns of it. */
_Noreturn void signals_die_by(int signal_number);
