/* interrupt.h - the process-wide wish to stop the running job.
 * Every loop that can run for long, and every wait, looks at it now and then. */
#ifndef TROTTER_BASE_INTERRUPT_H
#define TROTTER_BASE_INTERRUPT_H

#include "base/error.h"

void interrupt_request(int signal_number); /* Safe in a signal handler. */
void interrupt_clear(void);
int interrupt_signal(void); /* The signal that asked, or 0. */

/* True to go on; otherwise fails with ERROR_INTERRUPTED. */
bool interrupt_check(Error *err);

#endif
