/* GROUP and COGROUP in general: records are sorted by key, and each run becomes a row of bags. */
#include "exec/expr/stored_tuples.h"
#include "exec/operators/exchange.h"
#include "exec/operators/keyed.h"
#include "exec/operators/relational.h"
#include "exec/operators/shipping.h"

/* A batch ends after the group that takes it past so many tuples. */
enum { BATCH_TUPLES = 2048 };

typedef struct {
    const RecordShape **shapes; /* of each input, whose number is its records' tag */
    size_t input_count;
} PackageSpec;

typedef struct {
    Inlet inlet;
    Arena *work;
} PackageLocal;

static const RecordShape *shape_of(const Local *local, size_t input)
{
    return ((const PackageSpec *)local->op->spec)->shapes[input];
}

static size_t input_count(const Local *local)
{
    return ((const PackageSpec *)local->op->spec)->input_count;
}

static Status package_open(Op *op, Error *err)
{
    return check_input_count(op->node, err);
}

static Status package_consume(Local *local, size_t input, Batch *batch)
{
    Inlet *inlet = &((PackageLocal *)local->state)->inlet;
    return exchange_add(local, local->op->shared, inlet, shape_of(local, input), batch);
}

/* Group i is the records from starts[i] up to starts[i + 1]. */
typedef struct {
    const Record **records;
    const uint32_t *starts;
    size_t count;
} Groups;

static Status make_bags(Local *local, const Groups *groups, size_t input, const Vector **out)
{
    Arena *arena = &local->scratch;
    const Node *node = local->op->node;
    Vector *bags = vector_new(arena, row_column(node->row, 1 + input), groups->count);
    NEED(*out = bags);
    Span *spans = bags->values;
    const uint32_t *starts = groups->starts;
    const Record **own = groups->records;
    uint32_t total = 0;
    if (input_count(local) > 1)
        NEED(own = ARENA_ARRAY(arena, const Record *, starts[groups->count]));
    for (size_t i = 0; i < groups->count; i++) {
        spans[i].start = total;
        if (own == groups->records)
            total = starts[i + 1];
        else
            for (size_t j = starts[i]; j < starts[i + 1]; j++)
                total += (own[total] = groups->records[j])->tag == input;
        spans[i].count = total - spans[i].start;
    }
    Batch *tuples = records_batch(arena, shape_of(local, input), own, total);
    NEED(tuples);
    return batch_tuples(local->cx, tuples, &bags->children[0]);
}

/* Every input lays its keys out alike. */
static Status start_batch(Local *local, const Record *const firsts[], size_t count, Batch **batch)
{
    const Type *row = local->op->node->row;
    NEED(*batch = batch_new(&local->scratch, row, count, nullptr, nullptr));
    return records_key_column(&local->scratch, shape_of(local, 0), firsts, count,
                              row_column(row, 0), (*batch)->columns);
}

static Status emit_groups(Local *local, const Groups *groups)
{
    const Record **firsts = ARENA_ARRAY(&local->scratch, const Record *, groups->count);
    NEED(firsts);
    for (size_t i = 0; i < groups->count; i++)
        firsts[i] = groups->records[groups->starts[i]];
    Batch *batch;
    TRY(start_batch(local, firsts, groups->count, &batch));
    for (size_t i = 0; i < input_count(local); i++)
        TRY(make_bags(local, groups, i, &batch->columns[1 + i]));
    return op_emit(local, batch);
}

static Status emit_sorted(void *data, const Record **records, size_t count)
{
    Local *local = data;
    size_t most = local->op->options->batch_rows;
    while (count && op_is_wanted(local)) {
        arena_reset(&local->scratch);
        uint32_t *starts = ARENA_ARRAY(&local->scratch, uint32_t, most + 2);
        NEED(starts);
        size_t ended = 0, at = 1;
        starts[0] = 0;
        for (; at < count && ended < most && starts[ended] < BATCH_TUPLES; at++) {
            starts[ended + 1] = (uint32_t)at;
            ended += !record_keys_equal(records[at], records[at - 1]);
        }
        if (at == count && ended < most)
            starts[++ended] = (uint32_t)count;
        TRY(emit_groups(local, &(Groups){records, starts, ended}));
        records += starts[ended];
        count -= starts[ended];
    }
    return STATUS_OK;
}

