/* FixedWidthLoader and FixedWidthStorer. Columns count UTF-16 units, from 1. */
#include <math.h>
#include <strings.h>

#include "exec/base/ascii.h"
#include "exec/base/plural.h"
#include "exec/context/warnings.h"
#include "exec/formats/text_rows.h"
#include "exec/functions/cast.h"
#include "exec/functions/kernel.h"
#include "exec/text/bytes.h"
#include "exec/text/java_format.h"
#include "exec/types/schema_text.h"
#include "exec/types/utf8.h"

#define PACKAGE "org.apache.pig.piggybank.storage."

enum { TO_THE_END = INT32_MAX, WIDEST_STORED = 1 << 20, MOST_DECIMALS = 24 };

typedef struct {
    size_t start, end; /* from 0, and without the end */
} Column;

typedef struct {
    LIST(Column) columns;
    bool has_header;
    const Type *schema;                             /* when loading */
    const JavaFormat *roundings[MOST_DECIMALS + 1]; /* when storing: by their number of decimals */
} FixedWidth;

static bool take_position(TextCursor *cursor, int32_t *position)
{
    int32_t number;
    cursor->at += strspn(cursor->at, " \t\r\n");
    bool has_number = cursor_number(cursor, SIZE_MAX, &number);
    cursor->at += strspn(cursor->at, " \t\r\n");
    *position = has_number ? number : *position;
    return has_number;
}

static Status configure(const FormatSetup *setup, const char *header_word, FixedWidth **options)
{
    NEED(*options = ARENA_NEW(setup->arena, FixedWidth));
    (*options)->has_header = strcasecmp(format_arg(setup, 1, ""), header_word) == 0;
    TextCursor cursor = cursor_of(str_of(setup->args.items[0]));
    do {
        int32_t first = 1, last = TO_THE_END;
        bool is_valid = take_position(&cursor, &first);
        if (cursor_take(&cursor, '-')) {
            take_position(&cursor, &last);
            is_valid = true;
        } else {
            last = first;
        }
        if (!is_valid || first < 1 || last < first ||
            (!cursor_is_done(&cursor) && *cursor.at != ','))
            return FAIL(setup->err,
                        "%s takes columns such as '1-5, 6, 7-', which count from 1, not '%s'",
                        setup->name, setup->args.items[0]);
        TRY(LIST_PUSH(setup->arena, &(*options)->columns,
                      (Column){(size_t)first - 1, (size_t)last}));
    } while (cursor_take(&cursor, ',') && !cursor_is_done(&cursor));
    return STATUS_OK;
}

/* ---- Loading ---- */

static Status name_columns(Arena *arena, FixedWidth *options)
{
    Field *fields;
    NEED(fields = ARENA_ARRAY(arena, Field, options->columns.count));
    for (size_t i = 0; i < options->columns.count; i++) {
        fields[i].type = type_of(TYPE_BYTEARRAY);
        NEED(fields[i].name = arena_printf(arena, "f%zu", i));
    }
    NEED(options->schema = type_tuple(arena, fields, options->columns.count));
    return STATUS_OK;
}

static Status configure_loader(const FormatSetup *setup, Loader *loader)
{
    FixedWidth *options;
    TRY(format_expect_args(setup, 1, 3));
    TRY(configure(setup, "SKIP_HEADER", &options));
    loader->options = options;
    if (setup->args.count < 3)
        return name_columns(setup->arena, options);
    const Type *schema;
    Field *fields;
    TRY(schema_parse(setup->arena, str_of(setup->args.items[2]), &schema, setup->err));
    if (schema->width > options->columns.count)
        return FAIL(setup->err,
                    "the schema of FixedWidthLoader has %zu fields, for only %zu column%s",
                    schema->width, options->columns.count, plural(options->columns.count));
    NEED(fields = arena_copy(setup->arena, schema->fields, schema->width * sizeof *fields));
    for (size_t i = 0; i < schema->width; i++) {
        if (type_is_nested(fields[i].type))
            return FAIL(setup->err, "FixedWidthLoader cannot load a %s",
                        kind_name(fields[i].type->kind));
        if (type_is_untyped(fields[i].type))
            fields[i].type = type_of(TYPE_BYTEARRAY);
    }
    NEED(options->schema = type_tuple(setup->arena, fields, schema->width));
    return STATUS_OK;
}

static Status find_schema(const SchemaSearch *, Loader *loader, const Type **schema)
{
    *schema = ((const FixedWidth *)loader->options)->schema;
    return STATUS_OK;
}

static inline bool is_whole_number(Str text)
{
    size_t at = text.bytes[0] == '-' || text.bytes[0] == '+';
    do {
        if (flags16_mask(bytes16_load(text.bytes + at) - '0' >= 10) & mask_first(text.len - at))
            return false;
    } while (UNLIKELY((at += sizeof(Bytes16)) < text.len));
    return true;
}

