/* Turns the recorder's records (tickscope/format.h) into events. The RAM image reader, the link
 * reader and the Linux collector all feed it.
 *
 * A decoder holds what one program shares: its sites and the identities behind its handles. It has
 * a stream for each core or thread. For each block, call stream_begin_block, then stream_feed and
 * stream_run until stream_is_empty. Records may be anything: bad ones are reported as damage. */
#ifndef READ_NATIVE_DECODER_H
#define READ_NATIVE_DECODER_H

#include "trace/batch.h"
#include "trace/catalog.h"

typedef struct Decoder Decoder;
typedef struct Stream Stream;

#define DECODER_WIDE 0

/* `id_bits` is that of narrow heads, 12 to 15, or DECODER_WIDE. */
Decoder *decoder_new(Catalog *catalog, unsigned id_bits);
void decoder_free(Decoder *decoder); /* and its streams */
/* For a new decoder of the same run: takes over the other's tasks, interrupts and objects. */
void decoder_inherit(Decoder *heir, Decoder *from);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

typedef struct {
    uint32_t id;
    uint32_t kind; /* a tks_kind, perhaps plus TKS_NAMED_AT_RUN_TIME */
    uint32_t types;
    uint32_t line;
    const char *name, *file, *category; /* any bytes; they are copied */
} SiteInfo;

/* Repeating a site is cheap, and changes nothing. False if the id is not one that a site can have.
 */
bool decoder_add_site(Decoder *decoder, const SiteInfo *site);
bool decoder_knows_site(const Decoder *decoder, uint32_t id);

/* Offers an entry of the target's table of names, as the payload of a TKS_KIND_NAME record. The
 * table may be newer than the records still to be decoded: generations sort that out. */
void decoder_offer_name(Decoder *decoder, const uint32_t *words, size_t count);

/* After `scout` has read the same records, offers the name that each handle had at their start. */
void decoder_learn_names(Decoder *decoder, const Decoder *scout);

/* Files that name the kernel calls of firmware which uses SystemView's API. They must outlast it.
 */
void decoder_use_descriptions(Decoder *decoder, char **paths);

/* The ELF file that names the addresses in samples and function calls. */
void decoder_use_symbols(Decoder *decoder, const char *path);

/* `lane` is from catalog_add_lane. */
Stream *decoder_add_stream(Decoder *decoder, Id lane);
Stream *const *decoder_streams(const Decoder *decoder); /* in order, until one is removed */
void decoder_remove_stream(Decoder *decoder, Stream *stream);

typedef struct {
    uint64_t ticks;    /* from which the first record's delta counts */
    uint32_t hz;       /* 0 leaves the clock as it is */
    uint32_t task;     /* running at that time, or TKS_IDLE or TKS_NO_TASK; restated after a gap */
    uint64_t position; /* of the first record in the input, in bytes, for messages */
} BlockStart;

/* Call stream_lose first if anything is missing before this block. */
void stream_begin_block(Stream *stream, const BlockStart *start);

/* Gives the block's next whole records. They must stay in place until the stream is empty. */
void stream_feed(Stream *stream, const uint32_t *words, size_t count);
bool stream_is_empty(const Stream *stream);

/* The time of the next record, for merging streams. INT64_MAX when empty. */
int64_t stream_next_time(const Stream *stream);

/* Decodes records up to and including time `until`, or until the batch has BATCH_EVENTS. One
 * stream's times never decrease. Handles are resolved in the order of decoding, so streams whose
 * tasks or objects are shared should be run in step. */
void stream_run(Stream *stream, int64_t until, Batch *batch);

/* The same, but it goes on past `until` while records use no handle, and so need not be in step. */
void stream_run_ahead(Stream *stream, int64_t until, Batch *batch);

/* Marks a gap after the events so far. `count` is 0 when not known. */
void stream_lose(Stream *stream, uint64_t count, LossCause cause, Batch *batch);

/* Before a block from firmware, whose clock repeats after `turn` ticks (0 for 2^32): whether the
 * recorder is known to have seen it in every turn. */
void stream_watch(Stream *stream, uint32_t turn, bool is_watched);

/* Another clock shows that this one missed time between these ticks, so any silence there is a gap.
 */
void stream_doubt(Stream *stream, uint64_t from, uint64_t until);

/* States that nothing rules out a silence of more than a turn. */
#define FACT_UNWATCHED "clock wraps"

/* Call after the last block. It flags a clock that never moved, and sets that fact. */
void stream_finish(Stream *stream, Batch *batch);

/* From now on, `ticks` is the time `ns`, and the clock runs at `hz`. Without this, time is counted
 * from tick 0 at the first block's rate. */
void stream_set_clock(Stream *stream, uint64_t ticks, int64_t ns, uint64_t hz);

/* The same between two records of a block. */
void stream_steer_clock(Stream *stream, uint64_t ticks, int64_t ns, uint64_t hz);

/* Before the first block: times become `offset_ns` + (1 + `drift`) * time. See clock_fit.h. */
void stream_align(Stream *stream, int64_t offset_ns, double drift);
/* Likewise, on top of that, from its last record on. */
void stream_shift_clock(Stream *stream, int64_t ns, double drift);

/* The TKS_KIND_SYNC_* records decoded so far, as SyncPoints (clock_fit.h). */
GArray *stream_sync_points(const Stream *stream);

#endif
