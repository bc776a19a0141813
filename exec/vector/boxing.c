/* Between the rows of a vector and single Values. */
#include "exec/vector/bag.h"
#include "exec/vector/vector.h"

static Status get_list(Arena *arena, const Vector *vector, size_t row, Value *value, Error *err)
{
    if (vector->stored) {
        NEED(vector = vector_slice(arena, vector, row, 1));
        TRY(bags_load(arena, vector, &vector, err));
        row = 0;
    }
    Span span =
        vector->type->element ? ((const Span *)vector->values)[row] : (Span){(uint32_t)row, 1};
    size_t children = type_child_count(vector->type);
    Value *items = ARENA_ARRAY(arena, Value, span.count * children);
    NEED(items);
    value->list.items = items;
    value->list.count = span.count * children;
    for (size_t i = 0; i < span.count; i++)
        for (size_t child = 0; child < children; child++)
            TRY(vector_get(arena, vector->children[child], span.start + i, items++, err));
    return STATUS_OK;
}

Status vector_get(Arena *arena, const Vector *vector, size_t row, Value *value, Error *err)
{
    const Type *type = vector->type;
    if (vector_is_null(vector, row)) {
        *value = (Value){};
    } else if (type->kind == TYPE_ANY) {
        *value = ((const Value *)vector->values)[row];
    } else {
        *value = (Value){.kind = type->holds_text ? TYPE_CHARARRAY : type->kind};
        if (type_is_nested(type))
            return get_list(arena, vector, row, value, err);
        size_t size = type_value_size(type);
        memcpy(&value->text, (const char *)vector->values + row * size, size);
    }
    return STATUS_OK;
}

Status vector_box_into(Arena *arena, const Vector *from, Value values[], Error *err)
{
    TypeKind kind = from->type->holds_text ? TYPE_CHARARRAY : from->type->kind;
    if (kind_is_bytes(kind)) {
        const Str *texts = from->values;
        for (size_t i = 0; i < from->count; i++)
            values[i] = (Value){vector_is_null(from, i) ? TYPE_NULL : kind, .text = texts[i]};
        return STATUS_OK;
    }
    for (size_t i = 0; i < from->count; i++)
        TRY(vector_get(arena, from, i, &values[i], err));
    return STATUS_OK;
}

Status vector_box(Arena *arena, const Vector *from, const Vector **out, Error *err)
{
    Vector *boxed = vector_new(arena, type_of(TYPE_ANY), from->count);
    NEED(*out = boxed);
    boxed->nulls = from->nulls;
    return vector_box_into(arena, from, boxed->values, err);
}

static bool fill_fields(Arena *arena, Vector *tuples, const Value *values)
{
    for (size_t field = 0; field < tuples->type->width; field++) {
        Value *column = ARENA_ARRAY(arena, Value, tuples->count);
        if (!column)
            return false;
        for (size_t i = 0; i < tuples->count; i++) {
            bool present = values[i].kind != TYPE_NULL && field < values[i].list.count;
            column[i] = present ? values[i].list.items[field] : (Value){};
        }
        const Type *type = tuples->type->fields[field].type;
        if (!(tuples->children[field] = vector_from_values(arena, type, column, tuples->count)))
            return false;
    }
    return true;
}

static bool fill_lists(Arena *arena, Vector *lists, const Value *values)
{
    size_t children = type_child_count(lists->type), total = 0;
    Span *spans = lists->values;
    for (size_t i = 0; i < lists->count; i++) {
        size_t count = values[i].kind == TYPE_NULL ? 0 : values[i].list.count / children;
        spans[i] = (Span){(uint32_t)total, (uint32_t)count};
        total += count;
    }
    for (size_t child = 0; child < children; child++) {
        Value *column = total > UINT32_MAX ? nullptr : ARENA_ARRAY(arena, Value, total);
        if (!column)
            return false;
        for (size_t i = 0; i < lists->count; i++)
            for (size_t j = 0; j < spans[i].count; j++)
                column[spans[i].start + j] = values[i].list.items[j * children + child];
        const Type *type = type_child(lists->type, child);
        if (!(lists->children[child] = vector_from_values(arena, type, column, total)))
            return false;
    }
    return true;
}

const Vector *vector_from_values(Arena *arena, const Type *type, const Value *values, size_t count)
{
    Vector *vector = vector_new(arena, type, count);
    if (!vector)
        return nullptr;
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind != TYPE_NULL)
            continue;
        if (!vector->nulls && !vector_own_nulls(arena, vector))
            return nullptr;
        vector->nulls[i] = 1;
    }
    if (type_is_nested(type))
        return (type->element ? fill_lists : fill_fields)(arena, vector, values) ? vector : nullptr;

    if (type->kind == TYPE_ANY && count) {
        memcpy(vector->values, values, count * sizeof *values);
        return vector;
    }
    size_t size = type_value_size(type);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)vector->values + i * size, &values[i].text, size);
    return vector;
}

static void mark_constant(Vector *vector)
{
    vector->is_constant = true;
    if (kind_is_bytes(vector->type->kind) && !vector->nulls) {
        Str text = *(const Str *)vector->values;
        char seen = 0;
        for (size_t i = 0; i < text.len; i++)
            seen |= text.bytes[i];
        vector->is_ascii = !(seen & 0x80);
    }
    for (size_t i = 0; i < vector->type->width; i++)
        mark_constant((Vector *)vector->children[i]);
}

const Vector *vector_repeat(Arena *arena, const Type *type, const Value *value, size_t count)
{
    Vector *one = (Vector *)vector_from_values(arena, type, value, 1);
    const uint32_t *rows = ARENA_ZEROED(arena, uint32_t, count);
    if (!one || !rows)
        return nullptr;
    mark_constant(one);
    return vector_gather(arena, one, rows, count);
}
