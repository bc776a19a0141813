/* Cutting text into words and fields. */
#include "exec/context/warnings.h"
#include "exec/functions/catalog.h"
#include "exec/functions/compiled.h"
#include "exec/functions/pieces.h"
#include "exec/text/regex.h"
#include "exec/types/utf8.h"

/* Text is cut two blocks at a time, and pieces are written sixteen at a time, whether or not there
 * are that many: a loop whose length follows the text would be mispredicted on every row. */
enum { STRETCH = 2 * BLOCK_BYTES, PIECES_AT_ONCE = 16, MOST_EDGES = STRETCH + BLOCK_BYTES };

typedef struct {
    CompiledCache separators;
    size_t expected;
} SplitState;

/* Gives a call that lacks it the second argument that Pig assumes. */
static Status add_separator(const Binder *binder, Expr *call, Str separator)
{
    if (call->args.count > 1)
        return STATUS_OK;
    const Expr *constant;
    NEED(constant = expr_constant(binder->arena, type_of(TYPE_CHARARRAY),
                                  (Value){TYPE_CHARARRAY, .text = separator}));
    return LIST_PUSH(binder->arena, &call->args, constant);
}

/* Which bytes of the block at `at` are in the text and in the set, or else not in it. */
static ALWAYS_INLINE uint64_t members_at(MaskOps ops, const ByteSet *set, bool is_negated, Str text,
                                         size_t at)
{
    at = min_size(at, text.len);
    uint64_t members = byte_set_block(ops, set, text.bytes + at);
    return (is_negated ? ~members : members) & mask_first(text.len - at);
}

static ALWAYS_INLINE size_t add_offsets(MaskOps ops, uint32_t *to, size_t at, uint64_t low,
                                        uint64_t high)
{
    ops.offsets(to, (uint32_t)at, low, 0);
    ops.offsets(to + mask_count(low), (uint32_t)(at + BLOCK_BYTES), high, 0);
    return mask_count(low) + mask_count(high);
}

/* Piece i lies from `starts[i] + gap` to `ends[i]`. */
static ALWAYS_INLINE Status add_pieces(Pieces *pieces, Str text, const uint32_t *restrict starts,
                                       uint32_t gap, const uint32_t *restrict ends, size_t count)
{
    TRY(pieces_reserve(pieces, STRETCH + PIECES_AT_ONCE));
    Str *restrict to = pieces->items + pieces->count;
    pieces->count += count;
    size_t done = 0;
    do {
        for (size_t i = done; i < done + PIECES_AT_ONCE; i++) {
            uint32_t start = starts[i] + gap;
            to[i] = (Str){text.bytes + start, ends[i] - start};
        }
    } while ((done += PIECES_AT_ONCE) < count);
    return STATUS_OK;
}

/* ---- TOKENIZE ---- */

typedef struct {
    ByteSet first_bytes;
    Str text;
    bool is_ascii;
} Delimiters;

static Status compile_delimiters(Call *, Arena *arena, Str text, void **made)
{
    Delimiters *delimiters;
    NEED(*made = delimiters = ARENA_NEW(arena, Delimiters));
    *delimiters = (Delimiters){.text = text, .is_ascii = padded_is_ascii(text)};
    for (size_t at = 0; at < text.len; at += utf8_width(text.bytes[at]))
        byte_set_add(&delimiters->first_bytes, text.bytes[at]);
    byte_set_prepare(&delimiters->first_bytes);
    return STATUS_OK;
}

static Status tokenize_wide(const Delimiters *delimiters, Str text, Pieces *pieces)
{
    size_t start = 0;
    for (size_t at = 0;
         (at = byte_set_find(MASKS_BASELINE, &delimiters->first_bytes, text, at)) < text.len;) {
        Str character = {text.bytes + at, utf8_width(text.bytes[at])};
        if (padded_find(delimiters->text, 0, character) != NOT_FOUND) {
            if (at > start)
                TRY(pieces_add(pieces, str_slice(text, start, at)));
            start = at + character.len;
        }
        at += character.len;
    }
    return start < text.len ? pieces_add(pieces, str_slice(text, start, text.len)) : STATUS_OK;
}

