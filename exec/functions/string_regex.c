/* MATCHES, and the functions that extract and replace by regular expression. */
#include <strings.h>

#include "exec/context/warnings.h"
#include "exec/functions/catalog.h"
#include "exec/functions/compiled.h"
#include "exec/functions/pieces.h"
#include "exec/text/regex.h"

typedef struct {
    CompiledCache matchers;
    size_t expected;
} RegexState;

/* What a call site's pattern, its second argument, is compiled for. */
typedef struct {
    RegexMode mode;
    bool is_lenient; /* a malformed pattern gives null rather than an error */
} Usage;

static Status compile_for(const Usage *usage, Arena *arena, Str pattern, const Regex **regex,
                          Error *err)
{
    /* In a plain pattern (see is_plain_pattern), a first sign that has nothing to repeat is itself.
     */
    if (usage->mode == REGEX_WHOLE_DOT_ALL && pattern.len && memchr("{*+?", pattern.bytes[0], 4)) {
        NEED(pattern.bytes = arena_printf(arena, "\\%.*s", STR_ARG(pattern)));
        pattern = str_of(pattern.bytes);
    }
    return (usage->is_lenient ? regex_compile_leniently : regex_compile)(arena, pattern,
                                                                         usage->mode, regex, err);
}

static Status bind_usage(const Binder *binder, Expr *call, Usage usage)
{
    NEED(call->bound = arena_copy(binder->arena, &usage, sizeof usage));
    Str pattern;
    const Regex *regex;
    if (!constant_text(call, 1, &pattern))
        return STATUS_OK;
    TRY(compile_for(&usage, binder->arena, pattern, &regex, binder->err));
    return regex_check(regex, binder->arena->budget, binder->err);
}

static Status compile_matcher(Call *call, Arena *arena, Str pattern, void **made)
{
    const Regex *regex;
    Matcher *matcher = nullptr;
    TRY(compile_for(call->expr->bound, arena, pattern, &regex, call->err));
    if (regex)
        TRY(matcher_new(arena, regex, &matcher));
    *made = matcher;
    return STATUS_OK;
}

/* `*matcher` is nullptr for a malformed pattern where that is allowed. */
static inline Status match_row(Row *row, Str text, Matcher **matcher, bool *found)
{
    RegexState *state;
    NEED(state = CALL_STATE(row->call, RegexState));
    TRY(compiled_select(&state->matchers, row, 1, compile_matcher));
    *matcher = state->matchers.last;
    *found = false;
    return *matcher ? matcher_first(*matcher, text, row->args[0]->is_ascii, found, row->call->err)
                    : STATUS_OK;
}

/* Gives `visit` each stretch of rows that have one pattern, and for `same` (unless nullptr) one
 * number. The rows that are null in `out` belong to any stretch. */
typedef Status (*VisitRows)(Row *first, Matcher *matcher, Matches *matches, void *data);

static Status visit_stretches(Call *call, const Vector *const args[], Vector *out,
                              const Vector *same, VisitRows visit, void *data)
{
    RegexState *state;
    uint8_t *found;
    NEED(state = CALL_STATE(call, RegexState));
    NEED(found = arena_alloc(call->arena, out->count));
    const Str *patterns = args[1]->values;
    const int32_t *numbers = same ? same->values : nullptr;
    bool is_one_stretch = args[1]->is_constant && (!same || same->is_constant);
    Row row = row_open(call, args, out);
    for (size_t end; row.index < out->count; row.index = end) {
        size_t first = row.index;
        end = first + 1;
        if (vector_is_null(out, first))
            continue;
        end = is_one_stretch ? out->count : end;
        while (end < out->count &&
               (vector_is_null(out, end) || (str_equal(patterns[end], patterns[first]) &&
                                             (!same || numbers[end] == numbers[first]))))
            end++;
        TRY(compiled_select(&state->matchers, &row, 1, compile_matcher));
        Matches matches = {(const Str *)args[0]->values + first,
                           out->nulls ? out->nulls + first : nullptr, end - first,
                           args[0]->is_ascii, .found = found};
        TRY(visit(&row, state->matchers.last, &matches, data));
    }
    return STATUS_OK;
}

/* ---- MATCHES ---- */

static Status test_rows(Row *first, Matcher *matcher, Matches *matches, void *)
{
    bool gives_ints = first->out->type->kind == TYPE_INT;
    if (!gives_ints)
        matches->found = (uint8_t *)first->out->values + first->index;
    TRY(matcher_match_column(matcher, first->call->arena, matches, first->call->err));
    for (size_t i = 0; gives_ints && i < matches->count; i++)
        ((int32_t *)first->out->values)[first->index + i] = matches->found[i];
    return STATUS_OK;
}

