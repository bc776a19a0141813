/* BinStorage: each row is a marker and then a tuple, in which every value follows its type's code.
 */
#include <stdlib.h>

#include "exec/context/warnings.h"
#include "exec/formats/big_endian.h"
#include "exec/formats/chunks.h"
#include "exec/formats/decoded.h"
#include "exec/formats/type_codes.h"
#include "exec/formats/writer.h"
#include "exec/types/bignum.h"
#include "exec/vector/bag.h"

#define BIN_STORAGE "org.apache.pig.builtin.BinStorage"
#define MARKER STR("\x01\x02\x03")

enum { MILLIS_PER_MINUTE = 60000 };

typedef struct {
    bool converts_bytes;
    size_t inferred_width; /* of the first row, if that gave the schema; otherwise 0 */
} Options;

/* ---- Reading. STATUS_INVALID comes with no message until `refuse` words one. ---- */

typedef struct {
    const char *at, *end;
    bool is_short; /* the bytes ended within a value */
    Context *cx;
    Arena *arena;
} Input;

static ALWAYS_INLINE Status take_bytes(Input *in, uint64_t len, Str *bytes)
{
    if (UNLIKELY(len > (size_t)(in->end - in->at))) {
        in->is_short = true;
        return STATUS_INVALID;
    }
    *bytes = (Str){in->at, len};
    in->at += len;
    return STATUS_OK;
}

/* What follows each code: a number of so many bytes, which may count bytes or values. */
typedef struct {
    uint8_t size, values_each;
    bool counts_bytes, is_known;
} Layout;

static const Layout layouts[UINT8_MAX + 1] = {
    [CODE_NULL] = {0, 0, false, true},      [CODE_BOOLEAN] = {1, 0, false, true},
    [CODE_BYTE] = {1, 0, false, true},      [CODE_INT] = {4, 0, false, true},
    [CODE_LONG] = {8, 0, false, true},      [CODE_FLOAT] = {4, 0, false, true},
    [CODE_DOUBLE] = {8, 0, false, true},    [CODE_DATETIME] = {8, 0, false, true},
    [CODE_BYTEARRAY] = {4, 0, true, true},  [CODE_CHARARRAY] = {2, 0, true, true},
    [CODE_BIGINTEGER] = {4, 0, true, true}, [CODE_LONG_CHARARRAY] = {4, 0, true, true},
    [CODE_BIGDECIMAL] = {4, 0, true, true}, [CODE_MAP] = {4, 2, false, true},
    [CODE_TUPLE] = {4, 1, false, true},     [CODE_BAG] = {8, 1, false, true},
};

/* A value, without those that it holds. */
typedef struct {
    uint8_t code;
    uint64_t number;
    Str bytes;
    size_t values; /* that follow */
} Head;

static ALWAYS_INLINE Status take_head(Input *in, Head *head)
{
    Str bytes;
    TRY(take_bytes(in, 1, &bytes));
    head->code = (uint8_t)bytes.bytes[0];
    Layout layout = layouts[head->code];
    if (UNLIKELY(!layout.is_known))
        return STATUS_INVALID;
    TRY(take_bytes(in, layout.size, &bytes));
    head->number =
        big_endian_read(bytes.bytes, 8) >> (32 - 4 * layout.size) >> (32 - 4 * layout.size);
    if (UNLIKELY(layout.values_each && head->number > INT32_MAX))
        return STATUS_INVALID;
    head->values = head->number * layout.values_each;
    size_t offset_bytes = head->code == CODE_DATETIME ? 2 : 0;
    return take_bytes(in, layout.counts_bytes ? head->number : offset_bytes, &head->bytes);
}

static Status skip_values(Input *in, size_t count)
{
    for (Head head; count > 0; count += head.values - 1)
        TRY(take_head(in, &head));
    return STATUS_OK;
}

