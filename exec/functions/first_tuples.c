#include "exec/functions/first_tuples.h"

#include "exec/expr/record_shape.h"
#include "exec/functions/aggregate.h"
#include "exec/records/sort.h"

/* What writing a record may overwrite after it. */
enum { SLACK = 32 };

typedef struct {
    const RecordShape *shape;
    size_t limit;
} Choice;

/* Records are added to the blob until it has twice the limit, and then it is cut down. With a limit
 * of one, each new leader takes the place of the last. */
typedef struct {
    StateBlob blob;
    uint64_t bar; /* once it was cut: the first word of the last record that was kept, inverted */
    uint32_t count;
    uint32_t last_kept; /* 1 + where that record is */
} Leaders;

typedef struct {
    Sorter *sorter;
    const Record **records;
    Buffer copy;
} Workspace;

static inline size_t limit_of(const Call *call)
{
    return ((const Choice *)call->expr->bound)->limit;
}

static void free_copy(void *copy)
{
    buffer_free(copy);
}

static Status open_workspace(Call *call)
{
    Arena *arena = call->cx->lasting;
    size_t most = 2 * limit_of(call);
    Workspace *space = ARENA_NEW(arena, Workspace);
    NEED(space);
    NEED(space->sorter = sorter_new(arena, most));
    NEED(space->records = ARENA_ARRAY(arena, const Record *, most));
    space->copy.budget = arena->budget;
    call->state = space;
    return arena_defer(arena, free_copy, &space->copy);
}

/* Points to the first records in order, and returns how many there are. `out` has room for all. */
static size_t choose(const Call *call, const Leaders *leaders, const char *bytes,
                     const Record **out)
{
    size_t count = leaders->count, kept = min_size(count, limit_of(call));
    for (size_t i = 0; i < count; bytes += record_size(out[i++]))
        out[i] = (const Record *)bytes;
    sorter_sort(((const Workspace *)call->state)->sorter, out, count, kept);
    return kept;
}

static Status cut_down(const Call *call, Leaders *leaders)
{
    Workspace *space = call->state;
    space->copy.len = 0;
    buffer_append(&space->copy, state_blob_view(&leaders->blob));
    TRY(buffer_status(&space->copy));
    leaders->count = (uint32_t)choose(call, leaders, space->copy.bytes, space->records);
    char *to = leaders->blob.bytes;
    for (size_t i = 0; i < leaders->count; i++) {
        leaders->last_kept = 1 + (uint32_t)(to - leaders->blob.bytes);
        to = str_copy_padded(
            to, (Str){(const char *)space->records[i], record_size(space->records[i])});
    }
    leaders->blob.len = (uint32_t)(to - leaders->blob.bytes);
    leaders->bar = ~record_word(space->records[leaders->count - 1], 0);
    return STATUS_OK;
}

static inline bool may_lead(const Leaders *leaders, const Record *key)
{
    uint64_t height = ~record_word(key, 0);
    if (height != leaders->bar || !leaders->last_kept)
        return height >= leaders->bar;
    return record_compare(key, (const Record *)(leaders->blob.bytes + leaders->last_kept - 1)) < 0;
}

/* Room for one more record, which the caller writes before it calls `settle`. */
static inline Status make_room(const Call *call, Arena *blobs, Leaders *leaders, size_t size,
                               char **to)
{
    StateBlob *blob = &leaders->blob;
    if (limit_of(call) == 1)
        blob->len = leaders->count = 0;
    size_t needed = blob->len + size;
    if (needed + SLACK > blob->capacity) {
        size_t capacity = max_size(needed + SLACK, 2 * (size_t)blob->capacity);
        char *bytes = capacity > UINT32_MAX ? nullptr : arena_alloc(blobs, capacity);
        NEED(bytes);
        str_copy_padded(bytes, state_blob_view(blob));
        blob->bytes = bytes;
        blob->capacity = (uint32_t)capacity;
    }
    *to = blob->bytes + blob->len;
    blob->len = (uint32_t)needed;
    return STATUS_OK;
}

static inline Status settle(const Call *call, Leaders *leaders, const Record *added)
{
    if (limit_of(call) == 1) {
        leaders->bar = ~record_word(added, 0);
        leaders->last_kept = 1;
    }
    return ++leaders->count == 2 * limit_of(call) ? cut_down(call, leaders) : STATUS_OK;
}

