/* Piggybank's date functions, which keep datetimes as ISO 8601 text. */
#include "exec/context/warnings.h"
#include "exec/functions/catalog.h"
#include "exec/functions/date_text.h"
#include "exec/types/calendar.h"
#include "exec/types/period.h"

#define DATES PIGGYBANK_EVALUATION ".datetime"

static inline Status print_iso(Row *row, DateTime value, Str *out)
{
    char *to;
    NEED(to = text_begin(&row->text, DATETIME_TEXT_SIZE));
    *out = text_end(&row->text, datetime_print(to, value));
    row->out->is_ascii = true;
    return STATUS_OK;
}

static inline Status read_iso(Row *row, Str text, const Zone **zone, DateTime *value)
{
    TRY(call_default_zone(row->call, zone));
    return read_iso_datetime(row->call, text, *zone, value);
}

static inline Status iso_to_unix(Row *row, Str text, int64_t *out)
{
    const Zone *zone;
    DateTime value;
    TRY(read_iso(row, text, &zone, &value));
    *out = value.millis;
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(iso_to_unix, Str, int64_t)

static inline Status unix_to_iso(Row *row, int64_t millis, Str *out)
{
    const Zone *zone;
    TRY(call_default_zone(row->call, &zone));
    return print_iso(row, zone_at(zone, millis), out);
}
UNARY_CHECKED_KERNEL(unix_to_iso, int64_t, Str)

typedef struct {
    CompiledCache patterns;
    ZoneCache zones;
} ReadingState;

/* Text that does not fit gives false, and a warning. Text without an offset is in `zone`. */
static inline Status read_leniently(Row *row, const DatePattern *pattern, Str text, Zone zone,
                                    DateTime *value, bool *fits)
{
    ZoneCache *zones = &((ReadingState *)row->call->state)->zones;
    WrittenTime time;
    *fits = !date_pattern_parse(pattern, text, &time);
    if (*fits && time.has_offset) {
        zone = (Zone){.offset = time.offset};
    } else if (*fits && time.zone.len) {
        zones->arena = row->call->cx->lasting;
        Status status = zone_cache_named(zones, time.zone, &zone, row->call->err);
        if ((*fits = status != STATUS_INVALID))
            TRY(status);
    }
    *fits = *fits && zone_from_local(&zone, time.local, value);
    if (!*fits)
        warn_about(row->call->cx->warnings, "dates did not fit their pattern, and became null",
                   text);
    return STATUS_OK;
}

static inline Status custom_to_iso(Row *row, Str text, Str *out)
{
    ReadingState *state;
    const Zone *zone;
    DateTime value;
    bool fits;
    NEED(state = CALL_STATE(row->call, ReadingState));
    TRY(call_default_zone(row->call, &zone));
    TRY(compiled_select(&state->patterns, row, 1, compile_date_pattern));
    TRY(read_leniently(row, state->patterns.last, text, *zone, &value, &fits));
    return fits ? print_iso(row, value, out) : row_null(row);
}
UNARY_CHECKED_KERNEL(custom_to_iso, Str, Str)

/* ---- Truncating and subtracting ---- */

static inline int64_t start_of(int64_t local, int64_t unit)
{
    return local - floor_modulo(local, unit);
}

/* `start` is the wall-clock time to go back to from `local`, which is on `day`. */
#define TRUNCATION(name, start)                                                                    \
    static inline Status name(Row *row, Str text, Str *out)                                        \
    {                                                                                              \
        const Zone *zone;                                                                          \
        DateTime value;                                                                            \
        TRY(read_iso(row, text, &zone, &value));                                                   \
        int64_t local = datetime_local(value), day = local_day(local);                             \
        (void)day;                                                                                 \
        zone_from_local(value.zone ? zone : &(Zone){.offset = value.offset}, start, &value);       \
        return print_iso(row, value, out);                                                         \
    }                                                                                              \
    UNARY_CHECKED_KERNEL(name, Str, Str)

TRUNCATION(to_year, first_day_of_year(date_of_day(day).year) * MILLIS_PER_DAY)
TRUNCATION(to_month, (day - date_of_day(day).day + 1) * MILLIS_PER_DAY)
TRUNCATION(to_week, monday_of_day(day) * MILLIS_PER_DAY)
TRUNCATION(to_day, start_of(local, MILLIS_PER_DAY))
TRUNCATION(to_hour, start_of(local, MILLIS_PER_HOUR))
TRUNCATION(to_minute, start_of(local, MILLIS_PER_MINUTE))
TRUNCATION(to_second, start_of(local, MILLIS_PER_SECOND))

/* Days and longer units go by the default zone's wall clock. */
#define DIFFERENCE(name, expression)                                                               \
    static inline Status name(Row *row, Str first, Str second, int64_t *out)                       \
    {                                                                                              \
        const Zone *zone;                                                                          \
        DateTime end, start;                                                                       \
        TRY(read_iso(row, first, &zone, &end));                                                    \
        TRY(read_iso(row, second, &zone, &start));                                                 \
        *out = expression;                                                                         \
        return STATUS_OK;                                                                          \
    }                                                                                              \
    BINARY_CHECKED_KERNEL(name, Str, Str, int64_t)

#define LOCAL(value) datetime_local(zone_at(zone, (value).millis))

DIFFERENCE(in_years, years_between(LOCAL(start), LOCAL(end)))
DIFFERENCE(in_months, months_between(LOCAL(start), LOCAL(end)))
DIFFERENCE(in_days, millis_between(LOCAL(start), LOCAL(end)) / MILLIS_PER_DAY)
DIFFERENCE(in_hours, millis_between(start.millis, end.millis) / MILLIS_PER_HOUR)
DIFFERENCE(in_minutes, millis_between(start.millis, end.millis) / MILLIS_PER_MINUTE)
DIFFERENCE(in_seconds, millis_between(start.millis, end.millis) / MILLIS_PER_SECOND)

/* yyyyMMdd, where a month or a day that is too large runs on into the next. */
static inline bool read_compact_day(Str text, int64_t *day)
{
    TextCursor cursor = cursor_of(text);
    int32_t year, month, days;
    if (!cursor_number(&cursor, 4, &year) || !cursor_number(&cursor, 2, &month) ||
        !cursor_number(&cursor, SIZE_MAX, &days))
        return false;
    *day = day_of_date((Date){year + (month + 11) / 12 - 1, (month + 11) % 12 + 1, 1}) + days;
    return true;
}

static inline Status diff_date(Row *row, Str first, Str second, int32_t *out)
{
    int64_t end, start;
    bool has_end = read_compact_day(first, &end);
    if (has_end && read_compact_day(second, &start)) {
        *out = (int32_t)(end - start);
        return STATUS_OK;
    }
    warn_about(row->call->cx->warnings, "dates were not written yyyyMMdd, and DiffDate gave null",
               has_end ? second : first);
    return row_null(row);
}
BINARY_CHECKED_KERNEL(diff_date, Str, Str, int32_t)

/* ---- DateExtractor ---- */

typedef struct {
    const DatePattern *from, *to;
    const Zone *zone;
} Extraction;

static Status bind_extractor(const Binder *binder, Expr *call)
{
    TextList args = call->constructor_args;
    const char *from = args.count > 1 ? args.items[0] : "dd/MMM/yyyy:HH:mm:ss Z";
    const char *to = args.count ? args.items[args.count > 1] : "yyyy-MM-dd";
    int64_t now = binder->settings ? binder->settings->now_millis : 0;
    Extraction *extraction;
    NEED(call->bound = extraction = ARENA_NEW(binder->arena, Extraction));
    TRY(date_pattern_compile_simple(binder->arena, str_of(from), now, &extraction->from,
                                    binder->err));
    TRY(date_pattern_compile_simple(binder->arena, str_of(to), now, &extraction->to, binder->err));
    return zone_load(binder->arena, str_of(args.count > 2 ? args.items[2] : "GMT"),
                     &extraction->zone, binder->err);
}

static inline Status extract_date(Row *row, Str text, Str *out)
{
    const Extraction *extraction = row->call->expr->bound;
    const Zone *zone = extraction->zone;
    DateTime value;
    bool fits;
    char *to;
    NEED(CALL_STATE(row->call, ReadingState));
    TRY(read_leniently(row, extraction->from, text, *zone, &value, &fits));
    if (!fits)
        return row_null(row);
    NEED(to = text_begin(&row->text, date_pattern_room(extraction->to)));
    *out = text_end(&row->text,
                    date_pattern_print(extraction->to, zone_at(zone, value.millis), zone, to));
    return STATUS_OK;
}
UNARY_CHECKED_KERNEL(extract_date, Str, Str)

#define TEXT TYPE_CHARARRAY
#define TRUNCATE(name, kernel, unit)                                                               \
    {name,                                                                                         \
     DATES ".truncate",                                                                            \
     .args = {TEXT},                                                                               \
     .result = TEXT,                                                                               \
     .flags = FUNCTION_MAY_FAIL,                                                                   \
     .run = kernel##_vector,                                                                       \
     .summary = "The start of the " unit ", with the same offset."}
#define SUBTRACT(name, kernel, units)                                                              \
    {name,                                                                                         \
     DATES ".diff",                                                                                \
     .args = {TEXT, TEXT},                                                                         \
     .result = TYPE_LONG,                                                                          \
     .flags = FUNCTION_MAY_FAIL,                                                                   \
     .run = kernel##_vector,                                                                       \
     .summary = "The first minus the second, in whole " units "."}

static const Function functions[] = {
    {"ISOToUnix", DATES ".convert", .args = {TEXT}, .result = TYPE_LONG, .flags = FUNCTION_MAY_FAIL,
     .run = iso_to_unix_vector, .summary = "ISO 8601 text as milliseconds since 1970."},
    {"UnixToISO", DATES ".convert", .args = {TYPE_LONG}, .result = TEXT, .run = unix_to_iso_vector,
     .summary = "Milliseconds since 1970 as ISO 8601 text."},
    {"CustomFormatToISO", DATES ".convert", .args = {TEXT, TEXT}, .result = TEXT,
     .flags = FUNCTION_MAY_FAIL, .bind = bind_date_pattern, .run = custom_to_iso_vector,
     .summary = "Text in a Joda-Time pattern as ISO 8601 text, or null if it does not fit."},
    TRUNCATE("ISOToYear", to_year, "year"),
    TRUNCATE("ISOToMonth", to_month, "month"),
    TRUNCATE("ISOToWeek", to_week, "week, on Monday"),
    TRUNCATE("ISOToDay", to_day, "day"),
    TRUNCATE("ISOToHour", to_hour, "hour"),
    TRUNCATE("ISOToMinute", to_minute, "minute"),
    TRUNCATE("ISOToSecond", to_second, "second"),
    SUBTRACT("ISOYearsBetween", in_years, "years"),
    SUBTRACT("ISOMonthsBetween", in_months, "months"),
    SUBTRACT("ISODaysBetween", in_days, "days"),
    SUBTRACT("ISOHoursBetween", in_hours, "hours"),
    SUBTRACT("ISOMinutesBetween", in_minutes, "minutes"),
    SUBTRACT("ISOSecondsBetween", in_seconds, "seconds"),
    {"DiffDate", DATES, .args = {TEXT, TEXT}, .result = TYPE_INT, .run = diff_date_vector,
     .summary = "The days from the second `yyyyMMdd` date to the first."},
    {"DateExtractor", PIGGYBANK_LOGS, .args = {TEXT}, .result = TEXT, .bind = bind_extractor,
     .run = extract_date_vector,
     .summary = "A log's time as `yyyy-MM-dd` in GMT. May be defined with the pattern to write, or "
                "with those to read and write and then a zone."},
};

const FunctionFamily piggybank_date_functions = {.title = "Piggybank: dates",
                                                 FAMILY_ROWS(functions)};
