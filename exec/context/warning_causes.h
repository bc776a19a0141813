/* Guessing why a field did not convert. */
#pragma once

#include "exec/types/type.h"

/* Both return text in static memory, or nullptr when there is no good guess. */
const char *cause_of_failed_cast(Str text, TypeKind wanted);
const char *cause_of_invalid_utf8(Str text);

/* True if the text could be a column's name. */
bool text_is_like_name(Str text);
