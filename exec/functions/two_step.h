/* Any aggregate in two steps: one gives its state as a bytearray, and the other merges a bag of
 * such states and finishes them. Both return nullptr when out of memory or given nullptr. */
#pragma once

#include "exec/expr/function.h"

const Expr *aggregate_first_step(Arena *arena, const Expr *call);
const Expr *aggregate_last_step(Arena *arena, const Expr *call, const Expr *states);
