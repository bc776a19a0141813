#include "exec/expr/bag_writer.h"

#include "exec/expr/stored_tuples.h"

struct BagWriter {
    Context *cx;
    Arena *arena;
    Vector *bags;
    size_t total;
    LIST(const Vector *) parts;
    RecordList *records; /* if the bags are stored */
    const RecordShape *shape;
};

Status bag_writer_open(Context *cx, Arena *arena, const Type *bag_type, size_t bag_count,
                       bool is_stored, BagWriter **writer)
{
    BagWriter opened = {.cx = cx, .arena = arena};
    NEED(opened.bags = vector_new(arena, bag_type, bag_count));
    memset(opened.bags->values, 0, bag_count * sizeof(Span));
    if (is_stored) {
        NEED(opened.records = record_lists_new(arena, 1));
        NEED(opened.shape = shape_of_rows(arena, bag_type->element, (SortKeyList){}));
    }
    NEED(*writer = arena_copy(arena, &opened, sizeof opened));
    return STATUS_OK;
}

Status bag_writer_add(BagWriter *writer, Batch *tuples, const uint32_t *owners)
{
    if (tuples->count == 0)
        return STATUS_OK;
    if ((writer->total += tuples->count) > UINT32_MAX)
        return FAIL(writer->cx->err, BAG_TOO_LARGE);
    Span *spans = writer->bags->values;
    for (size_t i = 0, count = tuples->count; i < count; i++)
        spans[owners[i]].count++;
    if (writer->records)
        return records_append(writer->cx, writer->shape, tuples, nullptr, writer->records);
    const Vector *part;
    TRY(batch_tuples(writer->cx, tuples, &part));
    TRY(vector_load(writer->arena, part, &part, writer->cx->err));
    return LIST_PUSH(writer->arena, &writer->parts, part);
}

Status bag_writer_finish(BagWriter *writer, Vector **bags)
{
    Vector *made = *bags = writer->bags;
    Span *spans = made->values;
    for (uint32_t i = 0, start = 0; i < made->count; start += spans[i++].count)
        spans[i].start = start;
    if (writer->records) {
        NEED(made->stored = stored_tuples_new(writer->arena, writer->records, writer->shape));
        TRY(record_list_close(writer->cx, writer->records));
    }
    NEED(made->children[0] =
             writer->parts.count
                 ? vector_concat(writer->arena, writer->parts.items, writer->parts.count)
                 : vector_of_nulls(writer->arena, made->type->element, 0));
    return STATUS_OK;
}
