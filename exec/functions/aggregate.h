/* What the files of aggregates share. */
#pragma once

#include "exec/expr/function.h"

#define STATE(T, states, row) ((T *)((states)->rows[row] + (states)->offset))

/* True if every row has the same state, as under GROUP ALL: it can then stay in registers. */
bool states_are_one(const States *states);

/* Makes the blob a copy of `bytes`. */
Status state_blob_set(const States *states, StateBlob *blob, Str bytes);

/* Padded, even if the blob has no bytes: states lie in padded memory too. */
static inline Str state_blob_view(const StateBlob *blob)
{
    return (Str){blob->len ? blob->bytes : (const char *)blob, blob->len};
}

/* The type of the one field that a bag's tuples have, or an error that names the call. */
Status aggregate_field_type(const Binder *binder, const Expr *call, const Expr *bag,
                            const Type **type);

/* How one aggregate works on a bag of some kind. */
typedef struct {
    TypeKind result; /* TYPE_NULL if it does not take this kind */
    Aggregate steps;
} AggregateVariant;

/* For `bind`: gives the call the variant for its bag. Untyped values go by that of double. */
Status aggregate_choose(const Binder *binder, Expr *call,
                        const AggregateVariant variants[TYPE_ANY]);

/* For the `update` of that variant. */
Status aggregate_as_doubles(Call *call, const Vector **input);
