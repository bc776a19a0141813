/* The syntax tree of a statement, as a script or a JSON plan gives it. It lives in the arena of its
 * reader. Members marked "bound" are filled in by the one builder that takes the statement. */
#pragma once

#include "exec/expr/function.h"

typedef struct Syntax Syntax;
typedef LIST(Syntax *) SyntaxList;
typedef struct Statement Statement;
typedef LIST(Statement *) StatementList;
typedef struct Relation Relation; /* the builder's: one definition of an alias */

/* A function, loader or storer by name, with the arguments of its constructor. */
typedef struct {
    const char *name; /* nullptr when a statement has no USING */
    TextList args;
    Position at;

    /* Bound: the DEFINE that `name` and `args` were taken from, and the function if it is one of
     * the script's own. Either may be nullptr. */
    const Statement *definition;
    const Function *own;
} FunctionSpec;

/* An item of GENERATE. */
typedef struct {
    Syntax *expr;
    bool flatten;
    const Type *as; /* a closed tuple, or nullptr. A field without a declared type has TYPE_ANY. */
} GenerateItem;

typedef struct {
    Syntax *expr;
    bool descending;
} OrderItem;
typedef LIST(OrderItem) OrderItemList;

typedef struct {
    const char *alias;
    Syntax *value;
} Assignment;

/* What follows FOREACH and its input: nested aliases, if any, and GENERATE. */
typedef struct {
    LIST(Assignment) assignments;
    LIST(GenerateItem) items;
} Block;

typedef enum {
    SYNTAX_LITERAL,  /* `value`, spelled `text`; never nested */
    SYNTAX_NAME,     /* `text`: a field, a nested alias or a relation */
    SYNTAX_POSITION, /* $`index` */
    SYNTAX_STAR,
    SYNTAX_RANGE,   /* args[0] .. args[1]; either may be nullptr */
    SYNTAX_PROJECT, /* args[0].(args[1], ...) */
    SYNTAX_LOOKUP,  /* args[0] # args[1] */
    SYNTAX_CALL,    /* `function` of `args` */
    SYNTAX_TUPLE,   /* (args) */
    SYNTAX_BAG,     /* {args} */
    SYNTAX_MAP,     /* [args]: keys and values in turn */
    SYNTAX_CAST,    /* (`type`) args[0] */
    SYNTAX_NEGATE,  /* - args[0] */
    SYNTAX_BINARY,  /* `operation`: arithmetic, a comparison or MATCHES */
    SYNTAX_AND,     /* of two or more */
    SYNTAX_OR,      /* of two or more */
    SYNTAX_NOT,     /* of args[0] */
    SYNTAX_IS_NULL, /* of args[0] */
    SYNTAX_IN,      /* args[0] IN (args[1], ...) */
    SYNTAX_IF,      /* args[0] ? args[1] : args[2] */
    SYNTAX_CASE,    /* the subject or nullptr, each WHEN and THEN, and the ELSE or nullptr */

    /* The nested operators, on the bag args[0]. */
    SYNTAX_FILTER,   /* BY args[1] */
    SYNTAX_ORDER,    /* BY `keys` */
    SYNTAX_LIMIT,    /* args[1] */
    SYNTAX_DISTINCT, /* no more than that */
    SYNTAX_CROSS,    /* with the other args */
    SYNTAX_FOREACH,  /* `block` */
} SyntaxKind;

struct Syntax {
    SyntaxKind kind;
    Position at;
    int height;          /* of the tree below it, which the parser limits */
    bool is_constant;    /* a literal, or a tuple, bag or map of constants */
    bool is_spelled_out; /* a constant with no sign or big number in it */
    SyntaxList args;
    const char *text;
    size_t index;
    Operation operation;
    Value value;
    const Type *type;
    FunctionSpec function; /* bound: a DEFINE is replaced by what it stands for */
    OrderItemList keys;
    Block *block;

    /* A name in a macro, with the macro's own aliases renamed: in all its parts, and in all but the
     * last. These are tried before `text`. Either may be nullptr. */
    const char *renamed[2];

    const char *scalar_id; /* in a JSON plan: the operator that a name means, if not its namesake */

    /* Bound, for a name: the relation that it means unless a field hides it. */
    Relation *relation;
    const char *spelling; /* once checked: the form of the name that found a field or an alias */
};

/* A relation that a statement reads. */
typedef struct {
    const char *name;     /* an alias, the id of a JSON operator, or "@" for the latest relation */
    Statement *statement; /* in place of `name`: an operator in parentheses */
    Position at;
    SyntaxList keys;    /* GROUP and JOIN; none for ALL */
    bool is_outer;      /* JOIN: its unmatched rows are kept */
    bool is_inner;      /* COGROUP ... INNER */
    Relation *relation; /* bound */
} Input;

/* One output of SPLIT. */
typedef struct {
    const char *alias, *id;
    Position at;
    Syntax *condition;  /* nullptr for OTHERWISE */
    bool takes_nulls;   /* OTHERWISE ALL */
    Relation *relation; /* bound */
} Branch;

typedef struct {
    bool is_rollup;
    SyntaxList dimensions;
} CubePart;

