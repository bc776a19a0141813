/* Sealing a flow: the order in which its nodes finish, and the buffers that make one possible.
 *
 * Each node has two goals. It is *ready* for rows once its `needs` have finished and all that it
 * streams to is ready. It can *finish* once its needs and its inputs have and, if it makes rows
 * then, its consumers are ready. A depth-first search from the sinks meets these goals, which does
 * one branch after another and so holds few tables at a time. A cycle means that a node waits for
 * its own source; a buffer before that node breaks it. */
#include "exec/operators/relational.h"
#include "exec/runtime/operator.h"

/* Each streaming node adds a few frames to the stack. */
enum { LONGEST_PIPELINE = 400 };

typedef struct {
    Node *node;
    bool is_finish; /* else the goal is to be ready */
    bool is_met;
    size_t depth; /* its place on the stack, from 1; 0 if it is not there */
    size_t met;   /* how many of its conditions hold */
} Goal;

typedef struct {
    Goal ready, finish;
} Goals;

typedef struct {
    Flow *flow;
    Arena *scratch;
    LIST(Goals *) goals; /* by the id of a node */
    LIST(Goal *) stack;
} Search;

static Status link_consumers(Flow *flow)
{
    for (size_t i = 0; i < flow->nodes.count; i++) {
        Node *node = flow->nodes.items[i];
        for (size_t input = 0; input < node->inputs.count; input++)
            TRY(LIST_PUSH(flow->arena, &node->inputs.items[input]->consumers, (Edge){node, input}));
    }
    return STATUS_OK;
}

static Status insert_buffer(Flow *flow, Node *producer, Edge *edge)
{
    flow->at = edge->node->at;
    Node *buffer = flow_buffer(flow, producer);
    NEED(buffer);
    TRY(LIST_PUSH(flow->arena, &buffer->consumers, *edge));
    edge->node->inputs.items[edge->input] = buffer;
    *edge = (Edge){buffer, 0};
    return STATUS_OK;
}

static Status cut_long_pipelines(Flow *flow, Arena *scratch)
{
    size_t count = flow->nodes.count, *lengths = ARENA_ZEROED(scratch, size_t, count);
    NEED(lengths);
    for (size_t i = 0; i < count; i++) {
        Node *node = flow->nodes.items[i];
        for (size_t j = 0; j < node->consumers.count; j++) {
            Edge *edge = &node->consumers.items[j];
            if (!edge->node->op->streams)
                continue;
            if (lengths[i] == LONGEST_PIPELINE)
                TRY(insert_buffer(flow, node, edge));
            else
                lengths[edge->node->id] = max_size(lengths[edge->node->id], lengths[i] + 1);
        }
    }
    return STATUS_OK;
}

static Status add_missing_goals(Search *search)
{
    while (search->goals.count < search->flow->nodes.count) {
        Node *node = search->flow->nodes.items[search->goals.count];
        Goals *goals = ARENA_NEW(search->scratch, Goals);
        NEED(goals);
        *goals = (Goals){.ready = {node}, .finish = {node, .is_finish = true}};
        TRY(LIST_PUSH(search->scratch, &search->goals, goals));
    }
    return STATUS_OK;
}

/* A goal's conditions are its node's needs, then its inputs, then its consumers. */
static size_t first_consumer_condition(const Goal *goal)
{
    return goal->node->needs.count + (goal->is_finish ? goal->node->inputs.count : 0);
}

/* nullptr once all hold. */
static Goal *next_condition(const Search *search, const Goal *goal)
{
    const Node *node = goal->node;
    if (goal->met < node->needs.count)
        return &search->goals.items[node->needs.items[goal->met]->id]->finish;
    if (goal->met < first_consumer_condition(goal))
        return &search->goals.items[node->inputs.items[goal->met - node->needs.count]->id]->finish;
    bool emits = goal->is_finish ? node->op->plan_round != nullptr : node->op->streams;
    size_t consumer = goal->met - first_consumer_condition(goal);
    if (emits && consumer < node->consumers.count)
        return &search->goals.items[node->consumers.items[consumer].node->id]->ready;
    return nullptr;
}

