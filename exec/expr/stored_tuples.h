/* The tuples of bags that may not fit in memory, as records. */
#pragma once

#include "exec/expr/record_shape.h"
#include "exec/vector/bag.h"

/* Borrows `records`, which must be closed before they are read. nullptr when out of memory. */
const StoredTuples *stored_tuples_new(Arena *arena, const RecordList *records,
                                      const RecordShape *shape);
