/* MyRegExLoader and the Apache log loaders: a line's fields are the groups of its first match. */
#include "exec/base/ascii.h"
#include "exec/context/warnings.h"
#include "exec/formats/reader.h"
#include "exec/functions/cast.h"
#include "exec/text/regex.h"

#define PACKAGE "org.apache.pig.piggybank.storage."

/* The parts of a log line. Piggybank takes any character for a bracket, and in a common log also
 * for a quote. */
#define WORD "(\\S+)"
#define GAP "\\s+"
#define CLIENT_AND_TIME "^" WORD GAP WORD GAP WORD GAP ".(\\S+" GAP "\\S+)." GAP
#define STATUS_AND_SIZE GAP WORD GAP WORD

static const char COMMON_LOG[] =
    CLIENT_AND_TIME "." WORD GAP WORD GAP "(\\S+.\\S+)." STATUS_AND_SIZE "$";
static const char COMBINED_LOG[] = CLIENT_AND_TIME
    "\"" WORD GAP "(.+?)" GAP "(HTTP[^\"]+)\"" STATUS_AND_SIZE GAP "\"([^\"]*)\"" GAP "\"(.*)\"$";

/* Lines as servers write them. These need no backtracking, and give the same groups where they
 * match. */
#define USUAL_START                                                                                \
    "^(\\S+) (\\S+) (\\S+) \\[(\\S+ [^\\s\\]]+)\\] \"(\\S+) ([!-~]+) (HTTP[^\\s\"]+)\" (\\S+) "    \
    "(\\S+)"

static const char USUAL_COMMON_LOG[] = USUAL_START "$";
static const char USUAL_COMBINED_LOG[] = USUAL_START " \"([^\"]*)\" \"(.*)\"$";

/* A line is tried against each pattern in turn. */
typedef struct {
    const Regex *patterns[2];
    size_t count;
} Patterns;

static Status configure_with(const FormatSetup *setup, Loader *loader, const char *usual,
                             Str pattern)
{
    Patterns *patterns;
    NEED(loader->options = patterns = ARENA_NEW(setup->arena, Patterns));
    if (usual)
        TRY(regex_compile(setup->arena, str_of(usual), REGEX_FIND,
                          &patterns->patterns[patterns->count++], setup->err));
    const Regex **regex = &patterns->patterns[patterns->count++];
    TRY(regex_compile(setup->arena, pattern, REGEX_FIND, regex, setup->err));
    return regex_check(*regex, setup->arena->budget, setup->err);
}

static Status configure_own(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 1, 1));
    /* Piggybank halves doubled backslashes once more. */
    TextCursor cursor = cursor_of(str_of(setup->args.items[0]));
    char *pattern, *to;
    NEED(pattern = to = arena_alloc(setup->arena, cursor_rest(&cursor).len));
    while (!cursor_is_done(&cursor))
        if ((*to++ = *cursor.at++) == '\\')
            cursor_take(&cursor, '\\');
    return configure_with(setup, loader, nullptr, (Str){pattern, (size_t)(to - pattern)});
}

static Status configure_common(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 0, 0));
    return configure_with(setup, loader, USUAL_COMMON_LOG, STR(COMMON_LOG));
}

static Status configure_combined(const FormatSetup *setup, Loader *loader)
{
    TRY(format_expect_args(setup, 0, 0));
    return configure_with(setup, loader, USUAL_COMBINED_LOG, STR(COMBINED_LOG));
}

static Status open_matchers(Scan *scan)
{
    const Patterns *patterns = scan->options;
    Matcher **matchers;
    NEED(scan->state = matchers = ARENA_ARRAY(&scan->local->lasting, Matcher *, patterns->count));
    for (size_t i = 0; i < patterns->count; i++)
        TRY(matcher_new(&scan->local->lasting, patterns->patterns[i], &matchers[i]));
    return STATUS_OK;
}

static Status match_lines(Scan *scan, Matches *matches, size_t *matched)
{
    const Patterns *patterns = scan->options;
    Matcher *const *matchers = scan->state;
    uint8_t *found, *found_later;
    NEED(matches->found = found = arena_alloc(scan->arena, matches->count));
    TRY(matcher_match_column(matchers[0], scan->arena, matches, scan->cx->err));
    if (patterns->count > 1 && memchr(found, 0, matches->count)) {
        NEED(matches->found = found_later = arena_alloc(scan->arena, matches->count));
        matches->nulls = found;
        TRY(matcher_match_column(matchers[1], scan->arena, matches, scan->cx->err));
        for (size_t i = 0; i < matches->count; i++)
            found[i] |= found_later[i];
        matches->found = found;
    }
    *matched = 0;
    for (size_t i = 0; i < matches->count; i++) {
        *matched += found[i];
        if (UNLIKELY(!found[i]) && matches->texts[i].len)
            warn_about(scan->cx->warnings,
                       "lines did not match the loader's pattern, and were skipped",
                       matches->texts[i]);
    }
    return STATUS_OK;
}

static Status make_field(Arena *arena, const Matches *matches, size_t group, size_t matched,
                         const Vector **out)
{
    Str *texts = matches->groups + group * matches->count;
    for (size_t i = 0, kept = 0; matched < matches->count && kept < matched; i++) {
        texts[kept] = texts[i];
        kept += matches->found[i];
    }
    Vector field = {type_of(TYPE_BYTEARRAY), matched, texts, .is_ascii = matches->is_ascii};
    if (matches->has_unset_groups)
        NEED(field.nulls = arena_alloc(arena, matched));
    for (size_t i = 0; field.nulls && i < matched; i++)
        field.nulls[i] = !texts[i].bytes;
    NEED(*out = arena_copy(arena, &field, sizeof field));
    return STATUS_OK;
}

static Status read_lines(Scan *scan, const Vector *lines)
{
    const Patterns *patterns = scan->options;
    size_t width = regex_group_count(patterns->patterns[0]), matched;
    if (!scan->state)
        TRY(open_matchers(scan));
    Call call = {.cx = scan->cx, .arena = scan->arena, .err = scan->cx->err};
    TRY(cast_vector(&call, lines, type_of(TYPE_CHARARRAY), &lines));
    Matches matches = {lines->values,
                       nullptr,
                       lines->count,
                       lines->is_ascii,
                       .first_group = 1,
                       .group_count = width,
                       .group_step = lines->count,
                       .row_step = 1};
    const Vector **fields;
    NEED(matches.groups = ARENA_ARRAY(scan->arena, Str, width * lines->count));
    NEED(fields = ARENA_ZEROED(scan->arena, const Vector *, width));
    TRY(match_lines(scan, &matches, &matched));
    for (size_t group = 0; group < width; group++)
        if (scan_wants(scan, group))
            TRY(make_field(scan->arena, &matches, group, matched, &fields[group]));
    return scan_emit_fields(scan, fields, width, matched);
}

#define READER(name, setup)                                                                        \
    {.names = {PACKAGE name}, .yields = YIELDS_BYTES, .configure = setup, .read_lines = read_lines}

const FormatReader regex_reader = READER("MyRegExLoader", configure_own);
const FormatReader common_log_reader = READER("apachelog.CommonLogLoader", configure_common);
const FormatReader combined_log_reader = READER("apachelog.CombinedLogLoader", configure_combined);
