/* Opens a flow's operators, runs their rounds in the flow's order, and closes them. */
#include <stdlib.h>

#include "exec/base/clock.h"
#include "exec/context/warnings.h"
#include "exec/records/spill.h"
#include "exec/runtime/running.h"

/* A worker's states lie together, and this far from any other thread's. */
enum { CACHE_LINE = 64 };

static Status add_ops(Run *run)
{
    NodeList nodes = run->flow->nodes;
    NEED(run->ops = ARENA_ZEROED(&run->arena, RunOp, nodes.count));
    for (size_t i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        run->ops[i].op = (Op){.node = node,
                              .spec = node->spec,
                              .run = run,
                              .options = &run->options,
                              .shared = arena_zeroed(&run->arena, node->op->shared_size),
                              .arena = {.budget = run->options.budget}};
        NEED(run->ops[i].op.shared);
        run->ops[i].holders++;
        for (size_t j = 0; j < node->needs.count; j++)
            run->ops[node->needs.items[j]->id].holders++;
    }
    return STATUS_OK;
}

static Status add_worker(Run *run, size_t index, Value *scalars)
{
    NodeList nodes = run->flow->nodes;
    Budget *budget = run->options.budget;
    NEED(arena_alloc(&run->arena, CACHE_LINE));
    RunWorker *worker = run->workers[index] = ARENA_NEW(&run->arena, RunWorker);
    NEED(worker);
    worker->run = run;
    worker->lasting.budget = budget;
    worker->worker = (Worker){.options = &run->options,
                              .index = index,
                              .cx = {.lasting = &worker->lasting,
                                     .err = &worker->err,
                                     .settings = run->options.settings,
                                     .worker = &worker->worker,
                                     .scalars = scalars,
                                     .task = run->options.task}};
    NEED(worker->locals = ARENA_ZEROED(&run->arena, RunLocal, nodes.count));
    for (size_t i = 0; i < nodes.count; i++) {
        worker->locals[i].local =
            (Local){.worker = &worker->worker,
                    .op = &run->ops[i].op,
                    .cx = &worker->worker.cx,
                    .state = arena_zeroed(&run->arena, nodes.items[i]->op->local_size),
                    .lasting = {.budget = budget},
                    .scratch = {.budget = budget}};
        NEED(worker->locals[i].local.state);
    }
    return STATUS_OK;
}

static Status set_up(Run *run)
{
    size_t threads = run->options.threads;
    Value *scalars = ARENA_ZEROED(&run->arena, Value, run->flow->scalars.count);
    NEED(scalars);
    size_t page_size = spill_page_size(run->options.budget, threads, run->options.strain);
    NEED(run->spill_folder = spill_folder_new(&run->arena, run->options.spill_dir, page_size,
                                              spill_cached_bytes(run->options.budget, page_size)));
    NEED(run->crew = crew_new(&run->arena, run->options.pool, threads));
    NEED(run->workers = ARENA_ARRAY(&run->arena, RunWorker *, threads));
    TRY(add_ops(run));
    for (size_t i = 0; i < threads; i++)
        TRY(add_worker(run, i, scalars));
    return STATUS_OK;
}

Status run_new(const Flow *flow, const RunOptions *options, Run **run)
{
    NEED(*run = malloc(sizeof **run));
    **run = (Run){.flow = flow, .options = *options, .arena = {.budget = options->budget}};
    (*run)->options.batch_rows = options->strain          ? STRAINED_BATCH_ROWS
                                 : flow->has_remote_calls ? REMOTE_BATCH_ROWS
                                                          : BATCH_ROWS;
    Status status = set_up(*run);
    if (status != STATUS_OK) {
        run_free(*run);
        *run = nullptr;
    }
    return status;
}

void run_free(Run *run)
{
    if (run)
        arena_free(&run->arena);
    free(run);
}

static Status equip(RunWorker *worker)
{
    const RunOptions *options = &worker->run->options;
    Context *cx = &worker->worker.cx;
    NEED(cx->spill =
             spill_new(cx->lasting, worker->run->spill_folder, options->threads, options->strain));
    return warning_log_new(options->warnings, cx->lasting, &cx->warnings);
}

static Status open_op(RunWorker *worker, RunOp *running)
{
    Op *op = &running->op;
    pthread_mutex_init(&op->lock, nullptr);
    running->is_open = true;
    worker_charge(worker, &worker->locals[op->node->id]);
    return op->node->op->open ? op->node->op->open(op, &worker->err) : STATUS_OK;
}

static void close_op(RunOp *running)
{
    Op *op = &running->op;
    if (!running->is_open)
        return;
    running->is_open = false;
    if (op->node->op->close)
        op->node->op->close(op);
    for (size_t i = 0; i < op->options->threads; i++) {
        arena_free(&op_local(op, i)->scratch);
        arena_free(&op_local(op, i)->lasting);
    }
    arena_free(&op->arena);
    pthread_mutex_destroy(&op->lock);
}

static void release_op(RunOp *running)
{
    if (--running->holders == 0)
        close_op(running);
}

/* A stretch's segment is numbered after its first task. */
static Status run_stretch(RunWorker *worker, RunOp *running)
{
    Run *run = worker->run;
    Local *local = &worker->locals[running->op.node->id].local;
    uint32_t task;
    for (bool is_first = true; crew_take(run->crew, worker->worker.index, &task);
         is_first = false) {
        if (is_first)
            worker->worker.segment = run->next_segment + task;
        TRY(context_check(local->cx));
        if (op_is_wanted(local))
            TRY(running->op.node->op->run_task(local, task));
        atomic_fetch_add_explicit(&running->tasks_done, 1, memory_order_relaxed);
    }
    return STATUS_OK;
}