static Status start_row(Input *in, size_t *width)
{
    Str marker;
    Head head;
    TRY(take_bytes(in, MARKER.len, &marker));
    if (!str_equal(marker, MARKER))
        return STATUS_INVALID;
    TRY(take_head(in, &head));
    *width = head.values;
    return head.code == CODE_TUPLE ? STATUS_OK : STATUS_INVALID;
}

static Status refuse(const Input *in, Status status, const char *path, Error *err)
{
    if (status != STATUS_INVALID)
        return status;
    return FAIL(err, "%s is %s", path,
                in->is_short ? "truncated: it ends within a BinStorage row"
                             : "corrupt, or was not written by BinStorage");
}

static Status read_value(Input *in, int depth, Value *value);

static Status read_list(Input *in, TypeKind kind, size_t count, int depth, Value *value)
{
    Str room;
    TRY(take_bytes(in, count, &room)); /* every value takes a byte */
    in->at = room.bytes;
    if (depth > MAX_NESTING)
        return STATUS_INVALID;
    Value *items = ARENA_ARRAY(in->arena, Value, count);
    NEED(items);
    for (size_t i = 0; i < count; i++) {
        TRY(read_value(in, depth + 1, &items[i]));
        if ((kind == TYPE_BAG && items[i].kind != TYPE_TUPLE) ||
            (kind == TYPE_MAP && i % 2 == 0 && items[i].kind != TYPE_CHARARRAY))
            return STATUS_INVALID;
    }
    *value = (Value){.kind = kind, .list = {items, count}};
    return kind == TYPE_MAP ? map_drop_repeats(in->arena, value) : STATUS_OK;
}

static Status read_value(Input *in, int depth, Value *value)
{
    Head head;
    TRY(take_head(in, &head));
    switch ((TypeCode)head.code) {
    case CODE_NULL:
        *value = (Value){};
        break;
    case CODE_BOOLEAN:
        *value = (Value){.kind = TYPE_BOOLEAN, .boolean = head.number != 0};
        break;
    case CODE_BYTE:
        *value = (Value){.kind = TYPE_INT, .int32 = (int)(head.number ^ 0x80) - 0x80};
        break;
    case CODE_INT:
    case CODE_FLOAT:
        *value =
            (Value){head.code == CODE_INT ? TYPE_INT : TYPE_FLOAT, .int32 = (int32_t)head.number};
        break;
    case CODE_LONG:
    case CODE_DOUBLE:
        *value = (Value){head.code == CODE_LONG ? TYPE_LONG : TYPE_DOUBLE,
                         .int64 = (int64_t)head.number};
        break;
    case CODE_DATETIME: {
        int32_t offset = (int16_t)big_endian_read(head.bytes.bytes, 2) * MILLIS_PER_MINUTE;
        *value = (Value){.kind = TYPE_DATETIME, .datetime = {(int64_t)head.number, offset, 0}};
        return abs(offset) < 24 * 60 * MILLIS_PER_MINUTE && head.number + (1ULL << 62) < 1ULL << 63
                   ? STATUS_OK
                   : STATUS_INVALID;
    }
    case CODE_BYTEARRAY:
        *value = (Value){.kind = TYPE_BYTEARRAY, .text = head.bytes};
        break;
    case CODE_CHARARRAY:
    case CODE_LONG_CHARARRAY:
        return value_of_text(in->cx, in->arena, head.bytes, value);
    case CODE_BIGINTEGER:
        value->kind = TYPE_BIGINTEGER;
        return bignum_from_bytes(in->arena, head.bytes, true, &value->text, in->cx->err);
    case CODE_BIGDECIMAL:
        value->kind = TYPE_BIGDECIMAL;
        return bignum_parse(in->arena, TYPE_BIGDECIMAL, head.bytes, &value->text);
    case CODE_MAP:
    case CODE_TUPLE:
    case CODE_BAG:
        return read_list(in, kind_of_code(head.code), head.values, depth, value);
    }
    return STATUS_OK;
}

