/* Turns what tks_drain yields into events, from pieces of any size and starting at any byte. It
 * follows the target through resets: each new recording is put after the last. */
#ifndef READ_LINK_READER_H
#define READ_LINK_READER_H

#include "read/format.h"
#include "trace/batch.h"

typedef struct LinkReader LinkReader;

typedef struct {
    uint64_t frames;
    uint64_t skipped_bytes;  /* console text, noise and damaged frames */
    uint64_t missing_frames; /* of records */
    uint64_t recordings;
    bool is_waiting;  /* it has records, but not yet the target's names */
    bool has_stopped; /* and the target has sent all that it had */
} LinkFigures;

/* The options must outlast it. A live reader aligns cores from its first second or so, and one
 * that is not from much more. */
LinkReader *link_reader_new(Catalog *catalog, const ReadOptions *options, bool is_live);
void link_reader_free(LinkReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkReader, link_reader_free)

void link_reader_feed(LinkReader *reader, const uint8_t *bytes, size_t size);
/* The host's time at which what is fed next has arrived, to check the target's clock against. */
void link_reader_set_time(LinkReader *reader, int64_t microseconds);
void link_reader_end(LinkReader *reader); /* no more will be fed */

/* Replaces the batch's events with the next. It is left empty when more bytes are needed, or at the
 * end. Fails for an ELF file from another build, or a format that is too new. */
bool link_reader_next(LinkReader *reader, Batch *batch, GError **error);

LinkFigures link_reader_figures(const LinkReader *reader);

/* Whether these bytes hold frames. */
bool link_recognise(const uint8_t *bytes, size_t size);

#endif