/* Trimmed, and null where that leaves nothing or what Java would not read as a `kind`. */
static Status cut_column(Scan *scan, const Vector *lines, Column column, TypeKind kind,
                         Vector **out)
{
    NEED(*out = vector_new(scan->arena, type_of(TYPE_BYTEARRAY), lines->count));
    uint8_t *nulls;
    NEED(nulls = vector_own_nulls(scan->arena, *out));
    (*out)->is_ascii = lines->is_ascii;
    for (size_t i = 0; i < lines->count; i++) {
        Str line = ((const Str *)lines->values)[i];
        Str text =
            lines->is_ascii
                ? str_slice(line, min_size(column.start, line.len), min_size(column.end, line.len))
                : str_slice(line, utf16_offset(line, column.start), utf16_offset(line, column.end));
        bool is_absent = text.len == 0;
        ((Str *)(*out)->values)[i] = text = padded_trim(text);
        nulls[i] = kind == TYPE_BOOLEAN ? is_absent : text.len == 0;
        if ((kind == TYPE_INT || kind == TYPE_LONG) && text.len &&
            UNLIKELY(!is_whole_number(text))) {
            warn_not_converted(scan->cx->warnings, text, kind);
            nulls[i] = 1;
        }
    }
    vector_drop_empty_nulls(*out);
    return STATUS_OK;
}

static Status in_utc(Arena *arena, const Vector **column)
{
    const Vector *from = *column;
    Vector *to;
    NEED(*column = to = vector_new(arena, from->type, from->count));
    to->nulls = from->nulls;
    for (size_t i = 0; i < from->count; i++)
        ((DateTime *)to->values)[i] =
            (DateTime){.millis = ((const DateTime *)from->values)[i].millis};
    return STATUS_OK;
}

static Status read_field(Call *call, const Vector *texts, const Type *type, const Vector **out)
{
    if (type->kind != TYPE_BOOLEAN) {
        TRY(cast_vector(call, texts, type, out));
        return type->kind == TYPE_DATETIME ? in_utc(call->arena, out) : STATUS_OK;
    }
    Vector *flags;
    NEED(*out = flags = vector_new(call->arena, type, texts->count));
    flags->nulls = texts->nulls;
    for (size_t i = 0; i < texts->count; i++)
        ((uint8_t *)flags->values)[i] =
            ascii_equal_ignoring_case(((const Str *)texts->values)[i], STR("true"));
    return STATUS_OK;
}

static Status read_lines(Scan *scan, const Vector *lines)
{
    const FixedWidth *options = scan->options;
    const Type *schema = options->schema;
    if (options->has_header && scan->starts_file &&
        ((const Str *)lines->values)->bytes == scan->index.rows.bytes)
        NEED(lines = vector_slice(scan->arena, lines, 1, lines->count - 1));
    Call call = {.cx = scan->cx, .arena = scan->arena, .err = scan->cx->err};
    TRY(cast_vector(&call, lines, type_of(TYPE_CHARARRAY), &lines));
    const Vector **fields;
    NEED(fields = ARENA_ZEROED(scan->arena, const Vector *, schema->width));
    for (size_t i = 0; i < schema->width; i++) {
        Vector *texts;
        if (!scan_wants(scan, i))
            continue;
        TRY(cut_column(scan, lines, options->columns.items[i], schema->fields[i].type->kind,
                       &texts));
        TRY(read_field(&call, texts, schema->fields[i].type, &fields[i]));
    }
    return scan_emit_fields(scan, fields, schema->width, lines->count);
}

const FormatReader fixed_width_reader = {
    .names = {PACKAGE "FixedWidthLoader"},
    .yields = YIELDS_OWN,
    .configure = configure_loader,
    .find_schema = find_schema,
    .read_lines = read_lines,
};

/* ---- Storing ---- */

static Status configure_storer(const FormatSetup *setup, Storer *storer)
{
    FixedWidth *options;
    TRY(format_expect_args(setup, 1, 2));
    TRY(configure(setup, "WRITE_HEADER", &options));
    storer->options = options;
    for (size_t i = 0; i < options->columns.count; i++)
        if (options->columns.items[i].end > WIDEST_STORED)
            return FAIL(setup->err, "each column of FixedWidthStorer needs an end, at most %d",
                        WIDEST_STORED);
    for (int decimals = 0; decimals <= MOST_DECIMALS; decimals++) {
        const char *format;
        NEED(format = arena_printf(setup->arena, "%%.%df", decimals));
        TRY(java_format_compile(setup->arena, str_of(format), 1, &options->roundings[decimals],
                                setup->err));
    }
    return STATUS_OK;
}

/* With the gap after the column before it. */
static size_t room_of(const FixedWidth *options, size_t index)
{
    const Column *column = &options->columns.items[index];
    return column->end - min_size(column->start, index ? column[-1].end : 0);
}

static size_t width_of(const FixedWidth *options, size_t index)
{
    return options->columns.items[index].end - options->columns.items[index].start;
}

