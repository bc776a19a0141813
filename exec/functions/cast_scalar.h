/* Casts among the types that are neither text nor nested, and from them to text, for cast.c. */
#pragma once

#include "exec/expr/function.h"

/* For a pair of different kinds that type_casts_to allows. */
Kernel cast_scalar_kernel(TypeKind from, TypeKind to);
