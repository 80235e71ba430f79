/* params.h - the values that an action gets: $name in a script, and FLOW_NAME in a command. */
#pragma once

#include "flow/calendar.h"

#include <stddef.h>

typedef struct FlowParam {
    const char *name;
    const char *value;
} FlowParam;

typedef struct FlowParams {
    FlowParam *at;
    size_t count;
} FlowParams;

/* Why a user's parameter cannot have this name, or NULL. */
const char *param_name_fault(const char *name);
const char *param_variable(const char *name); /* Its name in the environment. */

const char *params_get(FlowParams params, const char *name); /* Or NULL. */
/* Both replace earlier values, and borrow the texts. */
void params_set(FlowParams *params, const char *name, const char *value);
void params_set_all(FlowParams *params, FlowParams from);

FlowParams params_builtin(const char *job, const char *mode, FlowPeriod period);