typedef struct {
    Context *cx;
    RecordList *lists;
} Separator;

static Status separate_inputs(void *data, const Record **records, size_t count)
{
    const Separator *separator = data;
    for (size_t i = 0; i < count; i++)
        TRY(record_list_copy(separator->cx, &separator->lists[records[i]->tag], records[i]));
    return STATUS_OK;
}

static Status make_stored_bag(Local *local, size_t input, const RecordList *records,
                              const Vector **out)
{
    Arena *arena = &local->scratch;
    if (records->count > UINT32_MAX)
        return FAIL(local->cx->err, BAG_TOO_LARGE);
    Vector *bag = vector_new(arena, row_column(local->op->node->row, 1 + input), 1);
    NEED(*out = bag);
    *(Span *)bag->values = (Span){0, (uint32_t)records->count};
    NEED(bag->stored = stored_tuples_new(arena, records, shape_of(local, input)));
    NEED(bag->children[0] = vector_of_nulls(arena, bag->type->element, 0));
    return STATUS_OK;
}

/* One group whose bags stay in their pages. */
static Status emit_heavy(void *data, RecordList *group)
{
    Local *local = data;
    Arena *arena = &local->scratch;
    size_t inputs = input_count(local);
    const Record **records;
    Batch *batch;
    arena_reset(arena);
    TRY(page_records(arena, group->first, &records, local->cx->err));
    NEED(records[0] = arena_copy(arena, records[0], record_size(records[0])));
    TRY(start_batch(local, records, 1, &batch));

    RecordList *lists = group;
    if (inputs > 1) {
        NEED(lists = record_lists_new(arena, inputs));
        TRY(record_list_drain(local->cx, group, separate_inputs, &(Separator){local->cx, lists}));
        TRY(record_lists_close(local->cx, lists, inputs));
    }
    for (size_t i = 0; i < inputs; i++)
        TRY(make_stored_bag(local, i, &lists[i], &batch->columns[1 + i]));
    TRY(op_emit(local, batch));
    arena_reset(arena);
    return STATUS_OK;
}

static Status package_plan_round(Local *local, size_t *tasks)
{
    return exchange_plan_round(local, local->op->shared, true, tasks);
}

static Status package_run_task(Local *local, size_t task)
{
    PackageLocal *state = local->state;
    if (!state->work)
        NEED(state->work = arena_child(&local->lasting));
    return exchange_run_task(local, local->op->shared, task, state->work,
                             &(SortedReader){emit_sorted, emit_heavy, local});
}

static const RecordShape *package_shape(const Node *node, size_t input)
{
    return ((const PackageSpec *)node->spec)->shapes[input];
}

static Status package_take(Local *local, const Record **records, size_t count)
{
    return exchange_take(local, local->op->shared, &((PackageLocal *)local->state)->inlet, records,
                         count);
}

static const Operator package = {
    .name = "Package",
    .role = ROLE_GROUP,
    .shipping = &(const Shipping){.shape = package_shape, .take = package_take},
    .shared_size = sizeof(Exchange),
    .local_size = sizeof(PackageLocal),
    .open = package_open,
    .consume = package_consume,
    .plan_round = package_plan_round,
    .run_task = package_run_task,
};

Node *flow_package(Flow *flow, const KeyedInput inputs[], size_t count, const Type *row)
{
    PackageSpec spec = {ARENA_ARRAY(flow->arena, const RecordShape *, count), count};
    Node **nodes = ARENA_ARRAY(flow->arena, Node *, count);
    if (!spec.shapes || !nodes)
        return nullptr;
    for (size_t i = 0; i < count; i++) {
        RecordPlan plan = {.values = inputs[i].values,
                           .row = inputs[i].value_row,
                           .keeps_keys = true,
                           .null_class = count > 1 ? (uint8_t)(i + 1) : 0,
                           .tag = (uint8_t)i};
        if (keys_ascending(flow->arena, inputs[i].keys, &plan.keys) != STATUS_OK)
            return nullptr;
        spec.shapes[i] = shape_new(flow->arena, &plan);
        nodes[i] = inputs[i].node;
    }
    Node *node = flow_add(flow, &package, row, nodes, count, &spec, sizeof spec);
    for (size_t i = 0; i < count; i++)
        node = node_reads_shape(flow, node, spec.shapes[i]);
    return node;
}
