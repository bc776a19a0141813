/* Numbers, booleans and datetimes to one another, and any value to its text. */
#include "exec/functions/cast_scalar.h"

#include <math.h>

#include "exec/context/warnings.h"
#include "exec/functions/kernel.h"
#include "exec/types/bignum.h"
#include "exec/types/number_parse.h"
#include "exec/types/number_text.h"
#include "exec/types/zone.h"
#include "exec/vector/value_text.h"

#define CONVERSION(name, In, Out, expression)                                                      \
    static inline Out name(In value)                                                               \
    {                                                                                              \
        return (Out)(expression);                                                                  \
    }                                                                                              \
    UNARY_DENSE_KERNEL(name, In, Out)

CONVERSION(boolean_to_int, uint8_t, int32_t, value)
CONVERSION(boolean_to_long, uint8_t, int64_t, value)
CONVERSION(boolean_to_float, uint8_t, float, value)
CONVERSION(boolean_to_double, uint8_t, double, value)
CONVERSION(int_to_boolean, int32_t, uint8_t, value != 0)
CONVERSION(int_to_long, int32_t, int64_t, value)
CONVERSION(int_to_float, int32_t, float, value)
CONVERSION(int_to_double, int32_t, double, value)
CONVERSION(long_to_boolean, int64_t, uint8_t, value != 0)
CONVERSION(long_to_int, int64_t, int32_t, value)
CONVERSION(long_to_float, int64_t, float, value)
CONVERSION(long_to_double, int64_t, double, value)
CONVERSION(float_to_boolean, float, uint8_t, value != 0)
CONVERSION(float_to_int, float, int32_t, double_to_int(value))
CONVERSION(float_to_long, float, int64_t, double_to_long(value))
CONVERSION(float_to_double, float, double, value)
CONVERSION(double_to_boolean, double, uint8_t, value != 0)
UNARY_DENSE_KERNEL(double_to_int, double, int32_t)
UNARY_DENSE_KERNEL(double_to_long, double, int64_t)
CONVERSION(double_to_float, double, float, value)
CONVERSION(datetime_to_long, DateTime, int64_t, value.millis)

static inline uint8_t bignum_to_boolean(Str number)
{
    return bignum_sign(number) != 0;
}
UNARY_KERNEL(bignum_to_boolean, Str, uint8_t)

static inline int32_t bignum_to_int(Str number)
{
    return (int32_t)bignum_to_long(number);
}
UNARY_KERNEL(bignum_to_int, Str, int32_t)
UNARY_KERNEL(bignum_to_long, Str, int64_t)
UNARY_KERNEL(bignum_to_float, Str, float)
UNARY_KERNEL(bignum_to_double, Str, double)

static inline Status bignum_to_bignum(Row *row, Str number, Str *out)
{
    *out = number;
    if (row->out->type->kind == TYPE_BIGDECIMAL)
        return STATUS_OK;
    return bignum_round(row->call->arena, number, 0, ROUNDING_DOWN, out, row->call->err);
}
UNARY_CHECKED_KERNEL(bignum_to_bignum, Str, Str)

static inline Status long_to_bignum(Row *row, int64_t value, Str *out)
{
    return bignum_from_long(row->call->arena, value, 0, out);
}
UNARY_CHECKED_KERNEL(long_to_bignum, int64_t, Str)

static inline Status double_to_bignum(Row *row, double value, Str *out)
{
    if (!isfinite(value)) {
        warn_count(row->call->cx->warnings,
                   "NaN or infinite values became null in a cast to a big number", 1);
        return row_null(row);
    }
    if (row->out->type->kind == TYPE_BIGINTEGER && fabs(value) < 0x1p63)
        return long_to_bignum(row, (int64_t)value, out);
    TRY(bignum_from_double(row->call->arena, value, out));
    return bignum_to_bignum(row, *out, out);
}
UNARY_CHECKED_KERNEL(double_to_bignum, double, Str)

/* The narrow types share the row function of a wide one. */
#define WIDENED_KERNEL(name, wide, In, Out)                                                        \
    static inline Status name(Row *row, In value, Out *out)                                        \
    {                                                                                              \
        return wide(row, value, out);                                                              \
    }                                                                                              \
    UNARY_CHECKED_KERNEL(name, In, Out)

WIDENED_KERNEL(boolean_to_bignum, long_to_bignum, uint8_t, Str)
WIDENED_KERNEL(int_to_bignum, long_to_bignum, int32_t, Str)
WIDENED_KERNEL(float_to_bignum, double_to_bignum, float, Str)

