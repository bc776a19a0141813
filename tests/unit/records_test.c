/* Records against the plain order of values, on seeded rows of every type. */
#include <stdlib.h>

#include "exec/expr/record_shape.h"
#include "exec/records/ranges.h"
#include "exec/records/table.h"
#include "exec/types/compare.h"
#include "tests/unit/random_values.h"
#include "tests/unit/unit.h"

enum { KEYS = 2, WIDTH = 4 }; /* the keys, any other column, and the row's number */

typedef struct {
    Budget budget;
    Arena arena;
    Error err;
    Context cx;

    size_t count;
    Value *columns[WIDTH];
    bool descending[KEYS];
    const RecordShape *shape;
    Keys keys;
    RecordList *records;

    size_t seen, previous; /* while they are read in order */
} Rows;

static void make_rows(Rows *rows, uint64_t seed, size_t count, bool spills)
{
    *rows = (Rows){.budget = {.limit = SIZE_MAX}, .count = count};
    Arena *arena = &rows->arena;
    arena->budget = &rows->budget;
    rows->cx = (Context){.lasting = arena, .err = &rows->err};
    SpillFolder *folder =
        spill_folder_new(arena, "/tmp", spill_page_size(arena->budget, 1, spills), UINT64_MAX);
    rows->cx.spill = spill_new(arena, folder, 1, spills);

    Field fields[WIDTH] = {[WIDTH - 1].type = type_of(TYPE_LONG)};
    for (size_t i = 0; i < WIDTH - 1; i++)
        fields[i].type = random_type(arena, &seed, 2, i >= KEYS);
    const Type *row = type_tuple(arena, fields, WIDTH);
    Batch *batch = batch_new(arena, row, count, nullptr, nullptr);
    for (size_t i = 0; i < WIDTH; i++) {
        rows->columns[i] = ARENA_ARRAY(arena, Value, count);
        for (size_t j = 0; j < count; j++)
            rows->columns[i][j] = i < WIDTH - 1 ? random_value(arena, &seed, fields[i].type)
                                                : (Value){TYPE_LONG, .int64 = (int64_t)j};
        batch->columns[i] = vector_from_values(arena, fields[i].type, rows->columns[i], count);
    }
    SortKeyList keys = {};
    for (size_t i = 0; i < KEYS; i++) {
        rows->descending[i] = unit_random(&seed) % 3 == 0;
        assert_ok(
            LIST_PUSH(arena, &keys, (SortKey){expr_column(arena, row, i), rows->descending[i]}));
    }
    rows->shape = shape_of_rows(arena, row, keys);
    rows->records = record_lists_new(arena, 1);
    assert_ok(shape_keys(&rows->cx, rows->shape, batch, &rows->keys));
    assert_ok(records_append(&rows->cx, rows->shape, batch, &rows->keys, rows->records));
    assert_ok(record_list_close(&rows->cx, rows->records));
}

static void free_rows(Rows *rows)
{
    arena_free(&rows->arena);
    assert_int_equal(rows->budget.used, 0);
}

static int compare_rows(const Rows *rows, size_t a, size_t b)
{
    for (size_t i = 0; i < KEYS; i++) {
        int order = value_compare(&rows->columns[i][a], &rows->columns[i][b]);
        if (order)
            return rows->descending[i] ? -order : order;
    }
    return 0;
}

static Status check_sorted(void *data, const Record **records, size_t count)
{
    Rows *rows = data;
    Batch *batch = records_batch(&rows->arena, rows->shape, records, count);
    assert_ok(batch_fill(nullptr, batch));
    for (size_t i = 0; i < count; i++) {
        size_t row = (size_t)((const int64_t *)batch->columns[WIDTH - 1]->values)[i];
        for (size_t column = 0; column < WIDTH; column++) {
            Value value;
            assert_ok(vector_get(&rows->arena, batch->columns[column], i, &value, &rows->err));
            assert_int_equal(value_compare(&value, &rows->columns[column][row]), 0);
        }
        if (rows->seen++) {
            int order = compare_rows(rows, rows->previous, row);
            assert_true(order < 0 || (order == 0 && rows->previous < row));
        }
        rows->previous = row;
    }
    return STATUS_OK;
}

static void rows_come_back_whole_and_in_stable_order(void **)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        Rows rows;
        bool spills = seed % 4 == 0;
        make_rows(&rows, seed, 1 + seed * 2, spills);
        assert_ok(range_read(&rows.cx, arena_child(&rows.arena), rows.records, false,
                             &(SortedReader){.sorted = check_sorted, .data = &rows}));
        assert_int_equal(rows.seen, rows.count);
        assert_int_equal(spill_folder_bytes_written(rows.cx.spill->folder) > 0, spills);
        free_rows(&rows);
    }
}

/* Such a range is dealt again in memory if its records are narrow, as those of most seeds are. */
static void a_range_beyond_the_cache_keeps_a_stable_order(void **)
{
    size_t narrow = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Rows rows;
        make_rows(&rows, seed, 70'000, false);
        narrow += rows.records->size / rows.count <= 128;
        assert_ok(range_read(&rows.cx, arena_child(&rows.arena), rows.records, false,
                             &(SortedReader){.sorted = check_sorted, .data = &rows}));
        assert_int_equal(rows.seen, rows.count);
        free_rows(&rows);
    }
    assert_true(narrow >= 3);
}

static void a_table_finds_the_first_row_with_an_equal_key(void **)
{
    for (uint64_t seed = 1000; seed < 1100; seed++) {
        Rows rows;
        Table table;
        make_rows(&rows, seed, 120, false);
        Keys keys = {.count = rows.count};
        assert_ok(record_list_load(&rows.arena, rows.records, &keys.items, &rows.err));
        assert_ok(table_open(&rows.arena, &table));
        assert_ok(table_reset(&table, 256));
        const uint64_t *hashes = keys_hash(&rows.arena, &keys, nullptr);

        for (size_t i = 0; i < keys.count; i++) {
            uint64_t *slot = table_slot(&table, keys.items[i], hashes[i]);
            *slot = *slot ? *slot : slot_of(keys.items[i], hashes[i]);
        }
        assert_ok(table_grow(&table, 4 * (size_t)CACHED_SLOTS));

        const Record **found;
        assert_ok(table_find(&rows.arena, &table, &rows.keys, &found));
        for (size_t i = 0; i < keys.count; i++) {
            size_t first = 0;
            while (compare_rows(&rows, first, i) != 0)
                first++;
            assert_ptr_equal(found[i], keys.items[first]);
        }
        free_rows(&rows);
    }
}

static void a_spill_folder_that_is_missing_is_named(void **)
{
    Arena arena = {};
    Error err;
    uint64_t offset;
    SpillFile *file = spill_file_new(&arena, spill_folder_new(&arena, "/no/such/folder", 1, 0));
    assert_int_equal(spill_write(file, STR("x"), &offset, &err), STATUS_IO);
    assert_non_null(strstr(err.message, "/no/such/folder"));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_whole_and_in_stable_order),
        cmocka_unit_test(a_range_beyond_the_cache_keeps_a_stable_order),
        cmocka_unit_test(a_table_finds_the_first_row_with_an_equal_key),
        cmocka_unit_test(a_spill_folder_that_is_missing_is_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
