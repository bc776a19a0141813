/* For readers that build nested Values. */
#pragma once

#include "exec/base/byte_masks.h"
#include "exec/context/context.h"

/* Of tuples, bags and maps in a file. */
enum { MAX_NESTING = 200 };

/* The items of the lists that are being read, the innermost last. Lack of memory shows when a list
 * is closed. */
static inline void items_push(Buffer *items, Value item)
{
    buffer_append(items, (Str){(const char *)&item, sizeof item});
}

/* The same for text, written in place: copying a Value that was just made stalls the processor. */
static inline void items_push_text(Buffer *items, TypeKind kind, Str text)
{
    Value *item = (Value *)buffer_reserve(items, sizeof *item);
    if (!item)
        return;
    item->kind = kind;
    item->text = text;
    items->len += sizeof *item;
}

/* Moves the items from the length `start` on into a list. */
Status items_close(Buffer *items, size_t start, Arena *arena, TypeKind kind, Value *list);

/* Of a map's equal keys, keeps the last value. It changes the map's items. */
Status map_drop_repeats(Arena *arena, Value *map);

/* A tuple of one field. */
Status value_wrap(Arena *arena, Value *value);

Status text_repair(Context *cx, Arena *arena, Str *text);

/* Repairs padded text, with a warning, unless it is UTF-8. */
static ALWAYS_INLINE Status text_check(Context *cx, Arena *arena, Str *text)
{
    uint64_t high = 0;
    size_t at = 0;
    do {
        high |= below_baseline(text->bytes + at, 0) & mask_first(text->len - at);
        at += BLOCK_BYTES;
    } while (at < text->len);
    return LIKELY(!high) ? STATUS_OK : text_repair(cx, arena, text);
}

/* A chararray of such text. */
static ALWAYS_INLINE Status value_of_text(Context *cx, Arena *arena, Str bytes, Value *value)
{
    value->kind = TYPE_CHARARRAY;
    value->text = bytes;
    return text_check(cx, arena, &value->text);
}
