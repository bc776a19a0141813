/* Counting warnings per thread, keeping the first few of each as samples, and merging them. */
#include "exec/context/warnings.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "exec/context/warning_causes.h"
#include "exec/context/warning_repeats.h"
#include "exec/types/utf8.h"

/* More than there are messages in the program. */
enum { MAX_KINDS = 48 };

#define UNKNOWN_RANK UINT64_MAX

static const char not_converted[] = "fields did not convert and became null";
static const char fraction_lost[] = "fields lost their fraction when read as whole numbers";
static const char invalid_utf8[] = "fields held bytes that are not UTF-8, which became U+FFFD";

/* Only the first `count` items are initialised, so that an unused table touches no memory. */
typedef struct {
    uint64_t converted;
    size_t count;
    Warning items[MAX_KINDS];
} WarningTable;

struct Warnings {
    pthread_mutex_t lock;
    WarningTable table;
    Repeats repeats;
};

/* What a thread has found so far in a chunk of an input that is read more than once. */
typedef struct {
    const void *input; /* nullptr for any other chunk */
    uint64_t converted;
    uint64_t counts[MAX_KINDS]; /* in the order of the log's table */
    uint32_t (*places)[TALLY_PLACES];
} Reading;

struct WarningLog {
    Warnings *job;
    Arena *arena;
    WarningLocator locator;
    Reading reading;
    WarningTable table;
};

static void table_clear(WarningTable *table)
{
    table->converted = 0;
    table->count = 0;
}

static Warning *table_find(WarningTable *table, const char *message)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->items[i].message == message)
            return &table->items[i];
    if (table->count == MAX_KINDS) {
        table->items[MAX_KINDS - 1].message = "other warnings were given";
        return &table->items[MAX_KINDS - 1];
    }
    Warning *warning = &table->items[table->count++];
    *warning = (Warning){.message = message};
    return warning;
}

/* The place for a sample of this rank: a free one, or that of a later sample. nullptr if it is not
 * among the first few. Samples never move, since the scan may still point to them. */
static WarningSample *place_for_sample(Warning *warning, uint64_t rank)
{
    WarningSample *latest = nullptr;
    for (size_t i = 0; i < warning->sample_count; i++) {
        WarningSample *sample = &warning->samples[i];
        if (sample->rank == rank && rank != UNKNOWN_RANK)
            return nullptr; /* the same field, converted again for another consumer */
        if (!latest || sample->rank > latest->rank)
            latest = sample;
    }
    if (warning->sample_count < WARNING_SAMPLES)
        return &warning->samples[warning->sample_count++];
    return rank < latest->rank ? latest : nullptr;
}

/* Copies the start of the text, with \xNN for each byte that could not be shown. */
static void copy_printable(Str text, char to[WARNING_TEXT_SIZE])
{
    size_t len = 0;
    size_t at = 0;
    while (at < text.len && len + sizeof "\\xNN..." <= WARNING_TEXT_SIZE) {
        uint8_t byte = (uint8_t)text.bytes[at];
        Str character = str_slice(text, at, min_size(at + utf8_width((char)byte), text.len));
        if (byte < ' ' || byte == 0x7F || !utf8_is_valid(character)) {
            len += (size_t)sprintf(to + len, byte == '\t' ? "\\t" : "\\x%02X", byte);
            at++;
        } else {
            memcpy(to + len, character.bytes, character.len);
            len += character.len;
            at += character.len;
        }
    }
    snprintf(to + len, WARNING_TEXT_SIZE - len, "%s", at < text.len ? "..." : "");
}

static void note_place(WarningLog *log, size_t kind, size_t offset)
{
    Reading *reading = &log->reading;
    if (reading->counts[kind] < TALLY_PLACES)
        reading->places[kind][reading->counts[kind]] = (uint32_t)offset;
    reading->counts[kind]++;
}

/* Counts one warning, and returns its sample if it is among the first few. */
static WarningSample *add_warning(WarningLog *log, const char *message, Str text, TypeKind wanted)
{
    if (!log)
        return nullptr;
    Warning *warning = table_find(&log->table, message);
    warning->count++;

    const WarningLocator *locator = &log->locator;
    size_t offset = (uintptr_t)text.bytes - (uintptr_t)locator->chunk.bytes;
    bool is_in_chunk = offset < locator->chunk.len;
    if (is_in_chunk && log->reading.input)
        note_place(log, (size_t)(warning - log->table.items), offset);
    uint64_t rank = is_in_chunk ? locator->rank + offset : UNKNOWN_RANK;
    WarningSample *sample = place_for_sample(warning, rank);
    if (!sample)
        return nullptr;
    *sample = (WarningSample){.wanted = wanted, .rank = rank};
    copy_printable(text, sample->text);
    if (is_in_chunk)
        locator->locate(locator->reader, offset, sample);
    return sample;
}

