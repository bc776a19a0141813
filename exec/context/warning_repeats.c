/* Comparing, chunk by chunk, what the readings of one input found. */
#include "exec/context/warning_repeats.h"

static bool has_all_places(Tally tally)
{
    return tally.place_count == tally.count;
}

static bool has_place(Tally tally, uint32_t place)
{
    for (size_t i = 0; i < tally.place_count; i++)
        if (tally.places[i] == place)
            return true;
    return false;
}

static Tally *tally_for(Repeats *repeats, TallyKey key)
{
    Tally *tally = name_table_get(&repeats->tallies, (Str){(const char *)&key, sizeof key});
    if (tally)
        return tally;
    Str name = {arena_copy(&repeats->arena, &key, sizeof key), sizeof key};
    tally = ARENA_NEW(&repeats->arena, Tally);
    return name.bytes && tally &&
                   name_table_set(&repeats->arena, &repeats->tallies, name, tally) == STATUS_OK
               ? tally
               : nullptr;
}

uint64_t repeats_note(Repeats *repeats, TallyKey key, Tally tally)
{
    Tally *known = tally_for(repeats, key);
    if (!known)
        return 0;
    Tally before = *known;
    uint32_t *places = has_all_places(before) && has_all_places(tally)
                           ? ARENA_ARRAY(&repeats->arena, uint32_t, before.count + tally.count)
                           : nullptr;
    *known = (Tally){max_size(before.count, tally.count), 0, places};
    if (places) {
        for (size_t i = 0; i < before.place_count; i++)
            places[known->place_count++] = before.places[i];
        for (size_t i = 0; i < tally.place_count; i++)
            if (!has_place(before, tally.places[i]))
                places[known->place_count++] = tally.places[i];
        known->count = known->place_count;
    }
    return before.count + tally.count - known->count;
}
