/* Casts: the choice of a kernel, values that carry their own kind, and the members of nested ones.
 */
#include "exec/functions/cast.h"

#include "exec/context/warnings.h"
#include "exec/functions/cast_scalar.h"
#include "exec/functions/cast_text.h"
#include "exec/functions/catalog.h"
#include "exec/functions/resolve.h"
#include "exec/vector/bag.h"

/* Picks from the parts laid end to end. */
static Status pick_rows(Arena *arena, const Type *type, const Vector *const parts[],
                        size_t part_count, uint32_t *rows, size_t count, const Vector **out)
{
    const Vector *all;
    NEED(all = part_count ? vector_concat(arena, parts, part_count)
                          : vector_of_nulls(arena, type, 0));
    NEED(*out = vector_pick(arena, all, rows, count));
    return STATUS_OK;
}

/* The values are null or of one kind. */
static Status cast_values(Call *call, TypeKind kind, const Value *values, size_t count,
                          const Type *to, const Vector **out)
{
    const Vector *typed;
    NEED(typed = vector_from_values(call->arena, type_of(kind), values, count));
    if (type_casts_to(typed->type, to))
        return cast_vector(call, typed, to, out);

    Vector *text;
    NEED(text = vector_new(call->arena, type_of(TYPE_BYTEARRAY), count));
    text->nulls = typed->nulls;
    TRY(cast_scalar_kernel(kind, TYPE_BYTEARRAY)(call, &typed, text));
    if (to->kind == TYPE_BYTEARRAY || to->kind == TYPE_CHARARRAY)
        return cast_vector(call, text, to, out);
    cast_count_fields(call, text);
    for (size_t i = 0; i < count; i++)
        if (!vector_is_null(text, i))
            warn_not_converted(call->cx->warnings, ((const Str *)text->values)[i], to->kind);
    NEED(*out = vector_of_nulls(call->arena, to, count));
    return STATUS_OK;
}

/* Sorts the values by kind, casts each kind as a column, and puts the rows back in order. */
static Status unbox(Call *call, const Vector *from, const Type *to, const Vector **out)
{
    size_t count = from->count;
    Value *values = from->values;
    if (from->nulls)
        NEED(values = arena_copy(call->arena, values, count * sizeof *values));
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        if (vector_is_null(from, i))
            values[i].kind = TYPE_NULL;
        kinds |= 1u << values[i].kind;
    }
    kinds &= ~(1u << TYPE_NULL);
    if (__builtin_popcount(kinds) == 1)
        return cast_values(call, (TypeKind)__builtin_ctz(kinds), values, count, to, out);

    const Vector *parts[TYPE_ANY];
    size_t part_count = 0;
    Value *sorted;
    uint32_t *rows, placed = 0;
    NEED(sorted = ARENA_ARRAY(call->arena, Value, count));
    NEED(rows = ARENA_ARRAY(call->arena, uint32_t, count));
    memset(rows, 0xFF, count * sizeof *rows);
    for (; kinds; kinds &= kinds - 1) {
        TypeKind kind = (TypeKind)__builtin_ctz(kinds);
        uint32_t first = placed;
        for (size_t i = 0; i < count; i++) {
            if (values[i].kind == kind) {
                rows[i] = placed;
                sorted[placed++] = values[i];
            }
        }
        TRY(cast_values(call, kind, sorted + first, placed - first, to, &parts[part_count++]));
    }
    return pick_rows(call->arena, to, parts, part_count, rows, count, out);
}

/* A tuple that is too short is padded with nulls. */
static Status close_tuples(Call *call, const Vector *from, Vector *out)
{
    const Span *spans = from->values;
    uint32_t *rows;
    NEED(rows = ARENA_ARRAY(call->arena, uint32_t, from->count));
    for (uint32_t field = 0; field < out->type->width; field++) {
        for (size_t i = 0; i < from->count; i++) {
            bool has_field = !vector_is_null(from, i) && field < spans[i].count;
            rows[i] = has_field ? spans[i].start + field : NO_ROW;
        }
        const Vector *column;
        NEED(column = vector_pick(call->arena, from->children[0], rows, from->count));
        TRY(cast_vector(call, column, out->type->fields[field].type, &out->children[field]));
    }
    return STATUS_OK;
}

