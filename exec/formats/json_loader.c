/* Pig's JsonLoader: an object on each line, read by key. A batch is split into the texts of its
 * fields at once; each is converted only when it is asked for, and a nested one a level at a time.
 */
#include "exec/base/ascii.h"
#include "exec/base/name_table.h"
#include "exec/context/warnings.h"
#include "exec/formats/decoded.h"
#include "exec/formats/json_text.h"
#include "exec/formats/rewrite.h"
#include "exec/formats/stored_schema.h"
#include "exec/functions/cast.h"
#include "exec/types/schema_text.h"

static const char not_an_object[] = "lines held no JSON object and gave only nulls; "
                                    "JsonLoader needs one object on each line";
static const char malformed[] = "JSON values were malformed, and were read only up to the fault";
static const char no_known_key[] = "JSON objects had none of the schema's names as a key";
static const char misnamed[] = "JSON keys were not read, despite differing from a field's name "
                               "only in case or punctuation; fields are read by exact name";
static const char other_type[] = "JSON values were not of their field's type and became null";

/* A type, with what it takes to find its fields quickly. */
typedef struct Shape {
    const Type *type;
    struct Shape *parts; /* a tuple's fields; the one element of a bag or map */
    NameTable by_name;   /* of a tuple's parts */
    Str label;           /* of a field: `"name":`, padded */
} Shape;

/* Some JSON values as their texts, of which an empty one is null. */
typedef struct {
    Str *texts;
    size_t count;
    bool is_ascii;
} Spelled;

static Status make_shape(Arena *arena, const Type *type, Shape *shape, Error *err)
{
    shape->type = type;
    if (type_is_open(type))
        return FAIL(err, "JsonLoader needs the fields of every tuple and bag in its schema");
    if (!type_is_nested(type))
        return STATUS_OK;
    NEED(shape->parts = ARENA_ZEROED(arena, Shape, type->width + 1));
    if (type->element)
        return make_shape(arena, type->element, shape->parts, err);
    for (size_t i = 0, unnamed = 0; i < type->width; i++) {
        const char *name = type->fields[i].name;
        NEED(name = name ? name : arena_printf(arena, "val_%zu", unnamed++));
        const char *label = arena_printf(arena, "\"%s\":", name);
        NEED(label);
        shape->parts[i].label = str_of(label);
        TRY(name_table_set(arena, &shape->by_name, str_of(name), &shape->parts[i]));
        TRY(make_shape(arena, type->fields[i].type, &shape->parts[i], err));
    }
    return STATUS_OK;
}

static ALWAYS_INLINE bool take_label(JsonList *object, Str label)
{
    const char *at = json_skip_spaces(object->at, object->end);
    if (label.len - 1 >= (size_t)(object->end - at))
        return false;
    uint64_t same = lane_bits((Bytes16)(bytes16_load(at) == bytes16_load(label.bytes)));
    if (label.len <= sizeof(Bytes16) ? (size_t)__builtin_ctzll(~same) < label.len
                                     : memcmp(at, label.bytes, label.len) != 0)
        return false;
    object->at = at + label.len;
    return true;
}

static bool has_same_letters(Str a, Str b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a.len && !ascii_is_alphanumeric(a.bytes[i]))
            i++;
        while (j < b.len && !ascii_is_alphanumeric(b.bytes[j]))
            j++;
        if (i == a.len || j == b.len)
            return i == a.len && j == b.len;
        if (ascii_lower(a.bytes[i]) != ascii_lower(b.bytes[j]))
            return false;
    }
}

/* `fields[f * stride]` gets the text of field f. Keys mostly come in the schema's order, so the
 * next one is tried before any is looked up, and the rest is not read once `stop` is next. */
static ALWAYS_INLINE Status split_object(Call *call, const Shape *shape, Str text, JsonList object,
                                         const Shape *stop, Str *fields, size_t stride)
{
    bool has_strangers = false;
    const Shape *next = shape->parts;
    Str *next_field = fields;
    const Str *missed =
        nullptr; /* a field whose place a like key took, which Pig would have read */
    while (!object.has_ended) {
        if (next == stop && text.bytes[text.len - 1] == '}')
            return STATUS_OK;
        const Shape *part = next;
        Str key;
        Str value;
        if (!take_label(&object, part->label)) {
            if (!json_take_key(&object, &key))
                break;
            TRY(json_unescaped(call->arena, key, &key));
            part = name_table_get(&shape->by_name, key);
            has_strangers |= !part;
            if (!part && next->label.len && has_same_letters(key, next->label))
                missed = next_field;
            stop = part ? nullptr : stop;
            next_field = part ? fields + (size_t)(part - shape->parts) * stride : next_field;
        }
        if (!json_take_value(&object, &value))
            break;
        if (!part)
            continue;
        if (LIKELY(next_field->len == 0)) /* of equal keys, the first counts */
            *next_field = value;
        next = part + 1;
        next_field += stride;
    }
    if (UNLIKELY(object.is_malformed || json_skip_spaces(object.at, object.end) < object.end))
        warn_about(call->cx->warnings, malformed, text);
    else if (UNLIKELY(has_strangers && next == shape->parts))
        warn_about(call->cx->warnings, no_known_key, text);
    else if (UNLIKELY(missed && missed->len == 0))
        warn_about(call->cx->warnings, misnamed, text);
    return STATUS_OK;
}

