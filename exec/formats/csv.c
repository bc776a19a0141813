/* Piggybank's CSVExcelStorage and CSVLoader. */
#include "exec/base/byte_masks.h"
#include "exec/context/warnings.h"
#include "exec/formats/csv_index.h"
#include "exec/formats/delimited.h"
#include "exec/formats/rewrite.h"
#include "exec/formats/stored_schema.h"
#include "exec/formats/text_rows.h"

#define EXCEL_STORAGE "org.apache.pig.piggybank.storage.CSVExcelStorage"

/* In the order of their names in read_arguments. */
typedef enum { ENDS_UNCHANGED, ENDS_UNIX, ENDS_WINDOWS } LineEnds;
enum { SKIP_INPUT_HEADER = 2, WRITE_OUTPUT_HEADER = 3 };

typedef struct {
    CsvDialect dialect;
    LineEnds line_ends;
    bool skips_header, writes_header;
} Csv;

static Status read_arguments(const FormatSetup *setup, const void **options)
{
    static const char *const multilines[] = {"NO_MULTILINE", "YES_MULTILINE", nullptr};
    static const char *const line_ends[] = {"NOCHANGE", "UNIX", "WINDOWS", nullptr};
    static const char *const headers[] = {"DEFAULT",
                                          "READ_INPUT_HEADER",
                                          "SKIP_INPUT_HEADER",
                                          "WRITE_OUTPUT_HEADER",
                                          "SKIP_OUTPUT_HEADER",
                                          nullptr};
    TRY(format_expect_args(setup, 0, 4));
    Csv *csv = ARENA_NEW(setup->arena, Csv);
    NEED(*options = csv);
    size_t multiline = 0;
    size_t ends = 0;
    size_t header = 0;
    TRY(delimiter_parse(setup, format_arg(setup, 0, ","), &csv->dialect.delimiter));
    TRY(format_choose(setup, 1, multilines, &multiline));
    TRY(format_choose(setup, 2, line_ends, &ends));
    TRY(format_choose(setup, 3, headers, &header));
    csv->dialect.is_multiline = multiline;
    csv->line_ends = (LineEnds)ends;
    csv->skips_header = header == SKIP_INPUT_HEADER;
    csv->writes_header = header == WRITE_OUTPUT_HEADER;
    return STATUS_OK;
}

static void report_unclosed(Scan *scan, const Buffer *unclosed)
{
    static const char in_line[] = "rows ended within quotes; if fields hold line breaks, use "
                                  "CSVExcelStorage with YES_MULTILINE";
    static const char in_file[] =
        "of the files ended within quotes, so the last field holds the rest";
    const Csv *csv = scan->options;
    const Rows *rows = &scan->index.rows;
    for (size_t i = 0; i < numbers_count(unclosed); i++)
        warn_about(scan->cx->warnings, csv->dialect.is_multiline ? in_file : in_line,
                   rows_text(rows, rows->last[numbers_of(unclosed)[i]] - 1));
}

static Status read_rows(Scan *scan, char *bytes, size_t len)
{
    const Csv *csv = scan->options;
    Buffer unclosed = {.budget = scan->arena->budget};
    Status status = csv_index_build(&scan->index, bytes, len, csv->dialect, &unclosed);
    if (status == STATUS_OK)
        report_unclosed(scan, &unclosed);
    buffer_free(&unclosed);
    TRY(status);
    const Rows *all = &scan->index.rows;
    size_t skipped = csv->skips_header && scan->starts_file;
    Rows rows = rows_slice(all, skipped, all->count - skipped);
    FieldRules rules = {.keeps_empty = true};
    scan_check_rows(scan, &rows, rules, true);
    return scan_emit_rows(scan, &rows, rules);
}

static Status cut_rows(Cutter *cutter, Str bytes, size_t *len)
{
    *len = csv_whole_rows(bytes, ((const Csv *)cutter->options)->dialect);
    return STATUS_OK;
}

static Status find_schema(const SchemaSearch *search, Loader *, const Type **schema)
{
    return stored_schema_find(search, schema);
}

static Status configure_excel_loader(const FormatSetup *setup, Loader *loader)
{
    static const FormatReader multiline_reader = {
        .names = {EXCEL_STORAGE},
        .yields = YIELDS_BYTES,
        .find_schema = find_schema,
        .cut = cut_rows,
        .read = read_rows,
    };
    TRY(read_arguments(setup, &loader->options));
    if (((const Csv *)loader->options)->dialect.is_multiline)
        loader->reader = &multiline_reader;
    return STATUS_OK;
}

const FormatReader csv_excel_reader = {
    .names = {EXCEL_STORAGE},
    .yields = YIELDS_BYTES,
    .configure = configure_excel_loader,
    .find_schema = find_schema,
    .read = read_rows,
};

