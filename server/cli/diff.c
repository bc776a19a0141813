/* `trotter diff`. Each side's rows are written out in a normal form. The engine cancels the rows
 * that are equal and sorts the rest, past memory if need be. Those that are close are then paired.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "exec/base/ascii.h"
#include "exec/base/plural.h"
#include "exec/formats/decoded_file.h"
#include "server/cli/amount.h"
#include "server/cli/commands.h"
#include "server/cli/diff_pairing.h"
#include "server/cli/report.h"
#include "server/cli/row_text.h"

enum { DEFAULT_SAMPLES = 10 };

static const char difference[] =
    "before = FOREACH (LOAD 'old' USING TextLoader() AS (text)) GENERATE text, -1L AS weight;"
    "after = FOREACH (LOAD 'new' USING TextLoader() AS (text)) GENERATE text, 1L AS weight;"
    "both = UNION before, after;"
    "alike = GROUP both BY text;"
    "totals = FOREACH alike GENERATE SUM(both.weight) AS surplus, group AS text;"
    "uneven = FILTER totals BY surplus != 0L;"
    "sorted = ORDER uneven BY text;"
    "DUMP sorted;";

typedef struct Diff {
    Job *job;
    Sides sides;
    Pairing pairing;
    bool needs_round;
    Arena scratch;

    Buffer line; /* the start of one that a piece of input ended in */
    bool follows_return;
    Status (*take_line)(struct Diff *diff, Str line, Error *err);

    size_t side;
    bool starts_file;
    Buffer row;
    uint64_t rows[2];
} Diff;

static Status split_lines(void *data, Str bytes, Error *err)
{
    Diff *diff = data;
    size_t start = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        bool follows_return = diff->follows_return;
        diff->follows_return = bytes.bytes[i] == '\r';
        if (bytes.bytes[i] != '\n' && bytes.bytes[i] != '\r')
            continue;
        buffer_append(&diff->line, str_slice(bytes, start, i));
        TRY(buffer_status(&diff->line));
        if (!follows_return || bytes.bytes[i] == '\r')
            TRY(diff->take_line(diff, buffer_view(&diff->line), err));
        diff->line.len = 0;
        start = i + 1;
    }
    buffer_append(&diff->line, str_slice(bytes, start, bytes.len));
    return *diff->job->session.cancel ? (error_set(err, 0, "cancelled"), STATUS_CANCELLED)
                                      : buffer_status(&diff->line);
}

static Status take_input(Diff *diff, Str line, Error *err)
{
    TextCursor cursor = cursor_of(line);
    if (diff->starts_file) {
        cursor_take_text(&cursor, STR("\xEF\xBB\xBF"));
        if (memchr(line.bytes, '\0', line.len))
            return FAIL(err,
                        "the %s side is not text in UTF-8; load it and store it with PigStorage "
                        "to compare it",
                        side_names[diff->side]);
    }
    diff->starts_file = false;
    diff->rows[diff->side]++;
    diff->row.len = 0;
    arena_reset(&diff->scratch);
    double tolerance = diff->pairing.tolerance;
    TRY(row_normalize(&diff->scratch, cursor_rest(&cursor), tolerance, &diff->row));
    Str row = buffer_view(&diff->row);
    return sides_add(&diff->sides, diff->side, row_key(row, tolerance, 0), row, err);
}

static Status read_side(Diff *diff, Error *err)
{
    Job *job = diff->job;
    const Files *files = job->session.files;
    const char *location;
    FileList parts = {};
    TRY(files_resolve_location(files, &job->arena, nullptr,
                               job->options->operands.items[diff->side], &location, err));
    TRY(files_inputs(files, &job->arena, location, &parts, err));
    diff->take_line = take_input;
    for (size_t i = 0; i < parts.count; i++) {
        diff->starts_file = true;
        diff->follows_return = false;
        TRY(decoded_file_stream(files, &job->budget, parts.items[i].path, split_lines, diff, err));
        if (diff->line.len)
            TRY(split_lines(diff, STR("\n"), err));
    }
    return STATUS_OK;
}

static Status read_sides(void *data, Error *err)
{
    Diff *diff = data;
    for (diff->side = 0; diff->side < 2; diff->side++)
        TRY(read_side(diff, err));
    return STATUS_OK;
}

