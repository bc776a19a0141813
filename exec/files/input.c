#include "exec/files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "exec/files/place.h"
#include "exec/files/s3/s3.h"

Status input_open(const Files *files, Budget *budget, const FileInfo *file, InputFile *input,
                  Error *err)
{
    *input = (InputFile){.path = file->path, .fd = -1};
    if (!files_on_s3(files, file->path))
        return files_open(files, file->path, &input->fd, err);
    TRY(place_check(files, file->path, err));
    NEED(input->remote = s3_reader_new(files, budget, file));
    return STATUS_OK;
}

/* Asks about a window's last byte as the reader enters it, which is beyond the kernel's read-ahead.
 */
static void drop_behind(InputFile *input, uint64_t offset)
{
    enum { WINDOW = 32 << 20 };
    uint64_t window = offset / WINDOW;
    if (window == input->window)
        return;
    if (input->window_was_on_disk && window == input->window + 1)
        posix_fadvise(input->fd, (off_t)(input->window * WINDOW), WINDOW, POSIX_FADV_DONTNEED);
    struct iovec byte = {&(char){}, 1};
    off_t last = (off_t)((window + 1) * WINDOW - 1);
    input->window = window;
    input->window_was_on_disk =
        preadv2(input->fd, &byte, 1, last, RWF_NOWAIT) < 0 && errno == EAGAIN;
}

Status input_read(InputFile *input, uint64_t offset, char *to, size_t size, size_t *count,
                  Error *err)
{
    if (input->remote)
        return s3_reader_read(input->remote, offset, to, size, count, err);
    if (input->spares_cache)
        drop_behind(input, offset);
    for (*count = 0; *count < size;) {
        ssize_t got = pread(input->fd, to + *count, size - *count, (off_t)(offset + *count));
        if (got == 0)
            break;
        if (got > 0)
            *count += (size_t)got;
        else if (errno != EINTR)
            return FAIL_IO(err, errno, "cannot read %s", input->path);
    }
    return STATUS_OK;
}

void input_close(InputFile *input)
{
    if (input->remote)
        s3_reader_free(input->remote);
    else
        close(input->fd);
}
