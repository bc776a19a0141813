/* DataFu's functions that go through a bag in order, and number its tuples or their sessions. */
#include <errno.h>

#include "exec/expr/bag_writer.h"
#include "exec/functions/cast.h"
#include "exec/functions/catalog.h"
#include "exec/functions/expansion.h"
#include "exec/functions/lists.h"
#include "exec/types/period.h"
#include "exec/vector/bag.h"

/* One walk through a column of bags. `call` has the arena of the current piece. */
typedef struct Walk {
    Call call;
    const Span *spans;
    uint32_t row, position; /* of the last tuple */
    int64_t last_time;      /* for sessions */
    uint64_t id[2];
} Walk;

static void step(Walk *walk, uint32_t row)
{
    walk->position = row == walk->row ? walk->position + 1 : 0;
    walk->row = row;
}

typedef Status (*FieldMaker)(Walk *walk, const BagPiece *piece, Vector *field);

/* Gives every tuple one more field. */
static Status extend_bags(Walk *walk, const Vector *bags, FieldMaker make, Vector *out)
{
    const Type *tuple = out->type->element;
    size_t last = tuple->width - 1;
    BagCursor *cursor;
    BagWriter *writer;
    Vector *result;
    TRY(bag_cursor_open(walk->call.arena, bags, &cursor));
    TRY(bag_writer_open(walk->call.cx, walk->call.arena, out->type, out->count,
                        bags_are_large(bags), &writer));
    for (;;) {
        BagPiece piece;
        Batch *tuples;
        Vector *field;
        TRY(bag_cursor_next(cursor, &piece, walk->call.err));
        if (piece.count == 0)
            break;
        walk->call.arena = piece.arena;
        NEED(tuples = batch_new(piece.arena, tuple, piece.count, nullptr, nullptr));
        memcpy(tuples->columns, piece.tuples->children, last * sizeof *tuples->columns);
        NEED(tuples->columns[last] = field =
                 vector_new(piece.arena, tuple->fields[last].type, piece.count));
        TRY(make(walk, &piece, field));
        TRY(bag_writer_add(writer, tuples, piece.owners));
    }
    TRY(bag_writer_finish(writer, &result));
    result->nulls = out->nulls;
    *out = *result;
    return STATUS_OK;
}

static Status bind_extension(const Binder *binder, Expr *call, Field field, int64_t setting)
{
    const Expr *bag = call->args.items[0];
    TRY(bag_needs_schema(binder, call, bag));
    NEED(call->bound = arena_copy(binder->arena, &setting, sizeof setting));
    if (call->function->result == TYPE_BAG)
        NEED(call->type = type_bag(binder->arena,
                                   type_with_field(binder->arena, bag->type->element, field)));
    return STATUS_OK;
}

/* ---- Enumerate ---- */

static Status bind_enumerate(const Binder *binder, Expr *call)
{
    int64_t first = 0;
    TRY(constructor_integer(binder, call, 0, &first));
    return bind_extension(binder, call, (Field){"i", type_of(TYPE_LONG)}, first);
}

static Status number_up(Walk *walk, const BagPiece *piece, Vector *field)
{
    uint64_t first = *(const uint64_t *)walk->call.expr->bound, *numbers = field->values;
    for (size_t i = 0; i < piece->count; i++) {
        step(walk, piece->owners[i]);
        numbers[i] = first + walk->position;
    }
    return STATUS_OK;
}

static Status number_down(Walk *walk, const BagPiece *piece, Vector *field)
{
    uint64_t last = *(const uint64_t *)walk->call.expr->bound, *numbers = field->values;
    for (size_t i = 0; i < piece->count; i++) {
        step(walk, piece->owners[i]);
        numbers[i] = last + (walk->spans[walk->row].count - 1 - walk->position);
    }
    return STATUS_OK;
}

static Status enumerate(Call *call, const Vector *const args[], Vector *out)
{
    return extend_bags(&(Walk){.call = *call, .row = NO_ROW}, args[0], number_up, out);
}

static Status enumerate_down(Call *call, const Vector *const args[], Vector *out)
{
    Walk walk = {.call = *call, .spans = args[0]->values, .row = NO_ROW};
    return extend_bags(&walk, args[0], number_down, out);
}

/* ---- Sessions ---- */

static Status bind_sessions(const Binder *binder, Expr *call)
{
    const char *given = call->constructor_args.count ? call->constructor_args.items[0] : "", *text;
    Period gap;
    NEED(text = arena_printf(binder->arena, "PT%s", given));
    if (!*given || !period_parse(str_of(text), &gap))
        return FAIL(binder->err, "%s is defined with the gap that ends a session, such as '30m'",
                    call->function->name);
    TRY(bind_extension(binder, call, (Field){"session_id", type_of(TYPE_CHARARRAY)}, gap.millis));
    TypeKind kind = call->args.items[0]->type->element->fields[0].type->kind;
    if (kind != TYPE_LONG && kind != TYPE_CHARARRAY && kind != TYPE_DATETIME)
        return FAIL(binder->err,
                    "the first field of %s's bag is a time: a long, a datetime or ISO text, not %s",
                    call->function->name, kind_name(kind));
    return STATUS_OK;
}

