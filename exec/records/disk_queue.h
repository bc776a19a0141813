/* Many reads and writes of one size in flight at once, for files that were opened with O_DIRECT.
 * Offsets are multiples of that size, and memory is aligned to DISK_ALIGNMENT. Thread-safe. */
#pragma once

#include "exec/base/arena.h"

enum { DISK_ALIGNMENT = 4 << 10 };

typedef struct DiskQueue DiskQueue;

/* Closes with the arena, after waiting for the disk. nullptr when out of memory. */
DiskQueue *disk_queue_new(Arena *arena, size_t size);

/* False if the disk is behind, or if the kernel grants no queue. */
bool disk_queue_has_room(DiskQueue *queue);

/* These two wait for room, and may be called once there has been some. A block that is written came
 * from the arena's budget, and is freed by the queue. A read sees the writes before it. */
void disk_queue_write(DiskQueue *queue, int fd, uint64_t offset, void *block);
void disk_queue_read(DiskQueue *queue, int fd, uint64_t offset, void *to);

/* Waits for all that was asked. Returns 0, or the errno of the first request that ever failed. */
int disk_queue_finish(DiskQueue *queue);