/* On the right, or not at all if it is too wide. */
static inline bool append_aligned(Buffer *out, Str text, size_t units, size_t width, size_t room)
{
    bool fits = units <= width;
    size_t spaces = fits ? room - units : room;
    char *to = buffer_reserve(out, spaces + text.len);
    if (to) {
        for (size_t done = 0; done < spaces; done += 32)
            memset(to + done, ' ', 32);
        out->len = (size_t)((fits ? str_copy_padded(to + spaces, text) : to + spaces) - out->bytes);
    }
    return fits;
}

static Status prepare(Arena *arena, StorePlan *plan, Error *err)
{
    const FixedWidth *options = plan->options;
    if (type_is_open(plan->row))
        return FAIL(err, "FixedWidthStorer needs a schema; name the fields with AS");
    if (plan->row->width > options->columns.count)
        return FAIL(err, "FixedWidthStorer has %zu column%s, for %zu field%s",
                    options->columns.count, plural(options->columns.count), plan->row->width,
                    plural(plan->row->width));
    if (!options->has_header)
        return STATUS_OK;
    Buffer header = {.budget = arena->budget};
    for (size_t i = 0; i < plan->row->width; i++) {
        const char *name = plan->row->fields[i].name;
        name = arena_text(arena, str_of(name ? name : ""));
        header.failed |= !name;
        if (name)
            append_aligned(&header, str_of(name), utf16_length(str_of(name)), width_of(options, i),
                           room_of(options, i));
    }
    buffer_put(&header, '\n');
    plan->header.len = header.len;
    NEED(plan->header.bytes = buffer_finish(&header, arena));
    return STATUS_OK;
}

/* Leaves in `out` the number with as many decimals as fit, or with none. */
static Status round_to_fit(Call *call, const FixedWidth *options, Value number, size_t width,
                           Buffer *out)
{
    double real = number.kind == TYPE_FLOAT ? number.float32 : number.float64;
    size_t others = 2 + !!signbit(real); /* than decimals */
    double power = 10;
    for (; fabs(real) >= power && others < width; others++)
        power *= 10;
    size_t decimals = min_size(width - min_size(others, width), MOST_DECIMALS);
    do {
        bool is_number;
        out->len = 0;
        TRY(java_format_append(options->roundings[decimals], &number, call->arena, out, &is_number,
                               call->err));
    } while (out->len > width && decimals--);
    return STATUS_OK;
}

/* A column as text, with its numbers rounded where they would be too wide. */
static Status texts_to_store(Call *call, const FixedWidth *options, size_t index,
                             const Vector *column, const Vector **out)
{
    TypeKind kind = column->type->kind;
    if (kind == TYPE_DATETIME)
        TRY(in_utc(call->arena, &column));
    TRY(text_of_column(call->arena, column, out, call->err));
    if (kind != TYPE_FLOAT && kind != TYPE_DOUBLE)
        return STATUS_OK;
    Str *texts = (*out)->values;
    Row row = row_open(call, nullptr, nullptr);
    Status status = STATUS_OK;
    size_t width = width_of(options, index), rounded = 0;
    for (size_t i = 0; i < column->count && status == STATUS_OK; i++) {
        if (vector_is_null(column, i) || texts[i].len <= width)
            continue;
        Value number = kind == TYPE_FLOAT
                           ? (Value){kind, .float32 = ((const float *)column->values)[i]}
                           : (Value){kind, .float64 = ((const double *)column->values)[i]};
        status = round_to_fit(call, options, number, width, &row.scratch);
        if (status == STATUS_OK && row.scratch.len <= width) {
            status = row_take_scratch(&row, &texts[i]);
            rounded++;
        }
    }
    if (rounded)
        warn_count(call->cx->warnings, "numbers were rounded to fit their column", rounded);
    return row_close(&row, status);
}

static Status write_rows(Context *cx, const StorePlan *plan, const Batch *batch, Sink *sink)
{
    const FixedWidth *options = plan->options;
    Call call = {.cx = cx, .arena = batch->arena, .err = cx->err};
    size_t width = plan->row->width;
    const Vector **columns;
    NEED(columns = ARENA_ARRAY(batch->arena, const Vector *, width));
    for (size_t i = 0; i < width; i++)
        TRY(texts_to_store(&call, options, i, batch->columns[i], &columns[i]));
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t i = 0; i < width; i++) {
            Str text = vector_is_null(columns[i], row) ? (Str){(const char *)columns, 0}
                                                       : ((const Str *)columns[i]->values)[row];
            size_t units =
                columns[i]->is_ascii || padded_is_ascii(text) ? text.len : utf16_length(text);
            if (!append_aligned(&sink->bytes, text, units, width_of(options, i),
                                room_of(options, i)))
                warn_about(cx->warnings,
                           "values were too wide for their column, and were left blank", text);
        }
        buffer_put(&sink->bytes, '\n');
    }
    return STATUS_OK;
}

const FormatWriter fixed_width_writer = {
    .names = {PACKAGE "FixedWidthStorer"},
    .configure = configure_storer,
    .prepare = prepare,
    .write = write_rows,
};