/* Marks each tuple that starts a session. */
static Status find_starts(Walk *walk, const BagPiece *piece, uint8_t **starts)
{
    Call *call = &walk->call;
    const Vector *times = piece->tuples->children[0];
    if (times->type->kind == TYPE_CHARARRAY)
        TRY(cast_vector(call, times, type_of(TYPE_DATETIME), &times));
    TRY(cast_vector(call, times, type_of(TYPE_LONG), &times));
    NEED(*starts = arena_alloc(call->arena, piece->count));
    for (size_t i = 0; i < piece->count; i++) {
        int64_t time = ((const int64_t *)times->values)[i];
        step(walk, piece->owners[i]);
        if (vector_is_null(times, i))
            return FAIL(call->err, "%s met a time that is null or not a time",
                        call->expr->function->name);
        if (walk->position && time < walk->last_time)
            return FAIL(call->err, "%s needs its bag in order of time; use a nested ORDER",
                        call->expr->function->name);
        (*starts)[i] = !walk->position || (uint64_t)time - (uint64_t)walk->last_time >
                                              *(const uint64_t *)call->expr->bound;
        walk->last_time = time;
    }
    return STATUS_OK;
}

enum { UUID_LENGTH = 36 };

static uint64_t scramble(uint64_t word)
{
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 29) * 0xD6E8FEB86659FD93U;
    return word ^ word >> 32;
}

/* A version 4 UUID, from two counters that started at random. */
static Str write_uuid(char *to, const uint64_t id[2])
{
    uint64_t high = (scramble(id[0]) & ~0xF000ULL) | 0x4000,
             low = scramble(id[1]) >> 2 | 1ULL << 63;
    char *next = to;
    for (int digit = 0; digit < 32; digit++) {
        if (digit >= 8 && digit <= 20 && digit % 4 == 0)
            *next++ = '-';
        *next++ = "0123456789abcdef"[(digit < 16 ? high : low) >> (60 - digit % 16 * 4) & 15];
    }
    return (Str){to, UUID_LENGTH};
}

static Status name_sessions(Walk *walk, const BagPiece *piece, Vector *field)
{
    uint8_t *starts;
    Str *ids = field->values;
    TRY(find_starts(walk, piece, &starts));
    for (size_t i = 0; i < piece->count; i++) {
        char *text;
        if (i && !starts[i]) {
            ids[i] = ids[i - 1];
            continue;
        }
        walk->id[0] += starts[i];
        walk->id[1] += starts[i];
        NEED(text = arena_alloc(piece->arena, UUID_LENGTH));
        ids[i] = write_uuid(text, walk->id);
    }
    field->is_ascii = true;
    return STATUS_OK;
}

static Status sessionize(Call *call, const Vector *const args[], Vector *out)
{
    Walk walk = {.call = *call, .row = NO_ROW};
    if (!context_random(call->cx, walk.id, sizeof walk.id))
        return FAIL_IO(call->err, errno, "cannot make a session's id");
    return extend_bags(&walk, args[0], name_sessions, out);
}

static Status count_sessions(Call *call, const Vector *const args[], Vector *out)
{
    Walk walk = {.call = *call, .row = NO_ROW};
    int64_t *counts = memset(out->values, 0, out->count * sizeof *counts);
    BagCursor *cursor;
    TRY(bag_cursor_open(call->arena, args[0], &cursor));
    for (;;) {
        BagPiece piece;
        uint8_t *starts;
        TRY(bag_cursor_next(cursor, &piece, call->err));
        if (piece.count == 0)
            return STATUS_OK;
        walk.call.arena = piece.arena;
        TRY(find_starts(&walk, &piece, &starts));
        for (size_t i = 0; i < piece.count; i++)
            counts[piece.owners[i]] += starts[i];
    }
}

#define SESSIONS "datafu.pig.sessions"

static const Function functions[] = {
    {.name = "Enumerate",
     .package = DATAFU_BAGS,
     .args = {TYPE_BAG},
     .result = TYPE_BAG,
     .bind = bind_enumerate,
     .run = enumerate,
     .summary = "Adds to each tuple its position `i`, from 0 or from the number given in DEFINE."},
    {.name = "ReverseEnumerate",
     .package = DATAFU_BAGS,
     .args = {TYPE_BAG},
     .result = TYPE_BAG,
     .bind = bind_enumerate,
     .run = enumerate_down,
     .summary = "As Enumerate, counting from the end."},
    {.name = "Sessionize",
     .package = SESSIONS,
     .args = {TYPE_BAG},
     .result = TYPE_BAG,
     .flags = FUNCTION_VOLATILE | FUNCTION_MAY_FAIL,
     .bind = bind_sessions,
     .run = sessionize,
     .summary = "Adds a `session_id` to tuples that are in order of their first field, a time. A "
                "gap longer than the one given in DEFINE, such as '30m', starts a new session."},
    {.name = "SessionCount",
     .package = SESSIONS,
     .args = {TYPE_BAG},
     .result = TYPE_LONG,
     .flags = FUNCTION_MAY_FAIL,
     .bind = bind_sessions,
     .run = count_sessions,
     .summary = "The number of sessions that Sessionize would find."},
};

const FunctionFamily numbering_functions = {.title = "Tuples, bags and maps",
                                            FAMILY_ROWS(functions)};
