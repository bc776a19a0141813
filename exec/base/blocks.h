/* Where the process gets its memory. Fresh pages are a large part of a short job, so all but small
 * blocks lie on huge pages and are used again. Thread-safe. Callers go through a Budget. */
#pragma once

#include <stddef.h>

/* What a request of `size` bytes really takes. The other two want sizes that came from here.
 * A block of 8 KiB or more is aligned to that. */
size_t block_size(size_t size);
void *block_alloc(size_t size);
void block_free(void *block, size_t size);
