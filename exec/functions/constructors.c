/* Functions that make a tuple or a bag of their arguments. An argument that is an EXPR_RANGE stands
 * for as many arguments as it has fields: it is `*` or `$n..` of a row without a schema. */
#include <strings.h>

#include "exec/expr/flatten.h"
#include "exec/functions/catalog.h"
#include "exec/functions/expansion.h"
#include "exec/functions/lists.h"
#include "exec/functions/resolve.h"
#include "exec/text/regex.h"

static bool has_range(const Expr *call)
{
    for (size_t i = 0; i < call->args.count; i++)
        if (call->args.items[i]->kind == EXPR_RANGE)
            return true;
    return false;
}

/* All the arguments as one open tuple. */
static Status join_arguments(Arena *arena, const Expr *call, const Expansion *expansion,
                             const Expr **joined)
{
    ExprList parts = {};
    const Type *element = type_of(TYPE_BYTEARRAY);
    for (size_t i = 0; i < call->args.count; i++) {
        const Expr *part = expansion->arguments[i];
        if (call->args.items[i]->kind != EXPR_RANGE)
            NEED(part = expr_tuple(arena, &part, 1));
        element = type_holding(element, type_untyped_fields(part->type));
        TRY(LIST_PUSH(arena, &parts, part));
    }
    NEED(*joined = flatten_join(arena, parts, type_open_tuple(arena, element)));
    return STATUS_OK;
}

static Status bind_to_tuple(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    expansion->may_inline = !has_range(call);
    if (has_range(call))
        TRY(join_arguments(binder->arena, call, expansion, &expansion->body));
    else
        NEED(expansion->body = expr_tuple(binder->arena, expansion->arguments, call->args.count));
    call->type = expansion->body->type;
    return STATUS_OK;
}

static Status bind_arity(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    expansion->may_inline = !has_range(call);
    if (!has_range(call)) {
        Value count = {TYPE_INT, .int32 = (int32_t)call->args.count};
        NEED(expansion->body = expr_constant(binder->arena, call->type, count));
        return STATUS_OK;
    }
    const Expr *joined, *size;
    TRY(join_arguments(binder->arena, call, expansion, &joined));
    TRY(expansion_named(binder, "SIZE", &joined, 1, &size));
    return resolve_cast(binder, call->at, size, call->type, &expansion->body);
}

/* ---- TOBAG ---- */

/* The arguments are tuples of the bag's type. A null one becomes a tuple of nulls. */
static Status bag_of_tuples(Call *call, const Vector *const args[], Vector *out)
{
    const Type *type = out->type->element;
    const Vector *lists, *all;
    Vector *tuples;
    TRY(lists_of_columns(call, args, call->expr->args.count, type, &lists));
    out->values = lists->values;
    out->children[0] = all = lists->children[0];
    if (!all->nulls)
        return STATUS_OK;
    NEED(out->children[0] = tuples = vector_new(call->arena, type, all->count));
    for (size_t field = 0; field < type->width; field++)
        NEED(tuples->children[field] = vector_field(call->arena, all, field));
    if (!type_is_open(type))
        return STATUS_OK;
    tuples->children = all->children;
    for (size_t i = 0; i < all->count; i++)
        ((Span *)tuples->values)[i] = all->nulls[i] ? (Span){} : ((const Span *)all->values)[i];
    return STATUS_OK;
}

static Status bag_of_fields(Call *call, const Vector *const args[], Vector *out)
{
    return bags_of_field(call->arena, args[0]->values, args[0]->children[0], out);
}

static Status expand_fields_to_bag(Arena *arena, const Expr *call, Expansion *expansion)
{
    static const Function kernel = {.name = "TOBAG", .run = bag_of_fields};
    const Expr *joined;
    TRY(join_arguments(arena, call, expansion, &joined));
    NEED(expansion->body = expr_call(arena, &kernel,
                                     type_bag_of_field(arena, joined->type->element), &joined, 1));
    return STATUS_OK;
}

static const Type *tuple_holding(Arena *arena, const Type *a, const Type *b)
{
    if (type_equal(a, b))
        return a;
    bool are_single = a->width == 1 && b->width == 1;
    return are_single ? type_tuple(arena, &(Field){.type = type_of(TYPE_ANY)}, 1)
                      : type_of(TYPE_TUPLE);
}

