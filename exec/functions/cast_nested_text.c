/* Text to tuples, bags and maps. One level is cut into columns of text, which are then cast as any
 * other. Cutting checks the form of all deeper levels, since a fault there nulls the whole value.
 */
#include <stdlib.h>

#include "exec/context/warnings.h"
#include "exec/functions/cast.h"
#include "exec/functions/cast_text.h"
#include "exec/functions/flat_bags.h"
#include "exec/functions/marks.h"
#include "exec/types/utf8.h"

/* Texts in rows of `width`, as they are cut. One with no bytes is null. */
typedef struct {
    Arena *arena;
    Str *texts;
    size_t count, capacity;
    bool failed; /* out of memory */
} Pieces;

static bool pieces_grow(Pieces *pieces)
{
    pieces->failed |= list_make_room(pieces->arena, &pieces->texts, pieces->count,
                                     &pieces->capacity, sizeof(Str)) != STATUS_OK;
    return !pieces->failed;
}

/* Without `pieces`, the text is only being checked. */
static ALWAYS_INLINE void pieces_add(Pieces *pieces, Str text)
{
    if (pieces && (LIKELY(pieces->count < pieces->capacity) || pieces_grow(pieces)))
        pieces->texts[pieces->count++] = text;
}

static bool check_nested(Marks *marks, const Type *type);

static bool is_opener(char mark)
{
    return mark == '(' || (mark | 0x20) == '{';
}

/* Goes on after `mark` to the first comma or `closer` outside brackets; 0 if there is none. */
static char skip_brackets(Marks *marks, char mark, char closer)
{
    enum { REMEMBERED = 64 }; /* deeper brackets are counted, but not matched */
    char expected[REMEMBERED];
    for (size_t depth = 0; mark; mark = marks_next(marks)) {
        if (depth == 0 && (mark == ',' || mark == closer))
            break;
        if (is_opener(mark)) {
            if (depth < REMEMBERED)
                expected[depth] = (char)(mark == '(' ? ')' : mark + 2);
            depth++;
        } else if (mark != ',' && mark != '#') {
            /* A bracket of the wrong kind spoils a tuple, while a map takes it as text. */
            if (depth > REMEMBERED || (depth > 0 && expected[depth - 1] == mark))
                depth--;
            else if (depth == 0 || closer == ')')
                return 0;
        }
    }
    return mark;
}

/* A member whose type does not say where it ends. Returns the comma or closer after it, or 0. */
static ALWAYS_INLINE char cut_balanced(Marks *marks, char closer, Str *member)
{
    const char *start = marks->after;
    char mark = marks_next(marks);
    if (UNLIKELY(mark != ',' && mark != closer)) {
        Marks escaping = *marks; /* so that the caller's can stay in registers */
        mark = skip_brackets(&escaping, mark, closer);
        *marks = escaping;
    }
    *member = marks_since(marks, start);
    return mark;
}

/* The opening parenthesis has been taken. */
static ALWAYS_INLINE bool cut_fields(Marks *marks, const Type *tuple, Pieces *pieces)
{
    if (type_is_open(tuple) || tuple->width == 0) {
        char mark;
        do {
            Str field;
            mark = cut_balanced(marks, ')', &field);
            pieces_add(type_is_open(tuple) ? pieces : nullptr, field);
        } while (mark == ',');
        return mark;
    }
    for (size_t i = 0; i < tuple->width; i++) {
        const char *start = marks->after;
        char end = i + 1 < tuple->width ? ',' : ')';
        if (UNLIKELY(type_is_nested(tuple->fields[i].type))) {
            Marks escaping = *marks;
            if (!check_nested(&escaping, tuple->fields[i].type))
                return false;
            *marks = escaping;
        }
        if (!marks_seek(marks, end, end))
            return false;
        pieces_add(pieces, marks_since(marks, start));
    }
    return true;
}

/* The pieces are the fields of closed tuples, or else the whole text of each tuple. */
static ALWAYS_INLINE bool cut_bag(Marks *marks, const Type *tuple, Pieces *pieces)
{
    bool cuts_fields = tuple->width > 0;
    char mark = marks_seek(marks, '{', '{');
    while (mark && mark != '}' && (mark = marks_seek(marks, '(', '}')) == '(') {
        const char *start = marks->after - 1;
        if (!cut_fields(marks, tuple, cuts_fields ? pieces : nullptr))
            return false;
        if (!cuts_fields)
            pieces_add(pieces, (Str){start, (size_t)(marks->after - start)});
        mark = marks_seek(marks, ',', '}');
    }
    return mark;
}

/* Takes the opening bracket. Returns a comma if entries follow, the closer if none do, or else 0.
 */
static ALWAYS_INLINE char open_map(Marks *marks)
{
    if (!marks_seek(marks, '[', '[') || marks->after == marks->end)
        return 0;
    return *marks->after == ']' ? marks_next(marks) : ',';
}

/* Returns the comma or closer after the entry, or 0. */
static ALWAYS_INLINE char cut_entry(Marks *marks, Str *key, Str *value)
{
    const char *start = marks->after;
    if (!marks_seek(marks, '#', '#'))
        return 0;
    *key = marks_since(marks, start);
    return key->len ? cut_balanced(marks, ']', value) : 0;
}

