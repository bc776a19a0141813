#include "exec/records/ranges.h"

#include "exec/records/sort.h"

enum { MOST_SPLITTERS = 255, SAMPLES_PER_RANGE = 12, CACHED_RANGE = 384 << 10, LEAST_RANGE = 128 };

__extension__ typedef unsigned __int128 Prefix;

struct Splitters {
    size_t count;
    size_t tree_size; /* a power of two above `count`; `prefixes` is filled up with the highest */
    Prefix prefixes[MOST_SPLITTERS + 1];
    const Record *keys[MOST_SPLITTERS];
};

typedef LIST(const Record *) Sample;

size_t range_size(const Spill *spill)
{
    return max_size(LEAST_RANGE, min_size(CACHED_RANGE, spill->allowance / 8));
}

static inline Prefix prefix_of(const Record *record)
{
    return (Prefix)record_word(record, 0) << 64 | record_word(record, 1);
}

/* Takes the first records of pages, so that it need not walk through them. */
static Status sample_page(Context *cx, Arena *arena, Arena *scratch, const Page *page, size_t count,
                          size_t longest, Sample *sample)
{
    const Record **records;
    Page start = *page;
    start.count = min_size(count, page->count);
    arena_reset(scratch);
    TRY(page_records(scratch, &start, &records, cx->err));
    for (size_t i = 0; i < start.count; i++) {
        size_t size = record_key_size(records[i]);
        if (size > longest)
            continue;
        const Record *key = arena_copy(arena, records[i], size);
        NEED(key);
        TRY(LIST_PUSH(arena, sample, key));
    }
    return STATUS_OK;
}

/* Spans the whole list, which may be sorted already. Long keys make the sample smaller. */
static Status take_sample(Context *cx, Arena *arena, const RecordList *list, size_t wanted,
                          Sample *sample)
{
    Arena *scratch = arena_child(arena);
    NEED(scratch);
    size_t room = max_size(cx->spill->allowance / 4, CACHED_RANGE),
           usual = list->size / list->count;
    wanted = min_size(wanted, max_size(SAMPLES_PER_RANGE / 2, room / usual));
    size_t step = list->size / wanted + 1, before = step - 1;
    for (const Page *page = list->first; page; before += page->size, page = page->next) {
        size_t count = (before + page->size) / step - before / step;
        size_t longest = arena->size < 2 * room || !sample->count ? SIZE_MAX : 2 * usual;
        if (count)
            TRY(sample_page(cx, arena, scratch, page, count, longest, sample));
    }
    arena_free(scratch);
    return STATUS_OK;
}

static size_t ranges_for(const Spill *spill, size_t weight)
{
    return min_size(weight / range_size(spill) + 2, MOST_SPLITTERS + 1);
}

static Status splitters_of_sample(Arena *arena, Sample sample, size_t ranges, const Splitters **out)
{
    TRY(records_sort(arena, sample.items, sample.count));
    Splitters *splitters = ARENA_NEW(arena, Splitters);
    NEED(*out = splitters);
    memset(splitters->prefixes, 0xFF, sizeof splitters->prefixes);
    for (size_t i = 1; i < ranges && sample.count; i++) {
        const Record *key = sample.items[i * sample.count / ranges];
        if (splitters->count && record_keys_equal(key, splitters->keys[splitters->count - 1]))
            continue;
        splitters->prefixes[splitters->count] = prefix_of(key);
        splitters->keys[splitters->count++] = key;
    }
    for (splitters->tree_size = 1; splitters->tree_size <= splitters->count;)
        splitters->tree_size *= 2;
    return STATUS_OK;
}

Status splitters_choose(Context *cx, Arena *arena, const RecordList *list, size_t weight,
                        const Splitters **out)
{
    size_t ranges = ranges_for(cx->spill, weight);
    Sample sample = {};
    TRY(take_sample(cx, arena, list, ranges * SAMPLES_PER_RANGE, &sample));
    return splitters_of_sample(arena, sample, ranges, out);
}

size_t splitters_range_count(const Splitters *splitters)
{
    return 2 * splitters->count + 1;
}

