#include "exec/expr/expr.h"

#include "exec/base/pointer_map.h"

Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, const Expr *const args[],
               size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!args[i])
            return nullptr;
    Expr *expr = type ? ARENA_NEW(arena, Expr) : nullptr;
    if (!expr)
        return nullptr;
    expr->kind = kind;
    expr->type = type;
    expr->args = (ExprList){arena_copy(arena, args, count * sizeof *args), count, count};
    if (count)
        expr->at = args[0]->at;
    return expr->args.items ? expr : nullptr;
}

Expr *expr_call(Arena *arena, const struct Function *function, const Type *type,
                const Expr *const args[], size_t count)
{
    Expr *call = expr_new(arena, EXPR_CALL, type, args, count);
    if (call)
        call->function = function;
    return call;
}

Expr *expr_column(Arena *arena, const Type *row, size_t column)
{
    Expr *expr = row ? expr_new(arena, EXPR_COLUMN, row_column(row, column), nullptr, 0) : nullptr;
    if (expr) {
        expr->index = column;
        expr->name = type_is_open(row) ? nullptr : row->fields[column].name;
    }
    return expr;
}

Expr *expr_constant(Arena *arena, const Type *type, Value value)
{
    Expr *expr = expr_new(arena, EXPR_CONSTANT, type, nullptr, 0);
    return expr && value_copy(arena, &value, &expr->value) == STATUS_OK ? expr : nullptr;
}

Expr *expr_field(Arena *arena, const Expr *tuple, size_t index)
{
    if (!tuple)
        return nullptr;
    const Type *type = tuple->type;
    Field field = type_is_open(type) ? (Field){nullptr, type->element} : type->fields[index];
    Expr *expr = expr_new(arena, EXPR_FIELD, field.type, &tuple, 1);
    if (expr) {
        expr->index = index;
        expr->name = field.name;
    }
    return expr;
}

const Type *type_of_exprs(Arena *arena, const Expr *const exprs[], size_t count)
{
    Field *fields = ARENA_ARRAY(arena, Field, count);
    for (size_t i = 0; fields && i < count; i++)
        fields[i] = exprs[i] ? (Field){exprs[i]->name, exprs[i]->type} : (Field){};
    return fields ? type_tuple(arena, fields, count) : nullptr;
}

Expr *expr_tuple(Arena *arena, const Expr *const fields[], size_t count)
{
    return expr_new(arena, EXPR_TUPLE, type_of_exprs(arena, fields, count), fields, count);
}

Status expr_columns(Arena *arena, const Type *row, ExprList *columns)
{
    *columns = (ExprList){};
    for (size_t i = 0; i < row_width(row); i++) {
        const Expr *column = expr_column(arena, row, i);
        NEED(column);
        TRY(LIST_PUSH(arena, columns, column));
    }
    return STATUS_OK;
}

typedef struct {
    Arena *scratch;
    PointerMap seen;
    Status (*visit)(const Expr *, void *);
    void *data;
} Walk;

static Status walk_expr(Walk *walk, const Expr *expr)
{
    if (!expr || pointer_map_get(&walk->seen, expr))
        return STATUS_OK;
    TRY(pointer_map_put(walk->scratch, &walk->seen, expr, expr));
    TRY(walk->visit(expr, walk->data));
    for (size_t i = 0; i < expr->args.count; i++)
        TRY(walk_expr(walk, expr->args.items[i]));
    for (size_t i = 0; i < expr->generated.count; i++)
        TRY(walk_expr(walk, expr->generated.items[i].expr));
    for (size_t i = 0; i < expr->keys.count; i++)
        TRY(walk_expr(walk, expr->keys.items[i].expr));
    return walk_expr(walk, expr->condition);
}

Status expr_visit(Arena *scratch, const Expr *root, Status (*visit)(const Expr *, void *),
                  void *data)
{
    return walk_expr(&(Walk){.scratch = scratch, .visit = visit, .data = data}, root);
}