/* Gives the texts of all rows for the first field, then for the second, and so on. Only the first
 * `wanted` are sure to be filled. What is not an object is given to `reject`. */
static Status split_objects(Call *call, const Shape *shape, Spelled objects, size_t wanted,
                            Str **fields, void (*reject)(Call *, Str *text, Str *first_field))
{
    NEED(*fields = ARENA_ZEROED(call->arena, Str, max_size(shape->type->width, 1) * objects.count));
    const Shape *stop = wanted < shape->type->width ? shape->parts + wanted : nullptr;
    for (size_t row = 0; row < objects.count; row++) {
        Str *text = &objects.texts[row];
        JsonList object;
        if (text->len == 0)
            continue;
        if (json_open(*text, '{', &object))
            TRY(split_object(call, shape, *text, object, stop, *fields + row, objects.count));
        else
            reject(call, text, *fields + row);
    }
    return STATUS_OK;
}

static void reject_line(Call *call, Str *text, Str *)
{
    warn_about(call->cx->warnings, not_an_object, *text);
}

static void reject_value(Call *call, Str *text, Str *)
{
    if (!json_is_null(*text))
        warn_about(call->cx->warnings, other_type, *text);
    text->len = 0;
}

static void wrap_item(Call *, Str *text, Str *first_field)
{
    *first_field = *text;
}

static Status mark_nulls(Arena *arena, Spelled values, Vector *vector)
{
    uint8_t *nulls = vector->nulls = arena_alloc(arena, values.count);
    NEED(nulls);
    for (size_t row = 0; row < values.count; row++)
        nulls[row] = values.texts[row].len == 0;
    return STATUS_OK;
}

/* These may change `values`. In a map, where JsonStorage quotes everything, any text is cast. */
static Status convert(Call *call, const Shape *shape, Spelled values, bool is_in_map,
                      const Vector **out);

/* JSON has no such numbers, so JsonStorage writes them as strings. */
static bool is_not_finite(TypeKind kind, Str string)
{
    return (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) &&
           (str_equal(string, STR("\"NaN\"")) || str_equal(string, STR("\"Infinity\"")) ||
            str_equal(string, STR("\"-Infinity\"")));
}

static Status convert_scalars(Call *call, const Type *type, Spelled values, bool is_in_map,
                              const Vector **out)
{
    static const Rewrite unescape = {"\\\\\\\\", .growth = 1, .write = json_unescape};
    TypeKind kind = type->kind;
    bool takes_strings = is_in_map || kind == TYPE_BYTEARRAY || kind == TYPE_CHARARRAY ||
                         kind == TYPE_DATETIME || kind == TYPE_BIGDECIMAL;
    Vector *texts = arena_copy(
        call->arena,
        &(Vector){type_of(TYPE_BYTEARRAY), values.count, values.texts, .is_ascii = values.is_ascii},
        sizeof(Vector));
    uint8_t *nulls = arena_alloc(call->arena, values.count);
    uint8_t *not_strings = arena_alloc(call->arena, values.count);
    if (!texts || !nulls || !not_strings)
        return STATUS_NO_MEMORY;
    for (size_t row = 0; row < values.count; row++) {
        Str text = text_or_nothing(values.texts, row, values.texts[row].len == 0);
        size_t is_string = text.bytes[0] == '"';
        if (UNLIKELY(is_string && !takes_strings) && !is_not_finite(kind, text))
            reject_value(call, &text, nullptr);
        nulls[row] = (text.len == 0) | json_is_null(text);
        not_strings[row] = !is_string;
        values.texts[row] = (Str){text.bytes + is_string, text.len - 2 * is_string};
    }
    if (takes_strings) {
        const Vector *plain = nullptr;
        texts->nulls = not_strings; /* so that an object, read as text, keeps its escapes */
        TRY(texts_rewrite(call->arena, texts, &unescape, &plain));
        *texts = *plain;
    }
    texts->nulls = nulls;
    vector_drop_empty_nulls(texts);
    *out = texts;
    return kind == TYPE_BYTEARRAY ? STATUS_OK : cast_vector(call, texts, type, out);
}

