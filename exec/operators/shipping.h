/* What lets an operator's input come from other processes as the records that it would have made of
 * the rows itself. Those that send and take them each have one thread. See exec/spark/ports.h. */
#pragma once

#include "exec/expr/record_shape.h"
#include "exec/runtime/operator.h"

/* All but `shape` may be nullptr. */
typedef struct Shipping {
    const RecordShape *(*shape)(const Node *node, size_t input);

    /* In place of `consume`; the records are borrowed. Without it they become rows again. */
    Status (*take)(Local *local, const Record **records, size_t count);

    /* For an operator that folds rows before they are sent: once a copy of it has consumed them,
     * gives its records to `visit`. */
    Status (*hand_over)(Local *local, RecordVisitor visit, void *data);

    bool (*is_top_k)(const Node *sort);
    bool (*keeps_unmatched_build)(const Node *probe);

    /* For RANK: earlier tasks have so many rows, with so many different keys. */
    void (*start_after)(Local *local, int64_t rows, int64_t keys);
} Shipping;
