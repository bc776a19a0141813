/* Reading the tuples of a column of bags, whether they are in a child column or in stored blocks.
 */
#pragma once

#include "exec/vector/vector.h"

/* Some consecutive tuples. A bag may be cut across pieces; null and empty bags are in none. */
typedef struct {
    size_t count; /* 0 at the end */
    const Vector *tuples;
    const uint32_t *owners; /* for each tuple the row of its bag, ascending */
    Arena *arena;           /* for working on this piece, and as short-lived as it is */
} BagPiece;

typedef struct BagCursor BagCursor;

/* True if the bags may not fit in memory side by side: they are stored, or many rows share one.
 * Bags that are made from them should be stored. */
bool bags_are_large(const Vector *bags);

/* Starts at the first tuple of the first bag; open another cursor to read again. The cursor lives
 * in `arena`. A piece of large bags is valid until the next call, and any other as long as
 * `arena`. */
Status bag_cursor_open(Arena *arena, const Vector *bags, BagCursor **cursor);
Status bag_cursor_next(BagCursor *cursor, BagPiece *piece, Error *err);

/* For work that needs whole bags at once: compact bags (see vector_compact) with their tuples in
 * children[0]. This costs memory for all of them, so prefer the cursor. */
Status bags_load(Arena *arena, const Vector *bags, const Vector **loaded, Error *err);

/* A vector of any type, with the stored bags at every depth of it loaded. */
Status vector_load(Arena *arena, const Vector *vector, const Vector **loaded, Error *err);

/* A cursor whose pieces have at most `most` tuples, and all last only until the next call. With
 * `pad_nulls`, a null bag gives one tuple of nulls, as FLATTEN wants it. */
Status bag_cursor_open_brief(Arena *arena, const Vector *bags, size_t most, bool pad_nulls,
                             BagCursor **cursor);

/* The same padding, with pieces that all last as long as `arena`, even those of stored bags. */
Status bag_cursor_open_lasting(Arena *arena, const Vector *bags, bool pad_nulls,
                               BagCursor **cursor);

/* A reader's place among stored tuples. Only the first two are set when it starts. */
typedef struct {
    Arena *arena;
    bool reuses_arena;       /* for each page */
    const struct Page *page; /* the one that was read last */
    size_t page_start;       /* the number of its first tuple */
    const struct Record **records;
} StoredPlace;

/* The tuples of bags that may not fit in memory, which stored_tuples_new makes. Spans count them.
 */
typedef struct StoredTuples StoredTuples;
struct StoredTuples {
    /* Gives `piece` its tuples from number `first` on, and lowers its count at a page's end. */
    Status (*read_some)(const StoredTuples *stored, StoredPlace *place, size_t first,
                        BagPiece *piece, Error *err);
    Status (*read_all)(const StoredTuples *stored, Arena *arena, const Vector **tuples, Error *err);
};

#define BAG_TOO_LARGE "a bag has more than the limit of 4,294,967,295 tuples"
