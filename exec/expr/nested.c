/* The nested operators, and aggregates over bags. Each works on the tuples of all the bags of a
 * batch together, a piece at a time. */
#include "exec/expr/bag_order.h"
#include "exec/expr/bag_writer.h"
#include "exec/expr/evaluator.h"
#include "exec/expr/generate.h"

/* Also where long work on bags is cancelled. */
static Status next_piece(Context *cx, BagCursor *cursor, BagPiece *piece)
{
    TRY(context_check(cx));
    return bag_cursor_next(cursor, piece, cx->err);
}

/* Takes rows into the bags that a nested operator makes. */
typedef struct {
    RowSink sink;
    BagWriter *writer;
    const uint32_t *owners; /* the bag of each input row; nullptr if that is the row's own number */
} BagSink;

static Status take_tuples(RowSink *sink, Batch *rows, const uint32_t *origins)
{
    const BagSink *bags = (const BagSink *)sink;
    if (!origins || !bags->owners)
        return bag_writer_add(bags->writer, rows, origins ? origins : bags->owners);
    uint32_t *restrict owners;
    NEED(owners = ARENA_ARRAY(rows->arena, uint32_t, rows->count));
    for (size_t i = 0; i < rows->count; i++)
        owners[i] = bags->owners[origins[i]];
    return bag_writer_add(bags->writer, rows, owners);
}

static Status sink_open(Context *cx, const Type *type, Batch *batch, bool is_stored, BagSink *sink)
{
    *sink = (BagSink){.sink = {.take = take_tuples, .most = is_stored ? BATCH_ROWS : 0}};
    return bag_writer_open(cx, batch->arena, type, batch->count, is_stored, &sink->writer);
}

static Status sink_finish(BagSink *sink, const Vector **out)
{
    Vector *bags;
    TRY(bag_writer_finish(sink->writer, &bags));
    *out = bags;
    return STATUS_OK;
}

static Status generator_of(Context *cx, const Expr *expr, const Generator **generator)
{
    Site *site;
    TRY(site_of(cx, expr, &site));
    if (!site->state) {
        bool crosses = expr->kind == EXPR_BAG_CROSS;
        GeneratedList items = expr->generated;
        for (size_t i = 0; crosses && i < expr->args.count; i++)
            TRY(LIST_PUSH(cx->lasting, &items, (Generated){expr->args.items[i], true}));
        NEED(site->state = (void *)generator_new(cx->lasting, items, expr->type->element,
                                                 crosses ? GENERATE_CROSS : GENERATE_LAZILY));
    }
    *generator = site->state;
    return STATUS_OK;
}

static Status transform_piece(Context *cx, const Expr *expr, Batch *tuples, BagSink *sink)
{
    if (expr->kind == EXPR_BAG_FILTER) {
        Batch *kept;
        TRY(expr_filter(cx, expr->condition, tuples, &kept));
        return kept->count ? take_tuples(&sink->sink, kept, kept->rows) : STATUS_OK;
    }
    const Generator *generator;
    TRY(generator_of(cx, expr, &generator));
    return generator_run(cx, generator, tuples->arena, tuples, &sink->sink);
}

/* FILTER and FOREACH. */
static Status transform(Context *cx, const Expr *expr, Batch *batch, const Vector *bags,
                        const Vector **out)
{
    BagSink sink;
    BagCursor *cursor;
    TRY(sink_open(cx, expr->type, batch, bags_are_large(bags), &sink));
    TRY(bag_cursor_open(batch->arena, bags, &cursor));
    for (;;) {
        BagPiece piece;
        Batch *tuples;
        TRY(next_piece(cx, cursor, &piece));
        if (piece.count == 0)
            return sink_finish(&sink, out);
        NEED(tuples = batch_of_piece(batch, &piece));
        sink.owners = piece.owners;
        TRY(transform_piece(cx, expr, tuples, &sink));
    }
}

/* True if its tuples are just some columns of those in its argument. */
static bool picks_columns(const Expr *expr)
{
    for (size_t i = 0; i < expr->generated.count; i++)
        if (expr->generated.items[i].flatten || expr->generated.items[i].expr->kind != EXPR_COLUMN)
            return false;
    return !type_is_open(expr->type->element) && !type_is_open(expr->args.items[0]->type->element);
}