static Status push(Search *search, Goal *goal)
{
    TRY(LIST_PUSH(search->scratch, &search->stack, goal));
    goal->depth = search->stack.count;
    return STATUS_OK;
}

static void pop_to(Search *search, size_t depth)
{
    while (search->stack.count > depth)
        search->stack.items[--search->stack.count]->depth = 0;
}

/* The cycle is the stack from `first` up. Somewhere in it, a node is not ready for want of one of
 * its needs, and the goal before that one wants to send it rows. */
static Status break_cycle(Search *search, const Goal *first)
{
    Goal **stack = search->stack.items;
    size_t top = search->stack.count - 1, at = top;
    while (stack[at]->is_finish || stack[at]->met >= stack[at]->node->needs.count)
        at--;
    Goal *sender = stack[at] == first ? stack[top] : stack[at - 1];
    Edge *edge = &sender->node->consumers.items[sender->met - first_consumer_condition(sender)];
    TRY(insert_buffer(search->flow, sender->node, edge));
    pop_to(search, sender->depth);
    return add_missing_goals(search);
}

static Status reach(Search *search, Goal *root)
{
    if (!root->is_met)
        TRY(push(search, root));
    while (search->stack.count) {
        Goal *goal = search->stack.items[search->stack.count - 1];
        Goal *condition = next_condition(search, goal);
        if (!condition) {
            goal->is_met = true;
            pop_to(search, goal->depth - 1);
            if (goal->is_finish)
                TRY(LIST_PUSH(search->flow->arena, &search->flow->order, goal->node));
        } else if (condition->is_met) {
            goal->met++;
        } else {
            TRY(condition->depth ? break_cycle(search, condition) : push(search, condition));
        }
    }
    return STATUS_OK;
}

static Status find_order(Flow *flow, Arena *scratch)
{
    size_t count = flow->nodes.count;
    bool *is_needed = ARENA_ZEROED(scratch, bool, count);
    NEED(is_needed);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < flow->nodes.items[i]->needs.count; j++)
            is_needed[flow->nodes.items[i]->needs.items[j]->id] = true;

    Search search = {.flow = flow, .scratch = scratch};
    TRY(add_missing_goals(&search));
    for (size_t i = 0; i < count; i++)
        if (!is_needed[i] && !flow->nodes.items[i]->consumers.count)
            TRY(reach(&search, &search.goals.items[i]->finish));
    return STATUS_OK;
}

/* Its consumers have theirs already. */
static Status find_limiters(Arena *arena, Node *node)
{
    NodeList limiters = {};
    for (size_t i = 0; i < node->consumers.count; i++) {
        Node *consumer = node->consumers.items[i].node;
        if (consumer->op->wants) {
            TRY(node_list_include(arena, &limiters, consumer));
            continue;
        }
        if (!consumer->op->streams || !consumer->limiters.count)
            return STATUS_OK;
        for (size_t j = 0; j < consumer->limiters.count; j++)
            TRY(node_list_include(arena, &limiters, consumer->limiters.items[j]));
    }
    node->limiters = limiters;
    return STATUS_OK;
}

static Status seal(Flow *flow, Arena *scratch)
{
    TRY(link_consumers(flow));
    TRY(cut_long_pipelines(flow, scratch));
    TRY(find_order(flow, scratch));
    for (size_t i = flow->order.count; i-- > 0;)
        TRY(find_limiters(flow->arena, flow->order.items[i]));
    return STATUS_OK;
}

Status flow_seal(Flow *flow)
{
    Arena scratch = {.budget = flow->arena->budget};
    Status status = seal(flow, &scratch);
    arena_free(&scratch);
    return status;
}
