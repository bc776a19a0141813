/* Laying records out, and writing them. */
#include "exec/expr/record_shape.h"

#include "exec/expr/eval.h"

Status keys_ascending(Arena *arena, ExprList exprs, SortKeyList *keys)
{
    *keys = (SortKeyList){};
    for (size_t i = 0; i < exprs.count; i++)
        TRY(LIST_PUSH(arena, keys, (SortKey){.expr = exprs.items[i]}));
    return STATUS_OK;
}

static bool is_same_value(const Expr *a, const Expr *b)
{
    return a == b || (a->kind == EXPR_COLUMN && b->kind == EXPR_COLUMN && a->index == b->index);
}

static Status add_to_body(Arena *arena, RecordShape *shape, const Expr *expr, size_t *field)
{
    *field = shape->decodable + shape->body.count;
    shape->field_types[*field] = expr->type;
    return LIST_PUSH(arena, &shape->body, expr);
}

static Status lay_out(Arena *arena, RecordShape *shape)
{
    const SortKeyList keys = shape->plan.keys;
    const ExprList values = shape->plan.values;
    bool *descending = ARENA_ARRAY(arena, bool, keys.count);
    NEED(descending);
    NEED(shape->field_types = ARENA_ARRAY(arena, const Type *, keys.count + values.count));
    NEED(shape->field_of_column = ARENA_ARRAY(arena, size_t, values.count));
    shape->key_format = (KeyFormat){keys.count, descending, shape->plan.null_class};

    for (size_t i = 0, field; i < keys.count; i++) {
        const Expr *key = keys.items[i].expr;
        descending[i] = keys.items[i].descending;
        if (shape->decodable == i && key_is_decodable(key->type, descending[i]))
            shape->field_types[shape->decodable++] = key->type;
        else if (shape->plan.keeps_keys)
            TRY(add_to_body(arena, shape, key, &field));
    }
    size_t kept_keys = shape->decodable + shape->body.count;
    for (size_t i = 0; i < values.count; i++) {
        size_t key = 0;
        while (key < kept_keys && !is_same_value(keys.items[key].expr, values.items[i]))
            key++;
        shape->field_of_column[i] = key;
        if (key == kept_keys)
            TRY(add_to_body(arena, shape, values.items[i], &shape->field_of_column[i]));
    }
    return STATUS_OK;
}

const RecordShape *shape_new(Arena *arena, const RecordPlan *plan)
{
    RecordShape *shape = ARENA_NEW(arena, RecordShape);
    if (!shape)
        return nullptr;
    shape->plan = *plan;
    return lay_out(arena, shape) == STATUS_OK ? shape : nullptr;
}

const RecordShape *shape_of_rows(Arena *arena, const Type *row, SortKeyList keys)
{
    RecordPlan plan = {.keys = keys, .row = row};
    return expr_columns(arena, row, &plan.values) == STATUS_OK ? shape_new(arena, &plan) : nullptr;
}

Status shape_keys(Context *cx, const RecordShape *shape, Batch *batch, Keys *keys)
{
    const SortKeyList exprs = shape->plan.keys;
    const Vector **columns = ARENA_ARRAY(batch->arena, const Vector *, exprs.count);
    NEED(columns);
    for (size_t i = 0; i < exprs.count; i++)
        TRY(expr_eval(cx, exprs.items[i].expr, batch, &columns[i]));
    return keys_encode(batch->arena, &shape->key_format, columns, batch->count, keys, cx->err);
}

Status shape_bodies(Context *cx, const RecordShape *shape, Batch *batch, Bodies *bodies)
{
    const Vector **columns = ARENA_ARRAY(batch->arena, const Vector *, shape->body.count);
    NEED(columns);
    TRY(expr_eval_all(cx, shape->body, batch, columns));
    return bodies_prepare(batch->arena, columns, shape->body.count, batch->count, bodies, cx->err);
}

Status records_append(Context *cx, const RecordShape *shape, Batch *batch, const Keys *keys,
                      RecordList *list)
{
    Keys own;
    Bodies bodies;
    if (!keys)
        TRY(shape_keys(cx, shape, batch, &own));
    TRY(shape_bodies(cx, shape, batch, &bodies));
    const Record **items = keys ? keys->items : own.items;
    Record *record;
    for (size_t row = 0, count = batch->count; row < count; row++)
        TRY(record_write(cx, shape, items[row], &bodies, row, list, &record));
    return STATUS_OK;
}

Status records_scatter(Context *cx, const RecordShape *shape, Batch *batch, const Keys *keys,
                       const uint16_t *places, RecordList *lists)
{
    Bodies bodies;
    TRY(shape_bodies(cx, shape, batch, &bodies));
    for (size_t row = 0, count = batch->count; row < count; row++) {
        Record *record;
        TRY(record_write(cx, shape, keys->items[row], &bodies, row, &lists[places[row]], &record));
        TRY(record_list_settle(cx, &lists[places[row]], record_size(record)));
    }
    return STATUS_OK;
}

Status record_of_nulls(Arena *arena, const RecordShape *shape, const Record **record, Error *err)
{
    size_t width = shape->decodable + shape->body.count;
    const Vector **fields = ARENA_ARRAY(arena, const Vector *, width);
    NEED(fields);
    for (size_t i = 0; i < width; i++)
        NEED(fields[i] = vector_of_nulls(arena, shape->field_types[i], 1));
    Keys keys;
    Bodies bodies;
    KeyFormat format = {shape->decodable, shape->key_format.descending, 0};
    TRY(keys_encode(arena, &format, fields, 1, &keys, err));
    TRY(bodies_prepare(arena, fields + shape->decodable, shape->body.count, 1, &bodies, err));

    size_t key_size = record_key_size(keys.items[0]), start = key_size + shape->plan.reserved;
    char *bytes = arena_zeroed(arena, start + (bodies.sizes ? bodies.sizes[0] : 0) + PADDING);
    NEED(bytes);
    *record = memcpy(bytes, keys.items[0], key_size);
    body_write(bytes + start, &bodies, 0);
    return STATUS_OK;
}
