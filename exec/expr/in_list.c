/* A long IN list, which is an OR of equalities, runs as one lookup in a hash table. */
#include "exec/expr/evaluator.h"
#include "exec/records/key.h"
#include "exec/records/table.h"

/* Fewer comparisons than this cost less than hashing. */
enum { SHORTEST_LIST = 12 };

struct InList {
    const Expr *subject; /* nullptr if the OR is no such list */
    LIST(Value) values;
    Table table;
};

static const bool ascending = false;
static const KeyFormat one_column = {.width = 1, .descending = &ascending};

static Status collect(Arena *arena, const Expr *expr, InList *list, bool *is_list)
{
    const Expr *const *args = expr->args.items;
    if (expr->kind == EXPR_OR) {
        TRY(collect(arena, args[1], list, is_list));
        return *is_list ? collect(arena, args[0], list, is_list) : STATUS_OK;
    }
    *is_list = expr_operation(expr) == OPERATION_EQUAL && args[1]->kind == EXPR_CONSTANT &&
               args[1]->value.kind == args[0]->type->kind && !type_is_nested(args[0]->type) &&
               (!list->subject || list->subject == args[0]);
    if (!*is_list)
        return STATUS_OK;
    list->subject = args[0];
    return LIST_PUSH(arena, &list->values, args[1]->value);
}

static Status fill_table(Context *cx, InList *list)
{
    Arena *arena = cx->lasting;
    size_t count = list->values.count;
    const Vector *values;
    const uint64_t *hashes;
    Keys keys;
    NEED(values = vector_from_values(arena, list->subject->type, list->values.items, count));
    TRY(keys_encode(arena, &one_column, &values, count, &keys, cx->err));
    NEED(hashes = keys_hash(arena, &keys, nullptr));
    TRY(table_open(arena, &list->table));
    TRY(table_reset(&list->table, table_capacity_for(4 * count)));
    for (size_t i = 0; i < count; i++)
        *table_slot(&list->table, keys.items[i], hashes[i]) = slot_of(keys.items[i], hashes[i]);
    return STATUS_OK;
}

Status in_list_of(Context *cx, const Expr *expr, const InList **found)
{
    Site *site;
    TRY(site_of(cx, expr, &site));
    InList *list = site->state;
    if (!list) {
        bool is_list;
        NEED(list = ARENA_NEW(cx->lasting, InList));
        TRY(collect(cx->lasting, expr, list, &is_list));
        if (is_list && list->values.count >= SHORTEST_LIST)
            TRY(fill_table(cx, list));
        else
            list->subject = nullptr;
        site->state = list;
    }
    *found = list->subject ? list : nullptr;
    return STATUS_OK;
}

Status eval_in_list(Context *cx, const InList *list, Batch *batch, const Vector **out)
{
    const Vector *subject;
    const Record **found;
    Vector *result;
    Keys keys;
    TRY(expr_eval(cx, list->subject, batch, &subject));
    TRY(keys_encode(batch->arena, &one_column, &subject, batch->count, &keys, cx->err));
    TRY(table_find(batch->arena, &list->table, &keys, &found));
    NEED(*out = result = vector_new(batch->arena, type_of(TYPE_BOOLEAN), batch->count));
    for (size_t i = 0; i < batch->count; i++)
        ((uint8_t *)result->values)[i] = found[i] != nullptr;
    result->nulls = subject->nulls;
    return STATUS_OK;
}
