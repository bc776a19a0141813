/* Collecting an operator's input as records, in its order, from any number of threads. */
#pragma once

#include "exec/expr/record_shape.h"
#include "exec/runtime/operator.h"

/* The records of one segment. */
typedef struct {
    uint64_t segment;
    RecordList *records;

    /* Unless this is 0, `records` is so many lists, into which the start of the segment was dealt.
     */
    size_t range_count;
} SequencePiece;

/* In an operator's shared state. All zero is empty. */
typedef struct {
    LIST(SequencePiece) pieces;

    /* After sequence_cut. */
    RecordList *slices;
    size_t slice_count;
} Sequence;

/* Makes a thread's `piece` the one for its present segment. `piece->records` is nullptr at first.
 */
Status sequence_turn(Local *local, Sequence *sequence, SequencePiece *piece);

Status sequence_add(Local *local, Sequence *sequence, SequencePiece piece);

/* Copies records that were made elsewhere to the end of a thread's piece. */
Status sequence_take(Local *local, Sequence *sequence, SequencePiece *piece, const Record **records,
                     size_t count);

/* Once the input has ended: closes the pieces and puts them in order. */
Status sequence_close(Local *local, Sequence *sequence);

/* Does that, and moves all records into one list, which lives as long as the operator. */
Status sequence_join(Local *local, Sequence *sequence, RecordList **all);

/* Moves the records of `all` into `slices` that each make a task. */
Status sequence_cut(Local *local, Sequence *sequence, RecordList *all);

/* Emits records as rows of their shape. Resets the local scratch arena. */
Status emit_records(Local *local, const RecordShape *shape, const Record **records, size_t count);
