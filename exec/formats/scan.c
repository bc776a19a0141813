/* Giving chunks to a reader, emitting what it makes, and locating warnings in the input. */
#include "exec/formats/scan.h"

#include <inttypes.h>
#include <stdio.h>

#include "exec/formats/delimited.h"
#include "exec/text/bytes.h"

/* A sample's rank has its file above this many bits of offset. */
enum { RANK_OFFSET_BITS = 42 };

bool scan_wants(const Scan *scan, size_t field)
{
    if (type_is_open(scan->row))
        return true;
    for (size_t i = 0; i < scan->row->width; i++)
        if (scan->positions[i] == field)
            return true;
    return false;
}

Status scan_emit(Scan *scan, Batch *batch)
{
    Status status = batch->count > 0 ? op_emit(scan->local, batch) : STATUS_OK;
    arena_reset(scan->arena);
    return status;
}

/* A rule may ask for the fields of a row with no schema by position, as its element type. */
static Status field_as(Scan *scan, const Vector *field, const Type *type, const Vector **out)
{
    *out = field;
    if (type->kind == TYPE_BYTEARRAY && field->type->kind == TYPE_CHARARRAY) {
        Vector *bytes = arena_copy(scan->arena, field, sizeof *field);
        NEED(*out = bytes);
        bytes->type = type;
    } else if (type->kind == TYPE_ANY && field->type->kind != TYPE_ANY) {
        TRY(vector_box(scan->arena, field, out, scan->cx->err));
    }
    return STATUS_OK;
}

static Status join_fields(Scan *scan, const Vector *const fields[], size_t width, size_t count,
                          const Vector **out)
{
    Arena *arena = scan->arena;
    const Vector **parts = ARENA_ARRAY(arena, const Vector *, width);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, width *count);
    Vector *lists = vector_new(arena, scan->row, count);
    if (!parts || !order || !lists)
        return STATUS_NO_MEMORY;
    for (size_t field = 0; field < width; field++)
        TRY(field_as(scan, fields[field], scan->row->element, &parts[field]));
    for (size_t row = 0; row < count; row++) {
        ((Span *)lists->values)[row] = (Span){(uint32_t)(row * width), (uint32_t)width};
        for (size_t field = 0; field < width; field++)
            order[row * width + field] = (uint32_t)(field * count + row);
    }
    const Vector *all = width == 0   ? vector_of_nulls(arena, scan->row->element, 0)
                        : width == 1 ? parts[0]
                                     : vector_concat(arena, parts, width);
    NEED(all);
    NEED(lists->children[0] = width > 1 ? vector_gather(arena, all, order, width * count) : all);
    *out = lists;
    return STATUS_OK;
}

Status scan_emit_fields(Scan *scan, const Vector *const fields[], size_t width, size_t count)
{
    Batch *batch = batch_new(scan->arena, scan->row, count, nullptr, nullptr);
    NEED(batch);
    if (count == 0)
        return scan_emit(scan, batch);
    if (type_is_open(scan->row))
        TRY(join_fields(scan, fields, width, count, &batch->columns[0]));
    for (size_t i = 0; i < scan->row->width; i++) {
        const Type *type = scan->row->fields[i].type;
        if (scan->positions[i] < width)
            TRY(field_as(scan, fields[scan->positions[i]], type, &batch->columns[i]));
        else
            NEED(batch->columns[i] = vector_of_nulls(scan->arena, type, count));
    }
    return scan_emit(scan, batch);
}

static Status read_as_lines(Scanner *scanner, char *bytes, size_t len)
{
    Scan *scan = &scanner->scan;
    TRY(row_index_build(&scan->index, bytes, len, (Delimiter){"\n", 1}));
    const Rows *rows = &scan->index.rows;
    for (size_t done = 0; done < rows->count;) {
        Rows some = rows_slice(rows, done, scan_next_count(scan, rows->count - done));
        const Vector *lines = rows_column(scan->arena, &some, 0, (FieldRules){.keeps_empty = true});
        NEED(lines);
        TRY(scanner->reader->read_lines(scan, lines));
        done += some.count;
    }
    return STATUS_OK;
}

/* The end of the path, if it is too long for a sample. */
static const char *sample_path(const char *path)
{
    size_t len = strlen(path);
    path += len - min_size(len, WARNING_FILE_SIZE - 1);
    while ((*path & 0xC0) == 0x80)
        path++;
    return path;
}

static void locate_sample(void *reader, size_t offset, WarningSample *sample)
{
    Scanner *scanner = reader;
    const Chunk *chunk = scanner->chunk;
    const Rows *rows = &scanner->scan.index.rows;
    const char *path = sample_path(scanner->scan.path);
    snprintf(sample->file, sizeof sample->file, "%s", path);
    if (scanner->reader->is_binary)
        return;

    size_t line = 0;
    const char *at = chunk->bytes + offset;
    if (rows->count > 0 && at >= rows->bytes) {
        rows_find(rows, (size_t)(at - rows->bytes), &line, &sample->field);
        sample->field = scanner->reader->read_lines ? 0 : sample->field + 1;
    }
    if (scanner->reader->cut)
        line = bytes_count((Str){chunk->bytes, offset}, '\n');
    if (chunk->offset == 0) {
        sample->line = line + 1;
        return;
    }
    OpenSample open = {sample, sample->rank, path, scanner->file, chunk->offset, line + 1};
    /* Without memory the sample only lacks its line. */
    (void)LIST_PUSH(&scanner->scan.local->lasting, &scanner->samples, open);
}

