#include "exec/programs/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "exec/context/context.h"

enum {
    CANCEL_CHECK_MILLIS = 50,
    PIPE_BYTES = 256 << 10,
    MOST_COMPLAINTS = 1 << 20, /* bytes of standard error that are passed on */
};

static char *const *environment_of(const ProgramHost *host)
{
    return host->environment ? host->environment : environ;
}

static bool sets_variable(const char *entry, Str name)
{
    return strncmp(entry, name.bytes, name.len) == 0 && entry[name.len] == '=';
}

const char *program_variable(const ProgramHost *host, const char *name)
{
    for (char *const *entry = environment_of(host); *entry; entry++)
        if (sets_variable(*entry, str_of(name)))
            return *entry + strlen(name) + 1;
    return nullptr;
}

static Status merge_environment(Arena *arena, const ProgramHost *host, TextList variables,
                                TextList *merged)
{
    for (size_t i = 0; i < variables.count; i++)
        TRY(LIST_PUSH(arena, merged, variables.items[i]));
    for (char *const *entry = environment_of(host); *entry; entry++) {
        bool is_replaced = false;
        for (size_t i = 0; i < variables.count; i++)
            is_replaced |= sets_variable(variables.items[i], (Str){*entry, strcspn(*entry, "=")});
        if (!is_replaced)
            TRY(LIST_PUSH(arena, merged, *entry));
    }
    return LIST_PUSH(arena, merged, nullptr);
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool open_pipe(int *reader, int *writer, const int *ours)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *reader = ends[0];
    *writer = ends[1];
    fcntl(*ours, F_SETPIPE_SZ, PIPE_BYTES); /* if this is refused, it is only slower */
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

Status program_start(ProgramHost *host, const char *const arguments[], const char *folder,
                     TextList variables, Program *program, Error *err)
{
    *program = (Program){host, .input = -1, .output = -1, .errors = -1, .input_reader = -1};
    ChildOptions options = {arguments, .folder = folder, .output = -1, .errors = -1};
    Arena arena = {};
    TextList environment = {};
    Status status = merge_environment(&arena, host, variables, &environment);
    if (!open_pipe(&program->input_reader, &program->input, &program->input) ||
        !open_pipe(&program->output, &options.output, &program->output) ||
        !open_pipe(&program->errors, &options.errors, &program->errors))
        status = FAIL_IO(err, errno, "cannot make a pipe to %s", arguments[0]);
    options.input = program->input_reader;
    options.environment = (char *const *)environment.items;
    if (status == STATUS_OK)
        status = child_start(&options, &program->child, err);
    close_end(&options.output);
    close_end(&options.errors);
    arena_free(&arena);
    if (status != STATUS_OK)
        program_free(program);
    return status;
}

static void complain(Program *program, Str text)
{
    char *last = program->last_complaint;
    size_t added = min_size(text.len, PROGRAM_COMPLAINT_TAIL), had = strlen(last);
    size_t kept = min_size(had, PROGRAM_COMPLAINT_TAIL - added);
    memmove(last, last + had - kept, kept);
    memcpy(last + kept, text.bytes + text.len - added, added);
    last[kept + added] = '\0';

    ProgramHost *host = program->host;
    pthread_mutex_lock(&host->lock);
    if (program->complained <= MOST_COMPLAINTS) {
        host->complain(host->data, text);
        if ((program->complained += text.len) > MOST_COMPLAINTS)
            host->complain(host->data, STR("\n(the rest of this standard error is left out)\n"));
    }
    pthread_mutex_unlock(&host->lock);
}

/* Closes the pipe at its end. */
static size_t read_some(int *fd, char *to, size_t most)
{
    ssize_t count = read(*fd, to, most);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_end(fd);
    return count > 0 ? (size_t)count : 0;
}

static size_t read_complaints(Program *program)
{
    char text[16 << 10];
    size_t len = program->errors < 0 ? 0 : read_some(&program->errors, text, sizeof text);
    if (len)
        complain(program, (Str){text, len});
    return len;
}

Status program_pump(Program *program, Context *cx, Str *unsent, Buffer *received)
{
    const atomic_bool *cancel = program->host->cancel;
    TRY(context_check(cx));
    if (cancel && atomic_load(cancel))
        return STATUS_CANCELLED;
    if (program->has_exited)
        unsent->len = 0;
    struct pollfd ends[] = {{unsent->len ? program->input : -1, POLLOUT, 0},
                            {program->output, POLLIN, 0},
                            {program->errors, POLLIN, 0},
                            {program->has_exited ? -1 : program->child.ended, POLLIN, 0}};
    context_wait_begin(cx);
    poll(ends, COUNT_OF(ends), CANCEL_CHECK_MILLIS);
    context_wait_end(cx);

    ssize_t sent = ends[0].revents ? write(program->input, unsent->bytes, unsent->len) : 0;
    if (sent > 0)
        *unsent = str_slice(*unsent, (size_t)sent, unsent->len);
    if (ends[1].revents) {
        char *room;
        NEED(room = buffer_reserve(received, PIPE_BYTES));
        received->len += read_some(&program->output, room, PIPE_BYTES);
    }
    for (size_t total = 0, len = ends[2].revents; len && total < PIPE_BYTES; total += len)
        len = read_complaints(program);
    program->has_exited |= ends[3].revents != 0;
    return STATUS_OK;
}

void program_close_input(Program *program)
{
    close_end(&program->input);
}

Status program_finish(Program *program, const char *title, Error *err)
{
    read_complaints(program);
    ChildEnd end = child_reap(&program->child);
    Str last = str_of(program->last_complaint);
    while (last.len && last.bytes[last.len - 1] == '\n')
        last.len--;
    if (end.is_success)
        return STATUS_OK;
    return FAIL(err, "%.300s %s%s%.*s", title, end.text, last.len ? ", after saying: " : "",
                STR_ARG(last));
}

void program_free(Program *program)
{
    if (!program->host)
        return;
    child_kill_group(&program->child);
    close_end(&program->input);
    close_end(&program->input_reader);
    close_end(&program->output);
    close_end(&program->errors);
    *program = (Program){};
}
