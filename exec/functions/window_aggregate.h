/* An aggregate over a window that slides through each bag, in time that does not grow with it. */
#pragma once

#include "exec/expr/function.h"

/* How many tuples a window takes in before and after its own; SIZE_MAX for all. */
typedef struct {
    size_t before, after;
} Frame;

/* The first and last tuple of the window around `position`, in a bag of `size`. */
static inline size_t frame_first(Frame frame, size_t position)
{
    return position - min_size(position, frame.before);
}

static inline size_t frame_last(Frame frame, size_t position, size_t size)
{
    return position + min_size(size - 1 - position, frame.after);
}

/* `call` is that of the aggregate. `bags` is compact; `values` and `out` have a row per tuple. */
Status window_aggregate(Call *call, Frame frame, const Vector *bags, const Vector *values,
                        Vector *out);
