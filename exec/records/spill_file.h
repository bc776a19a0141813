/* The files that a run spills to. They have no names, so they are private and go away with the
 * process. Thread-safe. */
#pragma once

#include "exec/base/buffer.h"

typedef struct SpillFolder SpillFolder;
typedef struct SpillFile SpillFile;

/* Both return nullptr when out of memory. A file is made on disk when it is first written, and is
 * closed with `arena`. Once a folder has taken `cached_bytes`, the slots of its lanes bypass the
 * page cache, as many as the disk keeps up with. */
SpillFolder *spill_folder_new(Arena *arena, const char *path, size_t slot_size,
                              uint64_t cached_bytes);
SpillFile *spill_file_new(Arena *arena, SpillFolder *folder);

/* For list `index` of `count` that will be read in turn. Neighbours share a file, so the first
 * files are gone while the job's output grows. */
SpillFile *spill_folder_lane(const SpillFolder *folder, size_t index, size_t count);

uint64_t spill_folder_bytes_written(const SpillFolder *folder);

/* Adds to the end of the file. */
Status spill_write(SpillFile *file, Str bytes, uint64_t *offset, Error *err);

/* A slot that is released is written again, which keeps the file small and is quicker than making
 * it grow. `*block` is a slot's size of the folder's budget, of which `size` bytes are wanted. It
 * is taken, even on failure. `*file` is changed if it goes to another. */
Status spill_write_slot(SpillFile **file, char **block, size_t size, uint64_t *offset, Error *err);

Status spill_read(const SpillFile *file, uint64_t offset, void *to, size_t size, Error *err);

/* Slots that bypassed the page cache are much quicker to fetch together, and then to await, than to
 * read in turn. `*bytes` is freed with the arena. */
bool spill_is_direct(const SpillFile *file);
Status spill_fetch_slot(const SpillFile *file, uint64_t offset, Arena *arena, const char **bytes,
                        Error *err);
Status spill_await_slot(const SpillFile *file, uint64_t offset, Error *err);

/* Says that bytes will not be read again. Once that holds for all of a file, its room on disk
 * and in the page cache is given back. */
void spill_release(SpillFile *file, uint64_t offset, size_t size, bool is_slot);
