/* How the rows of a batch become records, and records a batch again. */
#pragma once

#include "exec/expr/expr.h"
#include "exec/records/body.h"
#include "exec/records/key.h"
#include "exec/records/record_list.h"
#include "exec/vector/batch.h"

typedef struct {
    SortKeyList keys;
    ExprList values; /* the columns of `row` */
    const Type *row; /* what records_batch gives back */
    bool keeps_keys; /* records_keys can give the keys back too */
    size_t reserved; /* zeroed bytes at the start of each body, a multiple of 8 */
    uint8_t null_class, tag;
} RecordPlan;

/* A record's fields are the keys that can be decoded, then those in its body. */
typedef struct RecordShape {
    RecordPlan plan;
    KeyFormat key_format;
    size_t decodable;
    ExprList body;
    const Type **field_types;
    size_t *field_of_column;
} RecordShape;

/* These return nullptr when out of memory. A shape is immutable. */
const RecordShape *shape_new(Arena *arena, const RecordPlan *plan);
const RecordShape *shape_of_rows(Arena *arena, const Type *row, SortKeyList keys);

Status keys_ascending(Arena *arena, ExprList exprs, SortKeyList *keys);

/* Results live in the batch's arena. */
Status shape_keys(Context *cx, const RecordShape *shape, Batch *batch, Keys *keys);
Status shape_bodies(Context *cx, const RecordShape *shape, Batch *batch, Bodies *bodies);

static ALWAYS_INLINE size_t record_size_for(const RecordShape *shape, const Record *key,
                                            const Bodies *bodies, size_t row)
{
    return record_key_size(key) + shape->plan.reserved +
           (bodies->sizes ? round_to_words(bodies->sizes[row]) : 0);
}

/* May overwrite 32 bytes after the record. */
static ALWAYS_INLINE void record_put(Record *to, const RecordShape *shape, const Record *key,
                                     const Bodies *bodies, size_t row)
{
    size_t key_size = record_key_size(key), reserved = shape->plan.reserved;
    size_t body_size = record_size_for(shape, key, bodies, row) - key_size;
    uint64_t header = key->key_words | (uint64_t)shape->plan.tag << 24 | (uint64_t)body_size << 32;
    char *body = str_copy_padded((char *)to, (Str){(const char *)key, key_size});
    memcpy(to, &header, sizeof header);
    for (size_t done = 0; done < reserved; done += 32)
        memset(body + done, 0, 32);
    body_write(body + reserved, bodies, row);
}

static ALWAYS_INLINE Status record_write(Context *cx, const RecordShape *shape, const Record *key,
                                         const Bodies *bodies, size_t row, RecordList *list,
                                         Record **out)
{
    TRY(record_list_add(cx, list, record_size_for(shape, key, bodies, row), out));
    record_put(*out, shape, key, bodies, row);
    return STATUS_OK;
}

/* Adds a record for each row. `keys` are those of the batch, or nullptr to have them made. */
Status records_append(Context *cx, const RecordShape *shape, Batch *batch, const Keys *keys,
                      RecordList *list);

/* The same, with the list for each row among many. */
Status records_scatter(Context *cx, const RecordShape *shape, Batch *batch, const Keys *keys,
                       const uint16_t *places, RecordList *lists);

/* A record, in the arena, whose every field is null. */
Status record_of_nulls(Arena *arena, const RecordShape *shape, const Record **record, Error *err);

/* A lazy batch that borrows the records, and needs no Context. nullptr when out of memory. */
Batch *records_batch(Arena *arena, const RecordShape *shape, const Record *const records[],
                     size_t count);

/* The key as a grouping gives it: one column, which is a tuple of `type` if there are several. The
 * records need share only their keys with the shape. */
Status records_key_column(Arena *arena, const RecordShape *shape, const Record *const records[],
                          size_t count, const Type *type, const Vector **out);