static Status project(Context *cx, const Expr *expr, Batch *batch, const Vector *bags,
                      const Vector **out)
{
    Vector *result, *tuples;
    if (bags->stored || !picks_columns(expr)) {
        TRY(transform(cx, expr, batch, bags, out));
        NEED(*out = result = arena_copy(batch->arena, *out, sizeof **out));
        result->nulls = bags->nulls;
        return STATUS_OK;
    }
    const Vector *whole = bags->children[0];
    NEED(tuples = vector_new(batch->arena, expr->type->element, whole->count));
    for (size_t i = 0; i < expr->generated.count; i++)
        tuples->children[i] = whole->children[expr->generated.items[i].expr->index];
    NEED(*out = result = arena_copy(batch->arena, bags, sizeof *bags));
    NEED(result->children = ARENA_NEW(batch->arena, const Vector *));
    result->type = expr->type;
    result->children[0] = tuples;
    return STATUS_OK;
}

static Status cross(Context *cx, const Expr *expr, Batch *batch, const Vector **out)
{
    /* A product can be far larger than its factors, so a large one is stored too. */
    enum { LARGEST_IN_MEMORY = 1 << 18 };
    const Vector **factors;
    NEED(factors = ARENA_ARRAY(batch->arena, const Vector *, expr->args.count));
    TRY(expr_eval_all(cx, expr->args, batch, factors));
    double total = 0;
    bool is_stored = false;
    for (size_t row = 0; row < batch->count; row++) {
        double product = 1;
        for (size_t i = 0; i < expr->args.count; i++) {
            const Span *spans = factors[i]->values;
            product *= vector_is_null(factors[i], row) ? 0 : spans[row].count;
            is_stored |= factors[i]->stored != nullptr;
        }
        total += product;
    }
    const Generator *generator;
    BagSink sink;
    TRY(generator_of(cx, expr, &generator));
    TRY(sink_open(cx, expr->type, batch, is_stored || (cx->spill && total > LARGEST_IN_MEMORY),
                  &sink));
    TRY(generator_run(cx, generator, batch->arena, batch, &sink.sink));
    return sink_finish(&sink, out);
}

static Status eval_limits(Context *cx, const Expr *expr, Batch *batch, const Vector *bags,
                          const Vector **limits)
{
    TRY(expr_eval(cx, expr->args.items[1], batch, limits));
    const int64_t *most = (*limits)->values;
    const Span *spans = bags->values;
    for (size_t i = 0; i < batch->count; i++) {
        bool is_null = vector_is_null(*limits, i);
        if ((is_null || most[i] < 0) && !vector_is_null(bags, i) && spans[i].count)
            return FAIL(cx->err, "the number of tuples for a nested LIMIT is %s",
                        is_null ? "null" : "negative");
    }
    return STATUS_OK;
}

static Status limit(Arena *arena, const Vector *bags, const Vector *limits, const Vector **out)
{
    Vector *result;
    Span *to;
    NEED(*out = result = arena_copy(arena, bags, sizeof *bags));
    NEED(result->values = to = ARENA_ARRAY(arena, Span, bags->count));
    result->nulls = nullptr;
    result->is_constant = false;
    const Span *from = bags->values;
    const uint64_t *most = limits->values;
    for (size_t i = 0; i < bags->count; i++)
        to[i] = vector_is_null(bags, i)
                    ? (Span){}
                    : (Span){from[i].start, (uint32_t)min_size(from[i].count, most[i])};
    return STATUS_OK;
}

Status eval_nested(Context *cx, const Expr *expr, Batch *batch, const Vector **out)
{
    if (expr->kind == EXPR_BAG_CROSS)
        return cross(cx, expr, batch, out);
    const Vector *bags, *limits = nullptr;
    TRY(expr_eval(cx, expr->args.items[0], batch, &bags));
    if (expr->args.count > 1)
        TRY(eval_limits(cx, expr, batch, bags, &limits));
    switch (expr->kind) {
    case EXPR_BAG_PROJECT:
        return project(cx, expr, batch, bags, out);
    case EXPR_BAG_ORDER:
        return bags_order(cx, expr, batch, bags, limits, out);
    case EXPR_BAG_LIMIT:
        return limit(batch->arena, bags, limits, out);
    case EXPR_BAG_DISTINCT:
        return bags_distinct(cx, batch->arena, bags, out);
    default:
        return transform(cx, expr, batch, bags, out);
    }
}

static Status copy_bag(Context *cx, Arena *arena, const Vector *bag, uint32_t owner, BagSink *sink)
{
    BagCursor *cursor;
    NEED(bag);
    TRY(bag_cursor_open(arena, bag, &cursor));
    for (;;) {
        BagPiece piece;
        Batch *tuples;
        TRY(next_piece(cx, cursor, &piece));
        if (piece.count == 0)
            return STATUS_OK;
        NEED(tuples = batch_of_tuples(piece.arena, piece.tuples));
        sink->owners = &owner;
        TRY(take_tuples(&sink->sink, tuples, piece.owners));
    }
}

