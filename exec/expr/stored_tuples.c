#include "exec/expr/stored_tuples.h"

typedef struct {
    StoredTuples stored; /* first, so that its functions find the rest */
    const RecordList *records;
    const RecordShape *shape;
} TupleRecords;

static Status as_tuples(Arena *arena, const RecordShape *shape, const Record *const records[],
                        size_t count, const Vector **tuples)
{
    Batch *batch = records_batch(arena, shape, records, count);
    NEED(batch);
    return batch_tuples(nullptr, batch, tuples);
}

static Status turn_to(const RecordList *list, StoredPlace *place, size_t record, Error *err)
{
    const Page *page = place->page;
    if (!page || record < place->page_start) {
        page = list->first;
        place->page_start = 0;
    }
    for (; record >= place->page_start + page->count; page = page->next)
        place->page_start += page->count;
    if (page == place->page)
        return STATUS_OK;
    if (place->reuses_arena)
        arena_reset(place->arena);
    place->page = page;
    return page_records(place->arena, page, &place->records, err);
}

static Status read_some(const StoredTuples *stored, StoredPlace *place, size_t first,
                        BagPiece *piece, Error *err)
{
    const TupleRecords *all = (const TupleRecords *)stored;
    TRY(turn_to(all->records, place, first, err));
    first -= place->page_start;
    piece->count = min_size(piece->count, place->page->count - first);
    return as_tuples(piece->arena, all->shape, place->records + first, piece->count,
                     &piece->tuples);
}

static Status read_all(const StoredTuples *stored, Arena *arena, const Vector **tuples, Error *err)
{
    const TupleRecords *all = (const TupleRecords *)stored;
    const Record **records;
    TRY(record_list_load(arena, all->records, &records, err));
    return as_tuples(arena, all->shape, records, all->records->count, tuples);
}

const StoredTuples *stored_tuples_new(Arena *arena, const RecordList *records,
                                      const RecordShape *shape)
{
    TupleRecords all = {{read_some, read_all}, records, shape};
    return arena_copy(arena, &all, sizeof all);
}
