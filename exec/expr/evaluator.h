/* What the files of the evaluator share. */
#pragma once

#include "exec/expr/eval.h"
#include "exec/expr/function.h"

/* What one thread keeps for one expression, from batch to batch. */
typedef struct {
    void *state;            /* a call's, a nested operator's Generator, or an OR's InList */
    const Vector *repeated; /* a constant or a scalar, as many times as was last needed */
} Site;

Status site_of(Context *cx, const Expr *expr, Site **site);

/* nullptr unless `expr` was evaluated on this very batch. */
const Vector *batch_remembered(const Batch *batch, const Expr *expr);

/* A selection on which to evaluate a part of an expression over `batch`. nullptr when out of
 * memory.
 */
Batch *batch_branch(Batch *batch, const uint32_t *rows, size_t count);

/* Field `index` of open or closed tuples. nullptr when out of memory. */
const Vector *tuples_field(Arena *arena, const Vector *tuples, size_t index);

/* logic.c */
Status eval_connective(Context *cx, const Expr *expr, Batch *batch, const Vector **out);
Status eval_if(Context *cx, const Expr *expr, Batch *batch, const Vector **out);

/* in_list.c. `*found` is nullptr unless the OR compares one value with many constants. */
typedef struct InList InList;
Status in_list_of(Context *cx, const Expr *expr, const InList **found);
Status eval_in_list(Context *cx, const InList *list, Batch *batch, const Vector **out);

/* nested.c */
Status eval_nested(Context *cx, const Expr *expr, Batch *batch, const Vector **out);
Status eval_aggregate(Call *call, Batch *batch, Vector *out);

/* The bags of two vectors as one stored vector: row rows[side][i] is row i of sides[side]. Rows
 * that neither names are empty. */
Status bags_interleave(Context *cx, Batch *batch, const Vector *const sides[2],
                       uint32_t *const rows[2], const Vector **out);