static inline Status long_to_datetime(Row *row, int64_t millis, DateTime *out)
{
    const Zone *zone;
    TRY(call_default_zone(row->call, &zone));
    *out = zone_at(zone, millis);
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(long_to_datetime, int64_t, DateTime)

#define PRINTING_KERNEL(name, In, write)                                                           \
    static inline Status name(Row *row, In value, Str *out)                                        \
    {                                                                                              \
        char *room;                                                                                \
        NEED(room = text_begin(&row->text, NUMBER_ROOM));                                          \
        *out = text_end(&row->text, write(room, value));                                           \
        row->out->is_ascii = true;                                                                 \
        return STATUS_OK;                                                                          \
    }                                                                                              \
    UNARY_CHECKED_KERNEL(name, In, Str)

PRINTING_KERNEL(int_to_text, int32_t, number_write_long)
PRINTING_KERNEL(long_to_text, int64_t, number_write_long)
PRINTING_KERNEL(float_to_text, float, number_write_float)
PRINTING_KERNEL(double_to_text, double, number_write_double)

static inline Status row_to_text(Row *row, const Vector *from, Str *out)
{
    TRY(vector_append_text(row->call->arena, from, row->index, &row->scratch, row->call->err));
    return row_take_scratch(row, out);
}
CHECKED_KERNEL(row_to_text, Str, args[0])

#define TO_BIGNUMS(from)                                                                           \
    [TYPE_BIGINTEGER] = from##_to_bignum_vector, [TYPE_BIGDECIMAL] = from##_to_bignum_vector

Kernel cast_scalar_kernel(TypeKind from, TypeKind to)
{
    static const Kernel kernels[TYPE_ANY][TYPE_ANY] = {
        [TYPE_BOOLEAN] = {[TYPE_INT] = boolean_to_int_vector,
                          [TYPE_LONG] = boolean_to_long_vector,
                          [TYPE_FLOAT] = boolean_to_float_vector,
                          [TYPE_DOUBLE] = boolean_to_double_vector,
                          TO_BIGNUMS(boolean)},
        [TYPE_INT] = {[TYPE_BOOLEAN] = int_to_boolean_vector,
                      [TYPE_LONG] = int_to_long_vector,
                      [TYPE_FLOAT] = int_to_float_vector,
                      [TYPE_DOUBLE] = int_to_double_vector,
                      [TYPE_CHARARRAY] = int_to_text_vector,
                      TO_BIGNUMS(int)},
        [TYPE_LONG] = {[TYPE_BOOLEAN] = long_to_boolean_vector,
                       [TYPE_INT] = long_to_int_vector,
                       [TYPE_FLOAT] = long_to_float_vector,
                       [TYPE_DOUBLE] = long_to_double_vector,
                       [TYPE_CHARARRAY] = long_to_text_vector,
                       [TYPE_DATETIME] = long_to_datetime_vector,
                       TO_BIGNUMS(long)},
        [TYPE_FLOAT] = {[TYPE_BOOLEAN] = float_to_boolean_vector,
                        [TYPE_INT] = float_to_int_vector,
                        [TYPE_LONG] = float_to_long_vector,
                        [TYPE_DOUBLE] = float_to_double_vector,
                        [TYPE_CHARARRAY] = float_to_text_vector,
                        TO_BIGNUMS(float)},
        [TYPE_DOUBLE] = {[TYPE_BOOLEAN] = double_to_boolean_vector,
                         [TYPE_INT] = double_to_int_vector,
                         [TYPE_LONG] = double_to_long_vector,
                         [TYPE_FLOAT] = double_to_float_vector,
                         [TYPE_CHARARRAY] = double_to_text_vector,
                         TO_BIGNUMS(double)},
        [TYPE_DATETIME] = {[TYPE_LONG] = datetime_to_long_vector},
        [TYPE_BIGDECIMAL] = {[TYPE_BOOLEAN] = bignum_to_boolean_vector,
                             [TYPE_INT] = bignum_to_int_vector,
                             [TYPE_LONG] = bignum_to_long_vector,
                             [TYPE_FLOAT] = bignum_to_float_vector,
                             [TYPE_DOUBLE] = bignum_to_double_vector,
                             TO_BIGNUMS(bignum)},
    };
    Kernel kernel = kernels[from == TYPE_BIGINTEGER ? TYPE_BIGDECIMAL : from][to];
    return kernel ? kernel : row_to_text_vector;
}
