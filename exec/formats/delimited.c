/* Lazy batches over an indexed chunk of delimited text. */
#include "exec/formats/delimited.h"

#include <stdlib.h>

#include "exec/base/byte_masks.h"
#include "exec/context/warnings.h"
#include "exec/text/bytes.h"
#include "exec/types/utf8.h"

/* Pig reads the digits of `\u` as a decimal number, and scripts rely on what that gives. */
static bool read_escaped_byte(const char *text, char *byte)
{
    if (strcmp(text, "\\t") == 0) {
        *byte = '\t';
        return true;
    }
    int base = text[1] == 'x' ? 16 : text[1] == 'u' ? 10 : 0;
    if (base == 0 || text[2] == '\0')
        return false;
    bool is_decimal = text[2 + strspn(text + 2, "0123456789")] == '\0';
    char *end = nullptr;
    long code = strtol(text + 2, &end, is_decimal ? base : 16);
    *byte = (char)code;
    return *end == '\0' && code >= 0 && code <= UINT8_MAX;
}

Status delimiter_parse(const FormatSetup *setup, const char *text, Delimiter *delimiter)
{
    Str given = str_of(text);
    *delimiter = (Delimiter){.len = 1};
    if (given.len == 1 || (given.len == utf8_width(text[0]) && utf8_is_valid(given))) {
        memcpy(delimiter->bytes, text, given.len);
        delimiter->len = given.len;
        return STATUS_OK;
    }
    if (text[0] == '\\' && read_escaped_byte(text, delimiter->bytes))
        return STATUS_OK;
    return FAIL(setup->err,
                "the delimiter of %s must be one character, or an escape such as '\\t' or "
                "'\\\\x1f', not '%s'",
                setup->name, text);
}

typedef struct {
    Rows rows;
    size_t field;
    bool keeps_empty;
    Str *texts;
    uint8_t *nulls;
    bool has_nulls;
} Cutting;

enum { CUT_ROWS = 256, CUT_STEP = 4 };

typedef uint32_t Halves8 __attribute__((vector_size(32)));
typedef uint64_t Words4 __attribute__((vector_size(32)));
typedef uint64_t Words8 __attribute__((vector_size(64))); /* CUT_STEP values of Str */

/* First copies the pair of separators around each field, so that the rest can be done a vector at a
 * time. A field that a row lacks gets a pair of equal offsets. No branch depends on the data. */
static ALWAYS_INLINE void cut_some_fields(Cutting *cutting, size_t first, size_t count)
{
    const uint32_t *restrict before = cutting->rows.before + first;
    const uint32_t *restrict last = cutting->rows.last + first;
    const uint32_t field = (uint32_t)min_size(cutting->field, INT32_MAX);
    const uint32_t *ends = cutting->rows.ends;
    uint64_t pairs[CUT_ROWS];
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        least = last[i] - before[i] < least ? last[i] - before[i] : least;
    if (LIKELY(field < least)) {
        ends += field;
        __asm__("" : "+r"(ends)); /* so that the field is added once */
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            memcpy(&pairs[i], ends + before[i], sizeof pairs[i]);
    } else {
        for (size_t i = 0; i < count; i++) {
            uint64_t present = -(uint64_t)(field < last[i] - before[i]);
            memcpy(&pairs[i], ends + ((before[i] + field) & present), sizeof pairs[i]);
            pairs[i] &= present;
        }
    }

    uint8_t *restrict nulls = cutting->nulls + first;
    const uint32_t null_gap = !cutting->keeps_empty;
    uint8_t has_nulls = 0;
    for (size_t i = 0; i < count; i++)
        has_nulls |= nulls[i] = (uint32_t)(pairs[i] >> 32) - (uint32_t)pairs[i] <= null_gap;

    const uintptr_t bytes = (uintptr_t)cutting->rows.bytes;
    const Words8 bases = {bytes, 0, bytes, 0, bytes, 0, bytes, 0};
    for (size_t i = 0; i < count; i += CUT_STEP) {
        Words4 some;
        memcpy(&some, &pairs[i], sizeof some);
        Halves8 places = (Halves8)(some - (some << 32)) + (Halves8){1, -1, 1, -1, 1, -1, 1, -1};
        Words8 texts = __builtin_convertvector(places, Words8) + bases;
        memcpy(&cutting->texts[first + i], &texts, sizeof texts);
    }
    cutting->has_nulls |= has_nulls;
}

static ALWAYS_INLINE void cut_all_fields(MaskOps, Cutting *cutting)
{
    for (size_t done = 0, count = cutting->rows.count; done < count; done += CUT_ROWS)
        cut_some_fields(cutting, done, min_size(count - done, CUT_ROWS));
}
DEFINE_PER_CPU(cut_fields, cut_all_fields, Cutting)

static Vector *new_texts(Arena *arena, size_t count, bool is_ascii)
{
    Vector *vector = vector_new(arena, type_of(TYPE_BYTEARRAY), count);
    if (!vector)
        return nullptr;
    vector->is_ascii = is_ascii;
    vector->nulls = arena_alloc(arena, count);
    return vector->nulls ? vector : nullptr;
}

const Vector *rows_column(Arena *arena, const Rows *rows, size_t field, FieldRules rules)
{
    Vector *column = new_texts(arena, rows->count + CUT_STEP - 1, rows->is_ascii);
    if (!column)
        return nullptr;
    column->count = rows->count;
    Cutting cutting = {*rows, field, rules.keeps_empty, column->values, column->nulls, false};
    cut_fields(cpu_level(), &cutting);
    if (!cutting.has_nulls)
        column->nulls = nullptr;
    return column;
}

