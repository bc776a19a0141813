#include "exec/expr/bag_order.h"

#include "exec/expr/bag_writer.h"
#include "exec/expr/eval.h"
#include "exec/expr/record_shape.h"
#include "exec/records/ranges.h"
#include "exec/records/sort.h"
#include "exec/vector/bag.h"

typedef struct {
    Context *cx;
    Arena *arena;
    Batch *outer; /* nullptr if the keys read only the tuples */
    const Vector *bags, *limits;
    const RecordShape *shape;
    bool drops_duplicates;

    /* While a stored bag is read. */
    BagWriter *writer;
    Arena *scratch;
    uint32_t row;
    size_t wanted;
} Ordering;

static size_t limit_of(const Ordering *ordering, size_t row)
{
    const Vector *limits = ordering->limits;
    if (!limits || vector_is_null(limits, row))
        return SIZE_MAX;
    int64_t limit = ((const int64_t *)limits->values)[row];
    return limit < 0 ? 0 : (size_t)limit;
}

static size_t drop_duplicates(const Record **sorted, size_t count)
{
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) {
        const Record *record = sorted[i];
        bool is_new = !record_keys_equal(record, sorted[kept - 1]);
        sorted[kept] = record;
        kept += is_new;
    }
    return kept;
}

static Batch *batch_over(const Ordering *ordering, const BagPiece *piece)
{
    return ordering->outer ? batch_of_piece(ordering->outer, piece)
                           : batch_of_tuples(piece->arena, piece->tuples);
}

/* The keys of all tuples of compact bags. */
static Status encode_keys(const Ordering *ordering, const Vector *bags, Keys *keys, size_t *largest)
{
    const Span *spans = bags->values;
    BagPiece all = {
        .count = bags->children[0]->count, .tuples = bags->children[0], .arena = ordering->arena};
    uint32_t *owners = ARENA_ARRAY(ordering->arena, uint32_t, all.count);
    NEED(all.owners = owners);
    for (size_t i = 0; i < bags->count; i++) {
        *largest = max_size(*largest, spans[i].count);
        for (size_t j = 0; j < spans[i].count; j++)
            owners[spans[i].start + j] = (uint32_t)i;
    }
    Batch *tuples = batch_over(ordering, &all);
    NEED(tuples);
    return shape_keys(ordering->cx, ordering->shape, tuples, keys);
}

static Status order_in_memory(const Ordering *ordering, const Vector **out)
{
    Arena *arena = ordering->arena;
    const Vector *bags = vector_compact(arena, ordering->bags);
    NEED(bags);
    Keys keys = {};
    size_t largest = 0;
    if (bags->children[0]->count)
        TRY(encode_keys(ordering, bags, &keys, &largest));
    Sorter *sorter = sorter_new(arena, largest);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, keys.count);
    Vector *ordered = vector_new(arena, bags->type, bags->count);
    NEED(sorter);
    NEED(rows);
    NEED(*out = ordered);

    size_t total = 0;
    for (size_t i = 0; i < bags->count; i++) {
        Span span = ((const Span *)bags->values)[i];
        size_t count = min_size(span.count, limit_of(ordering, i));
        if (count) {
            const Record **records = keys.items + span.start;
            sorter_sort(sorter, records, span.count, count);
            if (ordering->drops_duplicates)
                count = drop_duplicates(records, count);
            for (size_t j = 0; j < count; j++)
                rows[total + j] = records[j]->row;
        }
        ((Span *)ordered->values)[i] = (Span){(uint32_t)total, (uint32_t)count};
        total += count;
    }
    NEED(ordered->children[0] = vector_gather(arena, bags->children[0], rows, total));
    return STATUS_OK;
}