static Status read_text(Scanner *scanner, char *bytes, size_t len)
{
    static const char zeros[] =
        "of the files started with zero bytes between letters, as UTF-16 with "
        "no byte order mark does; such text is misread, so convert it to UTF-8";
    Scan *scan = &scanner->scan;
    const FormatReader *reader = scanner->reader;
    if (scan->starts_file) {
        if (len >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3])
            warn_about(scan->cx->warnings, zeros, (Str){bytes, min_size(len, 16)});
        size_t mark = byte_order_mark_len((Str){bytes, len});
        bytes += mark;
        len -= mark;
    }
    size_t lines = reader->cut ? bytes_count((Str){bytes, len}, '\n') : 0;
    if (len > 0)
        TRY(reader->read ? reader->read(scan, bytes, len) : read_as_lines(scanner, bytes, len));
    if (scan->ends_file)
        return STATUS_OK;
    ChunkLines counted = {scanner->file, scanner->chunk->offset, (uint32_t)scanner->chunk->len,
                          (uint32_t)(reader->cut ? lines : scan->index.rows.count)};
    return LIST_PUSH(&scan->local->lasting, &scanner->counted, counted);
}

static void locate_culprit(Scanner *scanner)
{
    const Chunk *chunk = scanner->chunk;
    size_t offset = (uintptr_t)scanner->scan.cx->culprit - (uintptr_t)chunk->bytes;
    if (offset >= chunk->len)
        return;
    scanner->culprit_offset = chunk->offset + offset;
    locate_sample(scanner, offset, &scanner->culprit);
}

Status scanner_read(Scanner *scanner, const Chunk *chunk, size_t file, const char *path)
{
    if (chunk->len == 0)
        return STATUS_OK;
    Scan *scan = &scanner->scan;
    scanner->chunk = chunk;
    scanner->file = file;
    scan->path = path;
    scan->header = chunk->header;
    scan->starts_file = chunk->offset == 0;
    scan->ends_file = chunk->ends_file;
    scan->index.rows.count = 0;

    WarningLocator locator = {.chunk = {chunk->bytes, chunk->len},
                              .rank = ((uint64_t)file << RANK_OFFSET_BITS) + chunk->offset,
                              .locate = locate_sample,
                              .reader = scanner};
    warning_log_set_locator(scan->cx->warnings, locator);
    Status status = scanner->reader->is_binary
                        ? scanner->reader->read(scan, chunk->bytes, chunk->len)
                        : read_text(scanner, chunk->bytes, chunk->len);
    warning_log_set_locator(scan->cx->warnings, (WarningLocator){});
    if (status == STATUS_INVALID)
        locate_culprit(scanner);
    return status;
}

void scanner_init(Scanner *scanner, Local *local, const Loader *loader, const Type *row,
                  const size_t *positions)
{
    *scanner = (Scanner){.reader = loader->reader};
    scanner->scan = (Scan){.local = local,
                           .cx = local->cx,
                           .arena = &local->scratch,
                           .options = loader->options,
                           .row = row,
                           .positions = positions,
                           .batch_rows = local->op->options->batch_rows};
    row_index_init(&scanner->scan.index, local->op->options->budget);
}

void scanner_free(Scanner *scanner)
{
    row_index_free(&scanner->scan.index);
}

/* The line stays unknown if some of the file before it was never read. */
static void number_line(const OpenSample *open, Scanner *const scanners[], size_t count)
{
    if (open->sample->rank != open->rank || strcmp(open->sample->file, open->path) != 0)
        return; /* an earlier sample has taken its place */
    uint64_t bytes = 0;
    uint64_t line = open->line;
    for (size_t s = 0; s < count; s++) {
        for (size_t i = 0; i < scanners[s]->counted.count; i++) {
            const ChunkLines *chunk = &scanners[s]->counted.items[i];
            if (chunk->file == open->file && chunk->offset < open->chunk_offset) {
                bytes += chunk->len;
                line += chunk->lines;
            }
        }
    }
    if (bytes == open->chunk_offset)
        open->sample->line = line;
}

/* A failure may stop other threads before they have counted the lines in front of it. */
static void name_culprit(const Scanner *scanner)
{
    const WarningSample *culprit = &scanner->culprit;
    char line[48], field[32] = "";
    snprintf(line, sizeof line, culprit->line ? "line %" PRIu64 : "near byte %" PRIu64,
             culprit->line ? culprit->line : scanner->culprit_offset);
    if (culprit->field)
        snprintf(field, sizeof field, ", field %zu", culprit->field);
    Error *err = scanner->scan.cx->err, longer;
    error_set(&longer, 0, "%s (%s, %s%s)", err->message, culprit->file, line, field);
    memcpy(err->message, longer.message, sizeof err->message);
}

void scanners_number_lines(Scanner *const scanners[], size_t count)
{
    for (size_t s = 0; s < count; s++) {
        for (size_t i = 0; i < scanners[s]->samples.count; i++)
            number_line(&scanners[s]->samples.items[i], scanners, count);
        if (scanners[s]->culprit.file[0])
            name_culprit(scanners[s]);
    }
}
