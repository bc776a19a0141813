/* Walking expressions scope by scope. A depth counts the nested scopes between a node and the own
 * scope of the expression that the walk began at. */
#include "planner/rules/rewrite.h"

#include "exec/expr/function.h"

/* The depth of everything behind an EXPR_OUTER that leaves the own scope. */
static const size_t BEYOND = SIZE_MAX;

static const Expr **child_slot(const Expr *expr, size_t child)
{
    if (child < expr->args.count)
        return &expr->args.items[child];
    child -= expr->args.count;
    if (child < expr->generated.count)
        return &expr->generated.items[child].expr;
    child -= expr->generated.count;
    if (child < expr->keys.count)
        return &expr->keys.items[child].expr;
    return (const Expr **)&expr->condition;
}

size_t expr_child_count(const Expr *expr)
{
    return expr->args.count + expr->generated.count + expr->keys.count +
           (expr->condition != nullptr);
}

const Expr *expr_child(const Expr *expr, size_t child)
{
    return *child_slot(expr, child);
}

#define OWN_ITEMS(arena, list)                                                                     \
    do {                                                                                           \
        (list).capacity = (list).count;                                                            \
        if ((list).count)                                                                          \
            NEED((list).items =                                                                    \
                     arena_copy(arena, (list).items, (list).count * sizeof *(list).items));        \
    } while (0)

Status expr_set_child(Arena *arena, const Expr *expr, Expr **copy, size_t child, const Expr *value)
{
    if (!*copy) {
        if (expr_child(expr, child) == value)
            return STATUS_OK;
        NEED(*copy = arena_copy(arena, expr, sizeof *expr));
        OWN_ITEMS(arena, (*copy)->args);
        OWN_ITEMS(arena, (*copy)->generated);
        OWN_ITEMS(arena, (*copy)->keys);
    }
    *child_slot(*copy, child) = value;
    return STATUS_OK;
}

static size_t child_depth(const Expr *expr, size_t child, size_t depth)
{
    if (depth == BEYOND)
        return BEYOND;
    if (expr->kind == EXPR_OUTER)
        return depth == 0 ? BEYOND : depth - 1;
    return depth + (child >= expr->args.count);
}

static Status rewrite_at(Rewriter *rewriter, const Expr *expr, size_t depth, const Expr **out)
{
    const Expr *result = memo_get(&rewriter->done, expr, depth);
    if (result) {
        *out = result;
        return STATUS_OK;
    }
    result = expr;
    if (depth == 0)
        TRY(rewriter->replace(rewriter, expr, &result));
    if (result == expr) {
        Expr *copy = nullptr;
        for (size_t i = 0; i < expr_child_count(expr); i++) {
            const Expr *child;
            TRY(rewrite_at(rewriter, expr_child(expr, i), child_depth(expr, i, depth), &child));
            TRY(expr_set_child(rewriter->arena, expr, &copy, i, child));
        }
        result = copy ? copy : expr;
        if (rewriter->finish)
            TRY(rewriter->finish(rewriter, result, &result));
    }
    NEED(*out = result);
    return memo_put(rewriter->arena, &rewriter->done, expr, depth, result);
}

Status rewrite(Rewriter *rewriter, const Expr *expr, const Expr **out)
{
    *out = expr;
    /* Without `replace` the scope makes no difference. */
    return expr ? rewrite_at(rewriter, expr, rewriter->replace ? 0 : BEYOND, out) : STATUS_OK;
}

static Status replace_column(Rewriter *rewriter, const Expr *expr, const Expr **out)
{
    const Expr *const *columns = rewriter->data;
    if (expr->kind == EXPR_COLUMN)
        *out = columns[expr->index];
    return STATUS_OK;
}

Rewriter rewriter_of_columns(Arena *arena, const Expr *const columns[])
{
    return (Rewriter){.arena = arena, .replace = replace_column, .data = (void *)columns};
}

static Status add_reads(Arena *scratch, const Expr *expr, size_t depth, ExprReads *reads)
{
    bool is_own_column = expr->kind == EXPR_COLUMN && depth == 0;
    const void *key = is_own_column ? nullptr : expr;
    size_t number = is_own_column ? expr->index : depth;
    if (memo_get(&reads->seen, key, number))
        return STATUS_OK;
    TRY(memo_put(scratch, &reads->seen, key, number, expr));
    if (is_own_column)
        return LIST_PUSH(scratch, &reads->columns, expr->index);

    reads->reads_outer |= depth == BEYOND;
    reads->reads_scalar |= expr->kind == EXPR_SCALAR;
    if (expr->kind == EXPR_CALL) {
        reads->is_volatile |= (expr->function->flags & FUNCTION_VOLATILE) != 0;
        reads->may_fail |= (expr->function->flags & FUNCTION_MAY_FAIL) != 0;
    }
    for (size_t i = 0; i < expr_child_count(expr); i++)
        TRY(add_reads(scratch, expr_child(expr, i), child_depth(expr, i, depth), reads));
    return STATUS_OK;
}

Status expr_reads(Arena *scratch, const Expr *expr, ExprReads *reads)
{
    return expr ? add_reads(scratch, expr, 0, reads) : STATUS_OK;
}

static bool spend_nodes(const Expr *expr, size_t *left)
{
    if (*left == 0)
        return false;
    --*left;
    for (size_t i = 0; i < expr_child_count(expr); i++)
        if (!spend_nodes(expr_child(expr, i), left))
            return false;
    return true;
}

bool expr_is_within(const Expr *expr, size_t limit)
{
    return spend_nodes(expr, &limit);
}