static Status cast_member(Call *call, const Vector *from, size_t child, const Type *to,
                          const Vector **out)
{
    const Vector *column;
    NEED(column =
             from->type->element ? from->children[child] : vector_field(call->arena, from, child));
    return cast_vector(call, column, to, out);
}

static Status open_tuples(Call *call, const Vector *from, Vector *out)
{
    size_t width = from->type->width, count = from->count;
    const Vector **parts;
    uint32_t *rows;
    NEED(parts = ARENA_ARRAY(call->arena, const Vector *, width));
    NEED(rows = ARENA_ARRAY(call->arena, uint32_t, width *count));
    for (size_t field = 0; field < width; field++)
        TRY(cast_member(call, from, field, out->type->element, &parts[field]));
    Span *spans = out->values;
    for (size_t i = 0; i < count; i++) {
        spans[i] = (Span){(uint32_t)(i * width), (uint32_t)width};
        for (size_t field = 0; field < width; field++)
            rows[i * width + field] = (uint32_t)(field * count + i);
    }
    return pick_rows(call->arena, out->type->element, parts, width, rows, width * count,
                     &out->children[0]);
}

static Status cast_members(Call *call, const Vector *from, Vector *out)
{
    const Type *to = out->type;
    if (type_is_open(from->type) != type_is_open(to))
        return type_is_open(to) ? open_tuples(call, from, out) : close_tuples(call, from, out);
    if (to->element) {
        /* The children may hold the members of other rows too, which must not be cast. */
        if (to->kind == TYPE_BAG)
            TRY(bags_load(call->arena, from, &from, call->err));
        else
            NEED(from = vector_compact(call->arena, from));
        out->values = from->values;
    }
    for (size_t i = 0; i < type_child_count(to); i++)
        TRY(cast_member(call, from, i, type_child(to, i), &out->children[i]));
    return STATUS_OK;
}

static Status cast_kernel(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *from = args[0];
    const Type *to = out->type;
    if (from->type->kind == TYPE_ANY && to->kind != TYPE_ANY)
        TRY(unbox(call, from, to, &from));
    bool is_known_text = from->type->holds_text && to->kind == TYPE_CHARARRAY;
    bool stays_bytes = from->type->kind == TYPE_BYTEARRAY && to->kind == TYPE_BYTEARRAY;
    if (is_known_text || stays_bytes || type_equal(from->type, to)) {
        *out = *from;
        out->type = to; /* its fields may have other names */
        return STATUS_OK;
    }
    out->nulls = from->nulls;
    out->is_constant = from->is_constant;
    TypeKind kind = from->type->kind;
    if (to->kind == TYPE_ANY)
        return vector_box_into(call->arena, from, out->values, call->err);
    if (kind == TYPE_BYTEARRAY || kind == TYPE_CHARARRAY)
        return (type_is_nested(to) ? cast_text_to_nested : cast_text_to_scalar)(call, from, out);
    if (type_is_nested(to))
        return cast_members(call, from, out);
    return cast_scalar_kernel(kind, to->kind)(call, &from, out);
}

Status cast_vector(Call *call, const Vector *from, const Type *to, const Vector **out)
{
    *out = from;
    if (from->type == to)
        return STATUS_OK;
    Vector *result;
    NEED(*out = result = vector_new(call->arena, to, from->count));
    return cast_kernel(call, &from, result);
}

static const Function functions[] = {
    {.name = "Cast",
     .operation = OPERATION_CAST,
     .args = {TYPE_ANY},
     .result = TYPE_ANY,
     .run = cast_kernel},
};

const FunctionFamily cast_functions = {FAMILY_ROWS(functions)};
