/* DataFu's and Piggybank's functions that join, split or pick from bags. */
#include <strings.h>

#include "exec/functions/catalog.h"
#include "exec/functions/expansion.h"
#include "exec/functions/lists.h"
#include "exec/functions/resolve.h"
#include "exec/vector/bag.h"

/* ---- Joining bags ---- */

static Status concatenate(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *bags;
    TRY(bags_concat(call, args, out->type, &bags, nullptr));
    *out = *bags;
    return STATUS_OK;
}

static Status expand_concat(const Binder *binder, const Expr *const bags[], size_t count,
                            const Type *type, Expr *call, Expansion *expansion)
{
    static const Function kernel = {
        .name = "BagConcat", .flags = FUNCTION_SEES_NULLS, .run = concatenate};
    call->type = type;
    NEED(expansion->body = expr_call(binder->arena, &kernel, type, bags, count));
    return STATUS_OK;
}

static Status bind_null_to_empty(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    const Expr *bag = expansion->arguments[0];
    call->type = bag->type;
    call->name = bag->name;
    expansion->may_inline = true;
    return expansion_if_null(binder, bag,
                             expr_constant(binder->arena, bag->type, (Value){.kind = TYPE_BAG}),
                             bag, &expansion->body);
}

static Status bind_concat(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    if (call->args.count > 1)
        return expand_concat(binder, expansion->arguments, call->args.count,
                             type_holding_bags(call->args), call, expansion);

    const Type *tuple = call->args.items[0]->type->element;
    if (tuple->width != 1 || tuple->fields[0].type->kind != TYPE_BAG)
        return FAIL(binder->err,
                    "BagConcat takes several bags, or one bag whose tuples each hold a bag");
    Generated inner = {expr_column(binder->arena, tuple, 0), true};
    Expr *each;
    TRY(expansion_named(binder, DATAFU_BAGS ".NullToEmptyBag", &inner.expr, 1, &inner.expr));
    call->type = tuple->fields[0].type;
    NEED(expansion->body = each =
             expr_new(binder->arena, EXPR_BAG_FOREACH, call->type, expansion->arguments, 1));
    return LIST_PUSH(binder->arena, &each->generated, inner);
}

/* Casts a tuple to be like those of `bag`, if nothing is lost by that. */
static Status fit_tuple(const Binder *binder, const Expr *bag, const Expr **tuple)
{
    const Type *wanted = bag->type->element, *given = (*tuple)->type, *common;
    TRY(type_common(binder->arena, wanted, given, &common));
    if (!common || !(type_equal(common, wanted) || type_is_open(given)))
        return STATUS_OK;
    return resolve_cast(binder, bag->at, *tuple, wanted, tuple);
}

static Status bind_addition(const Binder *binder, Expr *call, size_t place)
{
    Expansion *expansion;
    const Expr *bags[2], *tuple;
    TRY(expansion_begin(binder, call, &expansion));
    bags[!place] = expansion->arguments[0];
    tuple = expansion->arguments[1];
    TRY(fit_tuple(binder, bags[!place], &tuple));
    TRY(expansion_named(binder, "TOBAG", &tuple, 1, &bags[place]));
    const Type *type =
        type_equal(bags[0]->type, bags[1]->type) ? bags[!place]->type : type_of(TYPE_BAG);
    return expand_concat(binder, bags, 2, type, call, expansion);
}

static Status bind_prepend(const Binder *binder, Expr *call)
{
    return bind_addition(binder, call, 0);
}

static Status bind_append(const Binder *binder, Expr *call)
{
    return bind_addition(binder, call, 1);
}

/* ---- Empty bags ---- */

static Status bind_if_empty(const Binder *binder, Expr *call, Value instead)
{
    Expansion *expansion;
    const Expr *is_empty;
    TRY(expansion_begin(binder, call, &expansion));
    const Expr *bag = expansion->arguments[0];
    call->type = bag->type;
    call->name = bag->name;
    expansion->may_inline = true;
    TRY(expansion_named(binder, "IsEmpty", &bag, 1, &is_empty));
    return resolve_if(binder, call->at, is_empty, expr_constant(binder->arena, bag->type, instead),
                      bag, &expansion->body);
}

static Status bind_empty_to_null(const Binder *binder, Expr *call)
{
    return bind_if_empty(binder, call, (Value){});
}

static Status bind_empty_to_null_fields(const Binder *binder, Expr *call)
{
    size_t width = call->args.items[0]->type->element->width;
    Value tuple = {TYPE_TUPLE, .list = {ARENA_ZEROED(binder->arena, Value, width), width}};
    NEED(tuple.list.items);
    TRY(bag_needs_schema(binder, call, call->args.items[0]));
    return bind_if_empty(binder, call, (Value){TYPE_BAG, .list = {&tuple, 1}});
}

/* ---- One tuple of a bag ---- */

static Status tuple_at(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *tuples;
    Vector bags = *args[0];
    bags.nulls = out->nulls;
    TRY(bags_tuple_at(call, &bags, args[1]->values, &tuples));
    *out = *tuples;
    return STATUS_OK;
}

