/* What the functions of tuples, bags and maps share. */
#pragma once

#include "exec/expr/function.h"

/* The one type that holds a value of either: their own if they agree, and else TYPE_ANY. */
static inline const Type *type_holding(const Type *a, const Type *b)
{
    return type_equal(a, b) ? a : type_of(TYPE_ANY);
}

/* What the fields of `tuple` become once their schema is forgotten: raw text stays so, which is
 * faster, and anything else carries its kind. */
const Type *type_untyped_fields(const Type *tuple);

/* A bag of tuples with one nameless field. nullptr when out of memory or given nullptr. */
const Type *type_bag_of_field(Arena *arena, const Type *field);

/* Row by row, the values of `columns` one after another, as open tuples of `element`. */
Status lists_of_columns(Call *call, const Vector *const columns[], size_t count,
                        const Type *element, const Vector **lists);

/* Makes `out` the bags that `spans` cut from `field`, a value to a tuple. */
Status bags_of_field(Arena *arena, void *spans, const Vector *field, Vector *out);

/* For `bind`: fails, naming the function, unless the bag's tuples have a schema. */
Status bag_needs_schema(const Binder *binder, const Expr *call, const Expr *bag);

/* `tuple` with one more field. nullptr when out of memory. */
const Type *type_with_field(Arena *arena, const Type *tuple, Field field);

/* For each row, the tuple at `positions[row]` of its bag, or null if there is none. It reads no
 * more of a stored bag than it must. */
Status bags_tuple_at(Call *call, const Vector *bags, const int64_t *positions, const Vector **out);

/* Row by row, the tuples of all the call's arguments, as compact bags of `type` in memory. A null
 * bag adds nothing. Unless `sources` is nullptr, it gets the argument that each tuple came from. */
Status bags_concat(Call *call, const Vector *const args[], const Type *type, const Vector **out,
                   uint32_t **sources);

/* The type of bag that can hold the tuples of each of these. */
const Type *type_holding_bags(ExprList bags);

/* Field `index` of a bag's tuples, as a nested operator reads it. nullptr when out of memory. */
static inline const Expr *expr_of_field(Arena *arena, const Type *tuple, size_t index)
{
    return type_is_open(tuple) ? expr_field(arena, expr_column(arena, tuple, 0), index)
                               : expr_column(arena, tuple, index);
}