static void work_on_round(void *data, size_t member)
{
    RunOp *running = data;
    Run *run = running->op.run;
    RunWorker *worker = run->workers[member];
    RunLocal *local = &worker->locals[running->op.node->id];
    worker_charge(worker, local);
    if (member)
        worker->has_slot_since = worker->charged_until;
    Status status = run_stretch(worker, running);
    while (status == STATUS_OK && crew_steal(run->crew, member))
        status = run_stretch(worker, running);
    worker_report(worker, running->op.node, status);
    worker_charge(worker, nullptr);
}

static int64_t unix_micros(void)
{
    return (int64_t)(clock_nanos(CLOCK_REALTIME) / 1000);
}

static Status run_rounds(RunWorker *worker, RunOp *running)
{
    Run *run = worker->run;
    Op *op = &running->op;
    RunLocal *own = &worker->locals[op->node->id];
    for (;; op->round++) {
        worker_charge(worker, own);
        worker->worker.segment = run->next_segment++;
        TRY(context_check(own->local.cx));
        size_t tasks = 0;
        if (op_is_wanted(&own->local))
            TRY(op->node->op->plan_round(&own->local, &tasks));
        if (!tasks)
            return STATUS_OK;
        if (tasks > UINT32_MAX)
            return FAIL(&worker->err, "the input is too large: it makes %zu tasks", tasks);
        running->tasks += tasks;
        crew_run_round(run->crew, (uint32_t)tasks, work_on_round, running);
        run->next_segment += tasks;
    }
}

static Status finish_op(RunWorker *worker, RunOp *running)
{
    const Node *node = running->op.node;
    running->started_at = unix_micros();
    if (node->op->plan_round)
        TRY(run_rounds(worker, running));
    release_op(running);
    for (size_t i = 0; i < node->needs.count; i++)
        release_op(&worker->run->ops[node->needs.items[i]->id]);
    worker_charge(worker, nullptr);
    running->finished_at = unix_micros();
    return STATUS_OK;
}

static void run_all(Run *run)
{
    RunWorker *worker = run->workers[0];
    NodeList nodes = run->flow->nodes, order = run->flow->order;
    for (size_t i = 0; run->status == STATUS_OK && i < run->options.threads; i++)
        worker_report(worker, nullptr, equip(run->workers[i]));
    for (size_t i = 0; run->status == STATUS_OK && i < nodes.count; i++)
        worker_report(worker, nodes.items[i], open_op(worker, &run->ops[i]));
    for (size_t i = 0; run->status == STATUS_OK && i < order.count; i++)
        worker_report(worker, order.items[i], finish_op(worker, &run->ops[order.items[i]->id]));
}

static void clean_up(Run *run)
{
    for (size_t i = run->flow->order.count; i-- > 0;)
        close_op(&run->ops[run->flow->order.items[i]->id]);
    for (size_t i = 0; i < run->options.threads; i++)
        warning_log_merge(run->workers[i]->worker.cx.warnings);
    for (size_t i = 0; i < run->options.threads; i++)
        arena_free(&run->workers[i]->lasting);
}

static void word_lack_of_memory(const Budget *budget, Error *err)
{
    size_t limit = SIZE_MAX;
    for (; budget; budget = budget->parent)
        limit = min_size(limit, budget->limit);
    if (limit == SIZE_MAX)
        error_set(err, 0, "out of memory");
    else
        error_set(err, 0,
                  "out of memory: this needs more than the %.6g MiB allowed; raise --memory",
                  (double)(limit >> 17) / 8);
}

static void word_failure(const Run *run, Error *err)
{
    const RunWorker *worker = run->first_to_fail;
    *err = worker->err;
    if (run->status == STATUS_NO_MEMORY)
        word_lack_of_memory(run->options.budget, err);
    if (run->status == STATUS_CANCELLED)
        error_set(err, 0, "the job was cancelled");
    else if (worker->failed_at)
        error_locate(err, worker->failed_at->at);
}

Status run_execute(Run *run, Error *err)
{
    Context *cx = &run->workers[0]->worker.cx;
    context_wait_end(cx);
    run_all(run);
    clean_up(run);
    context_wait_begin(cx);
    crew_dismiss(run->crew);
    if (run->status != STATUS_OK)
        word_failure(run, err);
    return run->status;
}

NodeProgress run_progress(const Run *run, const Node *node)
{
    const RunOp *running = &run->ops[node->id];
    NodeProgress progress = {};
    /* In this order, no count is ahead of the one that bounds it. */
    progress.finished_at = running->finished_at;
    progress.started_at = running->started_at;
    progress.tasks_done = running->tasks_done;
    progress.tasks = running->tasks;
    progress.rows_out = running->counted_rows;
    for (size_t i = 0; i < run->options.threads; i++) {
        progress.rows_out += run->workers[i]->locals[node->id].rows_out;
        progress.busy_nanos += run->workers[i]->locals[node->id].busy_nanos;
    }
    return progress;
}

void run_add_progress(Run *run, const Node *node, NodeProgress more)
{
    RunOp *running = &run->ops[node->id];
    running->counted_rows += more.rows_out;
    run->workers[0]->locals[node->id].busy_nanos += more.busy_nanos;
    running->tasks += more.tasks;
    running->tasks_done += more.tasks_done;
    if (more.started_at)
        running->started_at = more.started_at;
    if (more.finished_at)
        running->finished_at = more.finished_at;
}

uint64_t run_spilled_bytes(const Run *run)
{
    return spill_folder_bytes_written(run->spill_folder);
}