/* `position` is nullptr for the first tuple, and `otherwise` for no default. */
static Status expand_tuple_at(const Binder *binder, const Expr *bag, const Expr *position,
                              const Expr *otherwise, const Expr **out)
{
    static const Function kernel = {.name = "TupleFromBag", .run = tuple_at};
    const Expr *args[] = {bag, position ? position
                                        : expr_constant(binder->arena, type_of(TYPE_LONG),
                                                        (Value){.kind = TYPE_LONG})};
    NEED(*out = expr_call(binder->arena, &kernel, bag->type->element, args, 2));
    if (!otherwise)
        return STATUS_OK;
    TRY(resolve_cast(binder, bag->at, otherwise, bag->type->element, &otherwise));
    return expansion_if_null(binder, *out, otherwise, *out, out);
}

static Status bind_picking(const Binder *binder, Expr *call, bool has_position)
{
    Expansion *expansion;
    TRY(expansion_begin(binder, call, &expansion));
    const Expr **args = expansion->arguments;
    size_t last = call->args.count - 1;
    call->type = args[0]->type->element;
    call->name = args[0]->type->tuple_name;
    return expand_tuple_at(binder, args[0], has_position ? args[1] : nullptr,
                           last > has_position ? args[last] : nullptr, &expansion->body);
}

static Status bind_first_tuple(const Binder *binder, Expr *call)
{
    return bind_picking(binder, call, false);
}

static Status bind_tuple_from_bag(const Binder *binder, Expr *call)
{
    return bind_picking(binder, call, true);
}

static Status bind_extremal(const Binder *binder, Expr *call)
{
    static const char *const words_for_least[] = {"min", "-", "small", "least"};
    Arena *arena = binder->arena;
    const Expr *bag = call->args.items[0], *present;
    const Type *tuple = bag->type->element;
    int64_t number = 1;
    TRY(constructor_integer(binder, call, 0, &number));
    if (number < 1 || (!type_is_open(tuple) && (size_t)number > tuple->width))
        return FAIL(binder->err, "the bag of %s has no field %lld; its fields count from 1",
                    call->function->name, (long long)number);
    SortKey key = {expr_of_field(arena, tuple, (size_t)number - 1), true};
    for (size_t i = 0; call->constructor_args.count > 1 && i < COUNT_OF(words_for_least); i++)
        key.descending &= strncasecmp(call->constructor_args.items[1], words_for_least[i],
                                      strlen(words_for_least[i])) != 0;

    Expansion *expansion;
    Expr *best;
    TRY(expansion_begin(binder, call, &expansion));
    TRY(expansion_without_nulls(binder, expansion->arguments[0], (size_t)number - 1, &present));
    const Expr *args[] = {present,
                          expr_constant(arena, type_of(TYPE_LONG), (Value){TYPE_LONG, .int64 = 1})};
    NEED(best = expr_new(arena, EXPR_BAG_ORDER, bag->type, args, 2));
    TRY(LIST_PUSH(arena, &best->keys, key));
    call->type = tuple;
    call->name = bag->name;
    return expand_tuple_at(binder, best, nullptr, nullptr, &expansion->body);
}

/* ---- BagSplit and UnorderedPairs ---- */

static Status bind_split(const Binder *binder, Expr *call)
{
    bool numbers =
        call->constructor_args.count && strcasecmp(call->constructor_args.items[0], "true") == 0;
    Field fields[] = {{"data", call->args.items[1]->type}, {"index", type_of(TYPE_INT)}};
    NEED(call->type = type_bag(binder->arena, type_tuple(binder->arena, fields, 1 + numbers)));
    return STATUS_OK;
}

static Status split(Call *call, const Vector *const args[], Vector *out)
{
    LIST(Span) parts = {};
    LIST(int32_t) numbers = {};
    for (size_t i = 0; i < out->count; i++) {
        Span span = vector_is_null(out, i) ? (Span){} : ((const Span *)args[1]->values)[i];
        int32_t size = ((const int32_t *)args[0]->values)[i], number = 0;
        uint32_t first = (uint32_t)parts.count;
        while (span.count) {
            Span part = {span.start, (uint32_t)min_size(span.count, size < 1 ? 1 : (size_t)size)};
            TRY(LIST_PUSH(call->arena, &parts, part));
            TRY(LIST_PUSH(call->arena, &numbers, number++));
            span = (Span){span.start + part.count, span.count - part.count};
        }
        ((Span *)out->values)[i] = (Span){first, (uint32_t)number};
    }
    Vector *tuples, *data, *index;
    NEED(out->children[0] = tuples = vector_new(call->arena, out->type->element, parts.count));
    NEED(data = vector_new(call->arena, args[1]->type, 0));
    NEED(index = vector_new(call->arena, type_of(TYPE_INT), 0));
    data->children = args[1]->children;
    data->stored = args[1]->stored;
    data->count = index->count = parts.count;
    if (parts.count) {
        data->values = parts.items;
        index->values = numbers.items;
    }
    if (tuples->type->width > 1)
        tuples->children[1] = index;
    return vector_load(call->arena, data, &tuples->children[0], call->err);
}