static Status configure_csv_loader(const FormatSetup *setup, Loader *loader)
{
    static const Csv csv = {.dialect = {.delimiter = {",", 1}, .drops_empty_last = true}};
    loader->options = &csv;
    return format_expect_args(setup, 0, 0);
}

const FormatReader csv_loader_reader = {
    .names = {"org.apache.pig.piggybank.storage.CSVLoader"},
    .yields = YIELDS_BYTES,
    .configure = configure_csv_loader,
    .read = read_rows,
};

static Status configure_storer(const FormatSetup *setup, Storer *storer)
{
    return read_arguments(setup, &storer->options);
}

static Status prepare_header(Arena *arena, StorePlan *plan, Error *)
{
    const Csv *csv = plan->options;
    if (!csv->writes_header || type_is_open(plan->row))
        return STATUS_OK;
    Buffer line = {.budget = arena->budget};
    header_line_append(plan->row, csv->dialect.delimiter, &line);
    buffer_append(&line, csv->line_ends == ENDS_WINDOWS ? STR("\r\n") : STR("\n"));
    plan->header.len = line.len;
    NEED(plan->header.bytes = buffer_finish(&line, arena));
    return STATUS_OK;
}

static char *write_field(char *to, Str text, const void *options)
{
    const Csv *csv = options;
    const Delimiter *delimiter = &csv->dialect.delimiter;
    bool has_break = false;
    bool has_quote = false;
    for (size_t at = 0; at < text.len; at += sizeof(Bytes16)) {
        Bytes16 bytes = bytes16_load(text.bytes + at);
        uint64_t inside = mask_first(text.len - at);
        has_break |= (lane_bits((Bytes16)((bytes == '\n') | (bytes == '\r'))) & inside) != 0;
        has_quote |= (lane_bits((Bytes16)(bytes == '"')) & inside) != 0;
    }
    if (!has_break && !has_quote && delimiter->len == 1) { /* so it has the delimiter */
        *to = '"';
        to = str_copy_padded(to + 1, text);
        *to = '"';
        return to + 1;
    }
    bool is_quoted = has_quote || (has_break && csv->dialect.is_multiline) ||
                     memmem(text.bytes, text.len, delimiter->bytes, delimiter->len);
    *to = '"';
    to += is_quoted;
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.bytes[i];
        if (byte == '\n' && csv->line_ends != ENDS_UNCHANGED) {
            to -= i > 0 && text.bytes[i - 1] == '\r';
            *to = '\r';
            to += csv->line_ends == ENDS_WINDOWS;
        }
        *to++ = byte;
        *to = '"';
        to += byte == '"';
    }
    *to = '"';
    return to + is_quoted;
}

static Status quote_column(Context *cx, Arena *arena, const Csv *csv, const Vector **column)
{
    char delimiter = csv->dialect.delimiter.bytes[0];
    bool is_number = text_is_direct(*column) && !kind_is_bytes((*column)->type->kind);
    if (is_number && !strchr("0123456789-.EINafinty", delimiter))
        return STATUS_OK;
    Rewrite rewrite = {{'"', '\n', '\r', delimiter}, .growth = 2, .write = write_field, csv};
    TRY(text_of_column(arena, *column, column, cx->err));
    return texts_rewrite(arena, *column, &rewrite, column);
}

static Status write_rows(Context *cx, const StorePlan *plan, const Batch *batch, Sink *sink)
{
    const Csv *csv = plan->options;
    Arena *arena = batch->arena;
    TextStyle style = {.separator = mark_of_delimiter(csv->dialect.delimiter),
                       .close = csv->line_ends == ENDS_WINDOWS ? MARK("\r\n") : MARK("\n")};
    if (type_is_open(batch->row)) {
        Lists rows = {.lists = vector_compact(arena, batch->columns[0])};
        NEED(rows.lists);
        TRY(text_of_column(arena, rows.lists->children[0], &rows.items, cx->err));
        TRY(quote_column(cx, arena, csv, &rows.items));
        return text_append_lists(arena, rows, &style, &sink->bytes);
    }
    size_t width = batch->row->width;
    const Vector **columns = arena_copy(arena, batch->columns, width * sizeof(Vector *));
    NEED(columns);
    for (size_t i = 0; i < width; i++)
        TRY(quote_column(cx, arena, csv, &columns[i]));
    return text_append_table(arena, (Table){columns, width, batch->count}, &style, &sink->bytes);
}

const FormatWriter csv_excel_writer = {
    .names = {EXCEL_STORAGE},
    .configure = configure_storer,
    .prepare = prepare_header,
    .write = write_rows,
};
