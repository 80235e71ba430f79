/* borrow.h - the builtins that a plugin calls: tr_builtin, tr_invoke and tr_attempt.
 * Each is bound and opened when the plugin's instance first asks for it, and closes with that
 * instance. Its failures and warnings carry the name of the plugin's function. */
#pragma once

#include <trotter/udf.h>

const TrBuiltin *borrow_builtin(TrCall *call, const char *name, const char *types);

/* Accepts NULL for `builtin`. With an `excuse`, a refusal is counted under it and gives null. */
TrValue borrow_invoke(const TrBuiltin *builtin, const TrValue *args, const char *excuse);
