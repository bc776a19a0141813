#include "exec/expr/flatten.h"

#include "exec/vector/bag.h"

static Status map_entries(Call *call, const Vector *const args[], Vector *out)
{
    Vector *entries;
    NEED(entries = vector_new(call->arena, out->type->element, args[0]->children[0]->count));
    entries->children = args[0]->children;
    out->values = args[0]->values;
    out->children[0] = entries;
    return STATUS_OK;
}

static Value list_of(TypeKind kind, const Value *items, size_t count)
{
    return (Value){kind, .list = {items, count}};
}

static Status value_as_bag(Arena *arena, const Value *value, Value *bag)
{
    if (value->kind == TYPE_BAG || value->kind == TYPE_TUPLE) {
        *bag = value->kind == TYPE_BAG ? *value : list_of(TYPE_BAG, value, 1);
        return STATUS_OK;
    }
    bool is_map = value->kind == TYPE_MAP;
    size_t count = is_map ? value->list.count / 2 : 1;
    Value *tuples;
    NEED(tuples = ARENA_ARRAY(arena, Value, count));
    for (size_t i = 0; i < count; i++)
        tuples[i] = is_map ? list_of(TYPE_TUPLE, value->list.items + 2 * i, 2)
                           : list_of(TYPE_TUPLE, value, 1);
    *bag = list_of(TYPE_BAG, tuples, count);
    return STATUS_OK;
}

static Status any_as_bag(Call *call, const Vector *const args[], Vector *out)
{
    const Value *values = args[0]->values;
    const Vector *result;
    Value *bags;
    NEED(bags = ARENA_ZEROED(call->arena, Value, out->count));
    for (size_t i = 0; i < out->count; i++)
        if (!vector_is_null(out, i))
            TRY(value_as_bag(call->arena, &values[i], &bags[i]));
    NEED(result = vector_from_values(call->arena, out->type, bags, out->count));
    *out = *result;
    return STATUS_OK;
}

const Expr *flatten_as_bag(Arena *arena, const Expr *expr)
{
    static const Function of_map = {.name = "FLATTEN", .run = map_entries};
    static const Function of_any = {.name = "FLATTEN", .run = any_as_bag};
    if (expr->type->kind == TYPE_BAG)
        return expr;
    if (expr->type->kind == TYPE_ANY)
        return expr_call(arena, &of_any, type_of(TYPE_BAG), &expr, 1);
    Field entry[] = {{"key", type_of(TYPE_CHARARRAY)}, {"value", expr->type->element}};
    return expr_call(arena, &of_map, type_bag(arena, type_tuple(arena, entry, 2)), &expr, 1);
}

/* The fields that go into the joined rows, as columns of one type laid end to end. */
typedef struct {
    Call *call;
    const Type *element; /* TYPE_ANY, unless all fields are of one kind */
    LIST(const Vector *) columns;
    size_t length;
} FieldPool;

static Status pool_add(FieldPool *pool, const Vector *column)
{
    Call *call = pool->call;
    NEED(column);
    if (column->type->kind != pool->element->kind) {
        TRY(vector_box(call->arena, column, &column, call->err));
    } else if (column->type != pool->element) {
        Vector *retyped = arena_copy(call->arena, column, sizeof *column);
        NEED(column = retyped);
        retyped->type = pool->element;
    }
    TRY(vector_load(call->arena, column, &column, call->err));
    pool->length += column->count;
    return LIST_PUSH(call->arena, &pool->columns, column);
}

/* Gives each row of `out` a span of its full width, and returns the sum of the widths. */
static size_t measure_rows(const Vector *const parts[], size_t part_count, Vector *out)
{
    Span *spans = out->values;
    size_t fixed = 0, total = 0;
    for (size_t part = 0; part < part_count; part++)
        fixed += parts[part]->type->width;
    for (size_t i = 0; i < out->count; i++)
        spans[i].count = (uint32_t)fixed;
    for (size_t part = 0; part < part_count; part++) {
        const Span *own = parts[part]->values;
        for (size_t i = 0; type_is_open(parts[part]->type) && i < out->count; i++)
            spans[i].count += vector_is_null(parts[part], i) ? 1 : own[i].count;
    }
    for (size_t i = 0; i < out->count; i++) {
        spans[i].start = (uint32_t)total;
        total += spans[i].count;
    }
    return total;
}

/* Appends a part's fields to each row; `ends` says where in `picks` a row has got to. */
static Status append_part(FieldPool *pool, const Vector *part, uint32_t *restrict ends,
                          uint32_t *restrict picks)
{
    Arena *arena = pool->call->arena;
    for (size_t field = 0; field < part->type->width; field++) {
        for (size_t i = 0; i < part->count; i++)
            picks[ends[i]++] = (uint32_t)(pool->length + i);
        TRY(pool_add(pool, vector_field(arena, part, field)));
    }
    if (!type_is_open(part->type))
        return STATUS_OK;
    NEED(part = vector_compact(arena, part));
    const Span *spans = part->values;
    for (size_t i = 0; i < part->count; i++) {
        if (vector_is_null(part, i))
            picks[ends[i]++] = NO_ROW;
        uint32_t first = (uint32_t)pool->length + spans[i].start, *to = picks + ends[i];
        for (uint32_t j = 0; j < spans[i].count; j++)
            to[j] = first + j;
        ends[i] += spans[i].count;
    }
    return pool_add(pool, part->children[0]);
}

Status flatten_join_vectors(Call *call, const Vector *const args[], Vector *out)
{
    size_t part_count = call->expr->args.count;
    if (part_count == 1 && !args[0]->nulls && type_equal(args[0]->type, out->type)) {
        *out = *args[0];
        return STATUS_OK;
    }
    size_t total = measure_rows(args, part_count, out);
    if (total >= NO_ROW)
        return STATUS_NO_MEMORY;
    uint32_t *ends, *picks;
    NEED(ends = ARENA_ARRAY(call->arena, uint32_t, out->count));
    NEED(picks = ARENA_ARRAY(call->arena, uint32_t, total));
    for (size_t i = 0; i < out->count; i++)
        ends[i] = ((const Span *)out->values)[i].start;

    FieldPool pool = {.call = call, .element = out->type->element};
    TRY(pool_add(&pool, vector_of_nulls(call->arena, pool.element, 0)));
    for (size_t part = 0; part < part_count; part++)
        TRY(append_part(&pool, args[part], ends, picks));
    const Vector *all;
    NEED(all = vector_concat(call->arena, pool.columns.items, pool.columns.count));
    NEED(out->children[0] = vector_pick(call->arena, all, picks, total));
    return STATUS_OK;
}

const Expr *flatten_join(Arena *arena, ExprList tuples, const Type *row)
{
    static const Function join = {
        .name = "FLATTEN", .flags = FUNCTION_SEES_NULLS, .run = flatten_join_vectors};
    return expr_call(arena, &join, row, tuples.items, tuples.count);
}