static Status cut_rows(Cutter *cutter, Str bytes, size_t *len)
{
    Input in = {bytes.bytes, bytes.bytes + bytes.len, .is_short = false};
    size_t width = 0;
    while (start_row(&in, &width) == STATUS_OK && skip_values(&in, width) == STATUS_OK)
        *len = (size_t)(in.at - bytes.bytes);
    return in.is_short ? STATUS_OK : refuse(&in, STATUS_INVALID, cutter->path, cutter->err);
}

/* Reads a row of `width` fields into the first `wanted` columns, skipping those that are nullptr.
 */
static Status read_fields(Input *in, size_t width, Vector *const columns[], size_t wanted,
                          size_t row)
{
    for (size_t i = 0; i < wanted; i++) {
        if (!columns[i]) {
            TRY(skip_values(in, i < width));
            continue;
        }
        Value *value = (Value *)columns[i]->values + row;
        value->kind = TYPE_NULL;
        if (i < width)
            TRY(read_value(in, 1, value));
        columns[i]->nulls[row] = value->kind == TYPE_NULL;
    }
    return skip_values(in, width - min_size(wanted, width));
}

static Status read_rows(Scan *scan, Input *in, Batch **out)
{
    static const char too_wide[] = "rows had more fields than the first, which BinStorage takes "
                                   "its schema from, and lost the rest";
    const Options *options = scan->options;
    const Type *row = scan->row;
    Batch *batch = *out = batch_new(scan->arena, row, 0, nullptr, nullptr);
    size_t wanted = 0;
    for (size_t i = 0; i < row->width; i++)
        wanted = max_size(wanted, scan->positions[i] + 1);
    Vector **fields = ARENA_ZEROED(scan->arena, Vector *, wanted + 1);
    Value *tuples = ARENA_ARRAY(scan->arena, Value, scan->batch_rows);
    if (!batch || !fields || !tuples)
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < row->width; i++) {
        Vector **field = &fields[scan->positions[i]];
        if (!*field) {
            NEED(*field = vector_new(scan->arena, type_of(TYPE_ANY), scan->batch_rows));
            NEED((*field)->nulls = arena_alloc(scan->arena, scan->batch_rows));
        }
        batch->columns[i] = *field;
    }

    for (size_t width = 0; batch->count < scan->batch_rows && in->at < in->end; batch->count++) {
        TRY(start_row(in, &width));
        TRY(type_is_open(row) ? read_list(in, TYPE_TUPLE, width, 0, &tuples[batch->count])
                              : read_fields(in, width, fields, wanted, batch->count));
        if (options->inferred_width && width > options->inferred_width)
            warn_count(scan->cx->warnings, too_wide, 1);
    }
    for (size_t i = 0; i < wanted; i++)
        if (fields[i])
            fields[i]->count = batch->count;
    if (type_is_open(row))
        NEED(batch->columns[0] = vector_from_values(scan->arena, row, tuples, batch->count));
    return STATUS_OK;
}

static Status read_chunk(Scan *scan, char *bytes, size_t len)
{
    Input in = {bytes, bytes + len, .cx = scan->cx, .arena = scan->arena};
    while (in.at < in.end) {
        Batch *batch = nullptr;
        TRY(refuse(&in, read_rows(scan, &in, &batch), scan->path, scan->cx->err));
        TRY(scan_emit(scan, batch));
    }
    return STATUS_OK;
}

/* The type of a value. Unless all the tuples of a bag agree, it has no schema. */
static const Type *infer_type(Arena *arena, const Value *value)
{
    if (value->kind == TYPE_NULL || value->kind == TYPE_BYTEARRAY)
        return type_of(TYPE_ANY);
    if ((value->kind != TYPE_TUPLE && value->kind != TYPE_BAG) || value->list.count == 0)
        return type_of(value->kind);
    Field *fields = ARENA_ZEROED(arena, Field, value->list.count);
    for (size_t i = 0; fields && i < value->list.count; i++) {
        if (!(fields[i].type = infer_type(arena, &value->list.items[i])))
            return nullptr;
        if (value->kind == TYPE_BAG && !type_equal(fields[i].type, fields[0].type))
            return type_of(TYPE_BAG);
    }
    if (!fields)
        return nullptr;
    return value->kind == TYPE_BAG ? type_bag(arena, fields[0].type)
                                   : type_tuple(arena, fields, value->list.count);
}

