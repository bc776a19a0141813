/* What reading a file leaves in the page cache. */
#include "exec/files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/unit/unit.h"

enum { STEP = 256 << 10, SIZE = 160 << 20, PAGE = 4 << 10 };

static char bytes[STEP];

static size_t cached_size(int fd)
{
    static unsigned char pages[SIZE / PAGE];
    void *mapping = mmap(nullptr, SIZE, PROT_READ, MAP_SHARED, fd, 0);
    assert_int_equal(mincore(mapping, SIZE, pages), 0);
    munmap(mapping, SIZE);
    size_t count = 0, page_size = (size_t)getpagesize();
    for (size_t i = 0; i < SIZE / page_size; i++)
        count += pages[i] & 1;
    return count * page_size;
}

/* Returns how much of the file is then cached. */
static size_t read_all(int fd, bool spares_cache)
{
    InputFile input = {.path = "file", .fd = fd, .spares_cache = spares_cache};
    for (size_t at = 0, count; at < SIZE; at += STEP) {
        assert_ok(input_read(&input, at, bytes, STEP, &count, &(Error){}));
        assert_int_equal(count, STEP);
    }
    return cached_size(fd);
}

static void only_what_came_from_disk_is_dropped(void **)
{
    int fd = open("/var/tmp", O_TMPFILE | O_RDWR, 0600);
    for (size_t at = 0; at < SIZE; at += STEP)
        assert_int_equal(write(fd, bytes, STEP), STEP);
    assert_int_equal(fsync(fd), 0);
    assert_int_equal(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), 0);
    if (preadv2(fd, &(struct iovec){bytes, 1}, 1, 0, RWF_NOWAIT) < 0 && errno != EAGAIN) {
        close(fd);
        skip();
    }
    assert_true(read_all(fd, true) < SIZE / 2);
    assert_true(read_all(fd, false) > SIZE / 2);
    assert_true(read_all(fd, true) > SIZE / 2);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_came_from_disk_is_dropped)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
