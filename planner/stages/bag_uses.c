/* Takes the aggregates out of the expressions that read a package, and adds their aggregation. */
#include "planner/stages/bag_uses.h"

#include "exec/expr/function.h"
#include "exec/functions/first_tuples.h"
#include "exec/functions/resolve.h"
#include "planner/logical/compose.h"

/* A scalar that is not in the flow yet may be computed from this very package. */
static Status require_scalar(const Expr *expr, void *data)
{
    BagUses *uses = data;
    NodeList ready = uses->converter->flow->scalars;
    if (expr->kind == EXPR_SCALAR && (expr->index >= ready.count || !ready.items[expr->index]))
        uses->needs_bags = true;
    return STATUS_OK;
}

Status bag_uses_move(BagUses *uses, const Expr *expr)
{
    Arena *arena = uses->converter->arena;
    TRY(expr_reads(arena, expr, &uses->moved));
    if (!expr || !uses->moved.reads_scalar)
        return STATUS_OK;
    return expr_visit(arena, expr, require_scalar, uses);
}

static Status value_read(Arena *arena, AggregateInput reads, const BagView *view,
                         const Expr **value)
{
    ExprList columns = view->columns;
    bool is_open = type_is_open(view->tuple);
    if (reads == READS_FIRST_FIELD)
        NEED(*value = is_open ? expr_field(arena, columns.items[0], 0) : columns.items[0]);
    else if (reads == READS_TUPLE)
        NEED(*value = is_open ? columns.items[0] : expr_tuple(arena, columns.items, columns.count));
    return STATUS_OK;
}

static bool is_known_not_empty(const BagUses *uses, const Expr *call, const BagView *view)
{
    const BagSource *source = &uses->sources.items[view->source];
    return uses->never_empty && uses->never_empty[source->side] && source->has_every_key &&
           !view->filter && strcmp(call->function->name, "IsEmpty") == 0;
}

static Status replace_aggregate(BagUses *uses, const Expr *call, const Expr **out)
{
    Arena *arena = uses->converter->arena;
    AggregateInput reads = call->function->aggregate->reads;
    const BagView *view;
    TRY(bag_uses_view(uses, call->args.items[0], &view));
    if (!view || (reads == READS_FIRST_FIELD && view->columns.count == 0))
        return STATUS_OK;
    if (is_known_not_empty(uses, call, view)) {
        NEED(*out = expr_constant(arena, call->type, (Value){.kind = TYPE_BOOLEAN}));
        return STATUS_OK;
    }
    AggregateCall moved = {.call = call, .filter = view->filter, .input = view->source};
    TRY(value_read(arena, reads, view, &moved.value));
    TRY(bag_uses_move(uses, moved.value));
    TRY(bag_uses_move(uses, moved.filter));
    uses->sources.items[view->source].is_read = true;
    NEED(*out =
             expr_column_of_type(arena, call->type, uses->first_call_column + uses->calls.count));
    return LIST_PUSH(arena, &uses->calls, moved);
}

/* A nested ORDER with a small, constant LIMIT is an aggregate too. */
static Status replace_first_tuples(BagUses *uses, const Expr *expr, const Expr **out)
{
    Arena *arena = uses->converter->arena;
    const Expr *limit = expr->args.items[1], *call;
    ExprReads reads = {};
    for (size_t i = 0; i < expr->keys.count; i++)
        TRY(expr_reads(arena, expr->keys.items[i].expr, &reads));
    if (reads.reads_outer || reads.reads_scalar || reads.is_volatile || reads.may_fail ||
        limit->kind != EXPR_CONSTANT || limit->value.kind != TYPE_LONG || limit->value.int64 < 1 ||
        limit->value.int64 > MOST_FIRST_TUPLES)
        return STATUS_OK;
    NEED(call =
             first_tuples_call(arena, expr->args.items[0], expr->keys, (size_t)limit->value.int64));
    return replace_aggregate(uses, call, out);
}

/* A package's bags are never null. */
static Status replace_null_test(BagUses *uses, const Expr *test, const Expr **out)
{
    const BagView *view;
    TRY(bag_uses_view(uses, test->args.items[0], &view));
    if (view)
        NEED(*out =
                 expr_constant(uses->converter->arena, test->type, (Value){.kind = TYPE_BOOLEAN}));
    return STATUS_OK;
}

static Status replace(Rewriter *rewriter, const Expr *expr, const Expr **out)
{
    BagUses *uses = rewriter->data;
    if (expr->kind == EXPR_CALL && expr->function->aggregate)
        return replace_aggregate(uses, expr, out);
    if (expr->kind == EXPR_BAG_ORDER && expr->args.count == 2)
        return replace_first_tuples(uses, expr, out);
    if (expr_operation(expr) == OPERATION_IS_NULL)
        return replace_null_test(uses, expr, out);
    if (expr->kind == EXPR_COLUMN) {
        uses->reads_key |= expr->index == 0;
        uses->needs_bags |= expr->index > 0;
    }
    uses->is_conditional |=
        expr->kind == EXPR_IF || expr->kind == EXPR_AND || expr->kind == EXPR_OR;
    return STATUS_OK;
}

