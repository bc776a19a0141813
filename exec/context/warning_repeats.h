/* When a LOAD's input is read more than once: which warnings an earlier reading has counted. */
#pragma once

#include "exec/base/name_table.h"

enum { TALLY_PLACES = 256 };

/* How often one thing happened in one chunk, and where, if that was seldom. */
typedef struct {
    uint64_t count;
    size_t place_count;
    uint32_t *places; /* offsets in the chunk */
} Tally;

typedef struct {
    const void *input;
    uint64_t chunk;
    const char *message;
} TallyKey;

/* One thread at a time. */
typedef struct {
    Arena arena;
    NameTable tallies;
} Repeats;

/* Takes note of a reading's tally, and returns how much of it is old. If either side lacks some of
 * its places, the smaller is taken to be part of the larger. Without memory nothing is noted. */
uint64_t repeats_note(Repeats *repeats, TallyKey key, Tally tally);
