/* `map#key`, on maps and on text that would be cast to one. */
#include "exec/base/byte_masks.h"
#include "exec/context/warnings.h"
#include "exec/functions/cast.h"
#include "exec/functions/cast_text.h"
#include "exec/functions/catalog.h"
#include "exec/types/compare.h"

static Status lookup_vector(Call *call, const Vector *const args[], Vector *out)
{
    const Span *spans = args[0]->values;
    const Str *wanted = args[1]->values, *keys = args[0]->children[0]->values;
    uint32_t *rows;
    NEED(rows = ARENA_ARRAY(call->arena, uint32_t, out->count));
    for (size_t i = 0; i < out->count; i++) {
        Span map = vector_is_null(out, i) ? (Span){} : spans[i];
        uint32_t entry = map.start, end = map.start + map.count;
        while (entry < end && !text_equal(keys[entry], wanted[i]))
            entry++;
        rows[i] = entry < end ? entry : NO_ROW;
    }
    const Vector *found;
    NEED(found = vector_pick(call->arena, args[0]->children[1], rows, out->count));
    *out = *found;
    return STATUS_OK;
}

static Status bind_lookup(const Binder *, Expr *call)
{
    call->type = call->args.items[0]->type->element;
    return STATUS_OK;
}

typedef struct {
    const Str *texts;
    size_t count;
    Str key; /* not empty, at most half a block, and with no `#` */
    Str *values;
    uint8_t *nulls;
    uint32_t *others; /* the rows that are left undecided */
    size_t other_count;
} FlatLookup;

/* Decides the maps that fit one block and hold no brackets, with no branch on what is in them. */
static ALWAYS_INLINE void look_up_flat(MaskOps ops, FlatLookup *lookup)
{
    const FlatLookup in = *lookup;
    char first = in.key.bytes[0], last = in.key.bytes[in.key.len - 1];
    for (size_t row = 0; row < in.count; row++) {
        if (in.nulls[row])
            continue;
        Str text = in.texts[row];
        const char *block = text.bytes;
        uint64_t closer = 1ULL << (text.len - 1) % BLOCK_BYTES, inside = closer - 2;
        uint64_t hashes = ops.equal(block, '#') & inside, commas = ops.equal(block, ',') & inside;
        uint64_t opening = ops.equal(block, '['), closing = ops.equal(block, ']');
        uint64_t brackets = opening | closing | ops.equal(block, '(') | ops.equal(block, ')') |
                            ops.equal(block, '{') | ops.equal(block, '}');

        /* A carry runs from the start of each entry to the next mark, which must end its key. */
        uint64_t starts = (commas | 1) << 1, ends = commas | closer, marks = ends | hashes;
        uint64_t key_ends = (~marks + starts) & marks;
        uint64_t faults = (brackets & inside) | (key_ends & (ends | starts)) | (~opening & 1) |
                          (~closing & closer) | (text.len - 1) / BLOCK_BYTES;

        /* The last entry with the key wins. If there is none, these are harmless. */
        uint64_t hits = key_ends & (starts & ops.equal(block, first)) << in.key.len &
                        ops.equal(block, last) << 1;
        size_t hash = 63 - (size_t)__builtin_clzll(hits | 1ULL << in.key.len);
        size_t len = (size_t)__builtin_ctzll(ends >> hash >> 1 | 1ULL << 63);
        bool is_found = hits != 0;
        if (in.key.len > 2)
            faults |= is_found & !text_equal((Str){block + hash - in.key.len, in.key.len}, in.key);
        if (UNLIKELY(faults)) {
            in.others[lookup->other_count++] = (uint32_t)row;
            continue;
        }
        in.values[row] = (Str){block + hash + 1, len};
        in.nulls[row] = !is_found | (len == 0);
    }
}
DEFINE_PER_CPU(flat_lookup_run, look_up_flat, FlatLookup)

static Status look_up_in_text(Call *call, const Vector *text, const Vector *keys, Vector *out)
{
    const Str *wanted = keys->values;
    FlatLookup lookup = {text->values, out->count, .values = out->values};
    NEED(lookup.nulls = vector_own_nulls(call->arena, out));
    NEED(lookup.others = ARENA_ARRAY(call->arena, uint32_t, out->count));
    out->is_ascii = text->is_ascii;
    cast_count_fields(call, text);
    if (out->count && keys->is_constant && !vector_is_null(keys, 0))
        lookup.key = wanted[0];
    if (lookup.key.len - 1 < BLOCK_BYTES / 2 && !memchr(lookup.key.bytes, '#', lookup.key.len)) {
        flat_lookup_run(cpu_level(), &lookup);
    } else {
        for (uint32_t row = 0; row < out->count; row++)
            if (!lookup.nulls[row])
                lookup.others[lookup.other_count++] = row;
    }
    for (size_t i = 0; i < lookup.other_count; i++) {
        size_t row = lookup.others[i];
        Str found = {};
        bool is_map = map_text_find(lookup.texts[row], wanted[row], &found);
        if (UNLIKELY(!is_map) && lookup.texts[row].len)
            warn_not_converted(call->cx->warnings, lookup.texts[row], TYPE_MAP);
        lookup.values[row] = found;
        lookup.nulls[row] = !is_map || found.len == 0;
    }
    return STATUS_OK;
}

/* Keys that are not UTF-8 match by their repaired text, which only the whole cast makes. */
static Status text_lookup_vector(Call *call, const Vector *const args[], Vector *out)
{
    const Str *keys = args[1]->values;
    bool may_need_repair = false;
    for (size_t i = 0; i < (args[1]->is_constant ? min_size(out->count, 1) : out->count); i++)
        may_need_repair |= !vector_is_null(args[1], i) && memchr(keys[i].bytes, 0xEF, keys[i].len);
    if (!may_need_repair)
        return look_up_in_text(call, args[0], args[1], out);
    const Type *type;
    const Vector *operands[2] = {nullptr, args[1]};
    NEED(type = type_map(call->arena, out->type));
    TRY(cast_vector(call, args[0], type, &operands[0]));
    TRY(vector_add_nulls(call->arena, out, operands[0]->nulls));
    return lookup_vector(call, operands, out);
}

static const Function functions[] = {
    {.name = "POMapLookUp",
     .operation = OPERATION_MAP_LOOKUP,
     .args = {TYPE_MAP, TYPE_CHARARRAY},
     .result = TYPE_ANY,
     .bind = bind_lookup,
     .run = lookup_vector},
    {.name = "POMapLookUp",
     .operation = OPERATION_MAP_TEXT_LOOKUP,
     .args = {TYPE_BYTEARRAY, TYPE_CHARARRAY},
     .result = TYPE_BYTEARRAY,
     .run = text_lookup_vector},
};

const FunctionFamily map_lookup_functions = {FAMILY_ROWS(functions)};
