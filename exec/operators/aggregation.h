/* What the two halves of hash aggregation share. DISTINCT is an aggregation without functions.
 *
 * First each thread folds rows into a table of its own, whose records lie in partitions by hash. It
 * empties that table when it stops paying, or when memory is tight. Then each partition is merged
 * by one task. A record's body starts with the states of the functions. */
#pragma once

#include "exec/expr/function.h"
#include "exec/expr/record_shape.h"
#include "exec/operators/relational.h"
#include "exec/records/key_sketch.h"
#include "exec/records/table.h"
#include "exec/runtime/operator.h"

typedef struct {
    const RecordShape **shapes; /* of each input; they lay records out alike */
    const AggregateCall *calls;
    const size_t *offsets; /* of each call's state */
    size_t call_count;
    bool has_blobs;
    bool is_distinct; /* the output is the shape's row, not a key and results */
} AggregationSpec;

/* The tag of a record that carries its states' blobs at its end, so that it can spill. */
enum { BLOBS_INSIDE = 1 };

typedef struct {
    Call *calls; /* nullptr until the thread has done something */
    Table table;
    size_t in_table;
    RecordList *held, *spilled; /* for each partition */
    size_t held_size;
    Arena *blobs, *work;
    KeySketch sketch;
    uint64_t records_made;
} AggregationLocal;

typedef struct {
    RecordList *partitions;

    /* A small result is merged at once, and sorted. */
    const Record **sorted;
    size_t sorted_count;
} AggregationShared;

static inline const Aggregate *call_steps(const AggregationSpec *spec, size_t call)
{
    return spec->calls[call].call->function->aggregate;
}

Status aggregation_start_thread(Local *local);
Status aggregation_consume(Local *local, size_t input, Batch *batch);
Status aggregation_plan_round(Local *local, size_t *tasks);
Status aggregation_run_task(Local *local, size_t task);

/* See shipping.h. */
Status aggregation_hand_over(Local *local, RecordVisitor visit, void *data);
Status aggregation_take(Local *local, const Record **records, size_t count);
