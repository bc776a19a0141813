/* Elephant Bird's JsonLoader: the object on each line as one map, of texts or of nested values. */
#include "exec/context/warnings.h"
#include "exec/formats/decoded.h"
#include "exec/formats/json_text.h"
#include "exec/formats/reader.h"
#include "exec/types/number_parse.h"
#include "exec/types/number_text.h"

typedef struct {
    bool is_nested, includes_line;
} Options;

/* STATUS_INVALID, with no message, stands for a line that is not JSON. */
typedef struct {
    Scan *scan;
    Buffer items;
    bool is_nested;
    bool is_plain; /* the line is ASCII, with no escape */
} Walk;

static ALWAYS_INLINE Status push_string(Walk *walk, Str inside)
{
    if (!walk->is_plain) {
        Str plain;
        TRY(json_unescaped(walk->scan->arena, inside, &plain));
        TRY(text_check(walk->scan->cx, walk->scan->arena, &plain));
        inside = plain;
    }
    items_push_text(&walk->items, TYPE_CHARARRAY, inside);
    return STATUS_OK;
}

/* A number with a fraction or an exponent is a double, and reads as Java prints one. */
static ALWAYS_INLINE Status push_scalar(Walk *walk, Str text)
{
    bool is_negative = text.bytes[0] == '-';
    Bytes16 bytes = bytes16_load(text.bytes + is_negative);
    size_t digits = (size_t)__builtin_ctzll(~lane_bits((Bytes16)((Bytes16)(bytes - '0') < 10)));
    while (digits >= sizeof bytes && ascii_is_digit(text.bytes[is_negative + digits]))
        digits++;
    if (digits == 0 && !json_is_null(text) && !str_equal(text, STR("true")) &&
        !str_equal(text, STR("false")))
        return STATUS_INVALID;
    if (digits > 0 && is_negative + digits < text.len) {
        double number = 0;
        if (!number_parse_double(text, &number))
            return STATUS_INVALID;
        char *to = arena_alloc(walk->scan->arena, NUMBER_ROOM);
        NEED(to);
        text = (Str){to, (size_t)(number_write_double(to, number) - to)};
    }
    items_push_text(&walk->items, json_is_null(text) ? TYPE_NULL : TYPE_CHARARRAY, text);
    return STATUS_OK;
}

static Status read_list(Walk *walk, JsonList list, int depth, Value *value);

static Status push_nested(Walk *walk, Str text, int depth)
{
    JsonList list;
    Value value;
    if (!walk->is_nested)
        TRY(value_of_text(walk->scan->cx, walk->scan->arena, text, &value));
    else if (depth < MAX_NESTING && json_open(text, text.bytes[0], &list))
        TRY(read_list(walk, list, depth + 1, &value));
    else
        return STATUS_INVALID;
    items_push(&walk->items, value);
    return STATUS_OK;
}

/* Each item of a bag is a tuple of one field. */
static Status wrap_items(Arena *arena, Value *bag)
{
    Value *tuples = ARENA_ARRAY(arena, Value, bag->list.count);
    NEED(tuples);
    for (size_t i = 0; i < bag->list.count; i++)
        tuples[i] = (Value){.kind = TYPE_TUPLE, .list = {&bag->list.items[i], 1}};
    bag->list.items = tuples;
    return STATUS_OK;
}

static Status read_list(Walk *walk, JsonList list, int depth, Value *value)
{
    bool is_map = list.close == '}';
    size_t start = walk->items.len;
    while (!list.has_ended) {
        Str text;
        if (is_map) {
            if (!json_take_key(&list, &text))
                break;
            TRY(push_string(walk, text));
        }
        if (!json_take_value(&list, &text))
            break;
        if (text.bytes[0] == '"')
            TRY(push_string(walk, str_slice(text, 1, text.len - 1)));
        else if ((text.bytes[0] | 0x20) == '{')
            TRY(push_nested(walk, text, depth));
        else
            TRY(push_scalar(walk, text));
    }
    if (list.is_malformed || json_skip_spaces(list.at, list.end) < list.end)
        return STATUS_INVALID;
    TRY(items_close(&walk->items, start, walk->scan->arena, is_map ? TYPE_MAP : TYPE_BAG, value));
    return is_map ? STATUS_OK : wrap_items(walk->scan->arena, value);
}

/* Fills the rows of both columns, and sets their counts. */
static Status read_objects(Walk *walk, const Vector *lines, Vector *maps, Vector *kept)
{
    static const char skipped[] = "lines held no JSON object and were skipped";
    maps->count = 0;
    for (size_t row = 0; row < lines->count; row++) {
        Str line = ((const Str *)lines->values)[row];
        JsonList object;
        walk->is_plain = lines->is_ascii && !memchr(line.bytes, '\\', line.len);
        walk->items.len = 0;
        Status status = json_open(line, '{', &object)
                            ? read_list(walk, object, 1, (Value *)maps->values + maps->count)
                            : STATUS_INVALID;
        if (status == STATUS_INVALID) {
            if (line.len > 0)
                warn_about(walk->scan->cx->warnings, skipped, line);
            continue;
        }
        TRY(status);
        if (kept)
            TRY(value_of_text(walk->scan->cx, walk->scan->arena, line,
                              (Value *)kept->values + maps->count));
        maps->count++;
    }
    if (kept)
        kept->count = maps->count;
    return STATUS_OK;
}

static Status read_lines(Scan *scan, const Vector *lines)
{
    const Options *options = scan->options;
    Vector *maps = vector_new(scan->arena, type_of(TYPE_ANY), lines->count);
    Vector *kept = vector_new(scan->arena, type_of(TYPE_ANY), lines->count);
    NEED(maps);
    NEED(kept);
    Walk walk = {scan, {.budget = scan->arena->budget}, .is_nested = options->is_nested};
    Status status = read_objects(&walk, lines, maps, options->includes_line ? kept : nullptr);
    buffer_free(&walk.items);
    TRY(status);
    const Vector *fields[] = {maps, kept};
    return scan_emit_fields(scan, fields, 1 + options->includes_line, maps->count);
}

static Status configure(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 0, 1));
    Options *options = ARENA_NEW(setup->arena, Options);
    char *words = arena_text(setup->arena, str_of(format_arg(setup, 0, "")));
    NEED(loader->options = options);
    NEED(words);
    options->is_nested = format_is_set(setup->settings, "elephantbird.jsonloader.nestedLoad");
    options->includes_line =
        format_is_set(setup->settings, "elephantbird.jsonloader.includeString");
    /* An option counts whatever value it is given, as in `-nestedLoad=true`. */
    char *rest = nullptr;
    for (char *word = strtok_r(words, " =", &rest); word; word = strtok_r(nullptr, " =", &rest)) {
        if (strcmp(word, "-nestedLoad") == 0)
            options->is_nested = true;
        else if (strcmp(word, "-includeString") == 0)
            options->includes_line = true;
        else if (word[0] == '-' && strcmp(word, "-inputFormat") != 0)
            return FAIL(setup->err,
                        "Elephant Bird's JsonLoader has no option '%s'; it has -nestedLoad, "
                        "-includeString and -inputFormat",
                        word);
    }
    return STATUS_OK;
}

const FormatReader elephant_bird_reader = {
    .names = {"com.twitter.elephantbird.pig.load.JsonLoader"},
    .yields = YIELDS_ANY,
    .configure = configure,
    .read_lines = read_lines,
};