static Status test(Call *call, const Vector *const args[], Vector *out)
{
    return visit_stretches(call, args, out, nullptr, test_rows, nullptr);
}

static Status bind_whole(const Binder *binder, Expr *call)
{
    return bind_usage(binder, call, (Usage){.mode = REGEX_WHOLE});
}

/* Pig hands a constant pattern that has none of Java's own syntax to an automaton library, in which
 * a dot matches a line break too. */
static bool is_plain_pattern(Str pattern)
{
    bool is_in_class = false;
    for (size_t i = 0; i < pattern.len; i++) {
        char c = pattern.bytes[i], next = i + 1 < pattern.len ? pattern.bytes[i + 1] : ' ';
        if (c == '\\' && strchr("0123456789aexucQwWdDsSpPbBAGzZ", next))
            return false;
        if (c == '^' || c == '$' || (c == '[' && is_in_class) || (c == '&' && next == '&') ||
            (c == '(' && next == '?') || (strchr("?*+}", c) && (next == '?' || next == '+')))
            return false;
        is_in_class = c == '[' || (is_in_class && c != ']');
        i += c == '\\';
    }
    return true;
}

static Status bind_matches(const Binder *binder, Expr *call);

#define MATCHES                                                                                    \
    "Matches", .operation = OPERATION_MATCHES, .args = {TYPE_CHARARRAY, TYPE_CHARARRAY},           \
        .result = TYPE_BOOLEAN, .bind = bind_matches, .run = test

static Status bind_matches(const Binder *binder, Expr *call)
{
    /* A constant pattern is checked here, so the optimiser is free to move the test. */
    static const Function checked = {MATCHES};
    Str pattern;
    bool is_constant = constant_text(call, 1, &pattern);
    if (is_constant)
        call->function = &checked;
    bool is_plain = is_constant && is_plain_pattern(pattern);
    return bind_usage(binder, call, (Usage){.mode = is_plain ? REGEX_WHOLE_DOT_ALL : REGEX_WHOLE});
}

/* ---- Extracting ---- */

/* A constructor argument says whether the pattern must match the whole text. */
static Status bind_mode(const Binder *binder, Expr *call, bool is_whole)
{
    if (call->constructor_args.count)
        is_whole = strcasecmp(call->constructor_args.items[0], "true") == 0;
    return bind_usage(binder, call, (Usage){.mode = is_whole ? REGEX_WHOLE : REGEX_FIND});
}

static Status bind_extract(const Binder *binder, Expr *call)
{
    return bind_mode(binder, call, false);
}

static Status extract_rows(Row *first, Matcher *matcher, Matches *matches, void *)
{
    int32_t group = ((const int32_t *)first->args[2]->values)[first->index];
    if (group < 0)
        return FAIL(first->call->err, "REGEX_EXTRACT was given the group number %d", group);
    bool exists = (size_t)group <= regex_group_count(matcher_regex(matcher));
    matches->groups = (Str *)first->out->values + first->index;
    matches->first_group = (size_t)group;
    matches->group_count = matches->row_step = exists;
    TRY(matcher_match_column(matcher, first->call->arena, matches, first->call->err));
    uint8_t *nulls = first->out->nulls + first->index;
    const uint8_t *found = matches->found;
    for (size_t i = 0, count = matches->count; i < count; i++)
        nulls[i] = !(found[i] & exists);
    for (size_t i = 0; matches->has_unset_groups && i < matches->count; i++)
        nulls[i] = nulls[i] || !matches->groups[i].bytes;
    return STATUS_OK;
}

static Status extract(Call *call, const Vector *const args[], Vector *out)
{
    NEED(vector_own_nulls(call->arena, out));
    TRY(visit_stretches(call, args, out, args[2], extract_rows, nullptr));
    vector_drop_empty_nulls(out);
    out->is_ascii = args[0]->is_ascii;
    return STATUS_OK;
}

static Status bind_extract_all(const Binder *binder, Expr *call)
{
    TRY(pieces_bind_untyped(binder, call));
    return bind_mode(binder, call, true);
}

