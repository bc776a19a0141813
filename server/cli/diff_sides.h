/* The two files that a round of `trotter diff` sorts. Each row stands behind a key that puts rows
 * which may be close next to one another. */
#pragma once

#include "exec/base/buffer.h"
#include "exec/files/changes.h"

enum { KEYED_NUMBERS = 3 };

/* Also the names of the files. */
extern const char *const side_names[2];

/* What a row is sorted by. Rows that are close have the same group. */
typedef struct {
    uint64_t group; /* a hash of its text without the decimal numbers; later, its crowd's number */
    double numbers[KEYED_NUMBERS]; /* from the round's own on */
    size_t count;
} RowKey;

typedef struct {
    Arena *arena;
    const char *folder;
    struct SideFile {
        Buffer pending;
        FileWriter writer;
    } files[2];
} Sides;

/* `round` is how many of the row's decimal numbers the key passes over. */
RowKey row_key(Str row, double tolerance, size_t round);

/* The rows that `fill` adds replace the files, once it is done with those. */
Status sides_write(Sides *sides, Status (*fill)(void *data, Error *err), void *data, Error *err);
Status sides_add(Sides *sides, size_t side, RowKey key, Str row, Error *err);

/* Gives the row in a line of those files, and the group of its key. */
Str sides_parse_line(Str line, uint64_t *group);
