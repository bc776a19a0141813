/* What the engine runs: a graph of operators. It is read-only once sealed. The constructors are in
 * operators/, one for each operator. */
#pragma once

#include "exec/expr/expr.h"

typedef struct Node Node;
typedef LIST(Node *) NodeList;

typedef struct {
    Node *node;
    size_t input; /* which of that node's inputs */
} Edge;

struct Node {
    size_t id; /* its index in the flow */
    const struct Operator *op;
    const void *spec; /* the operator's */
    const Type *row;  /* of its output; nullptr if it has none */
    Position at;
    NodeList inputs;
    NodeList needs; /* nodes that must finish before it sees a row: a join's table, scalars */
    LIST(Edge) consumers;
    NodeList limiters; /* the nodes that say whether its rows are wanted; none if they always are */
};

/* `(Flow){.arena = arena}` is an empty flow. */
typedef struct {
    Arena *arena;
    NodeList nodes;
    NodeList scalars; /* by the index of an EXPR_SCALAR */
    NodeList order;   /* in which the nodes finish; set by flow_seal */
    Position at;      /* given to the nodes that are added */
    bool has_remote_calls;
} Flow;

/* Adds a node with a copy of `spec`. Returns nullptr when out of memory or when an input is
 * nullptr. */
Node *flow_add(Flow *flow, const struct Operator *op, const Type *row, Node *const inputs[],
               size_t input_count, const void *spec, size_t spec_size);

/* Notes that `node` evaluates `expr`, and so waits for its scalars, which must be in the flow
 * already. */
Status flow_reads(Flow *flow, Node *node, const Expr *expr);

/* A stage is a node that makes rows, with all that they stream through up to the next exchanges or
 * sinks. A node is in several stages when it joins streams or is an exchange itself. */
bool node_starts_stage(const Node *node);
Status node_stage(Arena *arena, const Node *start, NodeList *members);

/* Appends `node` unless the list has it. */
Status node_list_include(Arena *arena, NodeList *list, Node *node);