static Status convert_tuples(Call *call, const Shape *shape, Spelled values, bool are_items,
                             const Vector **out)
{
    Str *fields = nullptr;
    Vector *tuples = vector_new(call->arena, shape->type, values.count);
    NEED(*out = tuples);
    TRY(split_objects(call, shape, values, SIZE_MAX, &fields,
                      are_items ? wrap_item : reject_value));
    for (size_t i = 0; i < shape->type->width; i++) {
        Spelled field = {fields + i * values.count, values.count, values.is_ascii};
        TRY(convert(call, &shape->parts[i], field, false, &tuples->children[i]));
    }
    return are_items ? STATUS_OK : mark_nulls(call->arena, values, tuples);
}

typedef LIST(Str) StrList;

static Status take_items(Call *call, JsonList *array, StrList *items)
{
    for (Str item; !array->has_ended && json_take_value(array, &item);)
        TRY(LIST_PUSH(call->arena, items, item));
    return STATUS_OK;
}

static Status take_entries(Call *call, JsonList *object, Buffer *entries, StrList *keys,
                           StrList *items)
{
    for (Str key, item;
         !object->has_ended && json_take_key(object, &key) && json_take_value(object, &item);) {
        TRY(json_unescaped(call->arena, key, &key));
        TRY(text_check(call->cx, call->arena, &key));
        items_push_text(entries, TYPE_CHARARRAY, key);
        items_push_text(entries, TYPE_BYTEARRAY, item);
    }
    Value map;
    TRY(items_close(entries, 0, call->arena, TYPE_MAP, &map));
    for (size_t i = 0; i < map.list.count; i += 2) {
        TRY(LIST_PUSH(call->arena, keys, map.list.items[i].text));
        TRY(LIST_PUSH(call->arena, items, map.list.items[i + 1].text));
    }
    return STATUS_OK;
}

static Status split_lists(Call *call, Spelled values, Vector *lists, Buffer *entries, StrList *keys,
                          StrList *items)
{
    bool is_map = lists->type->kind == TYPE_MAP;
    for (size_t row = 0; row < values.count; row++) {
        Str *text = &values.texts[row];
        size_t start = items->count;
        JsonList list = {};
        if (text->len > 0 && json_open(*text, is_map ? '{' : '[', &list))
            TRY(is_map ? take_entries(call, &list, entries, keys, items)
                       : take_items(call, &list, items));
        else if (text->len > 0)
            reject_value(call, text, nullptr);
        if (list.is_malformed)
            warn_about(call->cx->warnings, malformed, *text);
        ((Span *)lists->values)[row] = (Span){(uint32_t)start, (uint32_t)(items->count - start)};
    }
    return mark_nulls(call->arena, values, lists);
}

static Status convert_lists(Call *call, const Shape *shape, Spelled values, const Vector **out)
{
    Vector *lists = vector_new(call->arena, shape->type, values.count);
    NEED(*out = lists);
    StrList keys = {ARENA_ARRAY(call->arena, Str, values.count), 0, values.count};
    StrList items = {ARENA_ARRAY(call->arena, Str, values.count), 0, values.count};
    NEED(keys.items);
    NEED(items.items);
    Buffer entries = {.budget = call->arena->budget};
    Status status = split_lists(call, values, lists, &entries, &keys, &items);
    buffer_free(&entries);
    TRY(status);

    Spelled inner = {items.items, items.count, values.is_ascii};
    if (shape->type->kind == TYPE_BAG)
        return convert_tuples(call, shape->parts, inner, true, &lists->children[0]);
    Vector names = {type_of(TYPE_CHARARRAY), keys.count, .values = keys.items};
    NEED(lists->children[0] = arena_copy(call->arena, &names, sizeof names));
    return convert(call, shape->parts, inner, true, &lists->children[1]);
}

/* A map's tuples, bags or maps: the strings among them are in Pig's notation, and the rest JSON. */
static Status convert_nested_in_map(Call *call, const Shape *shape, Spelled values,
                                    const Vector **out)
{
    size_t string_count = 0;
    for (size_t row = 0; row < values.count; row++)
        string_count += values.texts[row].bytes[0] == '"';
    if (string_count == 0)
        return convert(call, shape, values, false, out);

    Spelled strings = {ARENA_ARRAY(call->arena, Str, string_count), 0, values.is_ascii};
    Spelled others = {values.texts, 0, values.is_ascii};
    uint32_t *rows = ARENA_ARRAY(call->arena, uint32_t, values.count);
    NEED(strings.texts);
    NEED(rows);
    for (size_t row = 0; row < values.count; row++) {
        bool is_string = values.texts[row].bytes[0] == '"';
        Spelled *side = is_string ? &strings : &others;
        rows[row] = (uint32_t)(side->count + (is_string ? 0 : string_count));
        side->texts[side->count++] = values.texts[row];
    }
    const Vector *parts[2] = {};
    TRY(convert_scalars(call, shape->type, strings, true, &parts[0]));
    TRY(convert(call, shape, others, false, &parts[1]));
    const Vector *both = vector_concat(call->arena, parts, 2);
    NEED(both);
    NEED(*out = vector_gather(call->arena, both, rows, values.count));
    return STATUS_OK;
}