typedef struct {
    Rows rows;
    FieldRules rules;
    const size_t *positions;
} RowSource;

/* Rows with no schema: each is a list of all its fields. */
static Status make_open_rows(const Batch *batch, const RowSource *source, const Vector **out)
{
    const Rows rows = source->rows;
    const FieldRules rules = source->rules;
    size_t total = rules.tag.bytes ? rows.count : 0;
    for (size_t row = 0; row < rows.count; row++)
        total += rows_width(&rows, row);
    Vector *lists = vector_new(batch->arena, batch->row, rows.count);
    Vector *fields = new_texts(batch->arena, total, rows.is_ascii && utf8_is_ascii(rules.tag));
    NEED(lists);
    NEED(fields);

    Span *restrict spans = lists->values;
    Str *restrict texts = fields->values;
    uint8_t *restrict nulls = fields->nulls;
    uint32_t count = 0;
    for (size_t row = 0; row < rows.count; row++) {
        uint32_t start = count;
        if (rules.tag.bytes) {
            texts[count] = rules.tag;
            nulls[count++] = 0;
        }
        for (size_t at = rows.before[row], last = rows.last[row]; at < last; at++) {
            Str text = rows_text(&rows, at);
            texts[count] = text;
            nulls[count++] = (text.len == 0) & !rules.keeps_empty;
        }
        spans[row] = (Span){start, count - start};
    }
    lists->children[0] = fields;
    *out = lists;
    return STATUS_OK;
}

static Status make_column(Context *, Batch *batch, size_t column, const Vector **out)
{
    const RowSource *source = batch->source;
    if (type_is_open(batch->row))
        return make_open_rows(batch, source, out);
    size_t field = source->positions[column];
    if (source->rules.tag.bytes && field-- == 0) {
        Value tag = {.kind = TYPE_BYTEARRAY, .text = source->rules.tag};
        NEED(*out = vector_repeat(batch->arena, type_of(TYPE_BYTEARRAY), &tag, batch->count));
    } else {
        NEED(*out = rows_column(batch->arena, &source->rows, field, source->rules));
    }
    return STATUS_OK;
}

static Status narrow_rows(Batch *batch, Batch *wider, const uint32_t *kept)
{
    const RowSource *all = wider->source;
    RowSource *some = arena_copy(batch->arena, all, sizeof *all);
    uint32_t *restrict before = ARENA_ARRAY(batch->arena, uint32_t, batch->count);
    uint32_t *restrict last = ARENA_ARRAY(batch->arena, uint32_t, batch->count);
    if (!some || !before || !last)
        return STATUS_NO_MEMORY;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        before[i] = all->rows.before[kept[i]];
        last[i] = all->rows.last[kept[i]];
    }
    some->rows.before = before;
    some->rows.last = last;
    some->rows.count = batch->count;
    batch->source = some;
    return STATUS_OK;
}

Status scan_emit_rows(Scan *scan, const Rows *rows, FieldRules rules)
{
    static const BatchMaker maker = {make_column, narrow_rows};
    for (size_t done = 0; done < rows->count;) {
        size_t count = scan_next_count(scan, rows->count - done);
        RowSource source = {rows_slice(rows, done, count), rules, scan->positions};
        Batch *batch = batch_new(scan->arena, scan->row, count, &maker, &source);
        NEED(batch);
        TRY(scan_emit(scan, batch));
        done += count;
    }
    return STATUS_OK;
}

/* True if no row has the last field that is wanted, while the first would with another delimiter.
 */
static bool lacks_delimiter(const Scan *scan, const Rows *rows, FieldRules rules)
{
    size_t last = 0;
    for (size_t i = 0; i < scan->row->width; i++)
        last = max_size(last, scan->positions[i]);
    last -= last > 0 && rules.tag.bytes;
    for (size_t row = 0; row < rows->count; row++)
        if (rows_width(rows, row) > last)
            return false;
    uint32_t from = rows->ends[rows->before[0]] + 1;
    Str first_row = {rows->bytes + from, rows->ends[rows->last[0]] - from};
    for (const char *other = "\t,;|\1"; *other; other++)
        if (bytes_count(first_row, *other) >= last)
            return true;
    return false;
}

/* The field that opens a quote which a later field of its row closes, or else empty text. */
static Str field_cut_in_quotes(const Rows *rows, size_t row)
{
    Str opening = {};
    for (size_t at = rows->before[row]; at < rows->last[row]; at++) {
        Str text = rows_text(rows, at);
        bool closes = text.len > !opening.len && text.bytes[text.len - 1] == '"';
        if (closes && opening.len)
            return opening;
        if (!closes && text.len && text.bytes[0] == '"')
            opening = text;
    }
    return (Str){};
}

void scan_check_rows(Scan *scan, const Rows *rows, FieldRules rules, bool expects_quotes)
{
    enum { CHECKED_ROWS = 100 };
    static const char undivided[] =
        "of the files started with lines that lack the field separator, so later "
        "fields are null; give the loader the right one";
    static const char quoted[] =
        "of the files had the field separator within quotes, which PigStorage "
        "does not honour; CSVExcelStorage reads quoted CSV";
    if (!scan->starts_file || rows->count == 0)
        return;
    Rows first = rows_slice(rows, 0, min_size(rows->count, CHECKED_ROWS));
    if (lacks_delimiter(scan, &first, rules))
        warn_about(scan->cx->warnings, undivided, rows_text(rows, rows->before[0]));
    for (size_t row = 0; !expects_quotes && row < first.count; row++) {
        Str field = field_cut_in_quotes(rows, row);
        if (field.len > 0) {
            warn_about(scan->cx->warnings, quoted, field);
            break;
        }
    }
}