static ALWAYS_INLINE bool cut_map(Marks *marks, const Type *value_type, Pieces *pieces)
{
    char mark = open_map(marks);
    Str key, value;
    while (mark == ',' && (mark = cut_entry(marks, &key, &value))) {
        if (UNLIKELY(type_is_nested(value_type)) && value.len) {
            Marks inner = marks_open(value);
            if (!check_nested(&inner, value_type))
                return false;
        }
        pieces_add(pieces, key);
        pieces_add(pieces, value.len ? value : (Str){});
    }
    return mark;
}

static ALWAYS_INLINE bool cut_nested(Marks *marks, const Type *type, Pieces *pieces)
{
    if (type->kind == TYPE_BAG)
        return cut_bag(marks, type->element, pieces);
    if (type->kind == TYPE_MAP)
        return cut_map(marks, type->element, pieces);
    return marks_seek(marks, '(', '}') == '(' && cut_fields(marks, type, pieces);
}

static bool check_nested(Marks *marks, const Type *type)
{
    return cut_nested(marks, type, nullptr);
}

/* By key, and among equal keys by their place in the text, where each value lies. */
static int compare_entries(const void *a, const void *b)
{
    const Str *first = a, *second = b;
    int order = str_compare(first[0], second[0]);
    return order ? order : (first[0].bytes > second[0].bytes) - (first[0].bytes < second[0].bytes);
}

/* Drops each entry whose key comes again among the `reach` entries after it. */
static size_t drop_overwritten(Str *entries, size_t count, size_t reach)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t later = i + 1, end = min_size(count, later + reach);
        while (later < end && !str_equal(entries[2 * i], entries[2 * later]))
            later++;
        if (later == end)
            memmove(&entries[2 * kept++], &entries[2 * i], 2 * sizeof *entries);
    }
    return kept;
}

/* Makes the keys of one map distinct, where the last one wins, and returns how many are left. */
static size_t settle_keys(Str *entries, size_t count)
{
    enum { FEW_ENTRIES = 64 };
    uint64_t seen = 0, repeated = 0;
    for (size_t i = 0; i < count; i++) {
        Str key = entries[2 * i];
        uint64_t bit = 1ULL << ((key.bytes[0] * 2 + key.bytes[key.len - 1] + key.len * 11) & 63);
        repeated |= seen & bit;
        seen |= bit;
    }
    if (!repeated)
        return count;
    if (count <= FEW_ENTRIES)
        return drop_overwritten(entries, count, count);
    qsort(entries, count, 2 * sizeof *entries, compare_entries);
    return drop_overwritten(entries, count, 1);
}

/* Keys must be repaired before they are compared. The copies keep the order of the text. */
static Status repair_keys(Call *call, Str *entries, size_t count)
{
    size_t size = 0;
    bool is_valid = true;
    for (size_t i = 0; i < count; i++) {
        size += 3 * entries[2 * i].len;
        is_valid &= utf8_is_valid(entries[2 * i]);
    }
    if (is_valid)
        return STATUS_OK;
    char *copies;
    NEED(copies = arena_alloc(call->arena, size));
    for (size_t i = 0; i < count; i++) {
        Str key;
        TRY(utf8_repair(call->arena, entries[2 * i], &key));
        if (!str_equal(key, entries[2 * i]))
            warn_invalid_utf8(call->cx->warnings, entries[2 * i]);
        entries[2 * i] = (Str){memcpy(copies, key.bytes, key.len), key.len};
        copies += key.len;
    }
    return STATUS_OK;
}

/* Casts one column of the pieces. */
static Status cast_pieces(Call *call, const Pieces *pieces, bool is_ascii, size_t column,
                          size_t width, const Type *type, const Vector **out)
{
    Vector *text;
    size_t count = pieces->count / width;
    NEED(text = vector_new(call->arena, type_of(TYPE_BYTEARRAY), count));
    uint8_t *nulls, any_null = 0;
    NEED(nulls = ARENA_ARRAY(call->arena, uint8_t, count));
    Str *texts = text->values;
    for (size_t i = 0; i < count; i++) {
        texts[i] = pieces->texts[i * width + column];
        any_null |= nulls[i] = texts[i].bytes == nullptr;
    }
    text->nulls = any_null ? nulls : nullptr;
    text->is_ascii = is_ascii;
    return cast_vector(call, text, type, out);
}

static Status cast_fields(Call *call, const Pieces *pieces, bool is_ascii, Vector *tuples)
{
    const Type *type = tuples->type;
    for (size_t i = 0; i < type->width; i++)
        TRY(cast_pieces(call, pieces, is_ascii, i, type->width, type->fields[i].type,
                        &tuples->children[i]));
    return STATUS_OK;
}

/* How many pieces make one item of the type's children. */
static size_t piece_width(const Type *type)
{
    if (type->kind == TYPE_MAP)
        return 2;
    return max_size(type->kind == TYPE_BAG ? type->element->width : type->width, 1);
}

