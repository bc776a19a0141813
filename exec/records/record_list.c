#include "exec/records/record_list.h"

#include "exec/base/blocks.h"

enum { FIRST_PAGE = 256, LONGEST_PREFETCH = 64 << 10, DRAINED_FETCH = 2 << 20 };

/* A Page stays in memory when its records spill, so these bound the size of a job. Each lies in the
 * padding of an empty allocation, which halves what it takes. */
enum { PAGE_ENTRY = 0 };
static_assert(sizeof(Page) <= PADDING);

typedef struct {
    size_t count;
    RecordList items[];
} OwnedLists;

static void free_lists(void *resource)
{
    OwnedLists *lists = resource;
    for (size_t i = 0; i < lists->count; i++)
        record_list_free(&lists->items[i]);
}

RecordList *record_lists_new(Arena *arena, size_t count)
{
    OwnedLists *lists = arena_zeroed(arena, sizeof *lists + count * sizeof(RecordList));
    if (!lists)
        return nullptr;
    lists->count = count;
    return arena_defer(arena, free_lists, lists) == STATUS_OK ? lists->items : nullptr;
}

static void forget_pages(RecordList *list)
{
    *list = (RecordList){.is_pinned = list->is_pinned, .file = list->file};
}

void record_list_free(RecordList *list)
{
    for (Page *page = list->first, *next; page; page = next) {
        next = page->next;
        if (page->file)
            spill_release(page->file, page->offset, page->size, page->has_slot);
        budget_free(page->budget, page->bytes, page->capacity);
        budget_free(page->budget, page, PAGE_ENTRY);
    }
    forget_pages(list);
}

static Status spill_page(Context *cx, Page *page, SpillFile *file, bool takes_slot)
{
    if (takes_slot) {
        TRY(spill_write_slot(&file, &page->bytes, page->size, &page->offset, cx->err));
    } else {
        TRY(spill_write(file, (Str){page->bytes, page->size}, &page->offset, cx->err));
        budget_free(page->budget, page->bytes, page->capacity);
        page->bytes = nullptr;
    }
    page->has_slot = takes_slot;
    page->file = file;
    return STATUS_OK;
}

Status record_list_close(Context *cx, RecordList *list)
{
    if (!list->next)
        return STATUS_OK;
    Page *page = list->last;
    list->count += page->count = list->open_count;
    list->size += page->size = (size_t)(list->next - page->bytes);
    list->next = list->end = nullptr;
    list->open_count = 0;
    if (list->is_pinned || !spill_is_due(cx->spill, SIZE_MAX))
        return STATUS_OK;
    size_t slot = cx->spill->page_size;
    return spill_page(cx, page, list->file ? list->file : cx->spill->file,
                      page->size > slot / 2 && page->capacity + PADDING == slot);
}

Status record_lists_close(Context *cx, RecordList *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(record_list_close(cx, &lists[i]));
    return STATUS_OK;
}

static void link_page(RecordList *list, Page *page)
{
    *(list->last ? &list->last->next : &list->first) = page;
    list->last = page;
}

Status record_list_grow(Context *cx, RecordList *list, size_t size)
{
    TRY(record_list_close(cx, list));
    /* Pages grow with their list, so that the last one wastes little. */
    size_t usual = min_size(FIRST_PAGE + list->size / 2, cx->spill->page_size);
    size_t capacity = block_size(max_size(usual, size + PADDING)) - PADDING;
    Budget *budget = cx->spill->budget;
    Page *page = budget_alloc(budget, PAGE_ENTRY);
    NEED(page);
    *page = (Page){.budget = budget, .bytes = budget_alloc(budget, capacity), .capacity = capacity};
    link_page(list, page);
    NEED(list->next = page->bytes);
    list->end = list->next + capacity;
    return STATUS_OK;
}

size_t record_list_spilled_size(const RecordList *list)
{
    size_t size = 0;
    for (const Page *page = list->first; page; page = page->next)
        size += page->bytes ? 0 : page->size;
    return size;
}

/* Small pages become one on disk, since what is known of each page stays in memory. */
Status record_list_spill(Context *cx, RecordList *list)
{
    for (Page *page = list->first; page; page = page->next) {
        TRY(spill_page(cx, page, cx->spill->file, false));
        for (Page *next; (next = page->next) && page->size + next->size <= cx->spill->page_size;) {
            TRY(spill_page(cx, next, cx->spill->file, false));
            page->size += next->size;
            page->count += next->count;
            page->next = next->next;
            budget_free(next->budget, next, PAGE_ENTRY);
        }
        list->last = page->next ? list->last : page;
    }
    return STATUS_OK;
}

Status record_list_restore(Context *cx, RecordList *list)
{
    for (Page *page = list->first; page; page = page->next) {
        if (page->bytes)
            continue;
        page->capacity = page->size;
        NEED(page->bytes = budget_alloc(page->budget, page->capacity));
        TRY(spill_read(page->file, page->offset, page->bytes, page->size, cx->err));
    }
    return STATUS_OK;
}

