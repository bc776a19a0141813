/* This uses Linux AIO, since containers commonly forbid io_uring. */
#include "exec/records/disk_queue.h"

#include <errno.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "exec/base/clock.h"

/* Telling a device of new requests costs more than a request does, so they go in batches. */
enum { DEPTH = 256, BATCH = 32 };

/* A device that is behind blocks the thread that submits a batch, or that waits for room for one.
 * A short block costs less than fresh pages of the cache would. A long one shows a slow device, and
 * earns a pause several times as long, in which there is no room. Pauses begin only when they add
 * up, since a thread that loses its processor also seems blocked. */
enum { LONG_BLOCK_NANOS = 8'000'000, PAUSE_PER_BLOCK = 8, FORGIVEN_PAUSE_NANOS = 1'000'000'000 };

typedef struct {
    DiskPlace place;
    void *block;
    bool is_write;
} Request;

struct DiskQueue {
    Budget *budget;
    size_t size;

    pthread_mutex_t lock;
    aio_context_t context; /* 0 until it is needed: it takes milliseconds to close */
    Request *requests;     /* DEPTH of them, those in flight first */
    size_t count, in_flight;
    uint64_t pause_ends;
    int cause;
};

/* Returns `queue->count` if there is none. */
static size_t find_request(const DiskQueue *queue, DiskPlace place)
{
    size_t i = 0;
    while (i < queue->count && (queue->requests[i].place.offset != place.offset ||
                                queue->requests[i].place.fd != place.fd))
        i++;
    return i;
}

/* For a request in flight. `result` is a count of bytes, or an errno negated. */
static void complete(DiskQueue *queue, size_t index, int64_t result)
{
    Request *requests = queue->requests;
    if (result != (int64_t)queue->size && !queue->cause)
        queue->cause = result < 0 ? (int)-result : EIO;
    if (requests[index].is_write)
        budget_free(queue->budget, requests[index].block, queue->size - PADDING);
    requests[index] = requests[--queue->in_flight];
    requests[queue->in_flight] = requests[--queue->count];
}

/* Takes in what has completed, after waiting for `least` requests or for a signal. */
static void collect(DiskQueue *queue, size_t least)
{
    struct io_event events[DEPTH];
    long count = syscall(SYS_io_getevents, queue->context, least, (long)DEPTH, events, nullptr);
    for (long i = 0; i < count; i++) {
        size_t index = 0;
        while ((uintptr_t)queue->requests[index].block != events[i].data)
            index++;
        complete(queue, index, events[i].res);
    }
}

/* Submits at least one request, or fails it. */
static void submit_some(DiskQueue *queue)
{
    struct iocb orders[BATCH], *pointers[BATCH];
    size_t count = queue->count - queue->in_flight;
    for (size_t i = 0; i < count; i++) {
        const Request *request = &queue->requests[queue->in_flight + i];
        orders[i] =
            (struct iocb){.aio_data = (uintptr_t)request->block,
                          .aio_lio_opcode = request->is_write ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
                          .aio_fildes = (uint32_t)request->place.fd,
                          .aio_buf = (uintptr_t)request->block,
                          .aio_nbytes = queue->size,
                          .aio_offset = (int64_t)request->place.offset};
        pointers[i] = &orders[i];
    }
    long taken = syscall(SYS_io_submit, queue->context, count, pointers);
    if (taken > 0)
        queue->in_flight += (size_t)taken;
    else
        complete(queue, queue->in_flight++, -errno);
}

static void note_block(DiskQueue *queue, uint64_t start)
{
    uint64_t blocked = clock_nanos(CLOCK_MONOTONIC) - start;
    if (blocked > LONG_BLOCK_NANOS)
        queue->pause_ends = max_size(queue->pause_ends, start) + PAUSE_PER_BLOCK * blocked;
}

static void submit(DiskQueue *queue)
{
    uint64_t start = clock_nanos(CLOCK_MONOTONIC);
    while (queue->in_flight < queue->count)
        submit_some(queue);
    note_block(queue, start);
}

static void make_room(DiskQueue *queue)
{
    uint64_t start = clock_nanos(CLOCK_MONOTONIC);
    while (queue->count == DEPTH)
        collect(queue, BATCH);
    note_block(queue, start);
}

static void await_place(DiskQueue *queue, DiskPlace place)
{
    for (size_t index; (index = find_request(queue, place)) < queue->count;) {
        if (index < queue->in_flight)
            collect(queue, 1);
        else
            submit(queue);
    }
}

static int unlock(DiskQueue *queue)
{
    int cause = queue->cause;
    pthread_mutex_unlock(&queue->lock);
    return cause;
}

int disk_queue_await(DiskQueue *queue, DiskPlace place)
{
    pthread_mutex_lock(&queue->lock);
    await_place(queue, place);
    return unlock(queue);
}

int disk_queue_finish(DiskQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    submit(queue);
    while (queue->in_flight)
        collect(queue, queue->in_flight);
    return unlock(queue);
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
    Request *requests = ARENA_ARRAY(arena, Request, DEPTH);
    if (!queue || !requests)
        return nullptr;
    *queue = (DiskQueue){arena->budget, size, PTHREAD_MUTEX_INITIALIZER, .requests = requests};
    return arena_defer(arena, close_queue, queue) == STATUS_OK ? queue : nullptr;
}

bool disk_queue_has_room(DiskQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool has_room = queue->pause_ends <= clock_nanos(CLOCK_MONOTONIC) + FORGIVEN_PAUSE_NANOS &&
                    (queue->context || syscall(SYS_io_setup, (long)DEPTH, &queue->context) == 0);
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

static int add_request(DiskQueue *queue, Request request)
{
    pthread_mutex_lock(&queue->lock);
    await_place(queue, request.place);
    if (queue->count == DEPTH)
        make_room(queue);
    queue->requests[queue->count++] = request;
    if (queue->count - queue->in_flight == BATCH) {
        submit(queue);
        collect(queue, 0);
    }
    return unlock(queue);
}

int disk_queue_write(DiskQueue *queue, DiskPlace place, void *block)
{
    return add_request(queue, (Request){place, block, true});
}

int disk_queue_read(DiskQueue *queue, DiskPlace place, void *block)
{
    return add_request(queue, (Request){place, block, false});
}
