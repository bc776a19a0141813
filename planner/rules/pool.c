/* Hash-consing: a node is pooled after its children, so two nodes are compared one level deep. */
#include "exec/expr/function.h"
#include "planner/rules/rewrite.h"

static size_t mix(size_t hash, size_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* The bytes that tell a constant from others of its kind. Unlike value_compare they see a decimal's
 * scale and a datetime's zone. A nested constant is known by the address of its items. */
static Str value_identity(const Value *value)
{
    if (kind_is_bytes(value->kind))
        return value->text;
    switch (value->kind) {
    case TYPE_NULL:
        return STR("");
    case TYPE_BOOLEAN:
        return (Str){(const char *)&value->boolean, sizeof value->boolean};
    case TYPE_INT:
    case TYPE_FLOAT:
        return (Str){(const char *)&value->int32, sizeof value->int32};
    case TYPE_LONG:
    case TYPE_DOUBLE:
        return (Str){(const char *)&value->int64, sizeof value->int64};
    case TYPE_DATETIME:
        return (Str){(const char *)&value->datetime, sizeof value->datetime};
    default:
        return (Str){(const char *)&value->list, sizeof value->list};
    }
}

static size_t hash_node(const Expr *expr)
{
    size_t hash = mix(mix(expr->kind, expr->index), (uintptr_t)expr->function);
    Str constant = value_identity(&expr->value);
    for (size_t i = 0; i < constant.len; i++)
        hash = mix(hash, (uint8_t)constant.bytes[i]);
    for (size_t i = 0; i < expr_child_count(expr); i++)
        hash = mix(hash, (uintptr_t)expr_child(expr, i));
    return hash;
}

static bool same_options(const Expr *a, const Expr *b)
{
    if (a->generated.count != b->generated.count || a->keys.count != b->keys.count ||
        a->constructor_args.count != b->constructor_args.count)
        return false;
    for (size_t i = 0; i < a->generated.count; i++)
        if (a->generated.items[i].flatten != b->generated.items[i].flatten)
            return false;
    for (size_t i = 0; i < a->keys.count; i++)
        if (a->keys.items[i].descending != b->keys.items[i].descending)
            return false;
    for (size_t i = 0; i < a->constructor_args.count; i++)
        if (strcmp(a->constructor_args.items[i], b->constructor_args.items[i]) != 0)
            return false;
    return true;
}

static bool same_node(const Expr *a, const Expr *b)
{
    if (a->kind != b->kind || a->index != b->index || a->function != b->function ||
        a->value.kind != b->value.kind || expr_child_count(a) != expr_child_count(b))
        return false;
    for (size_t i = 0; i < expr_child_count(a); i++)
        if (expr_child(a, i) != expr_child(b, i))
            return false;
    return str_equal(value_identity(&a->value), value_identity(&b->value)) && same_options(a, b) &&
           type_equal(a->type, b->type);
}

static Status pool_node(Rewriter *rewriter, const Expr *expr, const Expr **out)
{
    ExprPool *pool = rewriter->data;
    if (expr->kind == EXPR_CALL && expr->function->flags & FUNCTION_VOLATILE)
        return STATUS_OK;
    size_t hash = hash_node(expr);
    for (const Expr *known; (known = memo_get(&pool->by_hash, nullptr, hash)); hash++) {
        if (same_node(known, expr)) {
            *out = known;
            return STATUS_OK;
        }
    }
    return memo_put(pool->arena, &pool->by_hash, nullptr, hash, expr);
}

Status expr_share(ExprPool *pool, const Expr *expr, const Expr **out)
{
    Rewriter pooling = {
        .arena = pool->arena, .finish = pool_node, .data = pool, .done = pool->done};
    Status status = rewrite(&pooling, expr, out);
    pool->done = pooling.done;
    return status;
}