Status bag_uses_start(BagUses *uses, Converter *converter, const Physical *package)
{
    Arena *arena = converter->arena;
    *uses = (BagUses){.converter = converter,
                      .package = package,
                      .first_call_column = 1,
                      .pool = {.arena = arena},
                      .rewriter = {.arena = arena, .replace = replace, .data = uses}};
    for (size_t i = 0; i < physical_sides(package).count; i++) {
        BagSource side = {i, package->logical->sides[i].keys, .has_every_key = true};
        TRY(LIST_PUSH(arena, &uses->sources, side));
    }
    return STATUS_OK;
}

/* Equal calls become one node first, so the rewriter gives them one column. */
Status bag_uses_rewrite(BagUses *uses, const Expr **expr)
{
    TRY(expr_share(&uses->pool, *expr, expr));
    return rewrite(&uses->rewriter, *expr, expr);
}

Status bag_uses_rewrite_operator(BagUses *uses, const Physical *op)
{
    Arena *arena = uses->converter->arena;
    Physical *copy = arena_copy(arena, op, sizeof *op);
    NEED(copy);
    TRY(bag_uses_rewrite(uses, &copy->condition));
    copy->generated = (GeneratedList){};
    for (size_t i = 0; i < op->generated.count; i++) {
        TRY(LIST_PUSH(arena, &copy->generated, op->generated.items[i]));
        TRY(bag_uses_rewrite(uses, &copy->generated.items[i].expr));
    }
    copy->keys = (SortKeyList){};
    for (size_t i = 0; i < op->keys.count; i++) {
        TRY(LIST_PUSH(arena, &copy->keys, op->keys.items[i]));
        TRY(bag_uses_rewrite(uses, &copy->keys.items[i].expr));
    }
    uses->is_conditional |= op->condition || op->logical->limit;
    return LIST_PUSH(arena, &uses->rewritten, copy);
}

bool bag_uses_can_fuse(const BagUses *uses)
{
    return !uses->needs_bags && !uses->moved.is_volatile &&
           !(uses->moved.may_fail && uses->is_conditional);
}

void bag_uses_commit(const BagUses *uses)
{
    for (size_t i = 0; i < uses->rewritten.count; i++) {
        const Physical *copy = uses->rewritten.items[i];
        uses->converter->converted[copy->index].as_run = copy;
    }
}

/* Adds the nested DISTINCTs that lead to a source, each once. */
static Node *source_node(BagUses *uses, size_t index, Node *nodes[])
{
    Converter *converter = uses->converter;
    const BagSource *source = &uses->sources.items[index];
    const BagView *view = source->distinct_of;
    if (!view)
        return keyed_input(converter, uses->package, source->side).node;
    if (!nodes[index]) {
        Node *rows = add_filter(converter, source_node(uses, view->source, nodes), view->filter);
        rows = add_projection(converter, rows, source->distinct_columns);
        nodes[index] = flow_distinct(converter->flow, rows);
    }
    return nodes[index];
}

/* A side need not be read for its keys alone when a DISTINCT of it brings them all. */
static Status read_every_key(BagUses *uses)
{
    size_t sides = physical_sides(uses->package).count;
    bool *is_covered = ARENA_ZEROED(uses->converter->arena, bool, sides);
    NEED(is_covered);
    for (size_t i = 0; i < uses->sources.count; i++) {
        const BagSource *source = &uses->sources.items[i];
        is_covered[source->side] |= source->is_read && source->has_every_key;
    }
    for (size_t i = 0; i < sides; i++)
        uses->sources.items[i].is_read |= !is_covered[i];
    return STATUS_OK;
}

Status bag_uses_aggregate(BagUses *uses, bool every_group, Node **aggregated)
{
    Arena *arena = uses->converter->arena;
    if (every_group)
        TRY(read_every_key(uses));
    Node **nodes = ARENA_ZEROED(arena, Node *, uses->sources.count);
    size_t *input_of = ARENA_ARRAY(arena, size_t, uses->sources.count);
    NEED(nodes);
    NEED(input_of);
    LIST(AggregateSource) inputs = {};
    for (size_t i = 0; i < uses->sources.count; i++) {
        const BagSource *source = &uses->sources.items[i];
        if (!source->is_read)
            continue;
        AggregateSource input = {source_node(uses, i, nodes), source->keys, source->side};
        NEED(input.node);
        input_of[i] = inputs.count;
        TRY(LIST_PUSH(arena, &inputs, input));
    }
    for (size_t i = 0; i < uses->calls.count; i++)
        uses->calls.items[i].input = input_of[uses->calls.items[i].input];
    NEED(*aggregated = flow_aggregate(uses->converter->flow, inputs.items, inputs.count,
                                      uses->calls.items, uses->calls.count));
    return STATUS_OK;
}
