/* Making maps, and taking them apart. */
#include "exec/base/name_table.h"
#include "exec/functions/cast.h"
#include "exec/functions/catalog.h"
#include "exec/functions/expansion.h"
#include "exec/functions/kernel.h"
#include "exec/functions/lists.h"
#include "exec/functions/resolve.h"
#include "exec/types/compare.h"
#include "exec/types/utf8.h"
#include "exec/vector/bag.h"
#include "exec/vector/value_text.h"

/* The distinct keys of the maps being made, one map after another. */
typedef struct {
    Arena *arena;
    Str *keys;
    uint32_t count, map_start;
    NameTable table; /* of this map's keys, once it has many */
} KeyList;

enum { FEW_KEYS = 16 };

static void keys_start_map(KeyList *list)
{
    list->map_start = list->count;
    list->table = (NameTable){};
}

/* Finds `key` in the current map, or adds it. */
static Status keys_place(KeyList *list, Str key, uint32_t *place)
{
    uint32_t few = (uint32_t)min_size(list->count, list->map_start + FEW_KEYS);
    for (*place = list->map_start; *place < few; ++*place)
        if (text_equal(list->keys[*place], key))
            return STATUS_OK;
    const Str *known = list->table.count ? name_table_get(&list->table, key) : nullptr;
    *place = known ? (uint32_t)(known - list->keys) : list->count++;
    list->keys[*place] = key;
    if (known || *place < list->map_start + FEW_KEYS)
        return STATUS_OK;
    return name_table_set(list->arena, &list->table, key, &list->keys[*place]);
}

static Status keys_open(Arena *arena, size_t most, Vector **keys, KeyList *list)
{
    NEED(*keys = vector_new(arena, type_of(TYPE_CHARARRAY), most));
    *list = (KeyList){.arena = arena, .keys = (*keys)->values};
    return STATUS_OK;
}

/* From a bag of (key, value). The last of equal keys wins, and a null key is left out. */
static Status map_of_pairs(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *bags;
    TRY(bags_load(call->arena, args[0], &bags, call->err));
    const Vector *given = bags->children[0]->children[0], *values = bags->children[0]->children[1];
    const Span *from = bags->values;
    Vector *keys;
    KeyList list;
    uint32_t *picks;
    TRY(keys_open(call->arena, given->count, &keys, &list));
    NEED(picks = ARENA_ARRAY(call->arena, uint32_t, given->count));
    for (size_t i = 0; i < out->count; i++) {
        keys_start_map(&list);
        for (uint32_t entry = from[i].start; entry < from[i].start + from[i].count; entry++) {
            uint32_t place;
            if (vector_is_null(given, entry))
                continue;
            TRY(keys_place(&list, ((const Str *)given->values)[entry], &place));
            picks[place] = entry;
        }
        ((Span *)out->values)[i] = (Span){list.map_start, list.count - list.map_start};
    }
    keys->count = list.count;
    keys->is_ascii = given->is_ascii;
    out->children[0] = keys;
    NEED(out->children[1] = list.count == values->count
                                ? values
                                : vector_gather(call->arena, values, picks, list.count));
    return STATUS_OK;
}

static Status check_key(const Binder *binder, const Type *key)
{
    if (key->kind == TYPE_CHARARRAY || type_is_untyped(key))
        return STATUS_OK;
    return FAIL(binder->err, "a map's key is a chararray, not %s; cast it", kind_name(key->kind));
}

static const Type *pair_type(Arena *arena, const Type *value)
{
    return type_tuple(arena, (Field[]){{.type = type_of(TYPE_CHARARRAY)}, {.type = value}}, 2);
}

static Status pairs_of_bag(const Binder *binder, const Expr *bag, const Expr **pairs)
{
    const Type *tuple = bag->type->element;
    if (bag->type->kind != TYPE_BAG || (!type_is_open(tuple) && tuple->width != 2))
        return FAIL(binder->err,
                    "TOMAP takes keys and values in turn, or one bag whose tuples have "
                    "two fields");
    TRY(check_key(binder, type_child(tuple, 0)));
    const Type *type = type_bag(binder->arena, pair_type(binder->arena, type_child(tuple, 1)));
    return resolve_cast(binder, bag->at, bag, type, pairs);
}

static Status pairs_of_arguments(const Binder *binder, const Expr *const args[], size_t count,
                                 const Expr **pairs)
{
    if (count % 2)
        return FAIL(binder->err,
                    "TOMAP takes keys and values in turn, and the last key has no value");
    const Type *value = args[1]->type;
    for (size_t i = 0; i < count; i += 2) {
        TRY(check_key(binder, args[i]->type));
        value = type_holding(value, args[i + 1]->type);
    }
    const Expr **tuples;
    NEED(tuples = ARENA_ARRAY(binder->arena, const Expr *, count / 2));
    for (size_t i = 0; i < count; i += 2)
        TRY(resolve_cast(binder, args[i]->at, expr_tuple(binder->arena, args + i, 2),
                         pair_type(binder->arena, value), &tuples[i / 2]));
    return expansion_named(binder, "TOBAG", tuples, count / 2, pairs);
}

static Status bind_to_map(const Binder *binder, Expr *call)
{
    static const Function kernel = {.name = "TOMAP", .run = map_of_pairs};
    Expansion *expansion;
    const Expr *pairs;
    TRY(expansion_begin(binder, call, &expansion));
    if (call->args.count == 1)
        TRY(pairs_of_bag(binder, expansion->arguments[0], &pairs));
    else
        TRY(pairs_of_arguments(binder, expansion->arguments, call->args.count, &pairs));
    NEED(call->type = type_map(binder->arena, pairs->type->element->fields[1].type));
    NEED(expansion->body = expr_call(binder->arena, &kernel, call->type, &pairs, 1));
    return STATUS_OK;
}

