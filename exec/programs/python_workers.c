#include "exec/programs/python_workers.h"

#include <sched.h>
#include <stdlib.h>

#include "exec/base/clock.h"
#include "exec/programs/pickle.h"

static const char BOOT_CODE[] = {
#embed "python/trotter_boot.py" suffix(, 0)
};
/* The other files in python/, as bundle_python.py packs them. */
static const unsigned char OWN_MODULES[] = {
#embed "python_modules.pickle"
};

/* Each message starts with its length. */
typedef uint64_t Header;

enum { ANY_CPU = -1, QUICK_CALL_NANOS = 2000000 };

typedef struct Process {
    Program program;
    Buffer received;
    bool has_file; /* loaded */
    int cpu;       /* the one that it is held to, or ANY_CPU */
    bool is_quick; /* its last call was */
    struct Process *next;
} Process;

struct PythonWorkers {
    PythonFile file;
    Budget *budget;
    cpu_set_t cpus; /* that the job may use */
    pthread_mutex_t lock;
    Process *idle;
    Process *spare; /* starts beside the first, and loads the file only if it is needed */
};

static void process_free(Process *process)
{
    program_free(&process->program);
    buffer_free(&process->received);
    free(process);
}

/* A worker gets a moment to end by itself, which flushes the files that its functions wrote. */
static void workers_free(void *resource)
{
    PythonWorkers *workers = resource;
    if (workers->spare)
        process_free(workers->spare);
    for (Process *process = workers->idle; process; process = process->next)
        program_close_input(&process->program);
    for (Process *process = workers->idle, *next; process; process = next) {
        next = process->next;
        child_has_ended(&process->program.child, 1);
        process_free(process);
    }
    pthread_mutex_destroy(&workers->lock);
}

static void message_begin(Buffer *out)
{
    buffer_append(out, (Str){(const char *)&(Header){}, sizeof(Header)});
    pickle_begin(out);
    pickle_open(out);
}

static void message_end(Buffer *out)
{
    pickle_close_tuple(out);
    pickle_end(out);
    Header len = out->len - sizeof len;
    if (!out->failed)
        memcpy(out->bytes, &len, sizeof len);
}

void python_request_begin(Buffer *request, const char *method)
{
    message_begin(request);
    pickle_text(request, str_of(method));
}

static bool has_whole_message(const Buffer *received)
{
    Header len;
    if (received->len < sizeof len)
        return false;
    memcpy(&len, received->bytes, sizeof len);
    return received->len - sizeof len >= len;
}

static Status print(ProgramHost *host, Str text, Error *err)
{
    pthread_mutex_lock(&host->lock);
    Status status = host->print(host->data, text, err);
    pthread_mutex_unlock(&host->lock);
    return status;
}

static Status exchange(const PythonFile *file, Process *process, Context *cx, Arena *arena,
                       const Buffer *request, const char *what, Value *result)
{
    TRY(buffer_status(request));
    Buffer *received = &process->received;
    received->len = 0;
    for (Str unsent = buffer_view(request); !has_whole_message(received);) {
        if (program_has_ended(&process->program)) {
            const char *title;
            NEED(title = arena_printf(arena, "Python, while it ran %s,", what));
            TRY(program_finish(&process->program, title, cx->err));
            return FAIL(cx->err, "%s exited", title);
        }
        TRY(program_pump(&process->program, cx, &unsent, received));
    }
    Str bytes = str_slice(buffer_view(received), sizeof(Header), received->len);
    NEED(bytes.bytes = arena_copy(arena, bytes.bytes, bytes.len));
    Value reply;
    TRY(unpickle(arena, bytes, &reply, cx->err));
    if (reply.kind != TYPE_TUPLE || reply.list.count != 3 ||
        reply.list.items[0].kind != TYPE_CHARARRAY)
        return FAIL(cx->err, "Python, while it ran %s, sent something other than a reply", what);
    const Value *printed = &reply.list.items[0], *failure = &reply.list.items[1];
    if (file->is_jython && printed->text.len)
        TRY(print(file->host, printed->text, cx->err));
    if (failure->kind == TYPE_CHARARRAY)
        return FAIL(cx->err, "%s failed %.*s", what, STR_ARG(failure->text));
    *result = reply.list.items[2];
    return STATUS_OK;
}

static void pickle_code(Buffer *out, CodeFile code)
{
    pickle_text(out, str_of(code.name));
    pickle_bytes(out, code.text);
}

/* What trotter_boot.py reads. */
static void write_greeting(const PythonFile *file, Buffer *out)
{
    message_begin(out);
    pickle_boolean(out, file->is_jython);
    pickle_bytes(out, (Str){(const char *)OWN_MODULES, sizeof OWN_MODULES});
    message_end(out);
}

static void write_load_request(const PythonFile *file, Buffer *out)
{
    python_request_begin(out, "load");
    pickle_code(out, file->code);
    pickle_boolean(out, file->is_jython);
    pickle_open(out);
    for (size_t i = 0; i < file->folders.count; i++)
        pickle_text(out, str_of(file->folders.items[i]));
    pickle_close_list(out);
    pickle_open(out);
    for (size_t i = 0; i < file->modules.count; i++) {
        pickle_open(out);
        pickle_code(out, file->modules.items[i]);
        pickle_close_tuple(out);
    }
    pickle_close_list(out);
    message_end(out);
}

static Process *process_new(const PythonWorkers *workers)
{
    Process *process = malloc(sizeof *process);
    if (process)
        *process = (Process){.received.budget = workers->budget, .cpu = ANY_CPU};
    return process;
}

