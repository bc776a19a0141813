/* What the operators that keep records share while a flow is built. */
#pragma once

#include "exec/expr/record_shape.h"
#include "exec/runtime/flow.h"

/* Makes the node wait for the scalars that the shape's expressions read. Returns it, or nullptr
 * when out of memory or given nullptr. */
Node *node_reads_shape(Flow *flow, Node *node, const RecordShape *shape);

/* The type of a grouping's key: a tuple if there are several. nullptr when out of memory. */
const Type *group_key_type(Arena *arena, ExprList keys);

/* Inputs are told apart by a byte. */
enum { MOST_GROUPED_INPUTS = 255 };
Status check_input_count(const Node *node, Error *err);
