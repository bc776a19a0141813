/* Adding the relational operators to a flow. Each function returns the node that has the result, or
 * nullptr when out of memory or given a nullptr input; it may add helper nodes before that one.
 * Lists are borrowed, and outlive the flow. A node may feed any number of others, which is all a
 * SPLIT is. */
#pragma once

#include "exec/runtime/flow.h"

Node *flow_filter(Flow *flow, Node *input, const Expr *condition);

/* Flattening gives the fields of a tuple or of a bag's tuples, or a map's key and value. If `row`
 * is closed, those and the other items are its columns, with equal types. If it is open, they are
 * joined into one list, and its element type is theirs or TYPE_ANY. Unless `lazy`, every item is
 * computed for every row. */
Node *flow_foreach(Flow *flow, Node *input, GeneratedList generated, const Type *row, bool lazy);

/* The inputs have equal row types. */
Node *flow_union(Flow *flow, NodeList inputs, const Type *row);

/* `count` is a long that reads no column. Keeps the first rows in input order. */
Node *flow_limit(Flow *flow, Node *input, const Expr *count);

/* With a `limit` (else nullptr) only the first rows are kept, as a top-k. */
Node *flow_sort(Flow *flow, Node *input, SortKeyList keys, const Expr *limit);

Node *flow_distinct(Flow *flow, Node *input);

/* Puts a long before each row, to make `row`. With no keys it numbers the rows as they come. */
Node *flow_rank(Flow *flow, Node *input, SortKeyList keys, bool dense, const Type *row);

/* Makes the input the value of EXPR_SCALAR `index`. Add it before the nodes that read it. */
Node *flow_scalar(Flow *flow, Node *input, size_t index, const char *alias);

/* Holds all rows, in order, until its input has ended. */
Node *flow_buffer(Flow *flow, Node *input);

/* One input of a grouping or a join. The keys have equal types in all inputs. */
typedef struct {
    Node *node;
    ExprList keys;
    ExprList values;       /* what is kept of each row: the columns of `value_row` */
    const Type *value_row; /* a tuple type, open or closed */
} KeyedInput;

/* The general grouping. Column 0 of `row` is the key (a closed tuple if there are several), and
 * then comes a bag of `value_row` for each input. Keys with a null never match across inputs. */
Node *flow_package(Flow *flow, const KeyedInput inputs[], size_t count, const Type *row);

typedef struct {
    const Expr *call;   /* of a function with an Aggregate; its arguments are not evaluated */
    const Expr *value;  /* over the input's rows: what the Aggregate reads; nullptr if nothing */
    const Expr *filter; /* over the input's rows: only those count. May be nullptr. */
    size_t input;
} AggregateCall;

typedef struct {
    Node *node;
    ExprList keys;
    size_t null_class; /* keys with a null match only between inputs of the same class */
} AggregateSource;

/* Grouping without bags. Column 0 is the key, as for flow_package; then one column per call. A
 * nested DISTINCT is one more input: flow_distinct of the keys and its values, in the same class.
 */
Node *flow_aggregate(Flow *flow, const AggregateSource inputs[], size_t input_count,
                     const AggregateCall calls[], size_t call_count);

typedef struct {
    KeyedInput sides[2];
    bool
        keeps_unmatched[2]; /* an outer side; the other side's columns are then padded with nulls */
    size_t build;           /* the side that is held in a table: the smaller one */
} JoinSpec;

/* A hash join, or with no keys a cross product. Its row is closed: the `values` of side 0, then
 * those of side 1, so a side with an open `value_row` gives one column, still to be flattened. */
Node *flow_join(Flow *flow, const JoinSpec *join);

/* Links consumers and fixes the order of work. Adds a buffer before any node that would otherwise
 * wait for its own source, and in pipelines that are too long for a thread's stack. */
Status flow_seal(Flow *flow);
