#include "exec/records/spill_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "exec/records/disk_queue.h"

enum { LANES = 32, LANES_PER_BYPASS = 4, KEPT_SLOTS = 64, RESERVED_SLOTS = 256 };

struct SpillFolder {
    const char *path;
    Budget *budget;
    size_t slot_size;
    uint64_t cached_bytes;
    DiskQueue *queue;
    SpillFile *lanes[LANES];
    atomic_uint_fast64_t bytes_written;
};

struct SpillFile {
    SpillFolder *folder;
    size_t kept_size;  /* up to which it is quicker to keep when it is empty than to make again */
    SpillFile *bypass; /* a lane's direct file */
    bool is_direct;

    pthread_mutex_t lock;
    int fd;        /* -1 while there is no file; it stays the same while any bytes are wanted */
    int direct_fd; /* the same file with O_DIRECT, or -1 */
    uint64_t size, wanted;
    Buffer free_slots; /* their offsets */
};

static Status add_lanes(Arena *arena, SpillFolder *folder)
{
    SpillFile *bypass = nullptr;
    for (size_t i = 0; i < LANES; i++) {
        if (i % LANES_PER_BYPASS == 0) {
            NEED(bypass = spill_file_new(arena, folder));
            bypass->is_direct = true;
        }
        NEED(folder->lanes[i] = spill_file_new(arena, folder));
        folder->lanes[i]->bypass = bypass;
        folder->lanes[i]->kept_size = bypass->kept_size = 0;
    }
    /* Made last, it is closed while its files are still open. */
    NEED(folder->queue = disk_queue_new(arena, folder->slot_size));
    return STATUS_OK;
}

SpillFolder *spill_folder_new(Arena *arena, const char *path, size_t slot_size,
                              uint64_t cached_bytes)
{
    SpillFolder *folder = ARENA_NEW(arena, SpillFolder);
    if (!folder)
        return nullptr;
    *folder = (SpillFolder){path, arena->budget, slot_size, .cached_bytes = cached_bytes};
    return add_lanes(arena, folder) == STATUS_OK ? folder : nullptr;
}

SpillFile *spill_folder_lane(const SpillFolder *folder, size_t index, size_t count)
{
    return folder->lanes[index * LANES / count];
}

