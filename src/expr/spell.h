/* spell.h - an expression as text, close to how a script would write it. For EXPLAIN. */
#pragma once

#include "expr/expr.h"

/* A long one is cut short with "...". */
void expr_spell(Buffer *out, const Expr *expr);
void item_spell(Buffer *out, const Item *item);
