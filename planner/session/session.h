/* Takes a script or a JSON plan from text to results. A script is a list of steps, each a command
 * or a data flow with all its STOREs. One thread at a time, but sessions share nothing. */
#pragma once

#include "exec/context/warnings.h"
#include "exec/files/files.h"
#include "exec/runtime/run.h"
#include "planner/render/render.h"

typedef struct {
    const char *file; /* for messages; nullptr for the job's own script */
    Str text;
    bool is_json;
} Script;
typedef LIST(Script) ScriptList;
typedef LIST(Property) PropertyList;

/* One STORE or DUMP of a step. */
typedef struct {
    const char *alias; /* may be nullptr */
    Position at;
    const Type *row;
    const char *path;   /* resolved; nullptr for a DUMP */
    const char *format; /* a STORE's function with its arguments, as a script spells them */
    uint64_t rows;
} StepResult;

/* A step about to run. For a data flow, `plan.logical` is as it was before the rules. */
typedef struct {
    size_t index; /* counts from 0, alike in every run of the same script */
    PlanStep plan;
    const Run *run; /* nullptr for a command; any thread may poll it until step_finished returns */
    bool runs_program;    /* `sh`: if it was interrupted, it cannot safely run again */
    WarningList warnings; /* for step_finished; `warn` has been told of them */

    /* Of a data flow that has succeeded: set before it publishes, so a journal can commit them. */
    const StepResult *results;
    size_t result_count;
} Step;

/* Each may be nullptr. A failure ends the script. What they are given is borrowed for the call.
 * They run on the session's thread, except that a DUMP calls `print` and `dumped` from any thread,
 * one call at a time. */
typedef struct {
    void *data;

    /* What the script prints: standard output for `trotter run`. */
    Status (*print)(void *data, Str text, Error *err);

    /* The rows of the running step's DUMP, in order, as tuples, for as long as `*wants_more` and up
     * to MAX_DUMPED_ROWS. */
    Status (*dumped)(void *data, const Value rows[], size_t count, bool *wants_more, Error *err);

    void (*log)(void *data, const char *line);     /* what is being done */
    void (*warn)(void *data, const char *message); /* may have several lines */

    Status (*step_started)(void *data, const Step *step, Error *err);

    /* Once for each step_started that succeeded, after its outputs were published or dropped. There
     * are results only if `outcome` is STATUS_OK. */
    Status (*step_finished)(void *data, const Step *step, Status outcome,
                            const StepResult results[], size_t count, Error *err);

    /* The output of a backtick, to be given back in `backticks` if the job is resumed. */
    Status (*backtick)(void *data, const char *output, Error *err);
} SessionHooks;

/* A data flow that runs somewhere else, with what another process needs to arrive at the same one:
 * it runs `scripts` with the session's options and these, from the step's index. */
typedef struct {
    const Step *step;
    const RunOptions *options;
    Run *run;     /* is not executed, but is told of the progress */
    Arena *arena; /* lasts until the step has ended */
    const struct SessionOptions *session;
    ScriptList scripts, attachments;
    TextList backticks;
} RemoteFlow;

/* Everything here is borrowed, and outlives the session. Only `files` is needed for planning. */
typedef struct SessionOptions {
    const Files *files;
    const Files *local_files; /* for scripts and the local side of copies; nullptr for `files` */

    /* IMPORT, `exec` and `run` look here first, by `file`, and then in `files`. */
    ScriptList attachments;
    const char *script_folder; /* if set, they also look in and above it, in `local_files` */

    /* Weakest first: the texts of -m files, then `NAME=VALUE` as -p takes it, both in Pig's syntax
     * with its quotes and backticks, then values that are taken as they are. */
    ScriptList parameter_files;
    TextList parameter_args;
    PropertyList parameters;
    bool is_over_http; /* a missing parameter is asked for as the API takes it, and not as -p */

    PropertyList properties; /* -D and -P; the last value of a key wins */
    TextList rules_off;      /* as -t names them */
    int64_t now_millis;      /* the job's clock; 0 for the time of session_new */

    /* Whether `sh` and backticks may run, and with what; a nullptr environment is this process's.
     * Planning never runs `sh`, and runs backticks only with `plans_run_backticks`. */
    bool allow_code, plans_run_backticks;
    char *const *environment;
    bool shares_stderr; /* their errors go to this process's standard error, and not to `log` */

    Pool *pool;
    size_t threads; /* 0 for all the pool's slots */
    Budget *budget;
    const char *spill_dir;
    const atomic_bool *cancel; /* may be nullptr */
    bool strain;
    bool is_interactive; /* each statement is checked, and each STORE runs, as it is read */
    bool
        skips_logical_plans; /* leaves `plan.logical` of a running step nullptr, which saves time */

    /* If set, a data flow fails before it publishes once more fields and records than this were
     * bad. */
    const uint64_t *max_bad_records;

    /* If set, a DUMP runs on one thread and prints nothing, and `dumped` gets all its rows from
     * this one on, as they are made. */
    const uint64_t *streams_rows_from;

    /* To resume: earlier steps are read but not run, and print nothing. The first backticks give
     * these outputs without running. */
    size_t first_step;
    TextList backticks;

    /* If set, it runs each data flow in place of this process's threads. Scripts must then outlive
     * the session. */
    Status (*run_remotely)(void *data, const RemoteFlow *flow, Error *err);
    void *remote_data;
    bool skips_rehearsal; /* later steps' inputs and outputs are not looked at before the first */

    SessionHooks hooks;
} SessionOptions;