static ALWAYS_INLINE Status tokenize_row(MaskOps ops, Row *row, Str text, Pieces *pieces)
{
    CompiledCache *cache = &((SplitState *)row->call->state)->separators;
    TRY(compiled_select(cache, row, 1, compile_delimiters));
    const Delimiters *delimiters = cache->last;
    if (UNLIKELY(!delimiters->is_ascii))
        return tokenize_wide(delimiters, text, pieces);

    uint32_t starts[MOST_EDGES], ends[MOST_EDGES];
    size_t is_open = 0; /* a word runs in from the stretch before, and starts[0] is its start */
    for (size_t at = 0;; at += STRETCH) {
        uint64_t low = members_at(ops, &delimiters->first_bytes, true, text, at);
        uint64_t high = members_at(ops, &delimiters->first_bytes, true, text, at + BLOCK_BYTES);
        uint64_t after_low = low << 1 | is_open, after_high = high << 1 | low >> 63;
        add_offsets(ops, starts + is_open, at, low & ~after_low, high & ~after_high);
        size_t count = add_offsets(ops, ends, at, after_low & ~low, after_high & ~high);
        TRY(add_pieces(pieces, text, starts, 0, ends, count));
        if (LIKELY(at + STRETCH > text.len))
            return STATUS_OK;
        is_open = high >> 63;
        starts[0] = starts[count];
    }
}
PIECES_KERNEL(tokenize, tokenize_row, SplitState)

static Status bind_tokenize(const Binder *binder, Expr *call)
{
    const char *field = call->args.items[0]->name;
    NEED(call->name =
             arena_printf(binder->arena, "bag_of_tokenTuples_from_%s", field ? field : "null"));
    NEED(call->type = type_bag_of_texts(binder->arena, "tuple_of_tokens", "token"));
    return add_separator(binder, call, STR(" \",()*"));
}

/* ---- STRSPLIT ---- */

typedef struct {
    Matcher *matcher;
    const ByteClass *class; /* may be nullptr */
} Separator;

static Status compile_separator(Call *call, Arena *arena, Str text, void **made)
{
    Separator separator;
    TRY(matcher_compile_leniently(arena, text, REGEX_FIND, &separator.matcher, call->err));
    if (!separator.matcher)
        return STATUS_OK;
    separator.class = regex_as_byte_class(matcher_regex(separator.matcher));
    NEED(*made = arena_copy(arena, &separator, sizeof separator));
    return STATUS_OK;
}

/* These three add the pieces before the first `most` separators, and leave the rest in `*text`. */

static ALWAYS_INLINE Status split_at_bytes(MaskOps ops, const ByteSet *set, Str *text, size_t most,
                                           Pieces *pieces)
{
    uint32_t separators[1 + MOST_EDGES];
    separators[0] = UINT32_MAX; /* one before the text */
    for (size_t at = 0; at < text->len && most; at += STRETCH) {
        size_t count = add_offsets(ops, separators + 1, at, members_at(ops, set, false, *text, at),
                                   members_at(ops, set, false, *text, at + BLOCK_BYTES));
        count = min_size(count, most);
        most -= count;
        TRY(add_pieces(pieces, *text, separators, 1, separators + 1, count));
        separators[0] = separators[count];
    }
    *text = str_slice(*text, (uint32_t)(separators[0] + 1), text->len);
    return STATUS_OK;
}

static ALWAYS_INLINE Status split_at_runs(MaskOps ops, const ByteSet *set, Str *text, size_t most,
                                          Pieces *pieces)
{
    uint32_t starts[1 + MOST_EDGES], ends[MOST_EDGES];
    starts[0] = 0;
    size_t is_in_run = 0, at = 0; /* unless in a run, starts[0] is the start of the last piece */
    do {
        uint64_t low = members_at(ops, set, false, *text, at);
        uint64_t high = members_at(ops, set, false, *text, at + BLOCK_BYTES);
        uint64_t after_low = low << 1 | is_in_run, after_high = high << 1 | low >> 63;
        add_offsets(ops, starts + !is_in_run, at, after_low & ~low, after_high & ~high);
        size_t count = add_offsets(ops, ends, at, low & ~after_low, high & ~after_high);
        is_in_run = high >> 63 & (count <= most);
        count = min_size(count, most);
        most -= count;
        TRY(add_pieces(pieces, *text, starts, 0, ends, count));
        starts[0] = starts[count];
    } while ((at += STRETCH) <= text->len && (most || is_in_run));
    *text = str_slice(*text, starts[0], text->len);
    return STATUS_OK;
}

