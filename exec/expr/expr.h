/* Typed expressions over the columns of a row. They are immutable and may be shared: a nested alias
 * is one Expr that several others point to, and it is evaluated once. */
#pragma once

#include "exec/types/value.h"

typedef struct Expr Expr;
typedef LIST(const Expr *) ExprList;

typedef struct {
    const Expr *expr;
    bool flatten;
} Generated;
typedef LIST(Generated) GeneratedList;

typedef struct {
    const Expr *expr;
    bool descending;
} SortKey;
typedef LIST(SortKey) SortKeyList;

typedef enum {
    EXPR_COLUMN,   /* column `index`; see row_column */
    EXPR_CONSTANT, /* `value` */
    EXPR_SCALAR, /* the only row of the plan's scalar relation `index`, as a tuple; null if none */
    EXPR_CALL,   /* `function` of `args`. Casts, operators and map lookups are functions too. */
    EXPR_AND,    /* args[1] runs only on the rows that args[0] leaves open */
    EXPR_OR,
    EXPR_IF,    /* args[0] ? args[1] : args[2], both of the result's type */
    EXPR_FIELD, /* field `index` of the tuple args[0]; null past the end of an open one */
    EXPR_RANGE, /* the fields of the open tuple args[0] from `index` on, as an open tuple */
    EXPR_TUPLE, /* a closed tuple of `args` */

    /* The nested operators. args[0] is a bag. `condition`, `generated` and `keys` are over its
     * tuples, as if they were a relation's rows. A null bag gives an empty one. */
    EXPR_BAG_FILTER,
    EXPR_BAG_FOREACH,
    EXPR_BAG_PROJECT, /* `bag.(x, y)`: a FOREACH without flattening, where null stays null */
    EXPR_BAG_ORDER,   /* with a long in args[1], only that many of the first tuples */
    EXPR_BAG_LIMIT,   /* args[1] is a long */
    EXPR_BAG_DISTINCT,
    EXPR_BAG_CROSS, /* every argument is a bag */
    EXPR_OUTER,     /* inside a nested operator: args[0], evaluated on the row that owns the bag */
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    const char *name; /* what a field made from it is called, or nullptr */
    Position at;
    ExprList args;
    size_t index;
    Value value;

    const struct Function *function;
    TextList constructor_args; /* of the DEFINE */
    const void *bound;         /* what the function's `bind` prepared */

    const Expr *condition;
    GeneratedList generated;
    SortKeyList keys;
};

/* These return nullptr when out of memory or when given nullptr, so that calls can nest. `args` is
 * copied. expr_call checks nothing; functions/resolve.h knows the type rules of calls and
 * operators.
 */
Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, const Expr *const args[],
               size_t count);
Expr *expr_call(Arena *arena, const struct Function *function, const Type *type,
                const Expr *const args[], size_t count);
Expr *expr_column(Arena *arena, const Type *row, size_t column);
Expr *expr_constant(Arena *arena, const Type *type, Value value); /* copies the value */
Expr *expr_field(Arena *arena, const Expr *tuple, size_t index);
Expr *expr_tuple(Arena *arena, const Expr *const fields[], size_t count);

/* The closed tuple that has a field for each expression. nullptr as above. */
const Type *type_of_exprs(Arena *arena, const Expr *const exprs[], size_t count);

/* An EXPR_COLUMN for each column of `row`. */
Status expr_columns(Arena *arena, const Type *row, ExprList *columns);

/* Calls `visit` on each distinct expression in `root`, inner scopes included, parents first. */
Status expr_visit(Arena *scratch, const Expr *root, Status (*visit)(const Expr *, void *),
                  void *data);