enum { MAX_SCRIPT_SIZE = 64 << 20, MAX_DUMPED_ROWS = 100000 };

typedef struct Session Session;

/* A session is used either for one session_plan or for session_run. */
Status session_new(const SessionOptions *options, Session **out, Error *err);
void session_free(Session *session); /* takes nullptr */

/* Every step of a script. It lives as long as its session. */
typedef struct {
    LIST(PlanStep) steps; /* `logical` is as it was before the rules */
} ScriptPlan;

/* Checks the whole script and plans its steps, with no file changed and no hook but `warn` called.
 * Missing inputs and existing outputs are no fault here. */
Status session_plan(Session *session, const Script *script, ScriptPlan *plan, Error *err);

/* Like render_plan, but the logical plan as JSON is the document that can be run again. */
Status session_render(Session *session, const ScriptPlan *plan, PlanLevel level, PlanFormat format,
                      Buffer *out, Error *err);

/* Runs a script to its end or its first failure, and words every error. It may be called again, as
 * by an interactive shell: aliases, parameters and settings carry over. */
Status session_run(Session *session, const Script *script, Error *err);

/* For an interactive shell: whether the script ended with `quit`, whether `text` stops in the
 * middle of a statement, and the aliases that are defined. */
bool session_has_quit(const Session *session);
bool session_wants_more(const Session *session, Str text);
TextList session_aliases(const Session *session);

/* The properties, with what the script has SET so far. */
const Settings *session_settings(const Session *session);

/* The row type of an alias, as it stands after the last script that was run, planned or checked. */
Status session_schema(Session *session, const char *alias, const Type **row, Error *err);

/* What the last failure of session_run was of. */
typedef enum { FAULT_OF_PARAMETERS, FAULT_OF_SCRIPT, FAULT_OF_COMMAND, FAULT_OF_FLOW } Fault;
Fault session_fault(const Session *session);

/* The script with its parameters substituted. The text lives as long as the session. */
Status session_substitute(Session *session, const Script *script, Str *text, Error *err);

typedef enum {
    FINDING_MISSING,   /* it needs a function or a feature that is not here */
    FINDING_FAULT,     /* it is wrong in itself */
    FINDING_UNMAPPED,  /* it runs once a path is mapped */
    FINDING_PARAMETER, /* it runs once a parameter has a value */
    FINDING_DOUBT,     /* a fault that the real parameters or data may take away */
} FindingKind;

typedef struct {
    FindingKind kind;
    Error error;
    const char *subject; /* the same wherever the same thing is lacking */
} Finding;
typedef LIST(Finding) FindingList;

/* Finds everything that stands between a script and a run. It runs and
 * changes nothing, and fails only for lack of memory. The findings live as long as the session. */
Status session_check(Session *session, const Script *script, FindingList *findings, Error *err);

/* What a server needs beside a script's text to run it as it would run here. */
typedef struct {
    PropertyList parameters;
    TextList backticks; /* the outputs of the script's own, for SessionOptions */
    ScriptList attachments;
} Bundle;

/* Runs the backticks if `plans_run_backticks`, and nothing else. Most faults of the script are left
 * for the server to find. The bundle lives as long as the session. */
Status session_bundle(Session *session, const Script *script, Bundle *bundle, Error *err);

/* Appends an error of this session for a person: `FILE:LINE:COLUMN: message`, the line, a caret.
 * `name` is what to call the job's own script. */
void session_show_error(const Session *session, const char *name, const Error *err, Buffer *out);
