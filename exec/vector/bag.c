#include "exec/vector/bag.h"

#include "exec/base/cpu.h"

enum { LONGEST_PIECE = 8192 };

struct BagCursor {
    const Vector *bags;
    Arena *arena;
    bool is_brief, pads_nulls;
    size_t most;
    size_t row, done; /* the next tuple is number `done` of the bag in `row` */
    StoredPlace place;
};

static Status cursor_new(Arena *arena, const Vector *bags, bool is_brief, BagCursor **cursor)
{
    NEED(*cursor = ARENA_NEW(arena, BagCursor));
    **cursor =
        (BagCursor){.bags = bags, .arena = arena, .is_brief = is_brief, .most = LONGEST_PIECE};
    if (is_brief)
        NEED((*cursor)->arena = arena_child(arena));
    (*cursor)->place.reuses_arena = is_brief;
    if (bags->stored)
        NEED((*cursor)->place.arena = is_brief ? arena_child(arena) : arena);
    return STATUS_OK;
}

bool bags_are_large(const Vector *bags)
{
    enum { MOST_REPEATED = 1 << 17 };
    if (bags->stored)
        return true;
    size_t total = 0;
    for (size_t i = 0; i < bags->count; i++)
        total += vector_is_null(bags, i) ? 0 : ((const Span *)bags->values)[i].count;
    return total > bags->children[0]->count + MOST_REPEATED;
}

Status bag_cursor_open(Arena *arena, const Vector *bags, BagCursor **cursor)
{
    return cursor_new(arena, bags, bags_are_large(bags), cursor);
}

Status bag_cursor_open_brief(Arena *arena, const Vector *bags, size_t most, bool pad_nulls,
                             BagCursor **cursor)
{
    TRY(cursor_new(arena, bags, true, cursor));
    (*cursor)->most = most;
    (*cursor)->pads_nulls = pad_nulls;
    return STATUS_OK;
}

Status bag_cursor_open_lasting(Arena *arena, const Vector *bags, bool pad_nulls, BagCursor **cursor)
{
    TRY(cursor_new(arena, bags, false, cursor));
    (*cursor)->pads_nulls = pad_nulls;
    return STATUS_OK;
}

static size_t bag_size(const BagCursor *cursor, size_t row)
{
    const Vector *bags = cursor->bags;
    return vector_is_null(bags, row) ? cursor->pads_nulls : ((const Span *)bags->values)[row].count;
}

static void advance(BagCursor *cursor, size_t taken, size_t size)
{
    cursor->done += taken;
    if (cursor->done == size) {
        cursor->row++;
        cursor->done = 0;
    }
}

/* Most bags are short, so these write eight at a time and rely on the room past the end. */
static ALWAYS_INLINE void fill(uint32_t *owners, uint32_t owner, uint32_t *rows, uint32_t first,
                               size_t count)
{
    typedef uint32_t Four __attribute__((vector_size(16), aligned(4)));
    Four same = {owner, owner, owner, owner}, next = (Four){0, 1, 2, 3} + first;
    size_t done = 0;
    do {
        *(Four *)(owners + done) = *(Four *)(owners + done + 4) = same;
        *(Four *)(rows + done) = next;
        *(Four *)(rows + done + 4) = next + 4;
        next += 8;
        done += 8;
    } while (done < count);
}

/* Makes the tuples null where their bag is. */
static Status pad_null_bags(const BagCursor *cursor, BagPiece *piece)
{
    uint8_t *nulls = arena_alloc(piece->arena, piece->count);
    Vector *tuples = arena_copy(piece->arena, piece->tuples, sizeof *tuples);
    NEED(nulls);
    NEED(piece->tuples = tuples);
    for (size_t i = 0; i < piece->count; i++)
        nulls[i] = cursor->bags->nulls[piece->owners[i]];
    return vector_add_nulls(piece->arena, tuples, nulls);
}

