/* Some rows of a relation, column by column. A column is computed when it is first asked for, and
 * only for the rows that are still in the batch: a field that a filter or a join drops is never
 * parsed. A batch belongs to one thread. */
#pragma once

#include "exec/context/context.h"
#include "exec/vector/vector.h"

/* A usual batch stays in the cache. A larger one saves more than that where each is sent to another
 * process. */
enum { BATCH_ROWS = 1024, REMOTE_BATCH_ROWS = 4096, STRAINED_BATCH_ROWS = 3 };

typedef struct Batch Batch;

/* Where the columns of a lazy batch come from. Both allocate from `batch->arena`. */
typedef struct {
    Status (*column)(Context *cx, Batch *batch, size_t column, const Vector **out);

    /* Sets `batch->source` to one that has only `rows` of `wider`. nullptr if that saves no work.
     */
    Status (*narrow)(Batch *batch, Batch *wider, const uint32_t *rows);
} BatchMaker;

struct Batch {
    const Type *row;
    size_t count;
    Arena *arena;
    const Vector **columns; /* row_width(row) of them, nullptr until computed */
    const BatchMaker *maker;
    void *source; /* the maker's */

    Batch *wider; /* set when this batch is `rows` of another */
    const uint32_t *rows;
    bool narrows;
    Batch *narrowed; /* the same rows, made from scratch: for columns that `wider` lacks */
    unsigned depth;  /* how many lazy batches a column may have to go through */

    Batch *outer; /* in a nested block: the rows that own these tuples, and each tuple's row */
    const uint32_t *owners;
    struct Memo *memo; /* expressions already evaluated on this batch */
};

/* These return nullptr when out of memory. Without a maker, the caller fills in `columns`. */
Batch *batch_new(Arena *arena, const Type *row, size_t count, const BatchMaker *maker,
                 void *source);
Batch *batch_of_tuples(Arena *arena, const Vector *tuples);

/* Some rows of a batch, lazily; `rows` is borrowed. batch_select is for rows that appear at most
 * once. batch_expand is for repeated rows: it computes a column in `from` and then copies. */
Batch *batch_select(Arena *arena, Batch *from, const uint32_t *rows, size_t count);
Batch *batch_expand(Arena *arena, Batch *from, const uint32_t *rows, size_t count);

/* What a batch of rows that repeat may come to, once its columns are written out. A row that is
 * repeated only a few times needs no care. */
enum { REPEATED_BATCH_BYTES = 1 << 20, FEW_REPEATS = 32 };

/* Lowers `*most`, the rows for a batch that expands this one, if some of its text is long. */
Status batch_limit_repeats(Context *cx, Batch *batch, size_t *most);

/* The columns of `left`, then those of `right`, which has as many rows. */
Batch *batch_beside(Arena *arena, const Type *row, Batch *left, Batch *right);

/* Computes all columns of a batch that is lazy through many others, and returns a plain one, so
 * that the work of a long pipeline stays in step with its length. */
Status batch_settle(Context *cx, Batch **batch);

Status batch_column(Context *cx, Batch *batch, size_t column, const Vector **out);

/* Computes every column, after which `batch->columns` can be read directly. */
Status batch_fill(Context *cx, Batch *batch);

/* All columns as one vector of type `batch->row`. */
Status batch_tuples(Context *cx, Batch *batch, const Vector **out);
