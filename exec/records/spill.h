/* One thread's rules for when to spill, and its file. */
#pragma once

#include "exec/records/spill_file.h"

typedef struct Spill {
    Budget *budget;
    size_t allowance; /* what a task may load at once */
    size_t page_size; /* the most that a page of ordinary records takes */
    size_t threads;
    bool always;

    SpillFolder *folder;
    SpillFile *file; /* only this thread writes it */
} Spill;

/* Also the size of the folder's slots. */
size_t spill_page_size(const Budget *budget, size_t threads, bool always);

/* How much of a run's spills goes to the page cache before any bypasses it. */
uint64_t spill_cached_bytes(const Budget *budget, size_t page_size);

/* Charges the budget of `lasting`, and closes with it. nullptr when out of memory. */
Spill *spill_new(Arena *lasting, SpillFolder *folder, size_t threads, bool always);

/* True if whoever holds so many bytes should write them out. The less memory is left, the less is
 * worth writing. */
bool spill_is_due(const Spill *spill, size_t held);
