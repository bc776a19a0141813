/* Converting a column to another type while a job runs. */
#pragma once

#include "exec/expr/function.h"

/* For any pair that type_casts_to allows; text (TYPE_BYTEARRAY) converts as a loaded field does. A
 * value that does not convert becomes null and is reported to the context's warnings. The result
 * lives in the call's arena and may share the arrays of `from`. `call->expr` may be nullptr. */
Status cast_vector(Call *call, const Vector *from, const Type *to, const Vector **out);