void record_list_take(RecordList *to, RecordList *from)
{
    if (!from->first)
        return;
    link_page(to, from->first);
    to->last = from->last;
    to->count += from->count;
    to->size += from->size;
    forget_pages(from);
}

void record_list_take_some(RecordList *to, RecordList *from, size_t size)
{
    while (from->first && (to->size < size || !to->first)) {
        Page *page = from->first;
        if (!(from->first = page->next))
            from->last = nullptr;
        from->count -= page->count;
        from->size -= page->size;
        page->next = nullptr;
        link_page(to, page);
        to->count += page->count;
        to->size += page->size;
    }
}

Status record_list_cut(Arena *arena, RecordList *from, size_t size, RecordList **slices,
                       size_t *count)
{
    NEED(*slices = record_lists_new(arena, from->size / size + 1));
    for (*count = 0; from->first; ++*count)
        record_list_take_some(&(*slices)[*count], from, size);
    return STATUS_OK;
}

/* `at` is where the page's bytes are, or nullptr if they have yet to be read. */
static Status point_to_records(Arena *arena, const Page *page, const char *at,
                               const Record **records, Error *err)
{
    if (!at) {
        char *room = arena_alloc(arena, page->size);
        NEED(at = room);
        TRY(spill_read(page->file, page->offset, room, page->size, err));
    }
    /* Each header says where the next one is, so the walk would wait for every line in turn. These
     * are real reads, since a processor may drop most of such a burst of prefetches. */
    for (size_t line = 0; line < min_size(page->size, LONGEST_PREFETCH); line += 64)
        (void)*(const volatile char *)(at + line);
    for (size_t i = 0, count = page->count; i < count; i++) {
        records[i] = (const Record *)at;
        at += record_size(records[i]);
    }
    return STATUS_OK;
}

Status page_records(Arena *arena, const Page *page, const Record ***records, Error *err)
{
    NEED(*records = ARENA_ARRAY(arena, const Record *, page->count));
    return point_to_records(arena, page, page->bytes, *records, err);
}

static bool is_direct(const Page *page)
{
    return !page->bytes && spill_is_direct(page->file);
}

/* Points to where the first record of each will be. */
static Status fetch_direct_pages(Arena *arena, const Page *page, const Record **records, Error *err)
{
    for (; page; records += page->count, page = page->next) {
        if (!is_direct(page))
            continue;
        const char *bytes;
        TRY(spill_fetch_slot(page->file, page->offset, arena, &bytes, err));
        *records = (const Record *)bytes;
    }
    return STATUS_OK;
}

Status record_list_load(Arena *arena, const RecordList *list, const Record ***records, Error *err)
{
    const Record **next = ARENA_ARRAY(arena, const Record *, list->count);
    NEED(*records = next);
    TRY(fetch_direct_pages(arena, list->first, next, err));
    for (const Page *page = list->first; page; next += page->count, page = page->next) {
        const char *bytes = page->bytes;
        if (is_direct(page)) {
            TRY(spill_await_slot(page->file, page->offset, err));
            bytes = (const char *)*next;
        }
        TRY(point_to_records(arena, page, bytes, next, err));
    }
    return STATUS_OK;
}

static Status visit_page(Context *cx, Arena *arena, const Page *page, RecordVisitor visit,
                         void *data)
{
    const Record **records;
    arena_reset(arena);
    TRY(context_check(cx));
    TRY(page_records(arena, page, &records, cx->err));
    return visit(data, records, page->count);
}

/* Pages are loaded together, but visitors still get one at a time. */
static Status visit_pages(Context *cx, Arena *arena, const RecordList *list, RecordVisitor visit,
                          void *data)
{
    const Record **records;
    arena_reset(arena);
    TRY(context_check(cx));
    TRY(record_list_load(arena, list, &records, cx->err));
    for (const Page *page = list->first; page; records += page->count, page = page->next)
        TRY(visit(data, records, page->count));
    return STATUS_OK;
}

Status record_list_visit(Context *cx, const RecordList *list, RecordVisitor visit, void *data)
{
    Arena arena = {.budget = cx->spill->budget};
    Status status = STATUS_OK;
    for (const Page *page = list->first; page && status == STATUS_OK; page = page->next)
        status = visit_page(cx, &arena, page, visit, data);
    arena_free(&arena);
    return status;
}

Status record_list_drain(Context *cx, RecordList *list, RecordVisitor visit, void *data)
{
    Arena arena = {.budget = cx->spill->budget};
    Status status = STATUS_OK;
    while (list->first && status == STATUS_OK) {
        RecordList some = {};
        record_list_take_some(&some, list, is_direct(list->first) ? DRAINED_FETCH : 0);
        status = visit_pages(cx, &arena, &some, visit, data);
        record_list_free(&some);
    }
    arena_free(&arena);
    return status;
}
