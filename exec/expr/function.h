/* What a row of the function catalog is, and how its kernel is called. */
#pragma once

#include "exec/context/context.h"
#include "exec/expr/expr.h"
#include "exec/vector/vector.h"

/* One call site, as one thread sees it. */
typedef struct {
    const Expr *expr; /* has the argument types and `bound` */
    Context *cx;
    Arena *arena; /* for the result and for scratch; dropped with the batch */
    Error *err;
    void *state; /* nullptr at first, then kept between batches. Allocate it from cx->lasting. */
} Call;

/* `out` comes from vector_new with the call's type and the number of rows. Unless the function has
 * FUNCTION_SEES_NULLS, `out->nulls` already marks the rows that have a null argument; it is shared,
 * so add to it through vector_own_nulls. A kernel may also overwrite `*out` whole. */
typedef Status (*Kernel)(Call *call, const Vector *const args[], Vector *out);

/* The part of an aggregate's state that has no fixed size. The engine moves the bytes on a spill.
 */
typedef struct {
    char *bytes;
    uint32_t len, capacity;
} StateBlob;

/* The states of one aggregate: row i's is at `rows[i] + offset`, aligned to 8 bytes. */
typedef struct {
    char *const *rows;
    size_t offset, count;
    Arena *blobs; /* lives as long as the states */
} States;

typedef enum { READS_NOTHING, READS_FIRST_FIELD, READS_TUPLE } AggregateInput;

/* An algebraic function of one bag. The same three steps serve hash aggregation and real bags. A
 * state of zero bytes has seen nothing. A null bag gives null without any step seeing it. */
typedef struct {
    AggregateInput reads;
    size_t state_size; /* a multiple of 8 */
    bool has_blob;     /* the state starts with a StateBlob */

    /* Adds row i of `input` (nullptr for READS_NOTHING) to state i. States may repeat. */
    Status (*update)(Call *call, const States *states, const Vector *input);
    Status (*merge)(Call *call, const States *into, const States *from);

    /* `out` is as for a Kernel, with no nulls marked. It may point into the states' blobs. */
    Status (*finish)(Call *call, const States *states, Vector *out);
} Aggregate;

enum {
    FUNCTION_SEES_NULLS = 1 << 0, /* a null argument does not make the result null by itself */
    FUNCTION_VOLATILE = 1 << 1, /* random, or run for its effect: never folded, moved or repeated */
    FUNCTION_MAY_FAIL = 1 << 2, /* some values end the job, so no rule may show it more rows */
    FUNCTION_IS_REMOTE = 1 << 3, /* another process runs it, so each call is costly */
};

/* What `bind` may use while a call is planned. */
typedef struct {
    Arena *arena; /* the plan's; tie other resources to it with arena_defer */
    const Settings *settings;
    Error *err;
} Binder;

/* What a script writes with a sign or a keyword, not with a name. */
typedef enum {
    OPERATION_NONE, /* a function that is called by its name */
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_MODULO,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_MATCHES,
    OPERATION_MAP_LOOKUP,      /* a map and a chararray key */
    OPERATION_MAP_TEXT_LOOKUP, /* the same on the bytearray that the map would be cast from */
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_IS_NULL,
    OPERATION_CAST, /* to the call's type */
} Operation;

/* Overloads are rows with the same name. */
typedef struct Function {
    const char *name;
    const char *package; /* nullptr for org.apache.pig.builtin */
    Operation operation; /* if set, `name` is the one in Pig's physical plan: "Greater Than" */

    /* The kinds of the arguments, ended by TYPE_NULL. TYPE_ANY takes an argument of any type as it
     * is. With `variadic`, the last kind may repeat, or if there is none, any arguments will do. */
    TypeKind args[6];
    bool variadic;
    TypeKind result;
    unsigned flags;

    /* Optional, once per call site, after the arguments were cast. Checks what `args` cannot say,
     * and may set the call's `type`, `name` and `bound` (shared by all threads), or replace its
     * arguments or its `function`. It may run again after a rule has rewritten the arguments. */
    Status (*bind)(const Binder *binder, Expr *call);

    Kernel run;                 /* either this */
    const Aggregate *aggregate; /* or this */

    const char *summary; /* for the function reference; on the first overload */
} Function;

/* OPERATION_NONE for anything but a call of an operation. */
static inline Operation expr_operation(const Expr *expr)
{
    return expr->kind == EXPR_CALL ? expr->function->operation : OPERATION_NONE;
}