uint64_t spill_folder_bytes_written(const SpillFolder *folder)
{
    return folder->bytes_written;
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

static void close_file(void *resource)
{
    SpillFile *file = resource;
    buffer_free(&file->free_slots);
    close_if_open(file->fd);
    close_if_open(file->direct_fd);
}

SpillFile *spill_file_new(Arena *arena, SpillFolder *folder)
{
    SpillFile *file = ARENA_NEW(arena, SpillFile);
    if (!file)
        return nullptr;
    *file = (SpillFile){folder,
                        KEPT_SLOTS * folder->slot_size,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .fd = -1,
                        .direct_fd = -1,
                        .free_slots = {.budget = arena->budget}};
    return arena_defer(arena, close_file, file) == STATUS_OK ? file : nullptr;
}

/* tmpfs accepts O_DIRECT, but would copy while it holds up the queue. */
static bool is_on_disk(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type != TMPFS_MAGIC;
}

/* Not every file system has O_TMPFILE, and mkostemp makes the file private too. */
static Status open_file(SpillFile *file, Error *err)
{
    Arena arena = {};
    char *path = arena_printf(&arena, "%s/.trotter-spill-XXXXXX", file->folder->path);
    NEED(path);
    file->fd = mkostemp(path, O_CLOEXEC);
    if (file->fd >= 0 && file->is_direct && is_on_disk(file->fd))
        file->direct_fd = open(path, O_RDWR | O_DIRECT | O_CLOEXEC);
    Status status = file->fd >= 0 && unlink(path) == 0
                        ? STATUS_OK
                        : FAIL_IO(err, errno, "cannot make a spill file in %s", file->folder->path);
    arena_free(&arena);
    return status;
}

static uint64_t take_room(SpillFile *file, size_t size, bool is_slot)
{
    Buffer *slots = &file->free_slots;
    uint64_t offset = file->size, slot = file->folder->slot_size;
    file->wanted += size;
    if (is_slot && slots->len) {
        memcpy(&offset, slots->bytes + (slots->len -= sizeof offset), sizeof offset);
        return offset;
    }
    if (is_slot)
        offset = (offset + slot - 1) / slot * slot;
    file->size = offset + (is_slot ? slot : size);
    return offset;
}

static Status write_bytes(SpillFile *file, Str bytes, bool is_slot, uint64_t *offset, Error *err)
{
    pthread_mutex_lock(&file->lock);
    Status status = file->fd < 0 ? open_file(file, err) : STATUS_OK;
    *offset = take_room(file, bytes.len, is_slot);
    pthread_mutex_unlock(&file->lock);
    TRY(status);

    bytes.len = is_slot ? file->folder->slot_size : bytes.len;
    for (size_t done = 0; done < bytes.len;) {
        ssize_t written =
            pwrite(file->fd, bytes.bytes + done, bytes.len - done, (off_t)(*offset + done));
        if (written < 0 && errno != EINTR)
            return FAIL_IO(err, errno, "the job does not fit its memory, and cannot spill to %s",
                           file->folder->path);
        done += written > 0 ? (size_t)written : 0;
    }
    atomic_fetch_add_explicit(&file->folder->bytes_written, bytes.len, memory_order_relaxed);
    return STATUS_OK;
}

Status spill_write(SpillFile *file, Str bytes, uint64_t *offset, Error *err)
{
    return write_bytes(file, bytes, false, offset, err);
}

/* The kernel waits for a write that makes a file longer, so the room is reserved ahead. */
static bool has_reserved_room(SpillFile *file)
{
    uint64_t step = RESERVED_SLOTS * file->folder->slot_size;
    return file->free_slots.len || file->size % step ||
           fallocate(file->fd, 0, (off_t)file->size, (off_t)step) == 0;
}

/* What stands in the way, such as a full disk, is left for an ordinary write to report. */
static bool take_direct_slot(SpillFile *file, size_t size, uint64_t *offset)
{
    const SpillFolder *folder = file->folder;
    if (folder->bytes_written < folder->cached_bytes || !disk_queue_has_room(folder->queue))
        return false;
    pthread_mutex_lock(&file->lock);
    bool has_room = (file->fd >= 0 || open_file(file, &(Error){}) == STATUS_OK) &&
                    file->direct_fd >= 0 && has_reserved_room(file);
    if (has_room)
        *offset = take_room(file, size, true);
    pthread_mutex_unlock(&file->lock);
    return has_room;
}

static Status queue_status(const SpillFolder *folder, int cause, Error *err)
{
    return cause ? FAIL_IO(err, cause, "cannot use a spill file in %s", folder->path) : STATUS_OK;
}

Status spill_write_slot(SpillFile **file, char **block, size_t size, uint64_t *offset, Error *err)
{
    SpillFolder *folder = (*file)->folder;
    SpillFile *bypass = (*file)->bypass;
    char *bytes = *block;
    *block = nullptr;
    if (bypass && take_direct_slot(bypass, size, offset)) {
        *file = bypass;
        atomic_fetch_add_explicit(&folder->bytes_written, folder->slot_size, memory_order_relaxed);
        int cause = disk_queue_write(folder->queue, (DiskPlace){bypass->direct_fd, *offset}, bytes);
        return queue_status(folder, cause, err);
    }
    Status status = write_bytes(*file, (Str){bytes, size}, true, offset, err);
    budget_free(folder->budget, bytes, folder->slot_size - PADDING);
    return status;
}

bool spill_is_direct(const SpillFile *file)
{
    return file->is_direct;
}

typedef struct {
    const SpillFolder *folder;
    DiskPlace place;
    char *block;
} Fetch;

/* After a failure, the disk may still be filling the block. */
static void free_fetch(void *resource)
{
    const Fetch *fetch = resource;
    disk_queue_await(fetch->folder->queue, fetch->place);
    budget_free(fetch->folder->budget, fetch->block, fetch->folder->slot_size - PADDING);
}

Status spill_fetch_slot(const SpillFile *file, uint64_t offset, Arena *arena, const char **bytes,
                        Error *err)
{
    const SpillFolder *folder = file->folder;
    Fetch *fetch = ARENA_NEW(arena, Fetch);
    NEED(fetch);
    *fetch = (Fetch){folder, {file->direct_fd, offset}, nullptr};
    TRY(arena_defer(arena, free_fetch, fetch));
    NEED(*bytes = fetch->block = budget_alloc(folder->budget, folder->slot_size - PADDING));
    return queue_status(folder, disk_queue_read(folder->queue, fetch->place, fetch->block), err);
}

Status spill_await_slot(const SpillFile *file, uint64_t offset, Error *err)
{
    int cause = disk_queue_await(file->folder->queue, (DiskPlace){file->direct_fd, offset});
    return queue_status(file->folder, cause, err);
}

/* This goes through the page cache even for a direct file, since the kernel then reads ahead. */
Status spill_read(const SpillFile *file, uint64_t offset, void *to, size_t size, Error *err)
{
    if (file->is_direct)
        TRY(spill_await_slot(file, offset, err));
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->fd, (char *)to + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return FAIL_IO(err, got ? errno : EIO, "cannot read a spill file in %s",
                           file->folder->path);
        done += got > 0 ? (size_t)got : 0;
    }
    return STATUS_OK;
}

/* A slot that there is no memory to note is left unused. */
void spill_release(SpillFile *file, uint64_t offset, size_t size, bool is_slot)
{
    if (size == 0)
        return;
    int unwanted = -1, unwanted_direct = -1;
    pthread_mutex_lock(&file->lock);
    if (is_slot)
        buffer_append(&file->free_slots, (Str){(const char *)&offset, sizeof offset});
    if ((file->wanted -= size) == 0 && file->size > file->kept_size) {
        unwanted = file->fd;
        unwanted_direct = file->direct_fd;
        file->fd = file->direct_fd = -1;
        file->size = file->free_slots.len = 0;
    }
    pthread_mutex_unlock(&file->lock);
    if (unwanted_direct >= 0)
        disk_queue_finish(file->folder->queue);
    close_if_open(unwanted_direct);
    close_if_open(unwanted);
}
