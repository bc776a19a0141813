/* LOAD. Plain lines are read in morsels, by any thread from anywhere in a file. A file that must be
 * read from its start, as a compressed one must, is one task; but if it is a large part of the
 * input it is relayed: in each round one task reads a slab of chunks while the others parse the
 * slab of the round before. */
#include "exec/operators/io.h"

#include "exec/formats/scan.h"
#include "exec/runtime/run.h"

enum {
    /* With its look-ahead a morsel fills a block of 256 KiB, which stays in the L2 cache. */
    MORSEL_BYTES = 252 << 10,
    STRAINED_MORSEL_BYTES = 23,
    SLAB_CHUNKS = 32,
    STRAINED_SLAB_CHUNKS = 2,
};

typedef struct {
    const Loader *loader;
    const char *path;
    const size_t *positions;
    const SplitList *splits; /* nullptr for all of `path` */
    bool is_repeated;
} LoadSpec;

typedef struct {
    FileInfo file;
    uint64_t from, to;
    Codec codec;
    bool is_sequential, is_relayed;
    size_t first_task; /* in its round */
} Input;

typedef struct {
    Chunk chunks[SLAB_CHUNKS];
    size_t count;
} Slab;

typedef struct {
    Arena arena;
    ChunkStream *stream; /* nullptr between relayed files */
    Slab slabs[2];
    Slab *filling, *full;
} Relay;

typedef struct {
    Input *inputs;
    size_t input_count;
    size_t first, end; /* the inputs of this round */
    size_t morsel_bytes;
    Scanner **scanners; /* one for each thread */
    Relay relay;
} Load;

typedef struct {
    Scanner scanner;
    Chunk chunk;
    const Input *opened; /* the input that `file` is for, or nullptr */
    InputFile file;
    bool is_utf16;
} LoadLocal;

static Status codec_of_input(const LoadSpec *spec, const char *path, Codec *codec, Error *err)
{
    *codec = CODEC_NONE;
    return spec->loader->reader->is_binary ? STATUS_OK : codec_of_path(path, codec, err);
}

Status load_splits(const Node *load, const Files *files, Arena *arena, SplitList *splits,
                   Error *err)
{
    const LoadSpec *spec = load->spec;
    FileList found = {};
    TRY(files_inputs(files, arena, spec->path, &found, err));
    for (size_t i = 0; i < found.count; i++) {
        FileInfo file = found.items[i];
        Codec codec;
        TRY(codec_of_input(spec, file.path, &codec, err));
        bool is_sequential =
            codec != CODEC_NONE || spec->loader->reader->cut || file.kind != FILE_REGULAR;
        TRY(LIST_PUSH(arena, splits, (Split){file, 0, file.size, is_sequential}));
    }
    return STATUS_OK;
}

static Status list_inputs(Op *op, Load *load, Error *err)
{
    const LoadSpec *spec = op->spec;
    const RunOptions *options = op->options;
    SplitList found = spec->splits ? *spec->splits : (SplitList){};
    if (!spec->splits)
        TRY(load_splits(op->node, options->files, &op->arena, &found, err));
    NEED(load->inputs = ARENA_ZEROED(&op->arena, Input, found.count + 1));
    uint64_t total = 0;
    for (size_t i = 0; i < found.count; i++)
        total += found.items[i].file.size;

    for (size_t i = 0; i < found.count; i++) {
        Input *input = &load->inputs[load->input_count++];
        Split split = found.items[i];
        *input = (Input){split.file, split.from, split.to, .is_sequential = split.is_sequential};
        TRY(codec_of_input(spec, input->file.path, &input->codec, err));
        input->is_relayed = input->is_sequential && options->threads > 1 &&
                            input->file.size > load->morsel_bytes &&
                            input->file.size > total / options->threads;
    }
    return STATUS_OK;
}

static Status load_open(Op *op, Error *err)
{
    Load *load = op->shared;
    Relay *relay = &load->relay;
    load->morsel_bytes = op->options->strain ? STRAINED_MORSEL_BYTES : MORSEL_BYTES;
    relay->arena.budget = op->options->budget;
    relay->filling = &relay->slabs[0];
    relay->full = &relay->slabs[1];
    for (size_t i = 0; i < SLAB_CHUNKS; i++)
        relay->filling->chunks[i].buffer.budget = relay->full->chunks[i].buffer.budget =
            op->options->budget;
    TRY(list_inputs(op, load, err));
    NEED(load->scanners = ARENA_ARRAY(&op->arena, Scanner *, op->options->threads));
    return STATUS_OK;
}

