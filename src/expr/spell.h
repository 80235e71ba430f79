/* spell.h - an expression as text, close to how a script would write it. For EXPLAIN. */
#ifndef TROTTER_EXPR_SPELL_H
#define TROTTER_EXPR_SPELL_H

#include "expr/expr.h"

/* A long one is cut short with "...". */
void expr_spell(Buffer *out, const Expr *expr);
void item_spell(Buffer *out, const Item *item);

#endif
