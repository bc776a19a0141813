/* Records in a chain of pages, each in memory or in a spill file. One thread at a time changes a
 * list; any may read a closed one. */
#pragma once

#include "exec/context/context.h"
#include "exec/records/record.h"
#include "exec/records/spill.h"

/* Beyond this size, records are too large to be handled by the thousand. */
enum { LARGE_RECORD = 2 << 10 };

typedef struct Page {
    struct Page *next;
    size_t count, size; /* of its records */
    Budget *budget;
    char *bytes; /* nullptr when it is spilled */
    size_t capacity : 63;
    size_t has_slot : 1;
    SpillFile *file; /* nullptr unless it was spilled */
    uint64_t offset;
} Page;

/* All zero is an empty list. It is closed unless a record was added since record_list_close. */
typedef struct RecordList {
    char *next, *end; /* the room in the last page, while that is open */
    size_t open_count;
    Page *first, *last;
    size_t count, size; /* of the pages that are not open */
    bool is_pinned;  /* its records stay where they are; other pages spill when memory is tight */
    SpillFile *file; /* where they do; nullptr for the file of the thread that adds them */
} RecordList;

/* Empty lists that are freed with the arena. nullptr when out of memory. */
RecordList *record_lists_new(Arena *arena, size_t count);

/* Leaves the list empty. */
void record_list_free(RecordList *list);

Status record_list_grow(Context *cx, RecordList *list, size_t size);

/* Room for a record, which the caller fills at once. PADDING more bytes may be overwritten. */
static inline Status record_list_add(Context *cx, RecordList *list, size_t size, Record **record)
{
    if (UNLIKELY(size > (size_t)(list->end - list->next)))
        TRY(record_list_grow(cx, list, size));
    *record = (Record *)list->next;
    list->next += size;
    /* Too many lists fill at once for the processor to see where each goes on. */
    __builtin_prefetch(list->next + 128, 1);
    if (size > 64) {
        __builtin_prefetch(list->next + 64, 1);
        __builtin_prefetch(list->next + 192, 1);
        __builtin_prefetch(list->next + 256, 1);
    }
    list->open_count++;
    return STATUS_OK;
}

Status record_list_close(Context *cx, RecordList *list);

/* For one of many lists that fill at once: a large record's page is closed, so that it can spill.
 */
static inline Status record_list_settle(Context *cx, RecordList *list, size_t size_added)
{
    return UNLIKELY(size_added > LARGE_RECORD) && size_added > cx->spill->page_size / 2
               ? record_list_close(cx, list)
               : STATUS_OK;
}

static inline Status record_list_copy(Context *cx, RecordList *list, const Record *record)
{
    Record *copy;
    size_t size = record_size(record);
    TRY(record_list_add(cx, list, size, &copy));
    str_copy_padded((char *)copy, (Str){(const char *)record, size});
    return record_list_settle(cx, list, size);
}

Status record_lists_close(Context *cx, RecordList *lists, size_t count);

/* The rest is for closed lists. */

/* What it takes to load a list and to sort it or make a table of it. */
static inline size_t record_list_weight(const RecordList *list)
{
    return list->size + 40 * list->count;
}

size_t record_list_spilled_size(const RecordList *list);

/* Brings spilled pages back into memory. */
Status record_list_restore(Context *cx, RecordList *list);

/* For a pinned list. */
Status record_list_spill(Context *cx, RecordList *list);

/* Moves pages to the end of `to`: all of them, or those that it takes to have `size` bytes. */
void record_list_take(RecordList *to, RecordList *from);
void record_list_take_some(RecordList *to, RecordList *from, size_t size);

/* Moves all pages into new lists of about `size` bytes each. */
Status record_list_cut(Arena *arena, RecordList *from, size_t size, RecordList **slices,
                       size_t *count);

/* Point to every record. What was spilled is read into the arena. */
Status page_records(Arena *arena, const Page *page, const Record ***records, Error *err);
Status record_list_load(Arena *arena, const RecordList *list, const Record ***records, Error *err);

typedef Status (*RecordVisitor)(void *data, const Record **records, size_t count);

/* Visit the records a page at a time. Draining frees each page afterwards. */
Status record_list_visit(Context *cx, const RecordList *list, RecordVisitor visit, void *data);
Status record_list_drain(Context *cx, RecordList *list, RecordVisitor visit, void *data);