/* `line` is `(SURPLUS,LINE)`. */
static Status take_sorted(Diff *diff, Str line, Error *err)
{
    char *comma;
    uint64_t group;
    int64_t surplus = strtoll(line.bytes + 1, &comma, 10);
    Str row =
        sides_parse_line(str_slice(line, (size_t)(comma + 1 - line.bytes), line.len - 1), &group);
    return pairing_take(&diff->pairing, group, row, surplus, err);
}

static Status run_round(void *data, Error *err)
{
    Diff *diff = data;
    SessionOptions options = diff->job->session;
    options.properties = (PropertyList){};
    options.hooks = (SessionHooks){.data = diff, .print = split_lines};
    TRY(files_new(&diff->job->arena, &(FilesOptions){.home = diff->sides.folder}, &options.files,
                  err));
    diff->take_line = take_sorted;
    diff->follows_return = false;
    Session *session;
    TRY(session_new(&options, &session, err));
    Status status = session_run(session, &(Script){.text = STR(difference)}, err);
    session_free(session);
    err->line = 0;
    diff->needs_round = pairing_end_round(&diff->pairing);
    return status;
}

static Status compare(Diff *diff, Error *err)
{
    Job *job = diff->job;
    const JobOptions *options = job->options;
    if (options->operands.count != 2)
        return FAIL(err, "diff takes two outputs, OLD and NEW");
    char *end = "";
    double tolerance = options->tolerance ? strtod(options->tolerance, &end) : 1e-9;
    if (*end || end == options->tolerance || !(tolerance >= 0 && tolerance < 1))
        return FAIL(err, "--tolerance takes a ratio such as 1e-6, not '%s'", options->tolerance);
    diff->pairing = (Pairing){&job->arena, &diff->sides, tolerance, .samples = DEFAULT_SAMPLES};
    if (options->samples)
        TRY(count_parse("--samples", options->samples, 0, INT32_MAX, &diff->pairing.samples, err));
    const Files *local;
    const char *folder;
    TRY(files_new(&job->arena, &(FilesOptions){}, &local, err));
    TRY(files_resolve(local, &job->arena, nullptr, job->session.spill_dir, &folder, err));
    NEED(folder = path_join(&job->arena, folder, "trotter-diff-XXXXXX"));
    if (!mkdtemp((char *)folder))
        return FAIL_IO(err, errno, "cannot make a folder in %s", job->session.spill_dir);
    diff->sides = (Sides){.arena = &job->arena, .folder = folder};
    Status status = sides_write(&diff->sides, read_sides, diff, err);
    while (status == STATUS_OK && diff->needs_round)
        status = sides_write(&diff->sides, run_round, diff, err);
    files_remove(local, nullptr, folder, &(Error){});
    return status;
}

static int conclude(const Diff *diff)
{
    const Pairing *pairing = &diff->pairing;
    for (size_t side = 0; side < 2; side++)
        fwrite(buffer_view(&pairing->examples[side]).bytes, 1, pairing->examples[side].len, stdout);
    bool differs = pairing->unmatched[0] || pairing->unmatched[1];
    if (differs)
        printf("different: %" PRIu64 " of %" PRIu64 " row%s only in %s, %" PRIu64 " of %" PRIu64
               " only in %s",
               pairing->unmatched[0], diff->rows[0], plural(diff->rows[0]),
               diff->job->options->operands.items[0], pairing->unmatched[1], diff->rows[1],
               diff->job->options->operands.items[1]);
    else
        printf("same: %" PRIu64 " row%s", diff->rows[0], plural(diff->rows[0]));
    printf(pairing->close_rows ? " (%" PRIu64 " equal only within the tolerance)\n" : "\n",
           pairing->close_rows);
    return differs ? EXIT_DIFFERENT : 0;
}

int command_diff(Job *job)
{
    Diff diff = {.job = job, .needs_round = true, .scratch = {.budget = &job->budget}};
    diff.line.budget = diff.row.budget = &job->budget;
    job_catch_signals();
    Error err = {};
    int exit_status =
        compare(&diff, &err) == STATUS_OK ? conclude(&diff) : report_failure(&err, EXIT_TROUBLE);
    Buffer *buffers[] = {&diff.line, &diff.row, &diff.pairing.examples[0],
                         &diff.pairing.examples[1]};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    arena_free(&diff.scratch);
    return exit_status;
}