/* Where a streaming command reads or writes. */
typedef struct {
    const char *file; /* nullptr for stdin or stdout */
    FunctionSpec format;
} Channel;
typedef LIST(Channel) ChannelList;

/* SHIP, CACHE, INPUT, OUTPUT and STDERR. */
typedef struct {
    const char *written; /* nullptr if there are none */
    TextList shipped, cached;
    ChannelList inputs, outputs;
} CommandClauses;

/* Valid Pig Latin that needs a JVM. It is parsed, so that all else in its statement is checked. */
typedef struct {
    const char *reason;
    Position at;
} Unsupported;
typedef LIST(Unsupported) UnsupportedList;

/* One of a command's `words`, in which a parameter left a folder's name empty. */
typedef struct {
    const char *word, *parameter;
} HollowWord;
typedef LIST(HollowWord) HollowWordList;

typedef enum {
    STATEMENT_LOAD,     /* `path`, `function`, `schema` */
    STATEMENT_FOREACH,  /* `block` */
    STATEMENT_FILTER,   /* BY `expr` */
    STATEMENT_GROUP,    /* also COGROUP; `strategy` */
    STATEMENT_JOIN,     /* `strategy` */
    STATEMENT_CROSS,    /* only `inputs` */
    STATEMENT_UNION,    /* `on_schema` */
    STATEMENT_ORDER,    /* BY `keys` */
    STATEMENT_RANK,     /* BY `keys`, `is_dense` */
    STATEMENT_LIMIT,    /* `expr` */
    STATEMENT_SAMPLE,   /* `expr` */
    STATEMENT_DISTINCT, /* only its input */
    STATEMENT_CUBE,     /* BY `cube` */
    STATEMENT_STREAM,   /* THROUGH the command `text` or the DEFINE `function`; `schema` */
    STATEMENT_ALIAS,    /* B = A */
    STATEMENT_SPLIT,    /* INTO `branches` */
    STATEMENT_ASSERT,   /* BY `expr`, with the message `text` or nullptr */
    STATEMENT_DEFINE, /* `alias` stands for `function`, or for the command `text` and its `clauses`
                       */

    /* Whoever runs the script carries these out, once the builder has bound their inputs. */
    STATEMENT_STORE,      /* INTO `path` USING `function` */
    STATEMENT_DUMP,       /* only its input */
    STATEMENT_DESCRIBE,   /* with the nested alias `text`, or nullptr */
    STATEMENT_EXPLAIN,    /* options in `words`; no input if it names no alias */
    STATEMENT_ILLUSTRATE, /* the same */
    STATEMENT_COMMAND,    /* any other command of the shell */
} StatementKind;

struct Statement {
    StatementKind kind;
    Position at;
    const char *alias; /* nullptr if it has none */
    const char *id;    /* what later statements call it: its alias, except in a JSON plan */
    LIST(Input) inputs;
    int parallel;
    UnsupportedList unsupported; /* the builder refuses a statement that has any */

    const char *path;      /* as written */
    FunctionSpec function; /* bound: a DEFINE is replaced by what it stands for */
    const Type *schema;    /* AS, or nullptr. A field without a declared type has TYPE_ANY. */
    Block *block;
    Syntax *expr;
    OrderItemList keys;
    LIST(Branch) branches;
    LIST(CubePart) cube;
    const char *strategy;
    CommandClauses clauses; /* of a DEFINE of a command */
    bool on_schema, is_dense;

    /* STATEMENT_COMMAND. `command` is in lower case: "set", "register", "rmf", "fs", "sh", "exec",
     * "quit" and so on. `words` are its arguments without their quotes, and `text` is all of them
     * as written. SET has at most two words. REGISTER has its path, and then the language and the
     * namespace if it has USING and AS. */
    const char *command;
    TextList words;
    HollowWordList hollow_words;
    const char *text;

    /* Bound. */
    Relation *relation;                 /* what it defines */
    const struct StreamCommand *stream; /* STREAM, and DEFINE of a command */
    const char *resolved_path;          /* LOAD and STORE */
};

/* How deep parentheses may nest, and how tall the tree of an expression may be. Every phase walks
 * expressions by recursion, and these keep it within its stack. */
enum { MAX_NESTING = 1000, MAX_EXPRESSION_HEIGHT = 4000 };

/* How many fields a schema may have, nested ones included. */
enum { MAX_FIELDS = 100000 };

/* Calls `visit` on each expression in `root` (which may be nullptr) or in a statement, parents
 * first. The statement's operators in parentheses are not entered. */
typedef Status (*SyntaxVisitor)(Syntax *node, void *data);
Status syntax_visit(Syntax *root, SyntaxVisitor visit, void *data);
Status statement_visit(const Statement *statement, SyntaxVisitor visit, void *data);

/* The `a` of `a.b`, which may be a relation; nullptr for anything else. */
static inline const Syntax *syntax_dotted_name(const Syntax *node)
{
    bool is_dotted = node->kind == SYNTAX_PROJECT && node->args.items[0]->kind == SYNTAX_NAME;
    return is_dotted ? node->args.items[0] : nullptr;
}

/* True for the kinds whose result can be given an alias or be read in parentheses. */
static inline bool statement_makes_relation(const Statement *statement)
{
    return statement->kind <= STATEMENT_ALIAS;
}