static Status check_casts(const SchemaSearch *search, const Value *row)
{
    const Type *declared = search->declared;
    for (size_t i = 0; declared && i < min_size(declared->width, row->list.count); i++)
        if (row->list.items[i].kind == TYPE_BYTEARRAY && !type_is_untyped(declared->fields[i].type))
            return FAIL(
                search->err,
                "field %zu of %s is a bytearray, and BinStorage cannot know how to cast it; "
                "if it is text, load it with BinStorage('Utf8StorageConverter')",
                i + 1, search->path);
    return STATUS_OK;
}

static Status infer_schema(const SchemaSearch *search, Arena *scratch, Loader *loader,
                           const Type **schema)
{
    FileList found = {};
    Error failure;
    Status listed = files_inputs(search->files, scratch, search->path, &found, &failure);
    if (listed == STATUS_IO && files_on_s3(search->files, search->path))
        return *search->err = failure, listed;
    if (listed != STATUS_OK)
        return STATUS_OK; /* the run says so, if the input is needed and still missing */
    size_t first = 0;
    while (first < found.count && found.items[first].size == 0)
        first++;
    if (first == found.count)
        return STATUS_OK;
    const char *path = found.items[first].path;
    Chunk *chunk = nullptr;
    TRY(chunk_read_first(scratch, search->files, path, loader, &chunk, search->err));
    Context quiet = {.err = search->err};
    Input in = {chunk->bytes, chunk->bytes + chunk->len, .cx = &quiet, .arena = scratch};
    size_t width = 0;
    Value row;
    TRY(refuse(&in, start_row(&in, &width), path, search->err));
    TRY(refuse(&in, read_list(&in, TYPE_TUPLE, width, 0, &row), path, search->err));
    if (width == 0)
        return STATUS_OK;
    Options *options = arena_copy(search->arena, loader->options, sizeof *options);
    NEED(loader->options = options);
    options->inferred_width = width;
    NEED(*schema = infer_type(search->arena, &row));
    return options->converts_bytes ? STATUS_OK : check_casts(search, &row);
}

static Status find_schema(const SchemaSearch *search, Loader *loader, const Type **schema)
{
    Arena scratch = {.budget = search->arena->budget};
    Status status = infer_schema(search, &scratch, loader, schema);
    arena_free(&scratch);
    return status;
}

static Status configure_loader(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 0, 1));
    const char *converter = format_arg(setup, 0, nullptr);
    if (converter && strcmp(converter, "Utf8StorageConverter") != 0 &&
        strcmp(converter, "org.apache.pig.builtin.Utf8StorageConverter") != 0)
        return FAIL(setup->err, "BinStorage has only the converter Utf8StorageConverter, not %s",
                    converter);
    Options options = {.converts_bytes = converter != nullptr};
    NEED(loader->options = arena_copy(setup->arena, &options, sizeof options));
    return STATUS_OK;
}

const FormatReader bin_storage_reader = {
    .names = {BIN_STORAGE},
    .yields = YIELDS_ANY,
    .is_binary = true,
    .configure = configure_loader,
    .find_schema = find_schema,
    .cut = cut_rows,
    .read = read_chunk,
};

/* ---- Writing ---- */

static ALWAYS_INLINE void write_head(Buffer *out, TypeCode code, uint64_t number)
{
    size_t size = layouts[code].size;
    char *to = buffer_reserve(out, 1 + size);
    if (!to)
        return;
    *to = (char)code;
    big_endian_write(to + 1, number << (32 - 4 * size) << (32 - 4 * size), 8);
    out->len += 1 + size;
}

