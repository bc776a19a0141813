/* Functions that are defined by an expression over their arguments, so that they get the speed and
 * the bounded memory of the nested operators without a kernel of their own. */
#pragma once

#include "exec/expr/function.h"

/* The `bound` of a call whose kernel is expansion_run. */
typedef struct {
    const Type *row;        /* a column for each argument */
    const Expr **arguments; /* those columns */
    const Expr *body;       /* `bind` sets it; laid out as the call's type is */
    bool may_inline; /* a script could have written the body, so a rule may put it in place */
} Expansion;

/* For `bind`. */
Status expansion_begin(const Binder *binder, Expr *call, Expansion **expansion);

Status expansion_run(Call *call, const Vector *const args[], Vector *out);

/* nullptr when out of memory or given nullptr. */
const Expr *expansion_null(Arena *arena, const Type *type);

/* `tested IS NULL ? then : otherwise`. */
Status expansion_if_null(const Binder *binder, const Expr *tested, const Expr *then,
                         const Expr *otherwise, const Expr **out);

/* The tuples of `bag` in which this field is not null. */
Status expansion_without_nulls(const Binder *binder, const Expr *bag, size_t field,
                               const Expr **out);

/* A call of a catalog function. `args` is copied. */
Status expansion_named(const Binder *binder, const char *name, const Expr *const args[],
                       size_t count, const Expr **out);

/* For `bind`: the value of argument `index`, which must be known before the job runs. */
Status constant_argument(const Binder *binder, const Expr *call, size_t index, TypeKind kind,
                         Value *value);

/* For `bind`: the whole number at `index` of the DEFINE's arguments. Leaves `*value` if absent. */
Status constructor_integer(const Binder *binder, const Expr *call, size_t index, int64_t *value);
