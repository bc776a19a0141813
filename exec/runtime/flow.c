/* Building a flow. flow_seal finishes it. */
#include "exec/runtime/flow.h"

#include "exec/base/pointer_map.h"
#include "exec/expr/function.h"
#include "exec/runtime/operator.h"

Node *flow_add(Flow *flow, const struct Operator *op, const Type *row, Node *const inputs[],
               size_t input_count, const void *spec, size_t spec_size)
{
    for (size_t i = 0; i < input_count; i++)
        if (!inputs[i])
            return nullptr;
    Node node = {
        .id = flow->nodes.count,
        .op = op,
        .spec = arena_copy(flow->arena, spec, spec_size),
        .row = row,
        .at = flow->at,
        .inputs = {arena_copy(flow->arena, inputs, input_count * sizeof *inputs), input_count,
                   input_count},
    };
    Node *added =
        node.spec && node.inputs.items ? arena_copy(flow->arena, &node, sizeof node) : nullptr;
    return added && LIST_PUSH(flow->arena, &flow->nodes, added) == STATUS_OK ? added : nullptr;
}

Status node_list_include(Arena *arena, NodeList *list, Node *node)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == node)
            return STATUS_OK;
    return LIST_PUSH(arena, list, node);
}

typedef struct {
    Flow *flow;
    Node *node;
} ExprReader;

static Status note_expr(const Expr *expr, void *data)
{
    const ExprReader *reader = data;
    Flow *flow = reader->flow;
    flow->has_remote_calls |= expr->function && expr->function->flags & FUNCTION_IS_REMOTE;
    if (expr->kind != EXPR_SCALAR)
        return STATUS_OK;
    return node_list_include(flow->arena, &reader->node->needs, flow->scalars.items[expr->index]);
}

Status flow_reads(Flow *flow, Node *node, const Expr *expr)
{
    Arena scratch = {.budget = flow->arena->budget};
    Status status = expr_visit(&scratch, expr, note_expr, &(ExprReader){flow, node});
    arena_free(&scratch);
    return status;
}

bool node_starts_stage(const Node *node)
{
    return node->consumers.count && (!node->op->streams || !node->inputs.count);
}

static Status gather_stage(Arena *arena, Arena *scratch, const Node *start, NodeList *members)
{
    PointerMap seen = {};
    TRY(LIST_PUSH(arena, members, (Node *)start));
    for (size_t i = 0; i < members->count; i++) {
        const Node *node = members->items[i];
        for (size_t j = 0; (node == start || node->op->streams) && j < node->consumers.count; j++) {
            Node *consumer = node->consumers.items[j].node;
            if (pointer_map_get(&seen, consumer))
                continue;
            TRY(pointer_map_put(scratch, &seen, consumer, consumer));
            TRY(LIST_PUSH(arena, members, consumer));
        }
    }
    return STATUS_OK;
}

Status node_stage(Arena *arena, const Node *start, NodeList *members)
{
    *members = (NodeList){};
    Arena scratch = {.budget = arena->budget};
    Status status = gather_stage(arena, &scratch, start, members);
    arena_free(&scratch);
    return status;
}