static Status split_at_matches(Row *row, Matcher *matcher, Str *text, size_t most, Pieces *pieces)
{
    const Str *match = matcher_groups(matcher);
    const char *first = text->bytes, *start = first, *end = start + text->len;
    bool found;
    TRY(matcher_first(matcher, *text, row->args[0]->is_ascii, &found, row->call->err));
    while (found && most) {
        /* An empty match at the very start makes no piece. */
        if (match->bytes + match->len != first) {
            TRY(pieces_add(pieces, (Str){start, (size_t)(match->bytes - start)}));
            start = match->bytes + match->len;
            most--;
        }
        TRY(matcher_next(matcher, &found, row->call->err));
    }
    *text = (Str){start, (size_t)(end - start)};
    return STATUS_OK;
}

static ALWAYS_INLINE Status split_row(MaskOps ops, Row *row, Str text, Pieces *pieces)
{
    CompiledCache *cache = &((SplitState *)row->call->state)->separators;
    TRY(compiled_select(cache, row, 1, compile_separator));
    const Separator *separator = cache->last;
    if (UNLIKELY(!separator)) {
        warn_about(row->call->cx->warnings, "splits gave null for a malformed regular expression",
                   cache->last_text);
        return row_null(row);
    }
    int32_t limit =
        row->call->expr->args.count > 2 ? ((const int32_t *)row->args[2]->values)[row->index] : 0;
    size_t most = limit > 0 ? (size_t)limit - 1 : SIZE_MAX, first = pieces->count;
    const ByteClass *class = separator->class;
    if (!class || (class->needs_ascii && !row->args[0]->is_ascii && !padded_is_ascii(text)))
        TRY(split_at_matches(row, separator->matcher, &text, most, pieces));
    else if (class->is_run)
        TRY(split_at_runs(ops, &class->members, &text, most, pieces));
    else
        TRY(split_at_bytes(ops, &class->members, &text, most, pieces));
    bool drops_empty = limit == 0 && pieces->count > first;
    TRY(pieces_add(pieces, text));
    while (drops_empty && pieces->count > first && pieces->items[pieces->count - 1].len == 0)
        pieces->count--;
    return STATUS_OK;
}
PIECES_KERNEL(split, split_row, SplitState)

static Status bind_split(const Binder *binder, Expr *call)
{
    TRY(pieces_bind_untyped(binder, call));
    Str pattern;
    const Regex *regex = nullptr;
    if (call->args.count > 1 && constant_text(call, 1, &pattern))
        TRY(regex_compile_leniently(binder->arena, pattern, REGEX_FIND, &regex, binder->err));
    TRY(regex_check(regex, binder->arena->budget, binder->err));
    return add_separator(binder, call, STR("\\s"));
}

#define TEXT TYPE_CHARARRAY
#define TOKENIZE "TOKENIZE", .result = TYPE_BAG, .bind = bind_tokenize, .run = tokenize
#define STRSPLIT "STRSPLIT", .result = TYPE_TUPLE, .bind = bind_split, .run = split
#define STRSPLITTOBAG "STRSPLITTOBAG", .result = TYPE_BAG, .bind = bind_split, .run = split

static const Function functions[] = {
    {TOKENIZE, .args = {TEXT},
     .summary = "A bag of the words between the given characters: by default space, double quote, "
                "comma, parentheses and star."},
    {TOKENIZE, .args = {TEXT, TEXT}},
    {STRSPLIT, .args = {TEXT},
     .summary =
         "A tuple of the pieces between the matches of a regular expression (default `\\s`). "
         "A positive limit caps their number; 0, the default, drops empty ones at the end."},
    {STRSPLIT, .args = {TEXT, TEXT}},
    {STRSPLIT, .args = {TEXT, TEXT, TYPE_INT}},
    {STRSPLITTOBAG, .args = {TEXT},
     .summary = "As STRSPLIT, but a bag with a tuple for each piece."},
    {STRSPLITTOBAG, .args = {TEXT, TEXT}},
    {STRSPLITTOBAG, .args = {TEXT, TEXT, TYPE_INT}},
};

static const FunctionAlias aliases[] = {{"Split", PIGGYBANK_STRING, "STRSPLIT"}};

const FunctionFamily string_split_functions = {
    .title = "Strings", FAMILY_ROWS(functions), FAMILY_ALIASES(aliases)};
