/* Pig's type rules: these make typed calls, casts and operations. Each allocates in the binder's
 * arena, gives what it makes the position `at`, and locates its error there. A nullptr operand
 * stands for an allocation that failed. */
#pragma once

#include "exec/expr/function.h"

/* Fails, suggesting a near name, unless the catalog has a function of this short or full name. */
Status resolve_name(const Binder *binder, Position at, const char *name);

/* Chooses the overload that needs the least widening, casts the arguments to it, and binds it.
 * Untyped arguments take any type; among overloads that tie, the one that keeps them wins, then the
 * one that reads them as double, then as chararray. Both lists are borrowed for good. */
Status resolve_call(const Binder *binder, Position at, const char *name, TextList constructor_args,
                    ExprList args, const Expr **out);

/* The same for one function that is in no catalog, such as a script's own. */
Status resolve_call_of(const Binder *binder, Position at, const Function *function,
                       TextList constructor_args, ExprList args, const Expr **out);

/* Any operation but a cast. `right` is ignored by negation, NOT and IS NULL. */
Status resolve_operation(const Binder *binder, Position at, Operation operation, const Expr *left,
                         const Expr *right, const Expr **out);

/* Converts to `to`, keeping the expression's name. `*out` is `from` itself if it has that very type
 * already, and a constant if `from` is the null constant. Anything converts to TYPE_ANY, but only
 * what is untyped to TYPE_BYTEARRAY, at any depth. A closed tuple does not convert to a wider one.
 */
Status resolve_cast(const Binder *binder, Position at, const Expr *from, const Type *to,
                    const Expr **out);
bool type_casts_to(const Type *from, const Type *to);

/* The type that values of both take as the branches of a bincond, as keys or in a UNION: the wider
 * number; the typed one of typed and untyped; for nested types, member by member with the names of
 * `a`, and an open tuple if widths differ. Sets `*common` to nullptr if there is none. */
Status type_common(Arena *arena, const Type *a, const Type *b, const Type **common);

/* `condition ? then : otherwise`, with both branches cast to their common type. */
Status resolve_if(const Binder *binder, Position at, const Expr *condition, const Expr *then,
                  const Expr *otherwise, const Expr **out);

/* A copy of a call with other arguments, bound again. Their kinds are those of the old ones, though
 * their members may differ. A cast keeps its type. */
Status resolve_again(const Binder *binder, const Expr *call, ExprList args, const Expr **out);

/* As a script writes it: "+", "<=", "MATCHES", "#", "NOT", "IS NULL". */
const char *operation_sign(Operation operation);