/* A row with no match leaves a gap of empty pieces. */
static Status extract_all_rows(Row *first, Matcher *matcher, Matches *matches, void *data)
{
    Pieces *pieces = data;
    size_t width = regex_group_count(matcher_regex(matcher)), start = pieces->count;
    TRY(pieces_reserve(pieces, width * matches->count));
    pieces->count += width * matches->count;
    matches->groups = pieces->items + start;
    matches->first_group = matches->group_step = 1;
    matches->group_count = matches->row_step = width;
    TRY(matcher_match_column(matcher, first->call->arena, matches, first->call->err));
    pieces->has_nulls |= matches->has_unset_groups;
    Span *spans = (Span *)first->out->values + first->index;
    for (size_t i = 0; i < matches->count; i++) {
        spans[i] = (Span){(uint32_t)(start + i * width), (uint32_t)width};
        if (LIKELY(matches->found[i]))
            continue;
        first->out->nulls[first->index + i] = 1;
        for (size_t group = 0; group < width; group++)
            matches->groups[i * width + group] = (Str){(const char *)spans, 0};
    }
    return STATUS_OK;
}

static Status extract_all(Call *call, const Vector *const args[], Vector *out)
{
    Pieces pieces = {.arena = call->arena};
    NEED(vector_own_nulls(call->arena, out));
    TRY(pieces_grow(&pieces, 0));
    TRY(visit_stretches(call, args, out, nullptr, extract_all_rows, &pieces));
    vector_drop_empty_nulls(out);
    return pieces_finish(&pieces, args[0]->is_ascii, out);
}

static Status bind_search(const Binder *binder, Expr *call)
{
    NEED(call->type = type_bag_of_texts(binder->arena, nullptr, "match"));
    return bind_usage(binder, call, (Usage){.mode = REGEX_FIND});
}

static ALWAYS_INLINE Status search_row(MaskOps, Row *row, Str text, Pieces *pieces)
{
    Matcher *matcher;
    bool found;
    TRY(match_row(row, text, &matcher, &found));
    if (!found)
        return row_null(row);
    const Str *group = matcher_groups(matcher) + (regex_group_count(matcher_regex(matcher)) > 0);
    while (found) {
        TRY(pieces_add(pieces, *group));
        pieces->has_nulls |= !group->bytes;
        TRY(matcher_next(matcher, &found, row->call->err));
    }
    return STATUS_OK;
}

static Status search(Call *call, const Vector *const args[], Vector *out)
{
    RegexState *state;
    NEED(state = CALL_STATE(call, RegexState));
    return pieces_run(MASKS_BASELINE, call, args, out, search_row, &state->expected);
}

/* ---- REPLACE ---- */

static Status bind_replace(const Binder *binder, Expr *call)
{
    return bind_usage(binder, call, (Usage){REGEX_FIND, .is_lenient = true});
}

static Status give_null(Row *row, const char *warning, Str cause)
{
    warn_about(row->call->cx->warnings, warning, cause);
    row->scratch.len = 0;
    return row_null(row);
}

static inline Status replace(Row *row, Str text, Str pattern, Str *out)
{
    Matcher *matcher;
    bool found, is_valid;
    TRY(match_row(row, text, &matcher, &found));
    if (UNLIKELY(!matcher))
        return give_null(row, "replacements gave null for a malformed regular expression", pattern);
    *out = text;
    if (!found)
        return STATUS_OK;
    if (vector_is_null(row->args[2], row->index))
        return row_null(row);
    Str replacement = ((const Str *)row->args[2]->values)[row->index];
    TRY(matcher_replace_all(matcher, replacement, &row->scratch, &is_valid, row->call->err));
    return is_valid
               ? row_take_scratch(row, out)
               : give_null(row, "replacements gave null for a stray $ or backslash", replacement);
}
BINARY_CHECKED_KERNEL(replace, Str, Str, Str)

/* Where a class of bytes is replaced by one byte or by none, a block is done in a few steps. */
typedef struct {
    const ByteClass *class;
    Str replacement;
    Row row;
    Status status;
} Substitution;

static ALWAYS_INLINE char *substitute(MaskOps ops, const ByteClass *class, Str replacement,
                                      Str text, char *to)
{
    uint64_t was_member = 0;
    for (size_t at = 0; at < text.len; at += BLOCK_BYTES) {
        uint64_t members = byte_set_block(ops, &class->members, text.bytes + at);
        uint64_t dropped = !replacement.len ? members
                           : class->is_run  ? members & (members << 1 | was_member)
                                            : 0;
        uint64_t kept = ~dropped & mask_first(text.len - at);
        block_replace(ops, to, text.bytes + at, members, replacement.bytes[0]);
        if (class->is_run || !replacement.len)
            ops.squeeze(to, to, kept);
        to += mask_count(kept);
        was_member = members >> 63;
    }
    return to;
}

