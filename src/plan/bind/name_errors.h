/* name_errors.h - errors for unknown names, with what is in scope and the likely repair. Each
 * function records a script error and returns false. */
#pragma once

#include "plan/bind/binder.h"

bool report_unknown_relation(Binder *binder, const char *alias, Span where);
bool report_unknown_command(Binder *binder, const AstNode *name);

bool report_unknown_field(const Scope *scope, const AstNode *name);
bool report_ambiguous_field(const Scope *scope, const AstNode *name);
bool report_missing_position(const Scope *scope, const AstNode *position);

/* If the node is `a.x` and the scope has the field `a::x`, says so in a hint and returns true. */
bool hint_dot_for_prefix(const Scope *scope, const AstNode *node);

/* The first bag among the scope's fields, or NULL. With `name`, the first that has such a field. */
const Field *first_bag(const Scope *scope, const char *name);
