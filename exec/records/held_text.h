/* Rows that threads have formatted, held as blocks of text until they can be read in the input's
 * order. Blocks spill when memory is short. */
#pragma once

#include "exec/context/context.h"
#include "exec/records/spill.h"

/* A block is worth ending at this size. */
enum { TEXT_BLOCK_BYTES = 192 << 10 };

/* Where something that a thread made stands in the input's order. */
typedef struct {
    uint64_t segment;
    size_t number; /* among the thread's */
} Turn;

/* For qsort, on items that start with a Turn. */
int by_turn(const void *left, const void *right);

typedef struct {
    Turn turn;
    bool ends_row;
    Str text;               /* only its length, if it was spilled */
    const SpillFile *spill; /* nullptr unless it was */
    uint64_t offset;
} TextBlock;

typedef LIST(TextBlock) TextBlockList;

/* One thread's. All zero is empty. */
typedef struct {
    uint64_t segment; /* of the next block */
    size_t in_memory;
    TextBlockList blocks;
} HeldText;

/* Empties `text` into a new block, unless it is empty. `cx` is the calling thread's. */
Status held_text_add(Context *cx, Arena *lasting, HeldText *held, Buffer *text, bool ends_row);

/* Once the input has ended: add each thread's blocks to `all`, and then sort it. */
Status held_text_collect(Arena *arena, const HeldText *held, TextBlockList *all);
void text_blocks_sort(TextBlockList *all);

/* A spilled block is read into `room`, and its text lasts until that is used again. */
Status text_block_read(const TextBlock *block, Buffer *room, Str *text, Error *err);