/* For a record whose prefix does not decide: no splitter before `low` is as high as it. */
static size_t range_by_whole_key(const Splitters *splitters, const Record *record, size_t low)
{
    if (low < splitters->count && record_keys_equal(record, splitters->keys[low]))
        return 2 * low + 1;
    for (size_t high = splitters->count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = record_compare(record, splitters->keys[middle]);
        if (order == 0)
            return 2 * middle + 1;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return 2 * low;
}

/* Several searches run abreast, since each step of one waits for the step before. */
void splitters_find(const Splitters *splitters, const Record *const records[], size_t count,
                    uint16_t *places)
{
    enum { ABREAST = 16 };
    for (size_t start = 0; start < count; start += ABREAST) {
        Prefix prefixes[ABREAST];
        size_t below[ABREAST] = {};
        for (size_t i = 0; i < ABREAST; i++)
            prefixes[i] = prefix_of(records[min_size(start + i, count - 1)]);
        for (size_t step = splitters->tree_size / 2; step; step /= 2)
#pragma GCC unroll 16
            for (size_t i = 0; i < ABREAST; i++)
                below[i] +=
                    step & -(size_t)(splitters->prefixes[below[i] + step - 1] < prefixes[i]);
        for (size_t i = 0; i < ABREAST && start + i < count; i++) {
            size_t range = 2 * below[i];
            if (splitters->prefixes[below[i]] == prefixes[i])
                range = range_by_whole_key(splitters, records[start + i], below[i]);
            places[start + i] = (uint16_t)range;
        }
    }
}

Status splitters_copy(Context *cx, const Splitters *splitters, const Record *const records[],
                      size_t count, RecordList *ranges)
{
    uint16_t places[256];
    for (size_t start = 0; start < count; start += COUNT_OF(places)) {
        size_t some = min_size(count - start, COUNT_OF(places));
        splitters_find(splitters, records + start, some, places);
        for (size_t i = 0; i < some; i++)
            TRY(record_list_copy(cx, &ranges[places[i]], records[start + i]));
    }
    return STATUS_OK;
}

typedef struct {
    Context *cx;
    const Splitters *splitters;
    RecordList *ranges;
} Dealer;

static Status deal_page(void *data, const Record **records, size_t count)
{
    const Dealer *dealer = data;
    return splitters_copy(dealer->cx, dealer->splitters, records, count, dealer->ranges);
}

Status splitters_deal(Context *cx, const Splitters *splitters, RecordList *from, RecordList *ranges)
{
    return record_list_drain(cx, from, deal_page, &(Dealer){cx, splitters, ranges});
}

static Status split_and_read(Context *cx, Arena *arena, RecordList *list,
                             const SortedReader *reader)
{
    const Splitters *splitters;
    TRY(splitters_choose(cx, arena, list, record_list_weight(list), &splitters));
    size_t count = splitters_range_count(splitters);
    RecordList *ranges = record_lists_new(arena, count);
    Arena *inner = arena_child(arena);
    NEED(ranges);
    NEED(inner);
    TRY(splitters_deal(cx, splitters, list, ranges));
    TRY(record_lists_close(cx, ranges, count));
    for (size_t i = 0; i < count; i++)
        TRY(range_read(cx, inner, &ranges[i], i % 2, reader));
    return STATUS_OK;
}

static Status load_and_read(Context *cx, Arena *arena, const RecordList *list, bool has_one_key,
                            const SortedReader *reader)
{
    const Record **records;
    TRY(context_check(cx));
    TRY(record_list_load(arena, list, &records, cx->err));
    if (!has_one_key)
        TRY(records_sort(arena, records, list->count));
    return reader->sorted(reader->data, records, list->count);
}

/* Copies the records into ranges that fit the cache. That one pass in order costs less than the
 * misses of sorting and reading them where they lie. */
static Status refine_and_read(Context *cx, Arena *arena, const RecordList *list,
                              const SortedReader *reader)
{
    const Record **records;
    const Splitters *splitters;
    Sample sample = {};
    TRY(record_list_load(arena, list, &records, cx->err));
    size_t wanted = ranges_for(cx->spill, list->size);
    size_t step = list->count / (wanted * SAMPLES_PER_RANGE) + 1;
    for (size_t i = 0; i < list->count; i += step)
        TRY(LIST_PUSH(arena, &sample, records[i]));
    TRY(splitters_of_sample(arena, sample, wanted, &splitters));

    size_t count = splitters_range_count(splitters);
    RecordList *ranges = record_lists_new(arena, count);
    Arena *inner = arena_child(arena);
    NEED(ranges);
    NEED(inner);
    for (size_t i = 0; i < count; i++)
        ranges[i].is_pinned = true;
    TRY(splitters_copy(cx, splitters, records, list->count, ranges));
    TRY(record_lists_close(cx, ranges, count));
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].count)
            TRY(load_and_read(cx, inner, &ranges[i], i % 2, reader));
        arena_reset(inner);
    }
    return STATUS_OK;
}

/* To copy wide records costs as much as it saves. */
static bool is_worth_refining(const Spill *spill, const RecordList *list)
{
    enum { LEAST_RECORDS = 64 << 10, WIDEST_RECORD = 128 };
    return list->count >= LEAST_RECORDS && list->size / list->count <= WIDEST_RECORD &&
           record_list_weight(list) + list->size <= spill->allowance;
}

Status range_read(Context *cx, Arena *arena, RecordList *list, bool has_one_key,
                  const SortedReader *reader)
{
    if (list->count == 0)
        return STATUS_OK;
    if (has_one_key && !reader->heavy)
        TRY(record_list_drain(cx, list, reader->sorted, reader->data));
    else if (!has_one_key && is_worth_refining(cx->spill, list))
        TRY(refine_and_read(cx, arena, list, reader));
    else if (record_list_weight(list) <= cx->spill->allowance)
        TRY(load_and_read(cx, arena, list, has_one_key, reader));
    else if (has_one_key)
        TRY(reader->heavy(reader->data, list));
    else
        TRY(split_and_read(cx, arena, list, reader));
    record_list_free(list);
    arena_reset(arena);
    return STATUS_OK;
}
