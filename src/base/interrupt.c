#include "base/interrupt.h"

#include <stdatomic.h>

static atomic_int requested_by;

void interrupt_request(int signal_number)
{
    atomic_store(&requested_by, signal_number);
}

void interrupt_clear(void)
{
    atomic_store(&requested_by, 0);
}

int interrupt_signal(void)
{
    return atomic_load(&requested_by);
}

bool interrupt_check(Error *err)
{
    return !interrupt_signal() || error_set(err, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}