static Status open_stream(Local *local, Arena *arena, const Input *input, ChunkStream **stream)
{
    const LoadSpec *spec = local->op->spec;
    return chunk_stream_open(arena, local->op->options->files, input->file.path, input->codec,
                             spec->loader, stream, local->cx->err);
}

static Status load_plan_round(Local *local, size_t *tasks)
{
    Load *load = local->op->shared;
    Relay *relay = &load->relay;
    if (relay->stream && relay->filling->count > 0) {
        Slab *filled = relay->filling;
        relay->filling = relay->full;
        relay->full = filled;
        relay->filling->count = 0;
        *tasks = 1 + filled->count;
        return STATUS_OK;
    }
    relay->stream = nullptr;
    arena_reset(&relay->arena);

    size_t count = 0;
    for (load->first = load->end; load->end < load->input_count; load->end++) {
        Input *input = &load->inputs[load->end];
        if (input->is_relayed && count > 0)
            break;
        if (input->is_relayed) {
            load->first = load->end++;
            *tasks = 1;
            return open_stream(local, &relay->arena, input, &relay->stream);
        }
        input->first_task = count;
        count += input->is_sequential
                     ? 1
                     : (input->to - input->from + load->morsel_bytes - 1) / load->morsel_bytes;
    }
    *tasks = count;
    return STATUS_OK;
}

static Status fill_slab(Local *local, Load *load)
{
    Slab *slab = load->relay.filling;
    size_t most = local->op->options->strain ? STRAINED_SLAB_CHUNKS : SLAB_CHUNKS;
    for (; slab->count < most; slab->count++) {
        Chunk *chunk = &slab->chunks[slab->count];
        TRY(context_check(local->cx));
        TRY(chunk_stream_next(load->relay.stream, load->morsel_bytes, chunk, local->cx->err));
        if (chunk->len == 0)
            break;
    }
    return STATUS_OK;
}

static Status read_chunk(Local *local, const Input *input, const Chunk *chunk)
{
    const Load *load = local->op->shared;
    const LoadSpec *spec = local->op->spec;
    LoadLocal *mine = local->state;
    if (spec->is_repeated && chunk->len > 0)
        TRY(warning_log_expect_repeats(local->cx->warnings, spec->loader));
    return scanner_read(&mine->scanner, chunk, (size_t)(input - load->inputs), input->file.path);
}

static Status read_chunks(Local *local, Arena *arena, const Input *input)
{
    const Load *load = local->op->shared;
    Chunk *chunk = &((LoadLocal *)local->state)->chunk;
    ChunkStream *stream = nullptr;
    TRY(open_stream(local, arena, input, &stream));
    do {
        TRY(context_check(local->cx));
        TRY(chunk_stream_next(stream, load->morsel_bytes, chunk, local->cx->err));
        TRY(read_chunk(local, input, chunk));
    } while (chunk->len > 0 && op_is_wanted(local));
    return STATUS_OK;
}

static Status read_whole_file(Local *local, const Input *input)
{
    Arena arena = {.budget = local->op->options->budget};
    Status status = read_chunks(local, &arena, input);
    arena_free(&arena);
    return status;
}

static void close_input(LoadLocal *mine)
{
    if (mine->opened)
        input_close(&mine->file);
    mine->opened = nullptr;
}

