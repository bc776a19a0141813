/* The conversions that FLATTEN needs, as calls. The calls are nullptr when out of memory. */
#pragma once

#include "exec/expr/function.h"

/* The tuples that flattening `expr` gives: a bag's own, a map's (key, value) pairs, and for a value
 * of TYPE_ANY whatever its kind calls for. */
const Expr *flatten_as_bag(Arena *arena, const Expr *expr);

/* The fields of all `tuples` as one open tuple of type `row`. A null open tuple gives one null. */
const Expr *flatten_join(Arena *arena, ExprList tuples, const Type *row);

/* The kernel of that call. */
Status flatten_join_vectors(Call *call, const Vector *const args[], Vector *out);
