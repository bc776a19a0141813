/* Small blocks come from malloc, middling ones from a buddy system inside huge pages, and large
 * ones are mappings of their own. */
#include "exec/base/blocks.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    UNIT = 8 << 10,
    UNITS = HUGE_PAGE / UNIT,
    ORDERS = 7, /* blocks of UNIT << 0 up to UNIT << 6 */
    LARGEST_BUDDY = UNIT << (ORDERS - 1),
    KEPT_BYTES = 24 << 20, /* of freed mappings, ready for the next request */
    KEPT_MAPPINGS = KEPT_BYTES / HUGE_PAGE,
};

typedef struct FreeBlock {
    struct FreeBlock *next, **link;
} FreeBlock;

/* Takes the first unit of its huge page. */
typedef struct {
    uint8_t free_order[UNITS]; /* 1 + the order of the free block that starts here, or 0 */
    size_t blocks_in_use;
} Chunk;

typedef struct {
    void *start;
    size_t size;
} Mapping;

static struct {
    pthread_mutex_t lock;
    FreeBlock *free[ORDERS];
    Mapping kept[KEPT_MAPPINGS];
    size_t kept_count, kept_bytes;
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool uses_malloc(size_t size)
{
#ifdef __SANITIZE_ADDRESS__
    (void)size;
    return true; /* so that the sanitizer sees every block */
#else
    return size < UNIT;
#endif
}

size_t block_size(size_t size)
{
    if (size <= UNIT / 2)
        return size;
    if (size <= LARGEST_BUDDY)
        return (size_t)1 << (64 - __builtin_clzll(size - 1));
    return (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
}

static void *map_huge(size_t size)
{
    char *wide =
        mmap(nullptr, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wide == MAP_FAILED)
        return nullptr;
    size_t before = -(uintptr_t)wide & (HUGE_PAGE - 1);
    if (before)
        munmap(wide, before);
    munmap(wide + before + size, HUGE_PAGE - before);
    madvise(wide + before, size, MADV_HUGEPAGE);
    return wide + before;
}

static void *take_mapping(size_t size)
{
    void *start = nullptr;
    pthread_mutex_lock(&heap.lock);
    for (size_t i = heap.kept_count; i-- > 0 && !start;) {
        if (heap.kept[i].size == size) {
            start = heap.kept[i].start;
            heap.kept[i] = heap.kept[--heap.kept_count];
            heap.kept_bytes -= size;
        }
    }
    pthread_mutex_unlock(&heap.lock);
    return start ? start : map_huge(size);
}

static void give_mapping(void *start, size_t size)
{
    pthread_mutex_lock(&heap.lock);
    bool keep = heap.kept_bytes + size <= KEPT_BYTES;
    if (keep) {
        heap.kept[heap.kept_count++] = (Mapping){start, size};
        heap.kept_bytes += size;
    }
    pthread_mutex_unlock(&heap.lock);
    if (!keep)
        munmap(start, size);
}

static Chunk *chunk_of(const void *block)
{
    return (Chunk *)((uintptr_t)block & ~(uintptr_t)(HUGE_PAGE - 1));
}

static size_t unit_of(const void *block)
{
    return ((uintptr_t)block & (HUGE_PAGE - 1)) / UNIT;
}

static FreeBlock *block_at(Chunk *chunk, size_t unit)
{
    return (FreeBlock *)((char *)chunk + unit * UNIT);
}

static void list_free(FreeBlock *block, int order)
{
    *block = (FreeBlock){heap.free[order], &heap.free[order]};
    if (block->next)
        block->next->link = &block->next;
    heap.free[order] = block;
    chunk_of(block)->free_order[unit_of(block)] = (uint8_t)(order + 1);
}

static void unlist_free(FreeBlock *block)
{
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    chunk_of(block)->free_order[unit_of(block)] = 0;
}

/* The order of the block that starts at `unit` in a chunk with nothing in use. */
static int order_when_empty(size_t unit)
{
    int order = __builtin_ctzll(unit);
    return order < ORDERS ? order : ORDERS - 1;
}

static void *take_buddy(int order)
{
    int found = order;
    while (found < ORDERS && !heap.free[found])
        found++;
    if (found == ORDERS)
        return nullptr;
    FreeBlock *block = heap.free[found];
    unlist_free(block);
    while (found-- > order)
        list_free(block_at(chunk_of(block), unit_of(block) + ((size_t)1 << found)), found);
    chunk_of(block)->blocks_in_use++;
    return block;
}

static void *buddy_alloc(int order)
{
    pthread_mutex_lock(&heap.lock);
    void *block = take_buddy(order);
    pthread_mutex_unlock(&heap.lock);
    if (block)
        return block;

    Chunk *chunk = take_mapping(HUGE_PAGE);
    if (!chunk)
        return nullptr;
    memset(chunk, 0, sizeof *chunk); /* takes the page fault outside the lock */
    pthread_mutex_lock(&heap.lock);
    for (size_t unit = 1; unit < UNITS; unit += (size_t)1 << order_when_empty(unit))
        list_free(block_at(chunk, unit), order_when_empty(unit));
    block = take_buddy(order);
    pthread_mutex_unlock(&heap.lock);
    return block;
}

static void buddy_free(void *block, int order)
{
    Chunk *chunk = chunk_of(block);
    size_t unit = unit_of(block);
    pthread_mutex_lock(&heap.lock);
    for (; order < ORDERS - 1; order++) {
        size_t buddy = unit ^ ((size_t)1 << order);
        if (chunk->free_order[buddy] != order + 1)
            break;
        unlist_free(block_at(chunk, buddy));
        unit &= buddy;
    }
    list_free(block_at(chunk, unit), order);
    bool empty = --chunk->blocks_in_use == 0;
    for (unit = 1; empty && unit < UNITS; unit += (size_t)1 << order_when_empty(unit))
        unlist_free(block_at(chunk, unit));
    pthread_mutex_unlock(&heap.lock);
    if (empty)
        give_mapping(chunk, HUGE_PAGE);
}

void *block_alloc(size_t size)
{
    if (uses_malloc(size))
        return size < UNIT ? malloc(size) : aligned_alloc(UNIT, size);
    return size <= LARGEST_BUDDY ? buddy_alloc(__builtin_ctzll(size / UNIT)) : take_mapping(size);
}

void block_free(void *block, size_t size)
{
    if (uses_malloc(size))
        free(block);
    else if (size <= LARGEST_BUDDY)
        buddy_free(block, __builtin_ctzll(size / UNIT));
    else
        give_mapping(block, size);
}
