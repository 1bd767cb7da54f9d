/* Writes what is new in a catalog as chunks of names. */
#ifndef WRITE_TKS_NAMES_H
#define WRITE_TKS_NAMES_H

#include "trace/catalog.h"
#include "write/tks_chunks.h"

typedef struct NameWriter NameWriter;

NameWriter *name_writer_new(ChunkWriter *chunks, const Catalog *catalog);
void name_writer_free(NameWriter *writer);

/* What the file calls an entry: its id, until a lane has been renewed. */
Id name_writer_number(NameWriter *writer, List list, Id id);
/* Writes a lane and its context for the last time, and gives both new numbers. */
void name_writer_renew_lane(NameWriter *writer, Id lane);

/* Writes every new entry. Finding changed ones takes a look at all of them. */
void name_writer_update(NameWriter *writer, bool finds_changes);
/* Goes out with the next update. */
void name_writer_add_stream_lane(NameWriter *writer, uint32_t stream, Id lane);
/* Likewise, and only once. The message must be a constant. */
void name_writer_warn(NameWriter *writer, const char *message);
const GPtrArray *name_writer_warnings(const NameWriter *writer);

#endif
