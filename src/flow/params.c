#include "flow/params.h"

#include "flow/support.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const builtin_names[] = {
    "period", "date", "start", "end", "days", "job", "mode"
};

const char *param_name_fault(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (*end || !isalpha((unsigned char)name[0]))
        return "a name has letters, digits and \"_\", and starts with a letter";
    for (size_t i = 0; i < LENGTH_OF(builtin_names); i++) {
        if (strcasecmp(name, builtin_names[i]) == 0)
            return "trotter-flow gives that one its value";
    }
    return NULL;
}

const char *param_variable(const char *name)
{
    char *variable = lasting_printf("FLOW_%s", name);
    for (char *at = variable; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return variable;
}

static FlowParam *find(FlowParams params, const char *name)
{
    for (size_t i = 0; i < params.count; i++) {
        if (strcmp(params.at[i].name, name) == 0)
            return &params.at[i];
    }
    return NULL;
}

const char *params_get(FlowParams params, const char *name)
{
    const FlowParam *param = find(params, name);
    return param ? param->value : NULL;
}

void params_set(FlowParams *params, const char *name, const char *value)
{
    FlowParam *param = find(*params, name);
    if (!param) {
        params->at = lasting_grow(params->at, params->count, sizeof *params->at);
        param = &params->at[params->count++];
    }
    *param = (FlowParam){ name, value };
}

void params_set_all(FlowParams *params, FlowParams from)
{
    for (size_t i = 0; i < from.count; i++)
        params_set(params, from.at[i].name, from.at[i].value);
}

FlowParams params_builtin(const char *job, const char *mode, FlowPeriod period)
{
    const char *const values[LENGTH_OF(builtin_names)] = {
        period_names[period.kind],
        date_text(period.kind, period.date),
        date_text(period.kind, period_start(period)),
        date_text(period.kind, period_end(period)),
        period_days(period),
        job,
        mode,
    };
    FlowParams params = { 0 };
    for (size_t i = 0; i < LENGTH_OF(values); i++)
        params_set(&params, builtin_names[i], values[i]);
    return params;
}
