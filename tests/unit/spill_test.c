/* Pages that bypass the page cache, on a real disk. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "exec/records/disk_queue.h"
#include "exec/records/record_list.h"
#include "tests/unit/unit.h"

enum { SLOT = 64 << 10, LISTS = 40, RECORDS = 60'000 };

static const char disk[] = "/var/tmp";

typedef struct {
    Budget budget;
    Arena arena;
    Error err;
    Context cx;
    RecordList *lists;
    size_t list, seen; /* while they are checked */
} Spilled;

static size_t body_size(uint64_t number)
{
    return 8 * (unit_random(&number) % 200);
}

static void needs_direct_io(void)
{
    int fd = open(disk, O_TMPFILE | O_RDWR | O_DIRECT, 0600);
    if (fd < 0)
        skip();
    close(fd);
}

/* Record `n` goes to list `n % LISTS`. Together they are more than the queue holds. */
static void spill_records(Spilled *s, uint64_t cached_bytes)
{
    *s = (Spilled){.budget = {.limit = SIZE_MAX}, .arena = {.budget = &s->budget}};
    SpillFolder *folder = spill_folder_new(&s->arena, disk, SLOT, cached_bytes);
    s->cx = (Context){.lasting = &s->arena, .err = &s->err};
    s->cx.spill = spill_new(&s->arena, folder, 1, true);
    s->cx.spill->page_size = SLOT;
    s->lists = record_lists_new(&s->arena, LISTS);
    for (size_t i = 0; i < LISTS; i++)
        s->lists[i].file = spill_folder_lane(folder, i, LISTS);
    for (uint64_t n = 0; n < RECORDS; n++) {
        Record *record = nullptr;
        assert_ok(record_list_add(&s->cx, &s->lists[n % LISTS], 16 + body_size(n), &record));
        *record = (Record){.key_words = 1, .body_size = (uint32_t)body_size(n)};
        record->key[0] = n;
        memset(record_body(record), (int)(n % 251), record->body_size);
    }
    assert_ok(record_lists_close(&s->cx, s->lists, LISTS));
}

static size_t count_direct_pages(const Spilled *s)
{
    size_t count = 0;
    for (size_t i = 0; i < LISTS; i++)
        for (const Page *page = s->lists[i].first; page; page = page->next)
            count += spill_is_direct(page->file);
    return count;
}

static void free_spilled(Spilled *s)
{
    arena_free(&s->arena);
    assert_int_equal(s->budget.used, 0);
}

static Status check_records(void *data, const Record **records, size_t count)
{
    Spilled *s = data;
    for (size_t i = 0; i < count; i++) {
        uint64_t n = s->seen++ * LISTS + s->list;
        char body[8 * 200];
        memset(body, (int)(n % 251), body_size(n));
        assert_int_equal(records[i]->key[0], n);
        assert_int_equal(records[i]->body_size, body_size(n));
        assert_memory_equal(record_body(records[i]), body, body_size(n));
    }
    return STATUS_OK;
}

static void check_list(Spilled *s, size_t way)
{
    RecordList *list = &s->lists[s->list];
    const Record **records;
    s->seen = 0;
    if (way == 0) {
        assert_ok(record_list_load(&s->arena, list, &records, &s->err));
        assert_ok(check_records(s, records, list->count));
    } else if (way == 1) {
        assert_ok(record_list_visit(&s->cx, list, check_records, s));
    } else {
        assert_ok(record_list_drain(&s->cx, list, check_records, s));
    }
    assert_int_equal(s->seen, RECORDS / LISTS);
    record_list_free(list);
}

/* The last list is read first, while its last pages are still in the queue. */
static void records_come_back_however_they_are_read(void **)
{
    needs_direct_io();
    for (size_t first_way = 0; first_way < 3; first_way++) {
        Spilled s;
        spill_records(&s, first_way * 16 << 20);
        assert_true(count_direct_pages(&s) > 0);
        for (size_t i = 0; i < LISTS; i++) {
            s.list = LISTS - 1 - i;
            check_list(&s, (first_way + i) % 3);
        }
        free_spilled(&s);
    }
}

static void a_short_spill_stays_in_the_page_cache(void **)
{
    Spilled s;
    spill_records(&s, 64 << 20);
    assert_int_equal(count_direct_pages(&s), 0);
    free_spilled(&s);
}

static void pages_that_are_never_read_are_freed(void **)
{
    needs_direct_io();
    Spilled s;
    spill_records(&s, 0);
    free_spilled(&s);
}

static void requests_for_one_place_keep_their_order(void **)
{
    enum { PLACES = 5 };
    needs_direct_io();
    Budget budget = {.limit = SIZE_MAX};
    Arena arena = {.budget = &budget};
    DiskQueue *queue = disk_queue_new(&arena, SLOT);
    int fd = open(disk, O_TMPFILE | O_RDWR | O_DIRECT, 0600);
    assert_true(disk_queue_has_room(queue));
    char *found = budget_alloc(&budget, SLOT - PADDING);
    uint64_t seed = 1, latest[PLACES] = {};
    for (uint64_t turn = 1; turn < 500; turn++) {
        size_t index = unit_random(&seed) % PLACES;
        DiskPlace place = {fd, index * SLOT};
        if (latest[index] && unit_random(&seed) % 3 == 0) {
            assert_int_equal(disk_queue_read(queue, place, found), 0);
            assert_int_equal(disk_queue_await(queue, place), 0);
            assert_memory_equal(found, &latest[index], sizeof turn);
        } else {
            char *block = budget_alloc(&budget, SLOT - PADDING);
            latest[index] = turn;
            assert_int_equal(disk_queue_write(queue, place, memcpy(block, &turn, sizeof turn)), 0);
        }
    }
    budget_free(&budget, found, SLOT - PADDING);
    arena_free(&arena);
    close(fd);
    assert_int_equal(budget.used, 0);
}

static void a_failed_request_is_reported_and_its_block_freed(void **)
{
    Budget budget = {.limit = SIZE_MAX};
    Arena arena = {.budget = &budget};
    DiskQueue *queue = disk_queue_new(&arena, SLOT);
    size_t before = budget.used;
    assert_true(disk_queue_has_room(queue));
    disk_queue_write(queue, (DiskPlace){-1, 0}, budget_alloc(&budget, SLOT - PADDING));
    assert_int_equal(disk_queue_finish(queue), EBADF);
    assert_int_equal(budget.used, before);
    arena_free(&arena);
}

static void a_read_that_is_cut_short_fails(void **)
{
    Arena arena = {};
    DiskQueue *queue = disk_queue_new(&arena, SLOT);
    int empty = open(disk, O_TMPFILE | O_RDWR, 0600);
    assert_true(disk_queue_has_room(queue));
    disk_queue_read(queue, (DiskPlace){empty, 0}, arena_alloc(&arena, SLOT));
    assert_int_equal(disk_queue_finish(queue), EIO);
    close(empty);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_back_however_they_are_read),
        cmocka_unit_test(a_short_spill_stays_in_the_page_cache),
        cmocka_unit_test(pages_that_are_never_read_are_freed),
        cmocka_unit_test(requests_for_one_place_keep_their_order),
        cmocka_unit_test(a_failed_request_is_reported_and_its_block_freed),
        cmocka_unit_test(a_read_that_is_cut_short_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