static void write_biginteger(Str number, Buffer *out)
{
    mpz_t value;
    mpz_init(value);
    bignum_unscaled(number, value);
    bool is_negative = mpz_sgn(value) < 0;
    if (is_negative)
        mpz_com(value, value);
    size_t bits = mpz_sgn(value) ? mpz_sizeinbase(value, 2) : 0;
    size_t len = bits / 8 + 1;
    write_head(out, CODE_BIGINTEGER, len);
    char *to = buffer_reserve(out, len);
    if (to) {
        *to = 0;
        mpz_export(to + len - (bits + 7) / 8, nullptr, 1, 1, 0, 0, value);
        for (size_t i = 0; is_negative && i < len; i++)
            to[i] = (char)~to[i];
        out->len += len;
    }
    mpz_clear(value);
}

static void write_value(const Value *value, Buffer *out)
{
    TypeCode code = code_of_kind(value->kind);
    size_t start = out->len;
    switch (value->kind) {
    case TYPE_BOOLEAN:
        write_head(out, code, value->boolean);
        break;
    case TYPE_INT:
    case TYPE_FLOAT:
        write_head(out, code, (uint32_t)value->int32);
        break;
    case TYPE_DATETIME:
        write_head(out, code, (uint64_t)value->datetime.millis);
        big_endian_append(out, (uint16_t)(value->datetime.offset / MILLIS_PER_MINUTE), 2);
        break;
    case TYPE_BYTEARRAY:
    case TYPE_CHARARRAY:
        code = code == CODE_CHARARRAY && value->text.len >= UINT16_MAX ? CODE_LONG_CHARARRAY : code;
        write_head(out, code, value->text.len);
        buffer_append(out, value->text);
        break;
    case TYPE_BIGINTEGER:
        write_biginteger(value->text, out);
        break;
    case TYPE_BIGDECIMAL:
        write_head(out, code, 0);
        bignum_append_text(value->text, out);
        if (!out->failed)
            big_endian_write(out->bytes + start + 1, out->len - start - 5, 4);
        break;
    case TYPE_TUPLE:
    case TYPE_BAG:
    case TYPE_MAP:
        write_head(out, code, value->list.count / layouts[code].values_each);
        for (size_t i = 0; i < value->list.count; i++)
            write_value(&value->list.items[i], out);
        break;
    default:
        write_head(out, code, (uint64_t)value->int64);
    }
}

static Status write_cell(Context *cx, Arena *arena, const Vector *column, size_t row, Sink *sink)
{
    if (!column->stored || vector_is_null(column, row)) {
        Value value;
        TRY(vector_get(arena, column, row, &value, cx->err));
        write_value(&value, &sink->bytes);
        return STATUS_OK;
    }
    BagCursor *cursor = nullptr;
    BagPiece piece;
    write_head(&sink->bytes, CODE_BAG, ((const Span *)column->values)[row].count);
    NEED(column = vector_slice(arena, column, row, 1));
    TRY(bag_cursor_open(arena, column, &cursor));
    do {
        TRY(bag_cursor_next(cursor, &piece, cx->err));
        for (size_t i = 0; i < piece.count; i++)
            TRY(write_cell(cx, piece.arena, piece.tuples, i, sink));
        TRY(sink->drain(sink, cx->err));
        TRY(context_check(cx));
    } while (piece.count > 0);
    return STATUS_OK;
}

static Status write_rows(Context *cx, const StorePlan *, const Batch *batch, Sink *sink)
{
    for (size_t row = 0; row < batch->count; row++) {
        buffer_append(&sink->bytes, MARKER);
        if (!type_is_open(batch->row))
            write_head(&sink->bytes, CODE_TUPLE, batch->row->width);
        for (size_t i = 0; i < row_width(batch->row); i++)
            TRY(write_cell(cx, batch->arena, batch->columns[i], row, sink));
    }
    return STATUS_OK;
}

static Status configure_storer(const FormatSetup *setup, Storer *)
{
    return format_expect_args(setup, 0, 1);
}

const FormatWriter bin_storage_writer = {
    .names = {BIN_STORAGE},
    .is_binary = true,
    .configure = configure_storer,
    .write = write_rows,
};