void warn_converted(WarningLog *log, size_t fields)
{
    if (log)
        log->table.converted += fields;
}

void warn_not_converted(WarningLog *log, Str text, TypeKind wanted)
{
    WarningSample *sample = add_warning(log, not_converted, text, wanted);
    if (!sample)
        return;
    bool is_header = sample->line == 1 && text_is_like_name(text) && utf8_is_valid(text);
    sample->cause = is_header ? "a header row" : cause_of_failed_cast(text, wanted);
}

void warn_fraction_lost(WarningLog *log, Str text, TypeKind wanted)
{
    WarningSample *sample = add_warning(log, fraction_lost, text, wanted);
    if (sample)
        sample->cause = "declare the field as double, or compare it with 0.0 in place of 0";
}

void warn_invalid_utf8(WarningLog *log, Str text)
{
    WarningSample *sample = add_warning(log, invalid_utf8, text, TYPE_CHARARRAY);
    if (sample)
        sample->cause = cause_of_invalid_utf8(text);
}

void warn_count(WarningLog *log, const char *message, size_t count)
{
    if (log && count > 0)
        table_find(&log->table, message)->count += count;
}

void warn_about(WarningLog *log, const char *message, Str text)
{
    WarningSample *sample = add_warning(log, message, text, TYPE_NULL);
    if (sample)
        sample->field = 0;
}

/* Takes back what another reading of the chunk has counted. */
static void drop_repeats(WarningLog *log)
{
    Reading *reading = &log->reading;
    WarningTable *table = &log->table;
    Repeats *repeats = &log->job->repeats;
    TallyKey key = {reading->input, log->locator.rank, nullptr};
    pthread_mutex_lock(&log->job->lock);
    repeats->arena.budget = log->arena->budget;
    table->converted -=
        repeats_note(repeats, key, (Tally){.count = table->converted - reading->converted});
    for (size_t i = 0; i < table->count; i++) {
        Tally tally = {reading->counts[i], min_size(reading->counts[i], TALLY_PLACES),
                       reading->places[i]};
        key.message = table->items[i].message;
        if (tally.count)
            table->items[i].count -= repeats_note(repeats, key, tally);
    }
    pthread_mutex_unlock(&log->job->lock);
}

void warning_log_set_locator(WarningLog *log, WarningLocator locator)
{
    if (!log)
        return;
    if (log->reading.input && log->locator.locate) {
        drop_repeats(log);
        log->reading = (Reading){.places = log->reading.places};
    }
    log->locator = locator;
}

Status warning_log_expect_repeats(WarningLog *log, const void *input)
{
    if (!log)
        return STATUS_OK;
    Reading *reading = &log->reading;
    if (!reading->places)
        NEED(reading->places = arena_alloc(log->arena, MAX_KINDS * sizeof *reading->places));
    reading->input = input;
    reading->converted = log->table.converted;
    return STATUS_OK;
}

Status warning_log_new(Warnings *warnings, Arena *arena, WarningLog **log)
{
    *log = nullptr;
    if (!warnings)
        return STATUS_OK;
    NEED(*log = arena_alloc(arena, sizeof **log));
    (*log)->job = warnings;
    (*log)->arena = arena;
    (*log)->locator = (WarningLocator){};
    (*log)->reading = (Reading){};
    table_clear(&(*log)->table);
    return STATUS_OK;
}

static void merge_warning(Warning *into, const Warning *from)
{
    into->count += from->count;
    for (size_t i = 0; i < from->sample_count; i++) {
        WarningSample *place = place_for_sample(into, from->samples[i].rank);
        if (place)
            *place = from->samples[i];
    }
}

void warning_log_merge(WarningLog *log)
{
    if (!log)
        return;
    WarningTable *job = &log->job->table;
    pthread_mutex_lock(&log->job->lock);
    job->converted += log->table.converted;
    for (size_t i = 0; i < log->table.count; i++)
        merge_warning(table_find(job, log->table.items[i].message), &log->table.items[i]);
    pthread_mutex_unlock(&log->job->lock);
    table_clear(&log->table);
}