static Status expand_tuples_to_bag(const Binder *binder, const Expr *call, Expansion *expansion)
{
    static const Function kernel = {
        .name = "TOBAG", .flags = FUNCTION_SEES_NULLS, .run = bag_of_tuples};
    Arena *arena = binder->arena;
    ExprList tuples = {};
    const Type *type = nullptr;
    for (size_t i = 0; i < call->args.count; i++) {
        const Expr *tuple = expansion->arguments[i];
        if (tuple->type->kind != TYPE_TUPLE)
            NEED(tuple = expr_new(arena, EXPR_TUPLE,
                                  type_tuple(arena, &(Field){.type = tuple->type}, 1), &tuple, 1));
        NEED(type = type ? tuple_holding(arena, type, tuple->type) : tuple->type);
        TRY(LIST_PUSH(arena, &tuples, tuple));
    }
    NEED(expansion->body =
             expr_call(arena, &kernel, type_bag(arena, type), tuples.items, tuples.count));
    return STATUS_OK;
}

static Status bind_to_bag(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    if (call->args.count == 0)
        NEED(expansion->body = expr_constant(binder->arena, call->type, (Value){.kind = TYPE_BAG}));
    else if (has_range(call))
        TRY(expand_fields_to_bag(binder->arena, call, expansion));
    else
        TRY(expand_tuples_to_bag(binder, call, expansion));
    call->type = expansion->body->type;
    return STATUS_OK;
}

/* Piggybank's ToBag wraps tuples too, and leaves nulls out. */
static Status bind_bag_of_present(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    const Expr *bag;
    TRY(expansion_begin(binder, call, &expansion));
    TRY(expand_fields_to_bag(binder->arena, call, expansion));
    TRY(expansion_without_nulls(binder, expansion->body, 0, &bag));
    expansion->body = bag;
    call->type = bag->type;
    return STATUS_OK;
}

/* ---- PluckTuple ---- */

static Status is_plucked(const Binder *binder, Matcher *matcher, const char *prefix,
                         const char *name, bool *found)
{
    *found = name && strncmp(name, prefix, strlen(prefix)) == 0;
    if (*found || !name)
        return STATUS_OK;
    const char *padded;
    NEED(padded = arena_text(binder->arena, str_of(name)));
    return matcher_first(matcher, str_of(padded), false, found, binder->err);
}

static Status bind_pluck(const Binder *binder, Expr *call)
{
    TextList options = call->constructor_args;
    if (options.count < 1 || options.count > 2)
        return FAIL(binder->err, "PluckTuple needs a prefix, as in DEFINE pluck PluckTuple('A::')");
    if (has_range(call))
        return FAIL(binder->err, "PluckTuple chooses fields by name, so it needs a schema");
    bool keeps_matches = options.count == 1 || strcasecmp(options.items[1], "true") == 0;
    const Regex *regex;
    Matcher *matcher;
    Expansion *expansion;
    TRY(regex_compile(binder->arena, str_of(options.items[0]), REGEX_WHOLE, &regex, binder->err));
    TRY(matcher_new(binder->arena, regex, &matcher));
    TRY(expansion_begin(binder, call, &expansion));

    ExprList kept = {};
    for (size_t i = 0; i < call->args.count; i++) {
        bool matches;
        TRY(is_plucked(binder, matcher, options.items[0], call->args.items[i]->name, &matches));
        if (matches == keeps_matches)
            TRY(LIST_PUSH(binder->arena, &kept, expansion->arguments[i]));
    }
    NEED(expansion->body = expr_tuple(binder->arena, kept.items, kept.count));
    expansion->may_inline = true;
    call->type = expansion->body->type;
    call->name = "plucked";
    return STATUS_OK;
}

/* ---- CubeDimensions and RollupDimensions ---- */

/* A dimension's value, and what takes its place in a total. */
typedef struct {
    const Expr *value, *total;
} Dimension;

static const Expr *text_constant(Arena *arena, const Type *type, const char *text)
{
    TypeKind kind = type->kind == TYPE_ANY ? TYPE_CHARARRAY : type->kind;
    return expr_constant(arena, type, (Value){kind, .text = str_of(text)});
}

static Status plan_dimension(const Binder *binder, const Expr *value, const char *marker,
                             Dimension *dimension)
{
    Arena *arena = binder->arena;
    const Type *type = value->type;
    if (type->kind == TYPE_CHARARRAY || type_is_untyped(type))
        TRY(expansion_if_null(binder, value, text_constant(arena, type, "unknown"), value, &value));
    else if (marker)
        TRY(resolve_cast(binder, value->at, value, type = type_of(TYPE_ANY), &value));
    dimension->value = value;
    NEED(dimension->total =
             marker ? text_constant(arena, type, marker) : expansion_null(arena, type));
    return STATUS_OK;
}

