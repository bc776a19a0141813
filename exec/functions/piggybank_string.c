/* Piggybank's functions of text that no built-in one mirrors. */
#include <stdlib.h>

#include "exec/base/ascii.h"
#include "exec/context/warnings.h"
#include "exec/files/files.h"
#include "exec/functions/catalog.h"
#include "exec/functions/compiled.h"
#include "exec/functions/resolve.h"
#include "exec/text/regex.h"
#include "exec/types/number_parse.h"
#include "exec/types/utf8.h"

static inline Status length(Row *row, Str text, int32_t *out)
{
    *out = (int32_t)(row->args[0]->is_ascii ? text.len : utf16_length(text));
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(length, Str, int32_t)

static inline Status reverse(Row *row, Str text, Str *out)
{
    char *to;
    NEED(to = text_begin(&row->text, text.len));
    size_t left = text.len;
    if (row->args[0]->is_ascii || padded_is_ascii(text))
        for (; left; left -= min_size(left, 8)) {
            size_t taken = min_size(left, 8);
            uint64_t word;
            memcpy(&word, text.bytes + left - taken, 8);
            word = __builtin_bswap64(word) >> 8 * (8 - taken);
            memcpy(to + text.len - left, &word, 8);
        }
    for (size_t at = 0; left;) {
        size_t width = utf8_width(text.bytes[at]);
        for (left -= width; width--;)
            to[left + width] = text.bytes[at + width];
        at = text.len - left;
    }
    *out = text_end(&row->text, to + text.len);
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(reverse, Str, Str)
KEEPS_ASCII(reverse)

static inline Status stuff(Row *row, Str text, double start, double count, Str *out)
{
    int32_t from = double_to_int(start), removed = double_to_int(count);
    size_t head = from < 0 ? text.len : utf16_offset(text, (size_t)from);
    if (head == text.len || removed < 0)
        return FAIL_ON(row->call, text,
                       "Stuff cannot remove %d characters at position %d of '%.*s'", removed, from,
                       STR_ARG(text_shown(text)));
    buffer_append_padded(&row->scratch, str_slice(text, 0, head));
    if (!vector_is_null(row->args[3], row->index))
        buffer_append_padded(&row->scratch, ((const Str *)row->args[3]->values)[row->index]);
    buffer_append_padded(
        &row->scratch,
        str_slice(text, utf16_offset(text, (size_t)from + (size_t)removed), text.len));
    return row_take_scratch(row, out);
}
TERNARY_CHECKED_KERNEL(stuff, Str, double, double, Str)

/* A null replacement is an empty one. */
static Status stuff_kernel(Call *call, const Vector *const args[], Vector *out)
{
    for (size_t i = 0; i < 3; i++)
        TRY(vector_add_nulls(call->arena, out, args[i]->nulls));
    return stuff_vector(call, args, out);
}

/* FNV-1, but from Piggybank's own start and with signed bytes. */
static inline int64_t hash_fnv(Str text)
{
    uint32_t hash = 33554467;
    for (size_t i = 0; i < text.len; i++)
        hash = hash * 16777619 ^ (uint32_t)(int8_t)text.bytes[i];
    return llabs((int32_t)hash);
}
UNARY_KERNEL(hash_fnv, Str, int64_t)

static inline int64_t hash_fnv_modulo(Str text, int32_t modulus)
{
    return modulus > 0 ? (uint32_t)hash_fnv(text) % (uint32_t)modulus : hash_fnv(text);
}
BINARY_KERNEL(hash_fnv_modulo, Str, int32_t, int64_t)

/* ---- REPLACE_MULTI ---- */

static Status compile_matcher(Call *call, Arena *arena, Str pattern, void **made)
{
    Matcher *matcher;
    TRY(matcher_compile_leniently(arena, pattern, REGEX_FIND, &matcher, call->err));
    *made = matcher;
    return STATUS_OK;
}

static int compare_longs(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* One replacement may feed another, so they go in the order of Java's HashMap. Each number has an
 * entry's bucket in its high half and its place in its low half. */
static Status order_entries(Arena *arena, const Str *keys, Span map, uint64_t **order)
{
    NEED(*order = ARENA_ARRAY(arena, uint64_t, map.count));
    uint64_t buckets = 16;
    while (map.count > buckets / 4 * 3)
        buckets *= 2;
    for (uint32_t i = 0; i < map.count; i++) {
        uint32_t hash = (uint32_t)utf16_hash(keys[map.start + i]);
        (*order)[i] = ((hash ^ hash >> 16) & (buckets - 1)) << 32 | (map.start + i);
    }
    qsort(*order, map.count, sizeof **order, compare_longs);
    return STATUS_OK;
}

typedef struct {
    CompiledCache matchers;
    uint64_t *order; /* of the last map in this batch */
} MultiState;

/* `*is_valid` turns false where Java would throw. */
static Status replace_entry(Row *row, uint32_t entry, Str *text, bool *is_valid)
{
    CompiledCache *matchers = &((MultiState *)row->call->state)->matchers;
    const Vector *keys = row->args[1]->children[0], *values = row->args[1]->children[1];
    bool found = false;
    TRY(compiled_look_up(matchers, row->call, ((const Str *)keys->values)[entry], compile_matcher));
    if (matchers->last)
        TRY(matcher_first(matchers->last, *text, false, &found, row->call->err));
    *is_valid = matchers->last && !(found && vector_is_null(values, entry));
    if (!found || !*is_valid)
        return STATUS_OK;
    TRY(matcher_replace_all(matchers->last, ((const Str *)values->values)[entry], &row->scratch,
                            is_valid, row->call->err));
    return row_take_scratch(row, text);
}

static inline Status replace_multi(Row *row, Str text, Span map, Str *out)
{
    MultiState *state = row->call->state;
    const Vector *maps = row->args[1];
    *out = text;
    if (vector_is_null(maps, row->index) || number_trim(text).len == 0)
        return STATUS_OK;
    if (!state->order || !maps->is_constant)
        TRY(order_entries(row->call->arena, maps->children[0]->values, map, &state->order));
    bool is_valid = true;
    for (size_t i = 0; i < map.count && is_valid; i++)
        TRY(replace_entry(row, (uint32_t)state->order[i], out, &is_valid));
    if (!is_valid)
        warn_about(row->call->cx->warnings,
                   "REPLACE_MULTI calls gave null for a malformed pattern or replacement",
                   state->matchers.last_text);
    return is_valid ? STATUS_OK : row_null(row);
}
BINARY_CHECKED_KERNEL(replace_multi, Str, Span, Str)

static Status replace_multi_kernel(Call *call, const Vector *const args[], Vector *out)
{
    MultiState *state;
    NEED(state = CALL_STATE(call, MultiState));
    state->order = nullptr;
    out->nulls = args[0]->nulls;
    return replace_multi_vector(call, args, out);
}

static Status bind_replace_multi(const Binder *binder, Expr *call)
{
    const Expr **map = &call->args.items[1];
    if ((*map)->type->element->kind == TYPE_CHARARRAY)
        return STATUS_OK;
    return resolve_cast(binder, call->at, *map, type_map(binder->arena, type_of(TYPE_CHARARRAY)),
                        map);
}

/* ---- LookupInFiles ---- */

static Status add_lines(Call *call, Str written, NameTable *lines)
{
    const Files *files = context_files(call->cx);
    Arena *arena = call->cx->lasting;
    const char *path;
    Str text;
    NEED(path = arena_text(arena, written));
    TRY(files_resolve(files, arena, nullptr, path, &path, call->err));
    TRY(files_read(files, arena, path, UINT32_MAX, &text, call->err));
    TextCursor cursor = cursor_of(text);
    cursor_take_text(&cursor, STR("\xEF\xBB\xBF"));
    while (!cursor_is_done(&cursor)) {
        Str line = {cursor.at, 0};
        while (!cursor_is_done(&cursor) && *cursor.at != '\n' && *cursor.at != '\r')
            cursor.at++;
        line.len = (size_t)(cursor.at - line.bytes);
        cursor_take(&cursor, '\r');
        cursor_take(&cursor, '\n');
        TRY(name_table_set(arena, lines, line, lines));
    }
    return STATUS_OK;
}

/* As in Pig, the first row names the files. */
static inline Status look_up(Row *row, Str text, int32_t *out)
{
    Call *call = row->call;
    if (UNLIKELY(!call->state)) {
        NEED(CALL_STATE(call, NameTable));
        for (size_t i = 1; i < call->expr->args.count; i++)
            TRY(add_lines(call, ((const Str *)row->args[i]->values)[row->index], call->state));
    }
    *out = name_table_get(call->state, text) != nullptr;
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(look_up, Str, int32_t)

static Status bind_first_as_text(const Binder *binder, Expr *call)
{
    return resolve_cast(binder, call->at, call->args.items[0], type_of(TYPE_CHARARRAY),
                        &call->args.items[0]);
}

/* ---- IsInt and its like ---- */

static inline bool is_long(Str text)
{
    int64_t number;
    return number_parse_long(text, &number);
}

static inline bool is_int(Str text)
{
    int64_t number;
    return number_parse_long(text, &number) && number == (int32_t)number;
}

static inline bool is_real(Str text)
{
    double number;
    return number_parse_double(text, &number);
}

static inline bool is_numeric(Str text)
{
    TextCursor cursor = cursor_of(text);
    int32_t ignored;
    cursor_take(&cursor, '-');
    return cursor_number(&cursor, SIZE_MAX, &ignored) &&
           (!cursor_take(&cursor, '.') || cursor_number(&cursor, SIZE_MAX, &ignored)) &&
           cursor_is_done(&cursor);
}

/* Null, and a value that is not text, fail the test. */
#define TEST_KERNEL(test)                                                                          \
    static Status test##_kernel(Call *call, const Vector *const args[], Vector *out)               \
    {                                                                                              \
        (void)call;                                                                                \
        bool is_text = args[0]->type->kind == TYPE_CHARARRAY;                                      \
        for (size_t i = 0; i < out->count; i++)                                                    \
            ((uint8_t *)out->values)[i] =                                                          \
                is_text && !vector_is_null(args[0], i) && test(KERNEL_ARGUMENT(Str, 0));           \
        return STATUS_OK;                                                                          \
    }

TEST_KERNEL(is_int)
TEST_KERNEL(is_long)
TEST_KERNEL(is_real)
TEST_KERNEL(is_numeric)

static Status bind_test(const Binder *binder, Expr *call)
{
    return type_is_untyped(call->args.items[0]->type) ? bind_first_as_text(binder, call)
                                                      : STATUS_OK;
}

#define TEXT TYPE_CHARARRAY
#define TEST(name, test)                                                                           \
    name, PIGGYBANK_EVALUATION, .args = {TYPE_ANY}, .result = TYPE_BOOLEAN,                        \
        .flags = FUNCTION_SEES_NULLS, .bind = bind_test, .run = test##_kernel

static const Function functions[] = {
    {"LENGTH", PIGGYBANK_STRING, .args = {TEXT}, .result = TYPE_INT, .run = length_vector,
     .summary = "The number of UTF-16 units, as an int."},
    {"Reverse", PIGGYBANK_STRING, .args = {TEXT}, .result = TEXT, .run = reverse_kernel,
     .summary = "The characters in reverse order."},
    {"Stuff", PIGGYBANK_STRING, .args = {TEXT, TYPE_DOUBLE, TYPE_DOUBLE, TEXT}, .result = TEXT,
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_FAIL, .run = stuff_kernel,
     .summary = "From a position, replaces a number of characters by another text."},
    {"HashFNV", PIGGYBANK_STRING, .args = {TEXT}, .result = TYPE_LONG, .run = hash_fnv_vector,
     .summary = "A 32-bit hash that is not negative, perhaps modulo a number."},
    {"HashFNV", PIGGYBANK_STRING, .args = {TEXT, TYPE_INT}, .result = TYPE_LONG,
     .run = hash_fnv_modulo_vector},
    {"REPLACE_MULTI", PIGGYBANK_STRING, .args = {TEXT, TYPE_MAP}, .result = TEXT,
     .flags = FUNCTION_SEES_NULLS, .bind = bind_replace_multi, .run = replace_multi_kernel,
     .summary = "REPLACE for each entry of a map from patterns to replacements."},
    {"LookupInFiles", PIGGYBANK_STRING, .args = {TYPE_ANY, TEXT}, .variadic = true,
     .result = TYPE_INT, .flags = FUNCTION_VOLATILE | FUNCTION_MAY_FAIL, .bind = bind_first_as_text,
     .run = look_up_vector,
     .summary = "1 if the value is a line of one of the named files, and otherwise 0."},
    {TEST("IsInt", is_int), .summary = "Whether the text is an int. False for null."},
    {TEST("IsLong", is_long), .summary = "Whether the text is a long. False for null."},
    {TEST("IsFloat", is_real),
     .summary = "Whether Java reads the text as a float. False for null."},
    {TEST("IsDouble", is_real),
     .summary = "Whether Java reads the text as a double. False for null."},
    {TEST("IsNumeric", is_numeric),
     .summary =
         "Whether the text is digits, perhaps with a minus sign and a fraction. False for null."},
};

static const FunctionAlias aliases[] = {
    {"HashFNV1", PIGGYBANK_STRING, PIGGYBANK_STRING ".HashFNV"},
    {"HashFNV2", PIGGYBANK_STRING, PIGGYBANK_STRING ".HashFNV"},
};

const FunctionFamily piggybank_string_functions = {
    .title = "Piggybank: strings", FAMILY_ROWS(functions), FAMILY_ALIASES(aliases)};
