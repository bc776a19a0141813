/* This is the kernel's older queue, since containers commonly forbid io_uring. */
#include "exec/records/disk_queue.h"

#include <errno.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exec/base/clock.h"

/* Telling a device of new requests costs more than a request does, so they go in batches. */
enum { DEPTH = 256, BATCH = 32 };

/* A device with a shorter queue than this one shows that it is behind by making a batch wait. It
 * is then owed a rest, so that waiting stays a small share of the time. Some may be owed before
 * any is taken, since a thread that loses its processor also seems to wait. */
enum { LONG_WAIT_NANOS = 4'000'000, REST_PER_WAIT = 8, MOST_OWED_NANOS = 1'000'000'000 };

struct DiskQueue {
    Budget *budget;
    size_t size;

    pthread_mutex_t lock;
    aio_context_t context; /* 0 until it is needed: it takes milliseconds to close */
    struct iocb batch[BATCH];
    size_t batched, in_flight;
    bool is_writing;    /* whether any of those may be a write */
    uint64_t rested_at; /* if it took all that it is owed */
    int cause;
};

/* `result` is a count of bytes, or an errno negated. A request's data is the block to free. */
static void complete(DiskQueue *queue, uint64_t data, int64_t result)
{
    if (result != (int64_t)queue->size && !queue->cause)
        queue->cause = result < 0 ? (int)-result : EIO;
    budget_free(queue->budget, (void *)(uintptr_t)data, queue->size - PADDING);
}

/* Takes in what has completed, after waiting for `least` requests or for a signal. */
static void collect(DiskQueue *queue, size_t least)
{
    struct io_event events[DEPTH];
    long count = syscall(SYS_io_getevents, queue->context, least, (long)DEPTH, events, nullptr);
    for (long i = 0; i < count; i++, queue->in_flight--)
        complete(queue, events[i].data, events[i].res);
}

static void submit(DiskQueue *queue)
{
    struct iocb *requests[BATCH];
    uint64_t start = clock_nanos(CLOCK_MONOTONIC);
    for (size_t i = 0; i < queue->batched; i++)
        requests[i] = &queue->batch[i];
    for (size_t done = 0; done < queue->batched;) {
        long taken = syscall(SYS_io_submit, queue->context, queue->batched - done, requests + done);
        if (taken > 0) {
            done += (size_t)taken;
            queue->in_flight += (size_t)taken;
        } else {
            complete(queue, requests[done++]->aio_data, -errno);
        }
    }
    queue->batched = 0;
    uint64_t wait = clock_nanos(CLOCK_MONOTONIC) - start;
    if (wait > LONG_WAIT_NANOS)
        queue->rested_at = max_size(queue->rested_at, start) + REST_PER_WAIT * wait;
}

static void drain(DiskQueue *queue)
{
    submit(queue);
    while (queue->in_flight)
        collect(queue, queue->in_flight);
    queue->is_writing = false;
}

int disk_queue_finish(DiskQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    drain(queue);
    int cause = queue->cause;
    pthread_mutex_unlock(&queue->lock);
    return cause;
}

static void close_queue(void *resource)
{
    DiskQueue *queue = resource;
    disk_queue_finish(queue);
    if (queue->context)
        syscall(SYS_io_destroy, queue->context);
}

DiskQueue *disk_queue_new(Arena *arena, size_t size)
{
    DiskQueue *queue = ARENA_NEW(arena, DiskQueue);
    if (!queue)
        return nullptr;
    *queue = (DiskQueue){.budget = arena->budget, .size = size, .lock = PTHREAD_MUTEX_INITIALIZER};
    return arena_defer(arena, close_queue, queue) == STATUS_OK ? queue : nullptr;
}

static bool is_full(const DiskQueue *queue)
{
    return queue->batched + queue->in_flight == DEPTH;
}

static bool is_resting(const DiskQueue *queue)
{
    return queue->rested_at > clock_nanos(CLOCK_MONOTONIC) + MOST_OWED_NANOS;
}

bool disk_queue_has_room(DiskQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (is_full(queue))
        collect(queue, 0);
    bool has_room = !is_full(queue) && !is_resting(queue) &&
                    (queue->context || syscall(SYS_io_setup, (long)DEPTH, &queue->context) == 0);
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

static void request(DiskQueue *queue, uint16_t command, int fd, uint64_t offset, void *bytes)
{
    bool is_write = command == IOCB_CMD_PWRITE;
    pthread_mutex_lock(&queue->lock);
    if (queue->is_writing && !is_write)
        drain(queue);
    queue->is_writing = is_write;
    while (is_full(queue))
        collect(queue, BATCH);
    queue->batch[queue->batched++] = (struct iocb){.aio_data = is_write ? (uintptr_t)bytes : 0,
                                                   .aio_lio_opcode = command,
                                                   .aio_fildes = (uint32_t)fd,
                                                   .aio_buf = (uintptr_t)bytes,
                                                   .aio_nbytes = queue->size,
                                                   .aio_offset = (int64_t)offset};
    if (queue->batched == BATCH) {
        submit(queue);
        collect(queue, 0);
    }
    pthread_mutex_unlock(&queue->lock);
}

void disk_queue_write(DiskQueue *queue, int fd, uint64_t offset, void *block)
{
    request(queue, IOCB_CMD_PWRITE, fd, offset, block);
}

void disk_queue_read(DiskQueue *queue, int fd, uint64_t offset, void *to)
{
    request(queue, IOCB_CMD_PREAD, fd, offset, to);
}
