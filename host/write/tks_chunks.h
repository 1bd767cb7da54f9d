/* Compresses the chunks of a .tks file, and keeps their index. */
#ifndef WRITE_TKS_CHUNKS_H
#define WRITE_TKS_CHUNKS_H

#include "base/output.h"
#include "read/tks/layout.h"

typedef struct ChunkWriter ChunkWriter;

typedef struct {
    const void *bytes;
    size_t size;
} ChunkPart;

ChunkWriter *chunk_writer_new(Output *output);
void chunk_writer_free(ChunkWriter *writer);

/* Fills in the header's marker, sizes and check. Each large part gets its own entropy tables. */
void chunk_writer_add(ChunkWriter *writer, ChunkHeader header, const ChunkPart *parts,
                      size_t count);
/* If the parts from `args` on are large, they get a frame to themselves. */
void chunk_writer_add_events(ChunkWriter *writer, ChunkHeader header, const ChunkPart *parts,
                             size_t args, size_t count);
void chunk_writer_finish(ChunkWriter *writer);

#endif