static Status convert(Call *call, const Shape *shape, Spelled values, bool is_in_map,
                      const Vector **out)
{
    if (is_in_map && type_is_nested(shape->type))
        return convert_nested_in_map(call, shape, values, out);
    if (shape->type->kind == TYPE_TUPLE)
        return convert_tuples(call, shape, values, false, out);
    if (type_is_nested(shape->type))
        return convert_lists(call, shape, values, out);
    return convert_scalars(call, shape->type, values, is_in_map, out);
}

/* The source of a lazy batch: some of the lines that were split together. */
typedef struct {
    const Scan *scan;
    const Str *fields;
    size_t lines;
    bool is_ascii;
    const uint32_t *rows; /* nullptr for all */
} SplitLines;

static Status make_column(Context *cx, Batch *batch, size_t column, const Vector **out)
{
    const SplitLines *split = batch->source;
    size_t field = split->scan->positions[column];
    const Str *all = split->fields + field * split->lines;
    Spelled values = {ARENA_ARRAY(batch->arena, Str, batch->count), batch->count, split->is_ascii};
    NEED(values.texts);
    for (size_t row = 0; row < batch->count; row++)
        values.texts[row] = all[split->rows ? split->rows[row] : row];
    Call call = {.cx = cx, .arena = batch->arena, .err = cx->err};
    return convert(&call, &((const Shape *)split->scan->options)->parts[field], values, false, out);
}

static Status narrow_lines(Batch *batch, Batch *wider, const uint32_t *kept)
{
    SplitLines *split = arena_copy(batch->arena, wider->source, sizeof *split);
    uint32_t *rows = ARENA_ARRAY(batch->arena, uint32_t, batch->count);
    NEED(batch->source = split);
    NEED(rows);
    for (size_t i = 0; i < batch->count; i++)
        rows[i] = split->rows ? split->rows[kept[i]] : kept[i];
    split->rows = rows;
    return STATUS_OK;
}

static Status read_lines(Scan *scan, const Vector *lines)
{
    static const BatchMaker maker = {make_column, narrow_lines};
    Call call = {.cx = scan->cx, .arena = scan->arena, .err = scan->cx->err};
    Str *fields = nullptr;
    size_t wanted = 1;
    for (size_t i = 0; i < scan->row->width; i++)
        wanted = max_size(wanted, scan->positions[i] + 1);
    TRY(split_objects(&call, scan->options, (Spelled){lines->values, .count = lines->count}, wanted,
                      &fields, reject_line));
    SplitLines split = {scan, fields, lines->count, .is_ascii = lines->is_ascii};
    Batch *batch = batch_new(scan->arena, scan->row, lines->count, &maker, &split);
    NEED(batch);
    return scan_emit(scan, batch);
}

static Status use_schema(Arena *arena, const Type *schema, Loader *loader, Error *err)
{
    Shape *shape = ARENA_NEW(arena, Shape);
    NEED(loader->options = shape);
    NEED(schema = type_with_untyped_as(arena, schema, type_of(TYPE_BYTEARRAY)));
    return make_shape(arena, schema, shape, err);
}

static Status configure(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 0, 1));
    if (setup->args.count == 0)
        return STATUS_OK;
    const Type *schema = nullptr;
    TRY(schema_parse(setup->arena, str_of(setup->args.items[0]), &schema, setup->err));
    return use_schema(setup->arena, schema, loader, setup->err);
}

static Status find_schema(const SchemaSearch *search, Loader *loader, const Type **schema)
{
    if (!loader->options) {
        TRY(stored_schema_find(search, schema));
        if (!*schema)
            return FAIL(search->err,
                        "there is no .pig_schema at %s, so JsonLoader needs a schema as its "
                        "argument, as in JsonLoader('name:chararray, count:int')",
                        search->path);
        TRY(use_schema(search->arena, *schema, loader, search->err));
    }
    *schema = ((const Shape *)loader->options)->type;
    return STATUS_OK;
}

const FormatReader json_loader_reader = {
    .names = {"org.apache.pig.builtin.JsonLoader"},
    .yields = YIELDS_OWN,
    .configure = configure,
    .find_schema = find_schema,
    .read_lines = read_lines,
};
