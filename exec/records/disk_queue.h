/* Many reads and writes of one size in flight at once, for files that were opened with O_DIRECT.
 * Requests for the same place happen in order. Thread-safe. */
#pragma once

#include "exec/base/arena.h"

typedef struct DiskQueue DiskQueue;

typedef struct {
    int fd;
    uint64_t offset; /* a multiple of the queue's size */
} DiskPlace;

/* Closes with the arena, after waiting for the disk. nullptr when out of memory. */
DiskQueue *disk_queue_new(Arena *arena, size_t size);

/* False if the disk has lately been slow, or if the kernel grants no queue. */
bool disk_queue_has_room(DiskQueue *queue);

/* The rest return 0, or the errno of the first request that ever failed. */

/* These two wait for room, and may be called once there has been some. A block is the queue's size
 * of the arena's budget, padding included. One that is written is then freed. */
int disk_queue_write(DiskQueue *queue, DiskPlace place, void *block);
int disk_queue_read(DiskQueue *queue, DiskPlace place, void *block);

/* Wait for the request for one place, if there is one, or for all. */
int disk_queue_await(DiskQueue *queue, DiskPlace place);
int disk_queue_finish(DiskQueue *queue);
