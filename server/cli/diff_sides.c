#include "server/cli/diff_sides.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/cli/row_text.h"

enum { WORD_DIGITS = 16, FLUSH_SIZE = 1 << 20 };

typedef struct SideFile SideFile;

const char *const side_names[] = {"old", "new"};

static void append_word(Buffer *out, uint64_t word)
{
    char digits[WORD_DIGITS];
    for (int i = WORD_DIGITS; i-- > 0; word >>= 4)
        digits[i] = "0123456789abcdef"[word & 15];
    buffer_append(out, (Str){digits, WORD_DIGITS});
}

RowKey row_key(Str row, double tolerance, size_t round)
{
    RowKey key = {};
    for (size_t at = 0, seen = 0; at < row.len;) {
        double value;
        size_t length = tolerance > 0 ? row_decimal_at(row, at, &value) : 0;
        if (length && seen++ >= round && key.count < KEYED_NUMBERS)
            key.numbers[key.count++] = value + 0.0;
        key.group = (key.group + (length ? 256 : (uint8_t)row.bytes[at]) + 1) * 0x9E3779B97F4A7C15U;
        at += max_size(length, 1);
    }
    return key;
}

static Status flush(SideFile *file, Error *err)
{
    TRY(buffer_status(&file->pending));
    Str text = buffer_view(&file->pending);
    file->pending.len = 0;
    return file_writer_take(&file->writer, text, err);
}

Status sides_add(Sides *sides, size_t side, RowKey key, Str row, Error *err)
{
    SideFile *file = &sides->files[side];
    Buffer *out = &file->pending;
    append_word(out, key.group);
    for (size_t i = 0; i < key.count; i++) {
        uint64_t bits;
        memcpy(&bits, &key.numbers[i], sizeof bits);
        append_word(out, bits >> 63 ? ~bits : bits | (uint64_t)1 << 63);
    }
    buffer_put(out, ' ');
    buffer_append(out, row);
    buffer_put(out, '\n');
    return out->len >= FLUSH_SIZE ? flush(file, err) : STATUS_OK;
}

Str sides_parse_line(Str line, uint64_t *group)
{
    char digits[WORD_DIGITS + 1] = {};
    memcpy(digits, line.bytes, WORD_DIGITS);
    *group = strtoull(digits, nullptr, 16);
    const char *space = memchr(line.bytes, ' ', line.len);
    return str_slice(line, (size_t)(space - line.bytes) + 1, line.len);
}

static Status open_side(Sides *sides, size_t side, Error *err)
{
    FileWriter *writer = &sides->files[side].writer;
    NEED(writer->path = arena_printf(sides->arena, "%s/next-%zu", sides->folder, side));
    writer->fd = open(writer->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return writer->fd < 0 ? FAIL_IO(err, errno, "cannot write %s", writer->path) : STATUS_OK;
}

static Status replace_side(Sides *sides, size_t side, Error *err)
{
    TRY(flush(&sides->files[side], err));
    const char *path = path_join(sides->arena, sides->folder, side_names[side]);
    NEED(path);
    if (rename(sides->files[side].writer.path, path) != 0)
        return FAIL_IO(err, errno, "cannot write %s", path);
    return STATUS_OK;
}

Status sides_write(Sides *sides, Status (*fill)(void *data, Error *err), void *data, Error *err)
{
    Status status = STATUS_OK;
    size_t opened = 0;
    while (opened < 2 && (status = open_side(sides, opened, err)) == STATUS_OK)
        opened++;
    if (status == STATUS_OK)
        status = fill(data, err);
    for (size_t side = 0; side < opened; side++) {
        if (status == STATUS_OK)
            status = replace_side(sides, side, err);
        close(sides->files[side].writer.fd);
        buffer_free(&sides->files[side].pending);
    }
    return status;
}