static Status cast_children(Call *call, const Pieces *pieces, bool is_ascii, Vector *out)
{
    const Type *type = out->type;
    if (!type->element)
        return cast_fields(call, pieces, is_ascii, out);
    if (type->kind == TYPE_BAG && type->element->width > 0) {
        Vector *tuples;
        NEED(tuples = vector_new(call->arena, type->element, pieces->count / piece_width(type)));
        out->children[0] = tuples;
        return cast_fields(call, pieces, is_ascii, tuples);
    }
    for (size_t i = 0, width = piece_width(type); i < width; i++)
        TRY(cast_pieces(call, pieces, is_ascii, i, width, type_child(type, i), &out->children[i]));
    return STATUS_OK;
}

static Status cut_rows(Row *row, const Vector *text, Pieces *pieces)
{
    const Type *type = row->out->type;
    const Str *texts = text->values;
    Span *spans = row->out->values;
    uint32_t width = (uint32_t)piece_width(type), items = 0;
    for (size_t i = 0; i < text->count; i++) {
        size_t first = pieces->count;
        bool is_cut = false;
        if (!vector_is_null(text, i)) {
            Marks marks = marks_open(texts[i]);
            is_cut = cut_nested(&marks, type, pieces);
            row->index = i;
            if (UNLIKELY(!is_cut))
                TRY(cast_reject(row, texts[i]));
        }
        if (!is_cut) {
            pieces->count = first;
            for (size_t field = 0; field < type->width; field++)
                pieces_add(pieces, (Str){});
        }
        if (UNLIKELY(pieces->failed || pieces->count > UINT32_MAX))
            return STATUS_NO_MEMORY;
        if (!type->element)
            continue;
        uint32_t count = (uint32_t)(pieces->count - first) / width;
        if (type->kind == TYPE_MAP) {
            if (!text->is_ascii)
                TRY(repair_keys(row->call, pieces->texts + first, count));
            count = (uint32_t)settle_keys(pieces->texts + first, count);
            pieces->count = first + 2 * count;
        }
        spans[i] = (Span){items, count};
        items += count;
    }
    return STATUS_OK;
}

static Status cast_any_text(Call *call, const Vector *text, Vector *out)
{
    Row row = row_open(call, &text, out);
    size_t guess = text->count * piece_width(out->type) * (out->type->element ? 4 : 1);
    Pieces pieces = {.arena = call->arena, .capacity = guess};
    NEED(pieces.texts = ARENA_ARRAY(call->arena, Str, guess));
    TRY(cut_rows(&row, text, &pieces));
    return cast_children(call, &pieces, text->is_ascii, out);
}

/* Casts the rows that were not flat by themselves, and puts them in their places. */
static Status add_other_bags(Call *call, const Vector *text, const FlatBags *flat, Vector *out)
{
    Arena *arena = call->arena;
    const Vector *some, *all;
    Vector *others;
    uint32_t *rows;
    NEED(some = vector_gather(arena, text, flat->others, flat->other_count));
    NEED(others = vector_new(arena, out->type, some->count));
    NEED(rows = ARENA_ARRAY(arena, uint32_t, out->count));
    TRY(cast_any_text(call, some, others));
    for (uint32_t row = 0; row < out->count; row++)
        rows[row] = row;
    for (size_t i = 0; i < flat->other_count; i++)
        rows[flat->others[i]] = (uint32_t)(out->count + i);
    NEED(all = vector_concat(arena, (const Vector *[]){out, others}, 2));
    NEED(all = vector_gather(arena, all, rows, out->count));
    *out = *all;
    return STATUS_OK;
}

Status cast_text_to_nested(Call *call, const Vector *text, Vector *out)
{
    cast_count_fields(call, text);
    const Type *tuple = out->type->element;
    bool may_be_flat = out->type->kind == TYPE_BAG && tuple->width > 0;
    for (size_t i = 0; may_be_flat && i < tuple->width; i++)
        may_be_flat = !type_is_nested(tuple->fields[i].type);
    FlatBags flat = {};
    if (may_be_flat)
        TRY(flat_bags_cut(call->arena, text, tuple->width, out->values, &flat));
    if (!flat.fields)
        return cast_any_text(call, text, out);
    Vector *tuples;
    NEED(out->children[0] = tuples = vector_new(call->arena, tuple, flat.fields[0]->count));
    for (size_t i = 0; i < tuple->width; i++)
        TRY(cast_vector(call, flat.fields[i], tuple->fields[i].type, &tuples->children[i]));
    return flat.other_count ? add_other_bags(call, text, &flat, out) : STATUS_OK;
}

/* The rest of the map is still read: the key may come again, or the map prove malformed. */
bool map_text_find(Str text, Str wanted, Str *found)
{
    Marks marks = marks_open(text);
    char mark = open_map(&marks);
    Str key, value;
    while (mark == ',' && (mark = cut_entry(&marks, &key, &value)))
        if (key.len == wanted.len && key.bytes[0] == wanted.bytes[0] &&
            (key.len == 1 || str_equal(key, wanted)))
            *found = value;
    return mark;
}