Status bags_interleave(Context *cx, Batch *batch, const Vector *const sides[2],
                       uint32_t *const rows[2], const Vector **out)
{
    BagSink sink;
    Arena *scratch;
    NEED(scratch = arena_child(batch->arena));
    TRY(sink_open(cx, sides[0]->type, batch, true, &sink));
    size_t next[2] = {0, 0};
    for (uint32_t row = 0; row < batch->count; row++) {
        for (size_t side = 0; side < 2; side++) {
            if (next[side] == sides[side]->count || rows[side][next[side]] != row)
                continue;
            arena_reset(scratch);
            TRY(copy_bag(cx, scratch, vector_slice(scratch, sides[side], next[side]++, 1), row,
                         &sink));
        }
    }
    return sink_finish(&sink, out);
}

/* What an aggregate reads of a piece. `field` is its first field, if that has to be computed. */
static Status aggregate_input(Call *call, Batch *batch, const Expr *field, const BagPiece *piece,
                              const Vector **input)
{
    AggregateInput reads = call->expr->function->aggregate->reads;
    const Type *tuple = piece->tuples->type;
    if (field) {
        Batch *tuples;
        NEED(tuples = batch_of_piece(batch, piece));
        return expr_eval(call->cx, field, tuples, input);
    }
    *input = piece->tuples;
    if (reads == READS_FIRST_FIELD)
        NEED(*input = tuple->width || tuple->element
                          ? tuples_field(piece->arena, piece->tuples, 0)
                          : vector_of_nulls(piece->arena, type_of(TYPE_ANY), piece->count));
    return STATUS_OK;
}

static Status update_states(Call *call, Batch *batch, const Vector *bags, const Expr *field,
                            const States *states)
{
    BagCursor *cursor;
    TRY(bag_cursor_open_brief(batch->arena, bags, BATCH_ROWS, false, &cursor));
    for (;;) {
        BagPiece piece;
        TRY(next_piece(call->cx, cursor, &piece));
        if (piece.count == 0)
            return STATUS_OK;
        const Vector *input;
        char **rows;
        TRY(aggregate_input(call, batch, field, &piece, &input));
        NEED(rows = ARENA_ARRAY(piece.arena, char *, piece.count));
        for (size_t i = 0; i < piece.count; i++)
            rows[i] = states->rows[piece.owners[i]];
        call->arena = piece.arena;
        TRY(call->expr->function->aggregate->update(
            call, &(States){.rows = rows, .count = piece.count, .blobs = states->blobs}, input));
    }
}

/* For an aggregate that reads nothing, the spans say it all. */
static Status count_tuples(Call *call, const Vector *bags, const States *states)
{
    const Aggregate *aggregate = call->expr->function->aggregate;
    char **rows;
    NEED(rows = ARENA_ARRAY(call->arena, char *, BATCH_ROWS));
    States some = {.rows = rows, .blobs = states->blobs};
    for (size_t i = 0; i < bags->count; i++) {
        size_t size = vector_is_null(bags, i) ? 0 : ((const Span *)bags->values)[i].count;
        for (size_t j = 0; j < size; j++) {
            rows[some.count++] = states->rows[i];
            if (some.count == BATCH_ROWS) {
                TRY(aggregate->update(call, &some, nullptr));
                some.count = 0;
            }
        }
    }
    return aggregate->update(call, &some, nullptr);
}

Status eval_aggregate(Call *call, Batch *batch, Vector *out)
{
    const Aggregate *aggregate = call->expr->function->aggregate;
    const Expr *source = call->expr->args.items[0], *field = nullptr;
    const Vector *bags;
    if (source->kind == EXPR_BAG_PROJECT && aggregate->reads == READS_FIRST_FIELD &&
        source->type->element->width && !source->generated.items[0].flatten) {
        /* Reading `bag.x` straight from `bag` saves storing it. */
        TRY(expr_eval(call->cx, source->args.items[0], batch, &bags));
        field = bags->stored ? source->generated.items[0].expr : nullptr;
    }
    if (!field)
        TRY(expr_eval(call->cx, source, batch, &bags));

    char **rows, *memory;
    NEED(rows = ARENA_ARRAY(batch->arena, char *, batch->count));
    NEED(memory = arena_zeroed(batch->arena, batch->count * aggregate->state_size));
    for (size_t i = 0; i < batch->count; i++)
        rows[i] = memory + i * aggregate->state_size;
    States states = {.rows = rows, .count = batch->count, .blobs = batch->arena};
    TRY(aggregate->reads == READS_NOTHING ? count_tuples(call, bags, &states)
                                          : update_states(call, batch, bags, field, &states));
    call->arena = batch->arena;
    TRY(aggregate->finish(call, &states, out));
    return vector_add_nulls(batch->arena, out, bags->nulls);
}
