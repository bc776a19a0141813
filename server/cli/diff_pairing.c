#include "server/cli/diff_pairing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "server/cli/row_text.h"

enum { CROWD_ROWS = 1024, SHOWN_BYTES = 400 };

/* A row that one side has more often than the other. */
typedef struct Leftover {
    int64_t surplus; /* below zero for the old side */
    double number;   /* the first of its key */
    Buffer text;
} Leftover;

static void note_unmatched(Pairing *pairing, const Leftover *row)
{
    size_t side = row->surplus > 0;
    uint64_t count = (uint64_t)llabs(row->surplus);
    pairing->unmatched[side] += count;
    if (!count || pairing->shown[side]++ >= pairing->samples)
        return;
    Buffer *out = &pairing->examples[side];
    buffer_append(out, side ? STR("> ") : STR("< "));
    for (size_t i = 0; i < min_size(row->text.len, SHOWN_BYTES); i++) {
        unsigned char byte = (unsigned char)row->text.bytes[i];
        buffer_printf(out, byte < ' ' && byte != '\t' ? "\\x%02x" : "%c", byte);
    }
    buffer_printf(out, "%s", row->text.len > SHOWN_BYTES ? "..." : "");
    buffer_printf(out, count > 1 ? "  (%" PRIu64 " times)\n" : "\n", count);
}

static void drop_oldest(Pairing *pairing)
{
    Leftover *rows = pairing->window.items, *row = &rows[pairing->oldest++];
    pairing->waiting[row->surplus > 0] -= (uint64_t)llabs(row->surplus);
    buffer_free(&row->text);
    if (pairing->oldest * 2 < pairing->window.count)
        return;
    pairing->window.count -= pairing->oldest;
    memmove(rows, rows + pairing->oldest, pairing->window.count * sizeof *rows);
    pairing->oldest = 0;
}

/* Gives up on the rows that neither `key` nor any after it is close to; on all for nullptr. */
static void slide_window(Pairing *pairing, const RowKey *key)
{
    while (pairing->oldest < pairing->window.count) {
        const Leftover *row = &pairing->window.items[pairing->oldest];
        if (key && row->surplus &&
            row_numbers_are_close(row->number, key->numbers[0], pairing->tolerance))
            return;
        note_unmatched(pairing, row);
        drop_oldest(pairing);
    }
}

static Status put_off(Pairing *pairing, Str row, int64_t surplus, Error *err)
{
    RowKey key = row_key(row, pairing->tolerance, pairing->round + 1);
    key.group = pairing->crowds;
    for (int64_t copies = llabs(surplus); copies > 0; copies--)
        TRY(sides_add(pairing->next_round, surplus > 0, key, row, err));
    return STATUS_OK;
}

/* A crowd is the window's rows, and those that follow until one is not close to the one before. */
static Status start_crowd(Pairing *pairing, Error *err)
{
    pairing->is_in_crowd = true;
    pairing->crowds++;
    for (; pairing->oldest < pairing->window.count; drop_oldest(pairing)) {
        const Leftover *row = &pairing->window.items[pairing->oldest];
        TRY(put_off(pairing, buffer_view(&row->text), row->surplus, err));
    }
    return STATUS_OK;
}

/* Returns what is left of `surplus`. */
static int64_t pair_with_window(Pairing *pairing, Str text, int64_t surplus)
{
    uint64_t *partners = &pairing->waiting[surplus < 0];
    for (size_t i = pairing->oldest; i < pairing->window.count && surplus && *partners; i++) {
        Leftover *other = &pairing->window.items[i];
        if (!other->surplus || (other->surplus > 0) == (surplus > 0) ||
            row_compare(buffer_view(&other->text), text, pairing->tolerance) != 0)
            continue;
        int64_t paired = llabs(surplus) < llabs(other->surplus) ? surplus : -other->surplus;
        surplus -= paired;
        other->surplus += paired;
        *partners -= (uint64_t)llabs(paired);
        pairing->close_rows += (uint64_t)llabs(paired);
    }
    return surplus;
}

Status pairing_take(Pairing *pairing, uint64_t group, Str text, int64_t surplus, Error *err)
{
    RowKey key = row_key(text, pairing->tolerance, pairing->round);
    key.group = group;
    bool is_near =
        key.group == pairing->previous.group &&
        row_numbers_are_close(pairing->previous.numbers[0], key.numbers[0], pairing->tolerance);
    pairing->previous = key;
    pairing->is_in_crowd &= is_near;
    slide_window(pairing, is_near ? &key : nullptr);
    if (pairing->window.count - pairing->oldest >= CROWD_ROWS && key.count > 1)
        TRY(start_crowd(pairing, err));
    if (pairing->is_in_crowd)
        return put_off(pairing, text, surplus, err);
    surplus = pair_with_window(pairing, text, surplus);
    if (!surplus)
        return STATUS_OK;
    TRY(LIST_PUSH(pairing->arena, &pairing->window, (Leftover){surplus, key.numbers[0], {}}));
    pairing->waiting[surplus > 0] += (uint64_t)llabs(surplus);
    Buffer *kept = &pairing->window.items[pairing->window.count - 1].text;
    buffer_append(kept, text);
    return buffer_status(kept);
}

bool pairing_end_round(Pairing *pairing)
{
    bool has_put_off = pairing->crowds > 0;
    slide_window(pairing, nullptr);
    pairing->is_in_crowd = false;
    pairing->crowds = 0;
    pairing->round++;
    return has_put_off;
}