static Status next_in_memory(BagCursor *cursor, BagPiece *piece)
{
    const Vector *bags = cursor->bags, *tuples = bags->children[0];
    const Span *spans = bags->values;
    size_t most = 0, count = 0;
    for (size_t row = cursor->row; row < bags->count && most < cursor->most + cursor->done; row++)
        most += bag_size(cursor, row);
    most = min_size(cursor->most, most - cursor->done);
    uint32_t *owners = ARENA_ARRAY(piece->arena, uint32_t, most + 8);
    uint32_t *rows = ARENA_ARRAY(piece->arena, uint32_t, most + 8);
    NEED(rows);
    NEED(piece->owners = owners);

    bool has_null = false, has_gap = false;
    size_t row = cursor->row, done = cursor->done;
    while (count < most) {
        bool null = vector_is_null(bags, row);
        size_t left = bag_size(cursor, row) - done, taken = min_size(left, most - count);
        uint32_t first = (spans[row].start + (uint32_t)done) & ((uint32_t)null - 1);
        fill(owners + count, (uint32_t)row, rows + count, first, taken);
        has_null |= null & (taken > 0);
        has_gap |= (taken > 0) & (first != rows[0] + count);
        count += taken;
        done = taken < left ? done + taken : 0;
        row += taken == left;
    }
    cursor->row = row;
    cursor->done = done;
    piece->count = count;

    if (tuples->count == 0)
        piece->tuples = vector_of_nulls(piece->arena, tuples->type, count);
    else if (has_gap || has_null)
        piece->tuples = vector_gather(piece->arena, tuples, rows, count);
    else
        piece->tuples = vector_slice(piece->arena, tuples, rows[0], count);
    NEED(piece->tuples);
    return has_null ? pad_null_bags(cursor, piece) : STATUS_OK;
}

/* A piece is the part of one bag that lies in one page. */
static Status next_stored(BagCursor *cursor, BagPiece *piece, Error *err)
{
    size_t row = cursor->row, size = bag_size(cursor, row);
    if (vector_is_null(cursor->bags, row)) {
        piece->count = 1;
        NEED(piece->tuples = vector_of_nulls(piece->arena, cursor->bags->type->element, 1));
    } else {
        size_t first = ((const Span *)cursor->bags->values)[row].start + cursor->done;
        const StoredTuples *stored = cursor->bags->stored;
        piece->count = min_size(size - cursor->done, cursor->most);
        TRY(stored->read_some(stored, &cursor->place, first, piece, err));
    }
    uint32_t *owners = ARENA_ARRAY(piece->arena, uint32_t, piece->count);
    NEED(piece->owners = owners);
    for (size_t i = 0; i < piece->count; i++)
        owners[i] = (uint32_t)row;
    advance(cursor, piece->count, size);
    return STATUS_OK;
}

Status bag_cursor_next(BagCursor *cursor, BagPiece *piece, Error *err)
{
    if (cursor->is_brief)
        arena_reset(cursor->arena);
    *piece = (BagPiece){.arena = cursor->arena};
    while (cursor->row < cursor->bags->count && bag_size(cursor, cursor->row) == 0)
        cursor->row++;
    if (cursor->row == cursor->bags->count)
        return STATUS_OK;
    return cursor->bags->stored ? next_stored(cursor, piece, err) : next_in_memory(cursor, piece);
}

Status bags_load(Arena *arena, const Vector *bags, const Vector **loaded, Error *err)
{
    if (bags->stored) {
        const StoredTuples *stored = bags->stored;
        Vector *whole = arena_copy(arena, bags, sizeof *bags);
        NEED(bags = whole);
        whole->stored = nullptr;
        NEED(whole->children = ARENA_NEW(arena, const Vector *));
        TRY(stored->read_all(stored, arena, whole->children, err));
    }
    NEED(*loaded = vector_compact(arena, bags));
    return STATUS_OK;
}

Status vector_load(Arena *arena, const Vector *vector, const Vector **loaded, Error *err)
{
    *loaded = vector;
    if (vector->stored)
        return bags_load(arena, vector, loaded, err);
    Vector *copy = nullptr;
    for (size_t i = 0, count = type_child_count(vector->type); i < count; i++) {
        const Vector *child;
        TRY(vector_load(arena, vector->children[i], &child, err));
        if (child == vector->children[i])
            continue;
        if (!copy) {
            NEED(*loaded = copy = arena_copy(arena, vector, sizeof *vector));
            NEED(copy->children = arena_copy(arena, vector->children, count * sizeof child));
        }
        copy->children[i] = child;
    }
    return STATUS_OK;
}
