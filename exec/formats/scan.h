/* Giving chunks to a reader, and knowing where in the input a field came from. */
#pragma once

#include "exec/context/warnings.h"
#include "exec/formats/chunks.h"

typedef struct {
    size_t file;
    uint64_t offset;
    uint32_t len, lines;
} ChunkLines;

/* A warning's sample whose line is known only within its chunk so far. */
typedef struct {
    WarningSample *sample;
    uint64_t rank;
    const char *path;
    size_t file;
    uint64_t chunk_offset, line;
} OpenSample;

/* One thread's. It uses the Local's arenas. */
typedef struct {
    Scan scan;
    const FormatReader *reader;
    const Chunk *chunk;
    size_t file;

    /* Threads start in the middle of files, so line numbers are added up at the end. */
    LIST(ChunkLines) counted;
    LIST(OpenSample) samples;

    /* The text that a function has failed on; it has no file otherwise. */
    WarningSample culprit;
    uint64_t culprit_offset;
} Scanner;

void scanner_init(Scanner *scanner, Local *local, const Loader *loader, const Type *row,
                  const size_t *positions);

/* Takes a zeroed Scanner too. */
void scanner_free(Scanner *scanner);

/* Emits the records of a chunk. `file` is the place of `path` among the LOAD's inputs. */
Status scanner_read(Scanner *scanner, const Chunk *chunk, size_t file, const char *path);

/* Once all of a LOAD's threads have finished: gives their samples their line numbers, and adds
 * the place of a culprit to its thread's error. */
void scanners_number_lines(Scanner *const scanners[], size_t count);
