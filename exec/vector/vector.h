/* A column of values of one type. Vectors are dense: a kernel never sees a selection. Once handed
 * on, a vector is immutable, and others may share its arrays. It lives as long as its arena. */
#pragma once

#include "exec/types/value.h"

/* The part of the child columns that belongs to one row. Spans may overlap and leave gaps. */
typedef struct {
    uint32_t start, count;
} Span;

/* type            values            children
 * boolean         uint8_t, 0 or 1
 * int ... double  int32_t ... double
 * kind_is_bytes   Str, padded
 * datetime        DateTime
 * any             Value
 * closed tuple    none              one per field, as long as this vector; null where it is null
 * open tuple      Span              the fields
 * bag             Span              the tuples, never null. Read them through bag.h.
 * map             Span              the keys (chararray, distinct in a row), then the values
 *
 * The value of a null row is undefined: it may be loaded, but never followed or trusted. */
typedef struct Vector {
    const Type *type;
    size_t count;
    void *values;
    uint8_t *nulls; /* 1 for a null row and 0 otherwise; may be nullptr when no row is null */
    const struct Vector **children;
    const struct StoredTuples
        *stored;            /* a bag's tuples, in place of the child, when they may not fit */
    const uint32_t *widths; /* closed tuples: how many fields each prints, if some lack the last */
    bool is_constant;       /* a hint: all rows are equal. They are still all filled in. */
    bool is_ascii;          /* a hint: no byte of any row is above 0x7F */
} Vector;

/* The bytes that one row takes in `values`. */
size_t type_value_size(const Type *type);

/* The number of child columns, and the type of one. */
size_t type_child_count(const Type *type);
const Type *type_child(const Type *type, size_t child);

static inline bool vector_is_null(const Vector *vector, size_t row)
{
    return vector->nulls && vector->nulls[row];
}

/* The functions that return a vector return nullptr when out of memory. */

/* Has `values` allocated but not filled, no nulls, and `children` to be set by the caller. */
Vector *vector_new(Arena *arena, const Type *type, size_t count);

/* Gives a vector under construction a null mask of its own, which starts as a copy of the one it
 * has, and returns it. Call it once, before the loop. */
uint8_t *vector_own_nulls(Arena *arena, Vector *vector);

/* Forgets a null mask that marks no row, so that later loops take their faster path. */
static inline void vector_drop_empty_nulls(Vector *vector)
{
    if (vector->nulls && !memchr(vector->nulls, 1, vector->count))
        vector->nulls = nullptr;
}

/* Makes `vector` null also wherever `nulls` (which may be nullptr) says so. */
Status vector_add_nulls(Arena *arena, Vector *vector, const uint8_t *nulls);

const Vector *vector_of_nulls(Arena *arena, const Type *type, size_t count);
const Vector *vector_repeat(Arena *arena, const Type *type, const Value *value, size_t count);
const Vector *vector_slice(Arena *arena, const Vector *from, size_t start, size_t count);

/* Row i of the result is row rows[i] of `from`. Text and the children of lists are shared. */
const Vector *vector_gather(Arena *arena, const Vector *from, const uint32_t *rows, size_t count);

/* The same, where NO_ROW gives null. `rows` is overwritten. */
#define NO_ROW UINT32_MAX
const Vector *vector_pick(Arena *arena, const Vector *from, uint32_t *rows, size_t count);

/* A field of a column of closed tuples, null also where the tuple is. */
const Vector *vector_field(Arena *arena, const Vector *tuples, size_t field);

/* The rows of all parts, one after another. The parts are in memory and of equal types. */
const Vector *vector_concat(Arena *arena, const Vector *const parts[], size_t part_count);

/* For a column of spans in memory: the same values, with spans that follow one another from 0 and
 * cover the children exactly. A null row has an empty span. */
const Vector *vector_compact(Arena *arena, const Vector *lists);

/* Boxing, for TYPE_ANY and for what is seldom hot. Text is shared, not copied. Each value given to
 * vector_from_values is null or has the kinds of `type`; a closed tuple is padded or cut to fit. */
Status vector_get(Arena *arena, const Vector *vector, size_t row, Value *value, Error *err);
Status vector_box_into(Arena *arena, const Vector *from, Value values[], Error *err);
Status vector_box(Arena *arena, const Vector *from, const Vector **out, Error *err);
const Vector *vector_from_values(Arena *arena, const Type *type, const Value *values, size_t count);
