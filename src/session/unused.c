#include "session/unused.h"

#include "runtime/context.h"

bool unused_any(const Session *session, const ScriptReader *given)
{
    const Words *values = &session->options.parameters.values;
    for (size_t i = 0; !session->options.spare_params && i < values->count; i++) {
        if (script_unused_parameter(given, values->at[i]))
            return true;
    }
    return false;
}

bool unused_count(Session *session, const ScriptReader *given, Error *err)
{
    Workspace workspace;
    Context context;
    workspace_open(&workspace, &session->settings);
    context_open(&context, &workspace);
    const Words *values = &session->options.parameters.values;
    for (size_t i = 0; i < values->count; i++) {
        const char *name = script_unused_parameter(given, values->at[i]);
        if (!name)
            continue;
        char text[256];
        snprintf(text, sizeof text, "the script never uses the value of -p %s", name);
        Cause cause = { .text = text,
                        .hint = "Spell the name as the script does, or leave the option out. A "
                                "%declare overrides -p, and a %default does not." };
        context_count(&context, NOWHERE, &cause, value_text(name, strlen(name)));
    }
    bool counted = !context_failed(&context) &&
                   warnings_merge(&session->warnings, &context.warnings, &context.error);
    if (!counted)
        *err = context.error;
    context_close(&context);
    workspace_close(&workspace);
    return counted;
}