static ALWAYS_INLINE void substitute_rows(MaskOps ops, Substitution *job)
{
    Row *row = &job->row;
    const Str *texts = row->args[0]->values, *patterns = row->args[1]->values;
    Str *results = row->out->values, replacement = job->replacement;
    const ByteClass class = *job->class;
    bool checks_ascii = class.needs_ascii && !row->args[0]->is_ascii;
    for (size_t i = 0; i < row->out->count && job->status == STATUS_OK; i++) {
        char *to;
        row->index = i;
        if (vector_is_null(row->out, i))
            continue;
        if (checks_ascii && !padded_is_ascii(texts[i]))
            job->status = replace(row, texts[i], patterns[i], &results[i]);
        else if ((to = text_begin(&row->text, texts[i].len)))
            results[i] = text_end(&row->text, substitute(ops, &class, replacement, texts[i], to));
        else
            job->status = STATUS_NO_MEMORY;
    }
}
DEFINE_PER_CPU(substitute_column, substitute_rows, Substitution)

/* Sets `job->class` if every row has the same class and the same short replacement. */
static Status find_substitution(Substitution *job)
{
    Row *row = &job->row;
    for (size_t i = 1; i < 3; i++)
        if (!row->args[i]->is_constant || row->out->count == 0 || vector_is_null(row->args[i], 0))
            return STATUS_OK;
    job->replacement = *(const Str *)row->args[2]->values;
    if (job->replacement.len > 1 ||
        (job->replacement.len && strchr("$\\", job->replacement.bytes[0])))
        return STATUS_OK;
    RegexState *state;
    NEED(state = CALL_STATE(row->call, RegexState));
    TRY(compiled_select(&state->matchers, row, 1, compile_matcher));
    job->class =
        state->matchers.last ? regex_as_byte_class(matcher_regex(state->matchers.last)) : nullptr;
    return STATUS_OK;
}

/* A null replacement matters only where there is a match. */
static Status replace_kernel(Call *call, const Vector *const args[], Vector *out)
{
    TRY(vector_add_nulls(call->arena, out, args[0]->nulls));
    TRY(vector_add_nulls(call->arena, out, args[1]->nulls));
    out->is_ascii = args[0]->is_ascii && args[2]->is_ascii;
    Substitution job = {.row = row_open(call, args, out)};
    TRY(find_substitution(&job));
    if (!job.class)
        return replace_vector(call, args, out);
    substitute_column(cpu_level(), &job);
    return row_close(&job.row, job.status);
}

#define TEXT TYPE_CHARARRAY

static const Function functions[] = {
    {MATCHES, .flags = FUNCTION_MAY_FAIL},
    {"REGEX_EXTRACT", .args = {TEXT, TEXT, TYPE_INT}, .result = TEXT, .flags = FUNCTION_MAY_FAIL,
     .bind = bind_extract, .run = extract,
     .summary =
         "One group of the first match, or null. Defined with 'true', the pattern must match "
         "the whole text."},
    {"REGEX_EXTRACT_ALL", .args = {TEXT, TEXT}, .result = TYPE_TUPLE, .flags = FUNCTION_MAY_FAIL,
     .bind = bind_extract_all, .run = extract_all,
     .summary =
         "A tuple of the groups if the pattern matches the whole text, or null. Defined with "
         "'false', it may match anywhere."},
    {"REGEX_SEARCH", .args = {TEXT, TEXT}, .result = TYPE_BAG, .flags = FUNCTION_MAY_FAIL,
     .bind = bind_search, .run = search,
     .summary = "A bag with group 1 of each match, or the match itself if there is no group. Null "
                "if nothing matches."},
    {"RegexMatch", PIGGYBANK_STRING, .args = {TEXT, TEXT}, .result = TYPE_INT,
     .flags = FUNCTION_MAY_FAIL, .bind = bind_whole, .run = test,
     .summary = "1 if the pattern matches the whole text, and otherwise 0."},
    {"REPLACE", .args = {TEXT, TEXT, TEXT}, .result = TEXT, .flags = FUNCTION_SEES_NULLS,
     .bind = bind_replace, .run = replace_kernel,
     .summary = "Replaces every match. The replacement may name groups as `$1` or `${name}`."},
};

static const FunctionAlias aliases[] = {
    {"RegexExtract", PIGGYBANK_STRING, "REGEX_EXTRACT"},
    {"RegexExtractAll", PIGGYBANK_STRING, "REGEX_EXTRACT_ALL"},
    {"REPLACE", PIGGYBANK_STRING, "REPLACE"},
};

const FunctionFamily string_regex_functions = {
    .title = "Regular expressions", FAMILY_ROWS(functions), FAMILY_ALIASES(aliases)};