static inline void prefetch_blob(const Leaders *leaders)
{
    Str held = state_blob_view(&leaders->blob);
    __builtin_prefetch(held.bytes, 1);
    __builtin_prefetch(held.bytes + held.len / 2, 1);
    __builtin_prefetch(held.bytes + held.len + SLACK, 1);
}

static Status update(Call *call, const States *states, const Vector *input)
{
    const RecordShape *shape = ((const Choice *)call->expr->bound)->shape;
    Batch *tuples = batch_of_tuples(call->arena, input);
    uint32_t *rows = ARENA_ARRAY(call->arena, uint32_t, states->count);
    Keys keys;
    NEED(tuples);
    NEED(rows);
    if (!call->state)
        TRY(open_workspace(call));
    TRY(shape_keys(call->cx, shape, tuples, &keys));

    size_t count = 0;
    for (uint32_t i = 0; i < keys.count; i++) {
        rows[count] = i;
        count += ~record_word(keys.items[i], 0) >= STATE(const Leaders, states, i)->bar;
    }
    for (size_t i = 0; i < count; i++)
        prefetch_blob(STATE(const Leaders, states, rows[i]));
    Bodies bodies;
    NEED(tuples = batch_select(call->arena, tuples, rows, count));
    TRY(count ? shape_bodies(call->cx, shape, tuples, &bodies) : STATUS_OK);
    for (size_t i = 0; i < count; i++) {
        Leaders *leaders = STATE(Leaders, states, rows[i]);
        const Record *key = keys.items[rows[i]];
        char *to;
        if (!may_lead(leaders, key))
            continue;
        TRY(make_room(call, states->blobs, leaders, record_size_for(shape, key, &bodies, i), &to));
        record_put((Record *)to, shape, key, &bodies, i);
        TRY(settle(call, leaders, key));
    }
    return STATUS_OK;
}

static void prefetch_blobs(const States *states)
{
    for (size_t i = 0; i < states->count; i++)
        prefetch_blob(STATE(const Leaders, states, i));
}

static Status merge(Call *call, const States *into, const States *from)
{
    if (!call->state)
        TRY(open_workspace(call));
    prefetch_blobs(into);
    prefetch_blobs(from);
    for (size_t i = 0; i < into->count; i++) {
        Leaders *leaders = STATE(Leaders, into, i);
        Str rest = state_blob_view(&STATE(const Leaders, from, i)->blob);
        for (size_t size; rest.len; rest = str_slice(rest, size, rest.len)) {
            char *to;
            size = record_size((const Record *)rest.bytes);
            if (!may_lead(leaders, (const Record *)rest.bytes))
                continue;
            TRY(make_room(call, into->blobs, leaders, size, &to));
            str_copy_padded(to, str_slice(rest, 0, size));
            TRY(settle(call, leaders, (const Record *)rest.bytes));
        }
    }
    return STATUS_OK;
}

static Status finish(Call *call, const States *states, Vector *out)
{
    size_t most = 0, total = 0;
    if (!call->state)
        TRY(open_workspace(call));
    prefetch_blobs(states);
    for (size_t i = 0; i < states->count; i++)
        most += STATE(const Leaders, states, i)->count;
    const Record **records = ARENA_ARRAY(call->arena, const Record *, most);
    NEED(records);
    for (size_t i = 0; i < states->count; i++) {
        const Leaders *leaders = STATE(const Leaders, states, i);
        size_t count = choose(call, leaders, leaders->blob.bytes, records + total);
        ((Span *)out->values)[i] = (Span){(uint32_t)total, (uint32_t)count};
        total += count;
    }
    Batch *tuples =
        records_batch(call->arena, ((const Choice *)call->expr->bound)->shape, records, total);
    NEED(tuples);
    return batch_tuples(call->cx, tuples, &out->children[0]);
}

const Expr *first_tuples_call(Arena *arena, const Expr *bag, SortKeyList keys, size_t limit)
{
    static const Aggregate steps = {READS_TUPLE, sizeof(Leaders), true, update, merge, finish};
    static const Function function = {
        .name = "top-k", .args = {TYPE_BAG}, .result = TYPE_BAG, .aggregate = &steps};
    Choice choice = {shape_of_rows(arena, bag->type->element, keys), limit};
    Expr *call = expr_new(arena, EXPR_CALL, bag->type, &bag, 1);
    if (!call || !choice.shape || !(call->bound = arena_copy(arena, &choice, sizeof choice)))
        return nullptr;
    call->function = &function;
    call->at = bag->at;
    return call;
}
