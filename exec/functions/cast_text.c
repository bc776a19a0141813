/* Text to numbers, booleans, datetimes and chararrays. */
#include "exec/functions/cast_text.h"

#include <math.h>

#include "exec/context/warnings.h"
#include "exec/functions/plain_numbers.h"
#include "exec/text/bytes.h"
#include "exec/types/bignum.h"
#include "exec/types/compare.h"
#include "exec/types/datetime.h"
#include "exec/types/number_parse.h"
#include "exec/types/utf8.h"

Status cast_reject(Row *row, Str text)
{
    if (text.len)
        warn_not_converted(row->call->cx->warnings, text, row->out->type->kind);
    return row_null(row);
}

/* Anything that reads as a double does, less its fraction, if that is strictly within the bounds.
 */
static Status read_whole(Row *row, Str text, Str digits, double lower, double upper, int64_t *value)
{
    int64_t unscaled;
    size_t places;
    double real = NAN;
    if (plain_decimal(digits, &unscaled, &places))
        real = (double)unscaled / (double)(int64_t)number_power_of_ten(places);
    else
        (void)number_parse_double(digits, &real);
    if (!(real > lower && real < upper)) {
        *value = 0;
        return cast_reject(row, text);
    }
    *value = double_to_long(real);
    if (real != (double)*value)
        warn_fraction_lost(row->call->cx->warnings, text, row->out->type->kind);
    return STATUS_OK;
}

static Status read_any_int(Row *row, Str text, int32_t *value)
{
    int64_t wide;
    TRY(read_whole(row, text, text, INT32_MIN - 1.0, INT32_MAX + 1.0, &wide));
    *value = (int32_t)wide;
    return STATUS_OK;
}

static Status read_any_long(Row *row, Str text, int64_t *value)
{
    const double beyond = 0x1.0000000000001p63; /* as in Pig, 2^63 itself saturates */
    Str digits = number_trim(text);
    bool is_loaded = row->args[0]->type->kind == TYPE_BYTEARRAY;
    if (is_loaded && digits.len && (digits.bytes[digits.len - 1] | 0x20) == 'l')
        digits.len--;
    if (number_parse_long(digits, value))
        return STATUS_OK;
    return read_whole(row, text, digits, -beyond, beyond, value);
}

static Status read_any_number(Row *row, Str text)
{
    void *values = row->out->values;
    bool is_number;
    switch (row->out->type->kind) {
    case TYPE_INT:
        return read_any_int(row, text, (int32_t *)values + row->index);
    case TYPE_LONG:
        return read_any_long(row, text, (int64_t *)values + row->index);
    case TYPE_FLOAT:
        is_number = number_parse_float(text, (float *)values + row->index);
        break;
    default:
        is_number = number_parse_double(text, (double *)values + row->index);
    }
    return is_number ? STATUS_OK : cast_reject(row, text);
}

static Status read_number_vector(Call *call, const Vector *const args[], Vector *out)
{
    PlainNumbers column = {args[0]->values, out->nulls, out->count, out->type->kind,
                           .values = out->values};
    NEED(column.others = ARENA_ARRAY(call->arena, uint32_t, column.count));
    plain_numbers_read(&column, cpu_level());
    Row row = row_open(call, args, out);
    for (size_t i = 0; i < column.other_count; i++) {
        row.index = column.others[i];
        TRY(read_any_number(&row, column.texts[row.index]));
    }
    return STATUS_OK;
}

static inline Status read_boolean(Row *row, Str text, uint8_t *value)
{
    /* The lower case of "true" and of "false", as their prefixes would be. */
    const uint64_t lower = 0x2020202020202020, yes = 0x7472756520202020, no = 0x66616C7365202020;
    uint64_t word = text_prefix(text) | lower;
    *value = text.len == 4;
    bool is_boolean = (*value & (word == yes)) | ((text.len == 5) & (word == no));
    return LIKELY(is_boolean) ? STATUS_OK : cast_reject(row, text);
}
UNARY_CHECKED_KERNEL(read_boolean, Str, uint8_t)

static inline Status read_bignum(Row *row, Str text, Str *value)
{
    int64_t unscaled;
    size_t places;
    if (plain_decimal(text, &unscaled, &places) &&
        (row->out->type->kind == TYPE_BIGDECIMAL || (!places && text.bytes[text.len - 1] != '.')))
        return bignum_from_long(row->call->arena, unscaled, (int32_t)places, value);
    Status status = bignum_parse(row->call->arena, row->out->type->kind, text, value);
    return status == STATUS_INVALID ? cast_reject(row, text) : status;
}
UNARY_CHECKED_KERNEL(read_bignum, Str, Str)

static inline Status read_datetime(Row *row, Str text, DateTime *value)
{
    const Zone *zone;
    TRY(call_default_zone(row->call, &zone));
    return datetime_parse(text, zone, value) ? STATUS_OK : cast_reject(row, text);
}
UNARY_CHECKED_KERNEL(read_datetime, Str, DateTime)

/* Shares the column, unless some row has to be repaired. */
static Status read_chararray_vector(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *text = args[0];
    Str *texts = text->values, *room = out->values;
    out->values = texts;
    out->is_ascii = true;
    if (text->is_ascii)
        return STATUS_OK;
    for (size_t i = 0; i < text->count; i++) {
        if (vector_is_null(text, i) || padded_is_ascii(texts[i]))
            continue;
        out->is_ascii = false;
        if (utf8_is_valid(texts[i]))
            continue;
        if (out->values == texts)
            out->values = memcpy(room, texts, text->count * sizeof *texts);
        warn_invalid_utf8(call->cx->warnings, texts[i]);
        TRY(utf8_repair(call->arena, texts[i], &room[i]));
    }
    return STATUS_OK;
}

void cast_count_fields(Call *call, const Vector *text)
{
    const uint8_t *nulls = text->nulls;
    uint32_t absent = 0;
    for (size_t i = 0, count = nulls ? text->count : 0; i < count; i++)
        absent += nulls[i];
    warn_converted(call->cx->warnings, text->count - absent);
}

Status cast_text_to_scalar(Call *call, const Vector *text, Vector *out)
{
    static const Kernel readers[] = {
        [TYPE_BOOLEAN] = read_boolean_vector,   [TYPE_INT] = read_number_vector,
        [TYPE_LONG] = read_number_vector,       [TYPE_FLOAT] = read_number_vector,
        [TYPE_DOUBLE] = read_number_vector,     [TYPE_CHARARRAY] = read_chararray_vector,
        [TYPE_DATETIME] = read_datetime_vector, [TYPE_BIGINTEGER] = read_bignum_vector,
        [TYPE_BIGDECIMAL] = read_bignum_vector,
    };
    if (out->type->kind != TYPE_CHARARRAY)
        cast_count_fields(call, text);
    return readers[out->type->kind](call, &text, out);
}
