/* A file that is open for reading, on this machine or on S3. One thread at a time. */
#pragma once

#include "exec/files/files.h"

typedef struct {
    const char *path;
    int fd;
    struct S3Reader *remote; /* if set, there is no descriptor */

    /* The caller's to set: what is read in order, and was not in the page cache, leaves it again.
     */
    bool spares_cache;
    uint64_t window; /* the part of the file that was read last */
    bool window_was_on_disk;
} InputFile;

/* Only `file->path` need be set, and it must outlive the InputFile. If the rest came from a
 * listing, reading an object that has been replaced since then fails. */
Status input_open(const Files *files, Budget *budget, const FileInfo *file, InputFile *input,
                  Error *err);

/* Reads `size` bytes, or fewer at the end of the file. */
Status input_read(InputFile *input, uint64_t offset, char *to, size_t size, size_t *count,
                  Error *err);

void input_close(InputFile *input);
