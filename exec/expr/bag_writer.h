/* Making a column of bags from pieces of their tuples, in memory or in pages that can spill. */
#pragma once

#include "exec/vector/batch.h"

typedef struct BagWriter BagWriter;

/* The writer and its bags live in `arena`. A bag that gets no tuple is empty. */
Status bag_writer_open(Context *cx, Arena *arena, const Type *bag_type, size_t bag_count,
                       bool is_stored, BagWriter **writer);

/* `owners` has the bag of each tuple, and ascends from call to call. Stored bags copy the tuples;
 * for others, the batch's columns must live as long as the writer's arena. */
Status bag_writer_add(BagWriter *writer, Batch *tuples, const uint32_t *owners);

/* The caller may mark bags as null. */
Status bag_writer_finish(BagWriter *writer, Vector **bags);
