#include "exec/operators/relational.h"
/* One task's part of a flow: copies of its stage's nodes, between inlets and outlets. */
#include "planner/spark/recipe.h"

/* The keys that are sampled for each range of a sort, and the fewest that one task sends. */
enum { SAMPLES_PER_RANGE = 100, LEAST_SAMPLES = 8 };

typedef struct {
    const Fragment *fragment;
    Flow flow;
    Node **copies; /* by the id of a node of the whole flow */
} Copier;

static Status copy_needs(Copier *copier, const Node *node, Node *copy, bool with_table)
{
    for (size_t i = 0; i < node->needs.count; i++) {
        const Node *need = node->needs.items[i];
        if (with_table || need->op->role != ROLE_BUILD)
            TRY(LIST_PUSH(copier->flow.arena, &copy->needs, copier->copies[need->id]));
    }
    return STATUS_OK;
}

static Node *copy_node(Copier *copier, const Node *node, Node *const inputs[], size_t count)
{
    Node *copy = flow_add(&copier->flow, node->op, node->row, inputs, count, nullptr, 0);
    if (copy)
        copy->spec = node->spec;
    return copy;
}

/* Each task writes one part, and their numbers are in the order of the tasks. */
static Node *copy_store(Copier *copier, const Node *store)
{
    const Fragment *fragment = copier->fragment;
    StoreSpec spec = *(const StoreSpec *)store->spec;
    const char *attempts = fragment->attempts[store->id];
    if (attempts)
        spec.path = attempt_folder(copier->flow.arena, attempts, fragment->attempt, store);
    spec.max_parts = 1;
    spec.first_part = fragment->ports->index;
    for (const SparkStage *stage = fragment->layout->stages.items; stage < fragment->stage; stage++)
        spec.first_part += stage_has(stage, store) ? stage->tasks : 0;
    return spec.path ? flow_store(&copier->flow, copier->copies[store->inputs.items[0]->id], &spec)
                     : nullptr;
}

static Status copy_member(Copier *copier, const Node *node)
{
    Node **copy = &copier->copies[node->id];
    NodeList inputs = {}; /* a UNION has only those of this stage */
    for (size_t i = 0; i < node->inputs.count; i++)
        if (copier->copies[node->inputs.items[i]->id])
            TRY(LIST_PUSH(copier->flow.arena, &inputs, copier->copies[node->inputs.items[i]->id]));
    copier->flow.at = node->at;
    if (node->op->role == ROLE_LOAD)
        *copy = flow_load_splits(&copier->flow, node, copier->fragment->splits);
    else if (node->op->role == ROLE_STORE)
        *copy = copy_store(copier, node);
    else if (!*copy) /* else it is the head, and has its inlet */
        *copy = copy_node(copier, node, inputs.items, inputs.count);
    NEED(*copy);
    return copy_needs(copier, node, *copy, true);
}

static Status add_exit(Copier *copier, Edge edge)
{
    const Layout *layout = copier->fragment->layout;
    const Node *target = edge.node;
    Node *rows = copier->copies[target->inputs.items[edge.input]->id];
    copier->flow.at = target->at;
    if (node_cuts_early(target)) {
        NEED(rows = copy_node(copier, target, &rows, 1));
        TRY(copy_needs(copier, target, rows, false));
    }
    Outlet outlet = {copier->fragment->ports, target, edge.input,
                     .partitions = max_size(1, layout->widths[target->id])};
    if (target->op->role == ROLE_SORT && outlet.partitions > 1) {
        outlet.samples = max_size(LEAST_SAMPLES, SAMPLES_PER_RANGE * outlet.partitions /
                                                     layout_senders(layout, target));
        outlet.partitions = 1;
    }
    Node *sender = flow_outlet(&copier->flow, rows, &outlet);
    NEED(sender);
    return copy_needs(copier, target, sender, false);
}

static Status copy_stage(Copier *copier)
{
    const Fragment *fragment = copier->fragment;
    const SparkStage *stage = fragment->stage;
    Flow *flow = &copier->flow;
    flow->at = stage->head->at;
    if (stage->is_dealer) {
        Outlet outlet = {fragment->ports, stage->head,
                         .partitions = fragment->layout->widths[stage->head->id]};
        NEED(flow_dealer(flow, &outlet));
        return STATUS_OK;
    }
    for (size_t i = 0; i < stage->inputs.count; i++) {
        StageInput input = stage->inputs.items[i];
        flow->at = input.target->at;
        if (input.kind != CHANNEL_SUMMARY)
            NEED(copier->copies[input.target->id] =
                     flow_inlet(flow, fragment->ports, input.target, input.kind));
    }
    for (size_t i = 0; i < stage->members.count; i++)
        TRY(copy_member(copier, stage->members.items[i]));
    for (size_t i = 0; i < stage->exits.count; i++)
        TRY(add_exit(copier, stage->exits.items[i]));
    return STATUS_OK;
}

Status fragment_run(Arena *arena, const Fragment *fragment, const RunOptions *options,
                    NodeProgress progress[], Error *err)
{
    const Flow *whole = fragment->layout->flow;
    Copier copier = {fragment, .flow = {.arena = arena}};
    NEED(copier.copies = ARENA_ZEROED(arena, Node *, whole->nodes.count));
    TRY(copy_stage(&copier));
    for (size_t i = 0; i < whole->scalars.count; i++) {
        const Node *scalar = whole->scalars.items[i];
        TRY(LIST_PUSH(arena, &copier.flow.scalars, scalar ? copier.copies[scalar->id] : nullptr));
    }
    TRY(flow_seal(&copier.flow));

    Run *run;
    RunOptions alone = *options;
    alone.threads = 1;
    TRY(run_new(&copier.flow, &alone, &run));
    Status status = run_execute(run, err);
    NodeList members = fragment->stage->members;
    for (size_t i = 0; i < members.count; i++)
        progress[i] = run_progress(run, copier.copies[members.items[i]->id]);
    run_free(run);
    return status;
}