/* Does not wait for the interpreter to be ready. */
static Status process_start(const PythonWorkers *workers, Process *process, Context *cx)
{
    PythonFile file = workers->file;
    const char *arguments[] = {file.interpreter, "-c", BOOT_CODE, nullptr};
    const char *variables[] = {"PYTHONHASHSEED=0", "PYTHONUTF8=1"}; /* all workers must agree */
    TRY(program_start(file.host, arguments, file.host->folder,
                      (TextList){variables, COUNT_OF(variables), 0}, &process->program, cx->err));
    Buffer greeting = {.budget = workers->budget};
    write_greeting(&file, &greeting);
    Status status = buffer_status(&greeting);
    for (Str unsent = buffer_view(&greeting); status == STATUS_OK && unsent.len;)
        status = program_pump(&process->program, cx, &unsent, &process->received);
    buffer_free(&greeting);
    return status;
}

/* What the top level prints is shown only for the first worker. */
static Status process_load(const PythonWorkers *workers, Process *process, Context *cx,
                           Arena *arena, Value *functions)
{
    if (!process->program.host)
        TRY(process_start(workers, process, cx));
    PythonFile file = workers->file;
    Buffer request = {.budget = workers->budget};
    write_load_request(&file, &request);
    file.is_jython &= functions != nullptr;
    Status status = exchange(&file, process, cx, arena, &request, file.code.name,
                             functions ? functions : &(Value){});
    buffer_free(&request);
    process->has_file = true;
    return status;
}

/* Prefers one that is held to this thread's processor. */
static Process *process_borrow(PythonWorkers *workers)
{
    int cpu = sched_getcpu();
    pthread_mutex_lock(&workers->lock);
    Process **link = workers->idle ? &workers->idle : &workers->spare;
    while (*link && (*link)->next && (*link)->cpu != cpu)
        link = &(*link)->next;
    Process *process = *link;
    if (process)
        *link = process->next;
    pthread_mutex_unlock(&workers->lock);
    return process ? process : process_new(workers);
}

/* A `pid` of 0 is this thread. If this is refused, it is only slower. */
static void hold_to_cpu(const PythonWorkers *workers, pid_t pid, int cpu)
{
    cpu_set_t allowed = workers->cpus;
    if (cpu != ANY_CPU) {
        CPU_ZERO(&allowed);
        CPU_SET(cpu, &allowed);
    }
    sched_setaffinity(pid, sizeof allowed, &allowed);
}

/* Two pairs that were held to one processor would stay there, while another is idle. */
static atomic_bool is_claimed[CPU_SETSIZE];

static int claim_own_cpu(void)
{
    int cpu = sched_getcpu();
    return cpu >= 0 && cpu < CPU_SETSIZE && !atomic_exchange(&is_claimed[cpu], true) ? cpu
                                                                                     : ANY_CPU;
}

/* A thread and its worker take turns. While the turns are short they share a processor, since
 * waking another one, with a cold cache, would cost as much as the call. */
static Status process_ask(PythonWorkers *workers, Process *process, Context *cx, Arena *arena,
                          const Buffer *request, const char *what, Value *result)
{
    int cpu = process->is_quick && CPU_COUNT(&workers->cpus) > 1 ? claim_own_cpu() : ANY_CPU;
    if (cpu != process->cpu)
        hold_to_cpu(workers, process->program.child.pid, process->cpu = cpu);
    if (cpu != ANY_CPU)
        hold_to_cpu(workers, 0, cpu);
    uint64_t start = clock_nanos(CLOCK_MONOTONIC);
    Status status = exchange(&workers->file, process, cx, arena, request, what, result);
    process->is_quick = clock_nanos(CLOCK_MONOTONIC) - start < QUICK_CALL_NANOS;
    if (cpu != ANY_CPU) {
        hold_to_cpu(workers, 0, ANY_CPU);
        is_claimed[cpu] = false;
    }
    return status;
}

/* After a failure it may be in the middle of anything. Passes `status` on. */
static Status process_return(PythonWorkers *workers, Process *process, Status status)
{
    if (status != STATUS_OK) {
        process_free(process);
        return status;
    }
    pthread_mutex_lock(&workers->lock);
    process->next = workers->idle;
    workers->idle = process;
    pthread_mutex_unlock(&workers->lock);
    return STATUS_OK;
}

Status python_workers_new(Context *cx, const PythonFile *file, PythonWorkers **workers,
                          Value *functions)
{
    PythonWorkers *made;
    NEED(*workers = made = ARENA_NEW(cx->lasting, PythonWorkers));
    made->file = *file;
    made->budget = cx->lasting->budget;
    sched_getaffinity(0, sizeof made->cpus, &made->cpus);
    pthread_mutex_init(&made->lock, nullptr);
    TRY(arena_defer(cx->lasting, workers_free, made));
    if (CPU_COUNT(&made->cpus) > 1) {
        NEED(made->spare = process_new(made));
        TRY(process_start(made, made->spare, cx));
    }
    Process *process;
    NEED(process = process_new(made));
    return process_return(made, process, process_load(made, process, cx, cx->lasting, functions));
}

Status python_ask(PythonWorkers *workers, Context *cx, Arena *arena, Buffer *request,
                  const char *what, Value *result)
{
    message_end(request);
    Process *process = process_borrow(workers);
    Status status = process ? STATUS_OK : STATUS_NO_MEMORY;
    if (process && !process->has_file)
        status = process_load(workers, process, cx, arena, nullptr);
    if (status == STATUS_OK)
        status = process_ask(workers, process, cx, arena, request, what, result);
    buffer_free(request);
    return process ? process_return(workers, process, status) : status;
}