static Status write_sorted(void *data, const Record **records, size_t count)
{
    enum { PIECE = 1024 };
    Ordering *ordering = data;
    if (ordering->drops_duplicates)
        count = drop_duplicates(records, count);
    count = min_size(count, ordering->wanted);
    ordering->wanted -= count;
    uint32_t owners[PIECE];
    for (size_t i = 0; i < min_size(count, PIECE); i++)
        owners[i] = ordering->row;
    for (size_t done = 0; done < count; done += PIECE) {
        arena_reset(ordering->scratch);
        Batch *tuples = records_batch(ordering->scratch, ordering->shape, records + done,
                                      min_size(count - done, PIECE));
        NEED(tuples);
        TRY(bag_writer_add(ordering->writer, tuples, owners));
    }
    return STATUS_OK;
}

static Status write_first(void *data, RecordList *equal)
{
    RecordList page = {};
    record_list_take_some(&page, equal, 0);
    Status status = record_list_drain(((Ordering *)data)->cx, &page, write_sorted, data);
    record_list_free(&page);
    return status;
}

/* Adds the tuples of a piece to the lists of their bags. */
static Status collect(const Ordering *ordering, const BagPiece *piece, RecordList *lists)
{
    Keys keys;
    Bodies bodies;
    Record *record;
    Batch *tuples = batch_over(ordering, piece);
    NEED(tuples);
    TRY(shape_keys(ordering->cx, ordering->shape, tuples, &keys));
    TRY(shape_bodies(ordering->cx, ordering->shape, tuples, &bodies));
    for (size_t i = 0; i < piece->count; i++)
        TRY(record_write(ordering->cx, ordering->shape, keys.items[i], &bodies, i,
                         &lists[piece->owners[i]], &record));
    return STATUS_OK;
}

static Status order_stored(Ordering *ordering, const Vector **out)
{
    Context *cx = ordering->cx;
    Arena *arena = ordering->arena, *range_arena = arena_child(arena);
    const Vector *bags = ordering->bags;
    RecordList *lists = record_lists_new(arena, bags->count);
    NEED(range_arena);
    NEED(lists);
    NEED(ordering->scratch = arena_child(arena));
    BagCursor *cursor;
    BagPiece piece;
    TRY(bag_cursor_open(arena, bags, &cursor));
    for (;;) {
        TRY(bag_cursor_next(cursor, &piece, cx->err));
        if (piece.count == 0)
            break;
        TRY(collect(ordering, &piece, lists));
        TRY(record_lists_close(cx, lists + piece.owners[0],
                               piece.owners[piece.count - 1] - piece.owners[0]));
    }
    TRY(record_lists_close(cx, lists, bags->count));

    SortedReader reader = {write_sorted, ordering->drops_duplicates ? write_first : nullptr,
                           ordering};
    TRY(bag_writer_open(cx, arena, bags->type, bags->count, true, &ordering->writer));
    for (ordering->row = 0; ordering->row < bags->count; ordering->row++) {
        ordering->wanted = limit_of(ordering, ordering->row);
        TRY(range_read(cx, range_arena, &lists[ordering->row], false, &reader));
    }
    arena_free(range_arena);
    Vector *ordered;
    TRY(bag_writer_finish(ordering->writer, &ordered));
    *out = ordered;
    return STATUS_OK;
}

static Status order(Ordering *ordering, SortKeyList keys, const Vector **out)
{
    NEED(ordering->shape = shape_of_rows(ordering->arena, ordering->bags->type->element, keys));
    return bags_are_large(ordering->bags) ? order_stored(ordering, out)
                                          : order_in_memory(ordering, out);
}

Status bags_order(Context *cx, const Expr *expr, Batch *batch, const Vector *bags,
                  const Vector *limits, const Vector **out)
{
    Ordering ordering = {
        .cx = cx, .arena = batch->arena, .outer = batch, .bags = bags, .limits = limits};
    return order(&ordering, expr->keys, out);
}

Status bags_distinct(Context *cx, Arena *arena, const Vector *bags, const Vector **out)
{
    ExprList columns;
    SortKeyList keys;
    TRY(expr_columns(arena, bags->type->element, &columns));
    TRY(keys_ascending(arena, columns, &keys));
    return order(&(Ordering){.cx = cx, .arena = arena, .bags = bags, .drops_duplicates = true},
                 keys, out);
}