static Status read_morsel(Local *local, const Input *input, size_t morsel)
{
    const Load *load = local->op->shared;
    LoadLocal *mine = local->state;
    Error *err = local->cx->err;
    uint64_t from = input->from + (uint64_t)morsel * load->morsel_bytes;
    uint64_t to = min_size(from + load->morsel_bytes, input->to);
    if (mine->opened != input) {
        close_input(mine);
        TRY(input_open(local->op->options->files, local->op->options->budget, &input->file,
                       &mine->file, err));
        mine->opened = input;
        char start[2];
        size_t count = 0;
        if (from > 0)
            TRY(input_read(&mine->file, 0, start, sizeof start, &count, err));
        mine->is_utf16 = starts_as_utf16((Str){start, count});
    }
    if (from > 0 && mine->is_utf16)
        return STATUS_OK;
    mine->file.spares_cache = run_spilled_bytes(local->op->run) > 0;
    TRY(chunk_read_lines(&mine->file, &input->file, from, to, &mine->chunk, err));
    /* UTF-16 is converted as a stream, so the first morsel stands for all. */
    if (from == 0) {
        Str start = {mine->chunk.bytes, mine->chunk.len};
        TRY(refuse_packed_text(input->file.path, start, err));
        mine->is_utf16 = starts_as_utf16(start);
    }
    return mine->is_utf16 ? read_whole_file(local, input) : read_chunk(local, input, &mine->chunk);
}

/* The last input that starts at or before the task: an empty file shares its number with the next.
 */
static const Input *input_of_task(const Load *load, size_t task)
{
    size_t low = load->first;
    for (size_t high = load->end; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (load->inputs[middle].first_task <= task)
            low = middle;
        else
            high = middle;
    }
    return &load->inputs[low];
}

static Status load_run_task(Local *local, size_t task)
{
    const LoadSpec *spec = local->op->spec;
    Load *load = local->op->shared;
    LoadLocal *mine = local->state;
    if (!mine->scanner.reader) {
        scanner_init(&mine->scanner, local, spec->loader, local->op->node->row, spec->positions);
        mine->chunk.buffer.budget = local->op->options->budget;
    }
    const Input *input = input_of_task(load, task);
    if (input->is_relayed)
        return task == 0 ? fill_slab(local, load)
                         : read_chunk(local, input, &load->relay.full->chunks[task - 1]);
    return input->is_sequential ? read_whole_file(local, input)
                                : read_morsel(local, input, task - input->first_task);
}

static void load_close(Op *op)
{
    Load *load = op->shared;
    if (!load->scanners)
        return;
    size_t threads = op->options->threads;
    for (size_t i = 0; i < threads; i++) {
        LoadLocal *mine = op_local(op, i)->state;
        load->scanners[i] = &mine->scanner;
        close_input(mine);
        buffer_free(&mine->chunk.buffer);
        scanner_free(&mine->scanner);
    }
    scanners_number_lines(load->scanners, threads);
    arena_free(&load->relay.arena);
    for (size_t i = 0; i < SLAB_CHUNKS; i++) {
        buffer_free(&load->relay.slabs[0].chunks[i].buffer);
        buffer_free(&load->relay.slabs[1].chunks[i].buffer);
    }
}

static void load_describe(const Node *node, Buffer *out)
{
    const LoadSpec *spec = node->spec;
    buffer_append(out, str_of(spec->path));
    for (size_t i = 0; i < node->row->width; i++)
        buffer_printf(out, "%s$%zu", i == 0 ? ", fields " : " ", spec->positions[i]);
}

static const Operator load_operator = {
    .name = "Scan",
    .role = ROLE_LOAD,
    .shared_size = sizeof(Load),
    .local_size = sizeof(LoadLocal),
    .open = load_open,
    .plan_round = load_plan_round,
    .run_task = load_run_task,
    .close = load_close,
    .describe = load_describe,
};

Node *flow_load(Flow *flow, const Loader *loader, const char *path, const Type *row,
                const size_t *positions)
{
    size_t *fields = ARENA_ARRAY(flow->arena, size_t, row->width + 1);
    if (!fields)
        return nullptr;
    for (size_t i = 0; i < row->width; i++)
        fields[i] = positions ? positions[i] : i;
    LoadSpec spec = {.loader = loader, .path = path, .positions = fields};
    return flow_add(flow, &load_operator, row, nullptr, 0, &spec, sizeof spec);
}

void load_set_repeated(Node *load)
{
    ((LoadSpec *)load->spec)->is_repeated = true;
}

Node *flow_load_splits(Flow *flow, const Node *load, const SplitList *splits)
{
    LoadSpec spec = *(const LoadSpec *)load->spec;
    spec.splits = splits;
    return flow_add(flow, &load_operator, load->row, nullptr, 0, &spec, sizeof spec);
}
