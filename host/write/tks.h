/* Writes a .tks file, from a whole trace or as events arrive. */
#ifndef WRITE_TKS_H
#define WRITE_TKS_H

#include "base/output.h"
#include "trace/catalog.h"

typedef struct TksWriter TksWriter;
typedef struct TksStream TksStream;

/* Both stay the caller's. Entries, facts and problems may be added or changed at any time. A write
 * error shows in `output->error` and at output_commit(); what was written before it opens. */
TksWriter *tks_writer_new(Output *output, const Catalog *catalog);
void tks_writer_free(TksWriter *writer); /* and its streams */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TksWriter, tks_writer_free)

/* A stream is a run of events in time order, on any lanes. Reading merges the streams, so one may
 * be written long after another. */
TksStream *tks_stream_new(TksWriter *writer);
/* An event earlier than the one before it is given that one's time. */
void tks_stream_write(TksStream *stream, const Event *events, size_t count);
/* Writes what the stream holds, and frees it. */
void tks_stream_close(TksStream *stream);

/* For a caller that needs only one stream. */
void tks_writer_write(TksWriter *writer, const Event *events, size_t count);

/* Puts all so far in the file, for a reader that follows it. */
void tks_writer_flush(TksWriter *writer);
/* From now on the lane and its context are new ones to the file, so the caller may fill them in
 * anew. No event since the last flush may have named them. */
void tks_writer_renew_lane(TksWriter *writer, Id lane);
/* Writes what the streams hold, and ends the file. Call output_commit() next. */
void tks_writer_finish(TksWriter *writer);
/* Messages about what was too large to keep. The file holds them too. */
const GPtrArray *tks_writer_warnings(const TksWriter *writer);

#endif
