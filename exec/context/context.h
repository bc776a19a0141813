/* What one thread needs to evaluate expressions. */
#pragma once

#include "exec/base/settings.h"
#include "exec/types/value.h"

/* One task of a cluster. It has one thread, and must give the same rows each time it is tried. */
typedef struct ClusterTask {
    uint64_t number; /* among all the tasks of its data flow */
    uint64_t random_state;
} ClusterTask;

/* The planner folds constants with one that has only `lasting`, `err` and `settings`. */
typedef struct Context {
    Arena *lasting; /* this thread's, until the run ends */
    Error *err;
    const Settings *settings;
    struct WarningLog *warnings;     /* this thread's (warnings.h); nullptr drops them */
    struct Worker *worker;           /* nullptr outside a run */
    Value *scalars;                  /* the one row of each relation that is used as a scalar */
    struct Spill *spill;             /* where large bags go */
    struct CallSites *sites;         /* what the evaluator keeps for each expression */
    const struct Zone *default_zone; /* nullptr until it is needed */
    ClusterTask *task;               /* nullptr except on a cluster */
    const char *culprit;             /* where the text starts that a function has failed on */
} Context;

/* Random bytes, which a ClusterTask draws alike in each attempt. False, with errno, on failure. */
bool context_random(Context *cx, void *bytes, size_t size);

/* Call between batches in long work that emits nothing. Fails if the run was cancelled. */
Status context_check(Context *cx);

/* For a function that reads a file, which only a run can do. */
const struct Files *context_files(const Context *cx);

/* Around a wait for a child process or the network: gives this thread's slot in the pool away. */
void context_wait_begin(Context *cx);
void context_wait_end(Context *cx);
