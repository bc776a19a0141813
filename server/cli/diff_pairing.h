/* Pairing the rows of `trotter diff` that are close, in one pass over them in the order of their
 * keys. Where too many are close in the number that they are sorted by, they are put off to another
 * round, which sorts them by their next. */
#pragma once

#include "server/cli/diff_sides.h"

/* The first four are the caller's to set, and the rest start as zero. */
typedef struct {
    Arena *arena;
    Sides *next_round;
    double tolerance;
    uint64_t samples; /* the most examples of a side */

    uint64_t unmatched[2], shown[2], close_rows;
    Buffer examples[2]; /* the caller's to free */

    size_t round;
    RowKey previous;
    bool is_in_crowd;
    uint64_t crowds; /* that this round has put off */

    /* The rows that wait for a partner are those from `oldest` on. */
    LIST(struct Leftover) window;
    size_t oldest;
    uint64_t waiting[2];
} Pairing;

/* Takes a row that the new side has `surplus` times more often than the old. */
Status pairing_take(Pairing *pairing, uint64_t group, Str text, int64_t surplus, Error *err);

/* Returns true if rows were put off. */
bool pairing_end_round(Pairing *pairing);
