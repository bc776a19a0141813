/* What operators and functions call while they run. */
#include "exec/base/clock.h"
#include "exec/runtime/running.h"

/* How long a thread keeps its slot while others wait for one. */
enum { TURN_NANOS = 2000000 };

static void add_to_own(_Atomic uint64_t *counter, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

RunLocal *worker_charge(RunWorker *worker, RunLocal *local)
{
    RunLocal *previous = worker->charged;
    uint64_t now = clock_nanos(CLOCK_MONOTONIC);
    if (previous)
        add_to_own(&previous->busy_nanos, now - worker->charged_until);
    worker->charged = local;
    worker->charged_until = now;
    return previous;
}

void worker_report(RunWorker *worker, const Node *node, Status status)
{
    RunWorker *none = nullptr;
    if (status == STATUS_OK ||
        !atomic_compare_exchange_strong(&worker->run->first_to_fail, &none, worker))
        return;
    worker->run->status = status;
    if (!worker->failed_at)
        worker->failed_at = node;
}

const struct Files *context_files(const Context *cx)
{
    return ((const RunWorker *)cx->worker)->run->options.files;
}

void context_wait_begin(Context *cx)
{
    RunWorker *worker = (RunWorker *)cx->worker;
    if (worker)
        pool_leave(worker->run->options.pool);
}

void context_wait_end(Context *cx)
{
    RunWorker *worker = (RunWorker *)cx->worker;
    if (!worker)
        return;
    pool_enter(worker->run->options.pool);
    worker->has_slot_since = clock_nanos(CLOCK_MONOTONIC);
}

/* The time that other jobs take is no operator's. */
static void give_way(RunWorker *worker)
{
    if (clock_nanos(CLOCK_MONOTONIC) - worker->has_slot_since < TURN_NANOS)
        return;
    RunLocal *charged = worker_charge(worker, nullptr);
    context_wait_begin(&worker->worker.cx);
    context_wait_end(&worker->worker.cx);
    worker_charge(worker, charged);
}

Status context_check(Context *cx)
{
    RunWorker *worker = (RunWorker *)cx->worker;
    if (!worker)
        return STATUS_OK;
    const RunOptions *options = &worker->run->options;
    if (UNLIKELY(pool_has_waiters(options->pool)))
        give_way(worker);
    bool must_stop =
        atomic_load_explicit(&worker->run->first_to_fail, memory_order_relaxed) ||
        (options->cancel && atomic_load_explicit(options->cancel, memory_order_relaxed));
    return must_stop ? STATUS_CANCELLED : STATUS_OK;
}

Local *op_local(Op *op, size_t worker)
{
    return &op->run->workers[worker]->locals[op->node->id].local;
}

Op *op_needed(const Op *op, size_t index)
{
    return &op->run->ops[op->node->needs.items[index]->id].op;
}

Status op_emit(Local *local, Batch *batch)
{
    TRY(context_check(local->cx));
    if (!batch->count)
        return STATUS_OK;
    RunWorker *worker = (RunWorker *)local->worker;
    const Node *node = local->op->node;
    add_to_own(&worker->locals[node->id].rows_out, batch->count);

    RunLocal *sender = worker->charged;
    Status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < node->consumers.count; i++) {
        Edge edge = node->consumers.items[i];
        RunLocal *receiver = &worker->locals[edge.node->id];
        worker_charge(worker, receiver);
        status = edge.node->op->consume(&receiver->local, edge.input, batch);
        if (status != STATUS_OK && !worker->failed_at)
            worker->failed_at = edge.node;
    }
    worker_charge(worker, sender);
    return status;
}

bool op_is_wanted(const Local *local)
{
    NodeList limiters = local->op->node->limiters;
    for (size_t i = 0; i < limiters.count; i++) {
        const Op *limiter = &local->op->run->ops[limiters.items[i]->id].op;
        if (limiter->node->op->wants(limiter, local->worker->segment))
            return true;
    }
    return limiters.count == 0;
}

void op_count_rows(Op *op, size_t rows)
{
    atomic_fetch_add_explicit(&((RunOp *)op)->counted_rows, rows, memory_order_relaxed);
}
