#include "exec/records/spill.h"

enum { SMALLEST_PAGE_LIMIT = 8 << 10, LARGEST_PAGE = 64 << 10, STRAINED_PAGE = 256 };

static size_t thread_share(const Budget *budget, size_t threads)
{
    return (budget ? budget->limit : SIZE_MAX) / threads;
}

/* A thread fills some hundreds of pages at a time for each of several operators. */
size_t spill_page_size(const Budget *budget, size_t threads, bool always)
{
    size_t size = LARGEST_PAGE;
    while (size > SMALLEST_PAGE_LIMIT && size > thread_share(budget, threads) / 4096)
        size /= 2;
    return always ? STRAINED_PAGE : size;
}

/* A short spill is gone before the kernel would write it. A long one would push the input out of
 * the cache, and cost a fresh page and two copies. Small pages would be too many requests. */
uint64_t spill_cached_bytes(const Budget *budget, size_t page_size)
{
    return budget && page_size == LARGEST_PAGE ? budget->limit / 8 : UINT64_MAX;
}

Spill *spill_new(Arena *lasting, SpillFolder *folder, size_t threads, bool always)
{
    /* Half of a budget may hold pages, and a task needs about twice what it loads. */
    Spill spill = {.budget = lasting->budget,
                   .allowance = always ? 0 : thread_share(lasting->budget, threads) / 6,
                   .page_size = spill_page_size(lasting->budget, threads, always),
                   .threads = threads,
                   .always = always,
                   .folder = folder,
                   .file = spill_file_new(lasting, folder)};
    return spill.file ? arena_copy(lasting, &spill, sizeof spill) : nullptr;
}

bool spill_is_due(const Spill *spill, size_t held)
{
    return spill->always || (budget_is_tight(spill->budget) &&
                             held > budget_room(spill->budget) / (4 * spill->threads));
}
