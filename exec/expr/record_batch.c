/* Records as a lazy batch. Keys and bodies are each read when a column first needs them. */
#include "exec/expr/record_shape.h"

typedef struct {
    const RecordShape *shape;
    const Record *const *records;
    size_t count;
    bool is_fetched;
    size_t unread; /* fields at the end of the body that these records may not have */
    const Vector **keys;
    FlatColumn *body;
} RecordSource;

/* Records that were sorted or matched lie anywhere, so all their cache lines are asked for ahead of
 * the loops that would wait for them one by one. */
static void fetch(RecordSource *source)
{
    enum { AHEAD = 24, LINE = 64, MOST = 4 * LINE };
    const Record *const *records = source->records;
    for (size_t i = 0; i < source->count; i++) {
        __builtin_prefetch(records[min_size(i + AHEAD, source->count - 1)]);
        size_t size = record_size(records[i]);
        __builtin_prefetch((const char *)records[i] + size - 1);
        if (size > LINE)
            for (size_t at = LINE; at < MOST; at += LINE)
                __builtin_prefetch((const char *)records[i] + min_size(at, size - 1));
    }
    source->is_fetched = true;
}

static Status read_field(Arena *arena, RecordSource *source, size_t field, const Vector **out)
{
    const RecordShape *shape = source->shape;
    size_t decodable = shape->decodable;
    if (!source->is_fetched)
        fetch(source);
    if (field < decodable) {
        if (!source->keys) {
            NEED(source->keys = ARENA_ARRAY(arena, const Vector *, decodable));
            TRY(keys_decode(arena, &shape->key_format, shape->field_types, decodable,
                            source->records, source->count, source->keys));
        }
        *out = source->keys[field];
        return STATUS_OK;
    }
    if (!source->body)
        TRY(bodies_read(arena, shape->field_types + decodable, shape->body.count - source->unread,
                        source->records, source->count, shape->plan.reserved, &source->body));
    return flat_column_vector(arena, shape->field_types[field], &source->body[field - decodable],
                              source->count, out);
}

static Status make_column(Context *, Batch *batch, size_t column, const Vector **out)
{
    RecordSource *source = batch->source;
    return read_field(batch->arena, source, source->shape->field_of_column[column], out);
}

static Status narrow(Batch *batch, Batch *wider, const uint32_t *rows)
{
    const RecordSource *wide = wider->source;
    const Record **records = ARENA_ARRAY(batch->arena, const Record *, batch->count);
    NEED(records);
    for (size_t i = 0; i < batch->count; i++)
        records[i] = wide->records[rows[i]];
    RecordSource source = {.shape = wide->shape,
                           .records = records,
                           .count = batch->count,
                           .is_fetched = wide->is_fetched};
    NEED(batch->source = arena_copy(batch->arena, &source, sizeof source));
    return STATUS_OK;
}

Batch *records_batch(Arena *arena, const RecordShape *shape, const Record *const records[],
                     size_t count)
{
    static const BatchMaker maker = {make_column, narrow};
    RecordSource source = {.shape = shape, .records = records, .count = count};
    void *copy = arena_copy(arena, &source, sizeof source);
    return copy ? batch_new(arena, shape->plan.row, count, &maker, copy) : nullptr;
}

Status records_key_column(Arena *arena, const RecordShape *shape, const Record *const records[],
                          size_t count, const Type *type, const Vector **out)
{
    RecordSource source = {.shape = shape, .records = records, .count = count};
    source.unread = shape->decodable + shape->body.count - shape->plan.keys.count;
    if (shape->plan.keys.count == 1)
        return read_field(arena, &source, 0, out);
    Vector *tuples = vector_new(arena, type, count);
    NEED(*out = tuples);
    for (size_t i = 0; i < type->width; i++)
        TRY(read_field(arena, &source, i, &tuples->children[i]));
    return STATUS_OK;
}
