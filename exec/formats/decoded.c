#include "exec/formats/decoded.h"

#include "exec/base/name_table.h"
#include "exec/context/warnings.h"
#include "exec/types/utf8.h"

static uint64_t key_print(Str key)
{
    uint64_t head = 0;
    uint64_t tail = 0;
    memcpy(&head, key.bytes, sizeof head);
    if (key.len >= sizeof tail)
        memcpy(&tail, key.bytes + key.len - sizeof tail, sizeof tail);
    else
        head &= (UINT64_C(1) << 8 * key.len) - 1;
    return (head + tail * 31 + key.len) * 0x9E3779B97F4A7C15;
}

/* False if the keys are certainly distinct, which is nearly always found out here. */
static bool may_repeat(const Value *entries, size_t count)
{
    enum { FEW_KEYS = 128, SLOTS = 256 };
    if (count > 2 * FEW_KEYS)
        return true;
    uint64_t prints[FEW_KEYS];
    uint64_t seen[SLOTS / 64] = {};
    for (size_t i = 0; i < count / 2; i++) {
        uint64_t print = prints[i] = key_print(entries[2 * i].text);
        uint64_t *word = &seen[print >> 62];
        uint64_t bit = UINT64_C(1) << (print >> 56 & 63);
        for (size_t j = 0; (*word & bit) && j < i; j++)
            if (prints[j] == print)
                return true;
        *word |= bit;
    }
    return false;
}

Status map_drop_repeats(Arena *arena, Value *map)
{
    Value *entries = (Value *)map->list.items;
    if (LIKELY(!may_repeat(entries, map->list.count)))
        return STATUS_OK;
    NameTable seen = {};
    size_t kept = 0;
    for (size_t i = 0; i < map->list.count; i += 2) {
        Value *entry = name_table_get(&seen, entries[i].text);
        if (!entry) {
            entry = &entries[kept];
            kept += 2;
            TRY(name_table_set(arena, &seen, entries[i].text, entry));
        }
        memmove(entry, &entries[i], 2 * sizeof *entry);
    }
    map->list.count = kept;
    return STATUS_OK;
}

Status items_close(Buffer *items, size_t start, Arena *arena, TypeKind kind, Value *list)
{
    TRY(buffer_status(items));
    Str bytes = str_slice(buffer_view(items), start, items->len);
    Value *copy = arena_copy(arena, bytes.bytes, bytes.len);
    NEED(copy);
    items->len = start;
    *list = (Value){.kind = kind, .list = {copy, bytes.len / sizeof(Value)}};
    return kind == TYPE_MAP ? map_drop_repeats(arena, list) : STATUS_OK;
}

Status value_wrap(Arena *arena, Value *value)
{
    Value *field = ARENA_ARRAY(arena, Value, 1);
    NEED(field);
    *field = *value;
    *value = (Value){.kind = TYPE_TUPLE, .list = {field, 1}};
    return STATUS_OK;
}

Status text_repair(Context *cx, Arena *arena, Str *text)
{
    if (LIKELY(utf8_is_valid(*text)))
        return STATUS_OK;
    warn_invalid_utf8(cx->warnings, *text);
    return utf8_repair(arena, *text, text);
}