Warnings *warnings_new(void)
{
    Warnings *warnings = malloc(sizeof *warnings);
    if (warnings) {
        pthread_mutex_init(&warnings->lock, nullptr);
        table_clear(&warnings->table);
        warnings->repeats = (Repeats){};
    }
    return warnings;
}

void warnings_free(Warnings *warnings)
{
    if (warnings) {
        pthread_mutex_destroy(&warnings->lock);
        arena_free(&warnings->repeats.arena);
    }
    free(warnings);
}

uint64_t warnings_converted(Warnings *warnings)
{
    pthread_mutex_lock(&warnings->lock);
    uint64_t fields = warnings->table.converted;
    pthread_mutex_unlock(&warnings->lock);
    return fields;
}

void warnings_add_converted(Warnings *warnings, uint64_t fields)
{
    pthread_mutex_lock(&warnings->lock);
    warnings->table.converted += fields;
    pthread_mutex_unlock(&warnings->lock);
}

/* The address by which this process knows a message. */
static const char *known_message(const WarningTable *table, const char *message)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->items[i].message, message) == 0)
            return table->items[i].message;
    if (strcmp(message, not_converted) == 0)
        return not_converted;
    return strcmp(message, fraction_lost) == 0 ? fraction_lost : message;
}

void warnings_add(Warnings *warnings, const Warning *warning)
{
    WarningTable *table = &warnings->table;
    pthread_mutex_lock(&warnings->lock);
    merge_warning(table_find(table, known_message(table, warning->message)), warning);
    pthread_mutex_unlock(&warnings->lock);
}

static int compare_ranks(const void *left, const void *right)
{
    const WarningSample *a = left;
    const WarningSample *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

Status warnings_list(Warnings *warnings, Arena *arena, WarningList *list)
{
    *list = (WarningList){};
    Status status = STATUS_OK;
    pthread_mutex_lock(&warnings->lock);
    for (size_t i = 0; i < warnings->table.count && status == STATUS_OK; i++) {
        Warning warning = warnings->table.items[i];
        if (warning.message == not_converted || warning.message == fraction_lost)
            warning.total = max_size(warnings->table.converted, warning.count);
        qsort(warning.samples, warning.sample_count, sizeof warning.samples[0], compare_ranks);
        status = LIST_PUSH(arena, list, warning);
    }
    pthread_mutex_unlock(&warnings->lock);
    return status;
}

static void describe_sample(const WarningSample *sample, Buffer *out)
{
    buffer_printf(out, "  %s", sample->file);
    if (sample->line)
        buffer_printf(out, ", line %" PRIu64, sample->line);
    if (sample->field)
        buffer_printf(out, ", field %zu", sample->field);
    buffer_printf(out, "%s'%s'", sample->file[0] ? ": " : "", sample->text);
    if (sample->wanted != TYPE_NULL)
        buffer_printf(out, " as %s", kind_name(sample->wanted));
    if (sample->cause)
        buffer_printf(out, " (%s)", sample->cause);
    buffer_put(out, '\n');
}

static void describe_in_singular(const char *message, Buffer *out)
{
    bool has_noun = strncmp(message, "of ", 3) == 0; /* "1 of the files" is right as it is */
    for (const char *at = message; *at; at += *at == ' ') {
        Str word = {at, strcspn(at, " ")};
        at += word.len;
        if (str_equal(word, STR("were"))) {
            word = STR("was");
        } else if (str_equal(word, STR("their"))) {
            word = STR("its");
        } else if (!has_noun && at[-1] == 's') {
            has_noun = true;
            word.len--;
        }
        buffer_printf(out, " %.*s", STR_ARG(word));
    }
}

void warning_describe(const Warning *warning, Buffer *out)
{
    buffer_printf(out, "%" PRIu64, warning->count);
    if (warning->total)
        buffer_printf(out, " of %" PRIu64, warning->total);
    if (max_size(warning->count, warning->total) == 1)
        describe_in_singular(warning->message, out);
    else
        buffer_printf(out, " %s", warning->message);
    buffer_put(out, '\n');
    for (size_t i = 0; i < warning->sample_count; i++)
        describe_sample(&warning->samples[i], out);
}
