/* What a job reports without failing: fields that did not convert, records that were skipped, and
 * the like. Each thread writes to a log of its own, with no lock, and the logs are merged per job.
 */
#pragma once

#include "exec/types/type.h"

enum { WARNING_SAMPLES = 5, WARNING_TEXT_SIZE = 96, WARNING_FILE_SIZE = 256 };

typedef struct {
    char file[WARNING_FILE_SIZE]; /* empty if the text did not come straight from a file */
    uint64_t line;                /* from 1; 0 if unknown */
    size_t field;                 /* from 1; 0 if unknown, or if the whole record is meant */
    char text[WARNING_TEXT_SIZE]; /* valid UTF-8 with no control character, cut to fit */
    TypeKind wanted;              /* TYPE_NULL unless this is about a conversion */
    const char *cause;            /* the likely one, in static memory; may be nullptr */
    uint64_t rank;                /* orders samples as they are in the input */
} WarningSample;

typedef struct {
    /* In static memory, and worded to follow a count: "lines were skipped". After a count of one,
     * its first plural loses the s, "were" becomes "was" and "their" becomes "its". */
    const char *message;
    uint64_t count;
    uint64_t total; /* for conversions: how many fields were converted in all; otherwise 0 */
    size_t sample_count;
    WarningSample samples[WARNING_SAMPLES];
} Warning;

typedef LIST(Warning) WarningList;

/* ---- One job's warnings. Thread-safe. ---- */

typedef struct Warnings Warnings;

Warnings *warnings_new(void); /* nullptr when out of memory */
void warnings_free(Warnings *warnings);

/* Copies what has been merged so far. */
Status warnings_list(Warnings *warnings, Arena *arena, WarningList *list);

/* To merge the warnings of another process. The texts of `warning` must outlive `warnings`. */
uint64_t warnings_converted(Warnings *warnings);
void warnings_add_converted(Warnings *warnings, uint64_t fields);
void warnings_add(Warnings *warnings, const Warning *warning);

/* A line with the count and the message, then an indented line per sample. */
void warning_describe(const Warning *warning, Buffer *out);

/* ---- One thread's log. Every function here ignores a nullptr log. ---- */

typedef struct WarningLog WarningLog;

/* The log lives in `arena`. It is nullptr if `warnings` is. */
Status warning_log_new(Warnings *warnings, Arena *arena, WarningLog **log);

/* Moves the log's contents to its job. Call it after the run's operators have closed. */
void warning_log_merge(WarningLog *log);

/* Once per batch: a cast from text looked at this many fields that were not null. */
void warn_converted(WarningLog *log, size_t fields);

/* Once per field. `text` is the field as the cast was given it, since its address tells the file,
 * line and position. These cost little once the first few samples are taken. */
void warn_not_converted(WarningLog *log, Str text, TypeKind wanted); /* it became null */
void warn_fraction_lost(WarningLog *log, Str text, TypeKind wanted);
void warn_invalid_utf8(WarningLog *log, Str text);

/* Any other warning. `message` is as in Warning, and its address identifies the warning. */
void warn_count(WarningLog *log, const char *message, size_t count);
void warn_about(WarningLog *log, const char *message, Str text);

/* ---- For the scan, which knows where text came from. ---- */

typedef struct {
    Str chunk;     /* what this thread is reading */
    uint64_t rank; /* of its first byte */

    /* Fills in the file, line and field of the text at `offset` in the chunk. It may correct the
     * line later, until its operator closes, if the sample still has the same rank and file. */
    void (*locate)(void *reader, size_t offset, WarningSample *sample);
    void *reader;
} WarningLocator;

/* All zero removes the locator. */
void warning_log_set_locator(WarningLog *log, WarningLocator locator);

/* Call it before setting the locator of a chunk that other scans read too. They all give the same
 * `input`, and a field that several of them warn of then counts once. */
Status warning_log_expect_repeats(WarningLog *log, const void *input);
