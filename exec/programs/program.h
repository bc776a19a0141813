/* A user's program that runs beside a job, with pipes to it. Nothing here blocks for long, so a
 * program that hangs or floods cannot keep a job from being cancelled. */
#pragma once

#include <pthread.h>

#include "exec/base/buffer.h"
#include "exec/base/child.h"
#include "exec/context/context.h"

/* Where and how the programs of a script run. It outlives them all. */
typedef struct ProgramHost {
    char *const *environment;  /* nullptr for this process's */
    const char *folder;        /* nullptr for the current one */
    const atomic_bool *cancel; /* may be nullptr */

    /* Both are called under `lock`, from any thread. */
    Status (*print)(void *data, Str text, Error *err);
    void (*complain)(void *data, Str text); /* what programs write to standard error */
    void *data;
    pthread_mutex_t lock;
} ProgramHost;

enum { PROGRAM_COMPLAINT_TAIL = 400 };

/* All zero is no program. One thread at a time. */
typedef struct {
    ProgramHost *host;
    Child child;
    int input, output, errors; /* each is -1 once it is closed */
    int input_reader;          /* kept open, so that writing never raises SIGPIPE */
    bool has_exited;
    size_t complained; /* bytes */
    char last_complaint[PROGRAM_COMPLAINT_TAIL + 1];
} Program;

/* `variables` are `NAME=value`, and win over the host's environment. */
Status program_start(ProgramHost *host, const char *const arguments[], const char *folder,
                     TextList variables, Program *program, Error *err);

/* Waits briefly, then writes what it can of `*unsent` and appends what has arrived to `received`.
 * In a run, the thread's slot in the pool is given away meanwhile. */
Status program_pump(Program *program, Context *cx, Str *unsent, Buffer *received);

void program_close_input(Program *program);

/* True once it has exited and all its output was received. */
static inline bool program_has_ended(const Program *program)
{
    return program->has_exited && program->output < 0;
}

/* For one that has ended: fails, with the last that it complained of, unless it succeeded. */
Status program_finish(Program *program, const char *title, Error *err);

/* Kills it if it still runs, with all that it started, and leaves `program` all zero. */
void program_free(Program *program);

/* The value of a variable for the host's programs, or nullptr. */
const char *program_variable(const ProgramHost *host, const char *name);