static Status bind_pairs(const Binder *binder, Expr *call)
{
    const Type *tuple = call->args.items[0]->type->element;
    Field fields[] = {{"elem1", tuple}, {"elem2", tuple}};
    NEED(call->type = type_bag(binder->arena, type_tuple(binder->arena, fields, 2)));
    return STATUS_OK;
}

static Status unordered_pairs(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *bags;
    TRY(bags_load(call->arena, args[0], &bags, call->err));
    const Span *spans = bags->values;
    size_t total = 0, next = 0;
    for (size_t i = 0; i < out->count; i++) {
        size_t pairs = (size_t)spans[i].count * (spans[i].count - 1) / 2;
        ((Span *)out->values)[i] = (Span){(uint32_t)total, (uint32_t)pairs};
        if ((total += pairs) > UINT32_MAX)
            return FAIL(call->err, BAG_TOO_LARGE);
    }
    uint32_t *picks[2];
    for (size_t side = 0; side < 2; side++)
        NEED(picks[side] = ARENA_ARRAY(call->arena, uint32_t, total));
    for (size_t i = 0; i < out->count; i++) {
        for (uint32_t a = spans[i].start, end = a + spans[i].count; a < end; a++) {
            for (uint32_t b = a + 1; b < end; b++, next++) {
                picks[0][next] = a;
                picks[1][next] = b;
            }
        }
    }
    Vector *tuples;
    NEED(out->children[0] = tuples = vector_new(call->arena, out->type->element, total));
    for (size_t side = 0; side < 2; side++)
        NEED(tuples->children[side] =
                 vector_gather(call->arena, bags->children[0], picks[side], total));
    return STATUS_OK;
}

#define EXPANDED(title, bind_function, to, ...)                                                    \
    .name = title, .package = DATAFU_BAGS, .args = {__VA_ARGS__}, .result = to,                    \
    .flags = FUNCTION_SEES_NULLS, .bind = bind_function, .run = expansion_run

static const Function functions[] = {
    {EXPANDED("BagConcat", bind_concat, TYPE_BAG, TYPE_BAG), .variadic = true,
     .summary = "The tuples of several bags, or of the bags inside one bag."},
    {EXPANDED("AppendToBag", bind_append, TYPE_BAG, TYPE_BAG, TYPE_TUPLE),
     .summary = "The bag with the tuple at its end."},
    {EXPANDED("PrependToBag", bind_prepend, TYPE_BAG, TYPE_BAG, TYPE_TUPLE),
     .summary = "The bag with the tuple at its start."},
    {EXPANDED("NullToEmptyBag", bind_null_to_empty, TYPE_BAG, TYPE_BAG),
     .summary = "The bag, or an empty one for null."},
    {EXPANDED("EmptyBagToNull", bind_empty_to_null, TYPE_BAG, TYPE_BAG),
     .summary = "The bag, or null if it is empty."},
    {EXPANDED("EmptyBagToNullFields", bind_empty_to_null_fields, TYPE_BAG, TYPE_BAG),
     .summary = "The bag, or one tuple of nulls if it is empty."},
    {EXPANDED("FirstTupleFromBag", bind_first_tuple, TYPE_TUPLE, TYPE_BAG, TYPE_ANY),
     .summary = "The first tuple, or the second argument if there is none."},
    {EXPANDED("TupleFromBag", bind_tuple_from_bag, TYPE_TUPLE, TYPE_BAG, TYPE_LONG),
     .summary = "The tuple at a position, from 0; else the third argument, or null."},
    {EXPANDED("TupleFromBag", bind_tuple_from_bag, TYPE_TUPLE, TYPE_BAG, TYPE_LONG, TYPE_ANY)},
    {.name = "BagSplit",
     .package = DATAFU_BAGS,
     .args = {TYPE_INT, TYPE_BAG},
     .result = TYPE_BAG,
     .bind = bind_split,
     .run = split,
     .summary = "A bag of bags of at most so many tuples. Defined with 'true', it numbers them."},
    {.name = "UnorderedPairs",
     .package = DATAFU_BAGS,
     .args = {TYPE_BAG},
     .result = TYPE_BAG,
     .flags = FUNCTION_SEES_NULLS,
     .bind = bind_pairs,
     .run = unordered_pairs,
     .summary = "Each tuple paired with each later one."},
    {.name = "ExtremalTupleByNthField",
     .package = PIGGYBANK_EVALUATION,
     .args = {TYPE_BAG},
     .result = TYPE_TUPLE,
     .bind = bind_extremal,
     .run = expansion_run,
     .summary = "The tuple with the highest first field. DEFINE may give another field's number, "
                "from 1, and 'min'."},
};

static const FunctionAlias aliases[] = {
    {"MaxTupleBy1stField", PIGGYBANK_EVALUATION, PIGGYBANK_EVALUATION ".ExtremalTupleByNthField"}};

const FunctionFamily bag_shape_functions = {
    .title = "Tuples, bags and maps", FAMILY_ROWS(functions), FAMILY_ALIASES(aliases)};
