#include "exec/functions/expansion.h"

#include <errno.h>
#include <stdlib.h>

#include "exec/expr/eval.h"
#include "exec/functions/lists.h"
#include "exec/functions/resolve.h"

Status expansion_begin(const Binder *binder, Expr *call, Expansion **expansion)
{
    ExprList columns;
    NEED(call->bound = *expansion = ARENA_NEW(binder->arena, Expansion));
    NEED((*expansion)->row = type_of_exprs(binder->arena, call->args.items, call->args.count));
    TRY(expr_columns(binder->arena, (*expansion)->row, &columns));
    (*expansion)->arguments = columns.items;
    return STATUS_OK;
}

Status expansion_run(Call *call, const Vector *const args[], Vector *out)
{
    const Expansion *expansion = call->expr->bound;
    const Vector *result;
    Batch *batch;
    NEED(batch = batch_new(call->arena, expansion->row, out->count, nullptr, nullptr));
    for (size_t i = 0; i < expansion->row->width; i++)
        batch->columns[i] = args[i];
    TRY(expr_eval(call->cx, expansion->body, batch, &result));
    const uint8_t *nulls = out->nulls;
    *out = *result;
    return vector_add_nulls(call->arena, out, nulls);
}

const Expr *expansion_null(Arena *arena, const Type *type)
{
    return expr_constant(arena, type, (Value){});
}

Status expansion_if_null(const Binder *binder, const Expr *tested, const Expr *then,
                         const Expr *otherwise, const Expr **out)
{
    const Expr *is_null;
    TRY(resolve_operation(binder, (Position){}, OPERATION_IS_NULL, tested, nullptr, &is_null));
    return resolve_if(binder, (Position){}, is_null, then, otherwise, out);
}

Status expansion_without_nulls(const Binder *binder, const Expr *bag, size_t field,
                               const Expr **out)
{
    const Expr *tested = expr_of_field(binder->arena, bag->type->element, field), *is_null;
    Expr *filter;
    NEED(*out = filter = expr_new(binder->arena, EXPR_BAG_FILTER, bag->type, &bag, 1));
    TRY(resolve_operation(binder, bag->at, OPERATION_IS_NULL, tested, nullptr, &is_null));
    return resolve_operation(binder, bag->at, OPERATION_NOT, is_null, nullptr, &filter->condition);
}

Status expansion_named(const Binder *binder, const char *name, const Expr *const args[],
                       size_t count, const Expr **out)
{
    ExprList copy = {arena_copy(binder->arena, args, count * sizeof *args), count, count};
    NEED(copy.items);
    return resolve_call(binder, (Position){}, name, (TextList){}, copy, out);
}

static Status find_variable(const Expr *expr, void *found)
{
    *(bool *)found |= expr->kind == EXPR_COLUMN || expr->kind == EXPR_SCALAR ||
                      (expr->kind == EXPR_CALL && expr->function->flags & FUNCTION_VOLATILE);
    return STATUS_OK;
}

Status constant_argument(const Binder *binder, const Expr *call, size_t index, TypeKind kind,
                         Value *value)
{
    const Expr *argument = call->args.items[index];
    Context cx = {.lasting = binder->arena, .err = binder->err, .settings = binder->settings};
    bool varies = false;
    *value = (Value){};
    TRY(expr_visit(binder->arena, argument, find_variable, &varies));
    if (!varies)
        TRY(expr_eval_constant(&cx, argument, binder->arena, value));
    if (value->kind == kind)
        return STATUS_OK;
    return FAIL(binder->err, "argument %zu of %s must be a constant %s", index + 1,
                call->function->name, kind_name(kind));
}

Status constructor_integer(const Binder *binder, const Expr *call, size_t index, int64_t *value)
{
    if (index >= call->constructor_args.count)
        return STATUS_OK;
    const char *text = call->constructor_args.items[index];
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (errno || *end || end == text)
        return FAIL(binder->err, "%s is defined with a whole number, not '%s'",
                    call->function->name, text);
    return STATUS_OK;
}