static Status plan_dimensions(const Binder *binder, Expr *call, Expansion **expansion,
                              Dimension **dimensions)
{
    if (has_range(call))
        return FAIL(binder->err, "%s needs to know how many dimensions there are; name each one",
                    call->function->name);
    const char *marker = call->constructor_args.count ? call->constructor_args.items[0] : nullptr;
    Field *fields;
    TRY(expansion_begin(binder, call, expansion));
    NEED(*dimensions = ARENA_ARRAY(binder->arena, Dimension, call->args.count));
    NEED(fields = ARENA_ARRAY(binder->arena, Field, call->args.count));
    for (size_t i = 0; i < call->args.count; i++) {
        TRY(plan_dimension(binder, (*expansion)->arguments[i], marker, &(*dimensions)[i]));
        fields[i] = (Field){call->args.items[i]->name, (*dimensions)[i].value->type};
    }
    NEED(call->type = type_bag(binder->arena, type_tuple(binder->arena, fields, call->args.count)));
    call->name = "dimensions";
    return STATUS_OK;
}

static Status bind_cube(const Binder *binder, Expr *call)
{
    enum { MOST_DIMENSIONS = 20 };
    if (call->args.count > MOST_DIMENSIONS)
        return FAIL(binder->err, "a cube has at most %d dimensions", MOST_DIMENSIONS);
    Expansion *expansion;
    Dimension *dimensions;
    const Expr *choices[MOST_DIMENSIONS];
    TRY(plan_dimensions(binder, call, &expansion, &dimensions));
    for (size_t i = 0; i < call->args.count; i++) {
        const Expr *pair[] = {expr_tuple(binder->arena, &dimensions[i].value, 1),
                              expr_tuple(binder->arena, &dimensions[i].total, 1)};
        TRY(expansion_named(binder, "TOBAG", pair, 2, &choices[i]));
    }
    NEED(expansion->body =
             expr_new(binder->arena, EXPR_BAG_CROSS, call->type, choices, call->args.count));
    return STATUS_OK;
}

static Status bind_rollup(const Binder *binder, Expr *call)
{
    size_t count = call->args.count;
    Expansion *expansion;
    Dimension *dimensions;
    const Expr **fields, **tuples;
    TRY(plan_dimensions(binder, call, &expansion, &dimensions));
    NEED(fields = ARENA_ARRAY(binder->arena, const Expr *, count));
    NEED(tuples = ARENA_ARRAY(binder->arena, const Expr *, count + 1));
    for (size_t totals = 0; totals <= count; totals++) {
        for (size_t i = 0; i < count; i++)
            fields[i] = i + totals < count ? dimensions[i].value : dimensions[i].total;
        tuples[totals] = expr_tuple(binder->arena, fields, count);
    }
    return expansion_named(binder, "TOBAG", tuples, count + 1, &expansion->body);
}

#define EXPANDS(bind_function)                                                                     \
    .flags = FUNCTION_SEES_NULLS, .bind = bind_function, .run = expansion_run
#define ANY_ARGUMENTS .args = {TYPE_ANY}, .variadic = true

static const Function functions[] = {
    {.name = "TOTUPLE",
     ANY_ARGUMENTS,
     .result = TYPE_TUPLE,
     EXPANDS(bind_to_tuple),
     .summary = "A tuple of the arguments."},
    {.name = "TOTUPLE", .result = TYPE_TUPLE, EXPANDS(bind_to_tuple)},
    {.name = "TOBAG",
     ANY_ARGUMENTS,
     .result = TYPE_BAG,
     EXPANDS(bind_to_bag),
     .summary = "A bag of the arguments; one that is not a tuple is put in a tuple."},
    {.name = "TOBAG", .result = TYPE_BAG, EXPANDS(bind_to_bag)},
    {.name = "ToBag",
     .package = PIGGYBANK_EVALUATION ".util",
     ANY_ARGUMENTS,
     .result = TYPE_BAG,
     EXPANDS(bind_bag_of_present),
     .summary = "A bag with a tuple for each argument that is not null."},
    {.name = "ARITY",
     ANY_ARGUMENTS,
     .result = TYPE_INT,
     EXPANDS(bind_arity),
     .summary = "The number of arguments, so that `ARITY(*)` is the width of the row."},
    {.name = "PluckTuple",
     ANY_ARGUMENTS,
     .result = TYPE_TUPLE,
     EXPANDS(bind_pluck),
     .summary = "A tuple of the arguments whose names start with, or match, the text given in "
                "DEFINE; with 'false' after it, of the others."},
    {.name = "CubeDimensions",
     ANY_ARGUMENTS,
     .result = TYPE_BAG,
     EXPANDS(bind_cube),
     .summary = "A tuple for each way to replace some arguments by null, or by the text given in "
                "DEFINE."},
    {.name = "RollupDimensions",
     ANY_ARGUMENTS,
     .result = TYPE_BAG,
     EXPANDS(bind_rollup),
     .summary = "As CubeDimensions, but replaces only the last arguments."},
};

static const FunctionAlias aliases[] = {
    {"ToTuple", PIGGYBANK_EVALUATION ".util", "TOTUPLE"},
};

const FunctionFamily constructor_functions = {
    .title = "Tuples, bags and maps", FAMILY_ROWS(functions), FAMILY_ALIASES(aliases)};