static Status bind_keys(const Binder *binder, Expr *call)
{
    NEED(call->type = type_bag_of_field(binder->arena, type_of(TYPE_CHARARRAY)));
    return STATUS_OK;
}

static Status map_keys(Call *call, const Vector *const args[], Vector *out)
{
    return bags_of_field(call->arena, args[0]->values, args[0]->children[0], out);
}

static Status bind_values(const Binder *binder, Expr *call)
{
    NEED(call->type = type_bag_of_field(binder->arena, call->args.items[0]->type->element));
    return STATUS_OK;
}

static Status map_values(Call *call, const Vector *const args[], Vector *out)
{
    return bags_of_field(call->arena, args[0]->values, args[0]->children[1], out);
}

static Status bind_distinct_values(const Binder *binder, Expr *call)
{
    Expansion *expansion;
    const Expr *values;
    TRY(expansion_begin(binder, call, &expansion));
    TRY(expansion_named(binder, "VALUELIST", expansion->arguments, 1, &values));
    call->type = values->type;
    NEED(expansion->body = expr_new(binder->arena, EXPR_BAG_DISTINCT, call->type, &values, 1));
    return STATUS_OK;
}

/* Gives each entry of the maps the place of its value's text among `list`, or NO_ROW for null. */
static Status place_values(Row *row, const Vector *maps, KeyList *list, uint32_t *places)
{
    const Span *spans = maps->values;
    for (size_t i = 0; i < maps->count; i++) {
        keys_start_map(list);
        for (uint32_t entry = spans[i].start; entry < spans[i].start + spans[i].count; entry++) {
            Value value;
            Str text;
            places[entry] = NO_ROW;
            TRY(vector_get(list->arena, maps->children[1], entry, &value, row->call->err));
            if (value.kind == TYPE_TUPLE || value.kind == TYPE_BAG)
                return FAIL(row->call->err, "INVERSEMAP cannot make a key of a %s",
                            kind_name(value.kind));
            if (value.kind == TYPE_NULL)
                continue;
            value_append_text(&value, &row->scratch);
            TRY(row_take_scratch(row, &text));
            if (!utf8_is_valid(text))
                TRY(utf8_repair(list->arena, text, &text));
            TRY(keys_place(list, text, &places[entry]));
        }
        ((Span *)row->out->values)[i] = (Span){list->map_start, list->count - list->map_start};
    }
    return STATUS_OK;
}

/* Sorts the old keys into `count` bags by their `places`. */
static Status bags_by_place(Call *call, const Vector *keys, const uint32_t *places, size_t count,
                            const Vector **out)
{
    const Type *type;
    Vector *bags;
    Span *spans;
    uint32_t *picks, total = 0;
    NEED(type = type_bag_of_field(call->arena, keys->type));
    NEED(*out = bags = vector_new(call->arena, type, count));
    NEED(picks = ARENA_ARRAY(call->arena, uint32_t, keys->count));
    NEED(spans = ARENA_ZEROED(call->arena, Span, count));
    for (size_t i = 0; i < keys->count; i++)
        if (places[i] != NO_ROW)
            spans[places[i]].count++;
    for (size_t i = 0; i < count; i++) {
        spans[i].start = total;
        total += spans[i].count;
        spans[i].count = 0;
    }
    for (uint32_t i = 0; i < keys->count; i++)
        if (places[i] != NO_ROW)
            picks[spans[places[i]].start + spans[places[i]].count++] = i;
    return bags_of_field(call->arena, spans, vector_gather(call->arena, keys, picks, total), bags);
}

static Status invert(Call *call, const Vector *const args[], Vector *out)
{
    const Vector *maps, *bags;
    Vector *keys;
    KeyList list;
    uint32_t *places;
    NEED(maps = vector_compact(call->arena, args[0]));
    TRY(keys_open(call->arena, maps->children[0]->count, &keys, &list));
    NEED(places = ARENA_ARRAY(call->arena, uint32_t, keys->count));
    Row row = row_open(call, args, out);
    TRY(row_close(&row, place_values(&row, maps, &list, places)));
    keys->count = list.count;
    out->children[0] = keys;
    TRY(bags_by_place(call, maps->children[0], places, list.count, &bags));
    return cast_vector(call, bags, out->type->element, &out->children[1]);
}

static const Function functions[] = {
    {.name = "TOMAP",
     .args = {TYPE_ANY},
     .variadic = true,
     .result = TYPE_MAP,
     .flags = FUNCTION_SEES_NULLS,
     .bind = bind_to_map,
     .run = expansion_run,
     .summary =
         "A map of keys and values in turn, or of one bag of (key, value). The last of equal "
         "keys wins, and a null key is left out."},
    {.name = "KEYSET",
     .args = {TYPE_MAP},
     .result = TYPE_BAG,
     .bind = bind_keys,
     .run = map_keys,
     .summary = "A bag of the keys."},
    {.name = "VALUELIST",
     .args = {TYPE_MAP},
     .result = TYPE_BAG,
     .bind = bind_values,
     .run = map_values,
     .summary = "A bag of the values."},
    {.name = "VALUESET",
     .args = {TYPE_MAP},
     .result = TYPE_BAG,
     .bind = bind_distinct_values,
     .run = expansion_run,
     .summary = "A bag of the distinct values."},
    {.name = "INVERSEMAP",
     .args = {TYPE_MAP},
     .result = TYPE_MAP,
     .flags = FUNCTION_MAY_FAIL,
     .run = invert,
     .summary = "A map from each value's text to a bag of the keys that have it."},
};

const FunctionFamily map_functions = {.title = "Tuples, bags and maps", FAMILY_ROWS(functions)};
