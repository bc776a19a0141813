/* Turns a function of one row into a Kernel named after it: `size` gives `size_vector`. A row
 * function sees no null argument. In and Out are the C types of the vectors' values. */
#pragma once

#include "exec/base/cpu.h"
#include "exec/expr/function.h"
#include "exec/types/zone.h"

/* Packs the texts of a column into an arena. `(TextWriter){.arena = arena}` is ready. */
typedef struct {
    Arena *arena;
    char *next, *end;
} TextWriter;

char *text_writer_grow(TextWriter *writer, size_t most);

/* Room for one text of at most `most` bytes, and PADDING beyond it that may be overwritten. nullptr
 * when out of memory. */
static inline char *text_begin(TextWriter *writer, size_t most)
{
    if (LIKELY(most < (size_t)(writer->end - writer->next)))
        return writer->next;
    return text_writer_grow(writer, most);
}

/* The text from the last text_begin up to `end`. */
static inline Str text_end(TextWriter *writer, char *end)
{
    Str text = {writer->next, (size_t)(end - writer->next)};
    writer->next = end;
    return text;
}

static inline Status text_copy(TextWriter *writer, Str text, Str *out)
{
    char *room;
    NEED(room = text_begin(writer, text.len));
    if (text.len)
        memcpy(room, text.bytes, text.len);
    *out = text_end(writer, room + text.len);
    return STATUS_OK;
}

/* What a checked row function works with. */
typedef struct {
    Call *call;
    const Vector *const *args;
    Vector *out;
    size_t index; /* of the row */
    TextWriter text;
    Buffer scratch; /* for a text whose size is not known ahead; see row_take_scratch */
    bool owns_nulls;
} Row;

static inline Row row_open(Call *call, const Vector *const args[], Vector *out)
{
    return (Row){.call = call,
                 .args = args,
                 .out = out,
                 .text = {.arena = call->arena},
                 .scratch = {.budget = call->arena->budget}};
}

/* Frees the scratch buffer and passes `status` on. */
Status row_close(Row *row, Status status);

/* Makes this row's result null: `return row_null(row);` */
Status row_null(Row *row);

/* Moves what is in `scratch` to the arena, and empties it. */
Status row_take_scratch(Row *row, Str *out);

/* A text of the data as a message shows it, for "%.*s": its first hundred bytes or so. */
Str text_shown(Str text);

/* FAIL, for an argument that ends the job. If that lies in an input, the scan says where. */
#define FAIL_ON(call, text, ...)                                                                   \
    ((call)->cx->culprit = (text).bytes, FAIL((call)->err, __VA_ARGS__))

/* The job's time zone, which each thread looks up when it first needs it. */
static inline Status call_default_zone(Call *call, const Zone **zone)
{
    Context *cx = call->cx;
    if (UNLIKELY(!cx->default_zone))
        TRY(zone_default(cx->lasting, cx->settings, &cx->default_zone, call->err));
    *zone = cx->default_zone;
    return STATUS_OK;
}

#define KERNEL_ARGUMENT(In, position) ((const In *)args[position]->values)[i]

/* `Out row(In...)` neither fails nor gives null. */
#define PLAIN_KERNEL(row, Out, ...)                                                                \
    static Status row##_vector(Call *call, const Vector *const args[], Vector *out)                \
    {                                                                                              \
        Out *restrict results = out->values;                                                       \
        const uint8_t *nulls = out->nulls;                                                         \
        (void)call;                                                                                \
        for (size_t i = 0, count = out->count; i < count; i++)                                     \
            if (!nulls || !nulls[i])                                                               \
                results[i] = row(__VA_ARGS__);                                                     \
        return STATUS_OK;                                                                          \
    }

#define UNARY_KERNEL(row, A, Out) PLAIN_KERNEL(row, Out, KERNEL_ARGUMENT(A, 0))
#define BINARY_KERNEL(row, A, B, Out)                                                              \
    PLAIN_KERNEL(row, Out, KERNEL_ARGUMENT(A, 0), KERNEL_ARGUMENT(B, 1))

/* `Status row(Row *, In..., Out *)` may fail, give null, and write text. */
#define CHECKED_KERNEL(row, Out, ...)                                                              \
    static Status row##_vector(Call *call, const Vector *const args[], Vector *out)                \
    {                                                                                              \
        Row current = row_open(call, args, out);                                                   \
        Out *results = out->values;                                                                \
        const uint8_t *nulls = out->nulls;                                                         \
        Status status = STATUS_OK;                                                                 \
        for (size_t i = 0, count = out->count; i < count && status == STATUS_OK; i++) {            \
            current.index = i;                                                                     \
            if (!nulls || !nulls[i])                                                               \
                status = row(&current, __VA_ARGS__, &results[i]);                                  \
        }                                                                                          \
        return row_close(&current, status);                                                        \
    }

#define UNARY_CHECKED_KERNEL(row, A, Out) CHECKED_KERNEL(row, Out, KERNEL_ARGUMENT(A, 0))
#define BINARY_CHECKED_KERNEL(row, A, B, Out)                                                      \
    CHECKED_KERNEL(row, Out, KERNEL_ARGUMENT(A, 0), KERNEL_ARGUMENT(B, 1))
#define TERNARY_CHECKED_KERNEL(row, A, B, C, Out)                                                  \
    CHECKED_KERNEL(row, Out, KERNEL_ARGUMENT(A, 0), KERNEL_ARGUMENT(B, 1), KERNEL_ARGUMENT(C, 2))

/* Makes the Kernel `name_vector` of `void name_loop(args, out)`, which is ALWAYS_INLINE, compiled
 * once for each instruction set. */
#define WIDE_KERNEL(name)                                                                          \
    static ALWAYS_INLINE void name##_wide_loop(const Vector *const args[], Vector *out)            \
    {                                                                                              \
        name##_loop(args, out);                                                                    \
    }                                                                                              \
    FOR_EACH_CPU(name##_wide, (const Vector *const args[], Vector *out), (args, out))              \
    static Status name##_vector(Call *call, const Vector *const args[], Vector *out)               \
    {                                                                                              \
        (void)call;                                                                                \
        name##_wide(args, out);                                                                    \
        return STATUS_OK;                                                                          \
    }

/* `Out row(In...)` is harmless on any bits, so it runs on null rows too and the loop vectorises. */
#define UNARY_DENSE_KERNEL(row, A, Out)                                                            \
    static ALWAYS_INLINE void row##_loop(const Vector *const args[], Vector *out)                  \
    {                                                                                              \
        const A *a = args[0]->values;                                                              \
        Out *restrict results = out->values;                                                       \
        for (size_t i = 0, count = out->count; i < count; i++)                                     \
            results[i] = row(a[i]);                                                                \
    }                                                                                              \
    WIDE_KERNEL(row)

#define BINARY_DENSE_KERNEL(row, A, B, Out)                                                        \
    static ALWAYS_INLINE void row##_loop(const Vector *const args[], Vector *out)                  \
    {                                                                                              \
        const A *a = args[0]->values;                                                              \
        const B *b = args[1]->values;                                                              \
        Out *restrict results = out->values;                                                       \
        for (size_t i = 0, count = out->count; i < count; i++)                                     \
            results[i] = row(a[i], b[i]);                                                          \
    }                                                                                              \
    WIDE_KERNEL(row)
