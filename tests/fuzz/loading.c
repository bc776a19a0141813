#include "tests/fuzz/loading.h"

#include <unistd.h>

#include "exec/context/warnings.h"
#include "exec/files/files.h"
#include "exec/operators/io.h"
#include "exec/operators/relational.h"
#include "exec/runtime/run.h"

enum { MEMORY_LIMIT = 64 << 20 };

static const Settings settings;

static struct {
    char folder[32];
    Arena arena;
    const Files *files;
    Pool *pool;
} world = {.folder = "/dev/shm/trotter-fuzz-XXXXXX"};

static void remove_world(void)
{
    rmdir(world.folder);
}

static void make_world(void)
{
    Error err;
    fuzz_require(mkdtemp(world.folder) && atexit(remove_world) == 0, "a folder can be made");
    Status status =
        files_new(&world.arena, &(FilesOptions){.root = world.folder}, &world.files, &err);
    world.pool = pool_new(1);
    fuzz_require(status == STATUS_OK && world.pool, "the engine starts");
}

static Status hash_text(void *hash, Str text, Error *)
{
    for (size_t i = 0; i < text.len; i++)
        *(uint64_t *)hash = *(uint64_t *)hash * 1099511628211 + (uint8_t)text.bytes[i] + 1;
    return STATUS_OK;
}

static Status plan_load(Flow *flow, const FuzzedLoader *fuzzed, const char *path, Error *err)
{
    FormatCall call = {fuzzed->name, {(const char **)fuzzed->args, 0, 0}, &settings};
    while (call.args.count < COUNT_OF(fuzzed->args) && fuzzed->args[call.args.count])
        call.args.count++;
    const Loader *loader = nullptr;
    LoadShape shape;
    fuzz_require(loader_new(flow->arena, &call, &loader, err) == STATUS_OK, "the loader exists");
    TRY(loader_shape(flow->arena, loader, world.files, path, nullptr, &shape, err));
    NEED(flow_dump(flow, flow_load(flow, shape.loader, path, shape.row, nullptr)));
    return flow_seal(flow);
}

static Status dump_file(const FuzzedLoader *fuzzed, const char *path, bool strain, uint64_t *hash)
{
    Budget budget = {.limit = MEMORY_LIMIT};
    Arena arena = {.budget = &budget};
    Flow flow = {.arena = &arena};
    Error err = {};
    RunOptions options = {.pool = world.pool,
                          .threads = 1,
                          .budget = &budget,
                          .spill_dir = world.folder,
                          .settings = &settings,
                          .warnings = warnings_new(),
                          .files = world.files,
                          .dump = &(DumpTarget){.print = hash_text, .data = hash},
                          .strain = strain};
    Run *run = nullptr;
    Status status = plan_load(&flow, fuzzed, path, &err);
    if (status == STATUS_OK && (status = run_new(&flow, &options, &run)) == STATUS_OK) {
        status = run_execute(run, &err);
        run_free(run);
    }
    warnings_free(options.warnings);
    arena_free(&arena);
    fuzz_require(status != STATUS_INVALID || *err.message, "a refusal has a message");
    fuzz_require(budget.used == 0, "all memory is given back");
    return status;
}

int fuzz_loading(const uint8_t *bytes, size_t size, const FuzzedLoader loaders[], size_t count)
{
    if (!world.files)
        make_world();
    for (size_t i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", world.folder,
                 loaders[i].file ? loaders[i].file : "in");
        FILE *file = fopen(path, "w");
        fuzz_require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0,
                     "a file can be written");
        uint64_t whole = 0;
        uint64_t in_pieces = 0;
        if (dump_file(&loaders[i], path, false, &whole) == STATUS_OK) {
            Status status = dump_file(&loaders[i], path, true, &in_pieces);
            fuzz_require(status == STATUS_NO_MEMORY || (status == STATUS_OK && whole == in_pieces),
                         "the size of chunks changes no result");
        }
        unlink(path);
    }
    return 0;
}
