/* What readers of several cores' streams share. */
#ifndef READ_NATIVE_CORES_H
#define READ_NATIVE_CORES_H

#include "read/native/decoder.h"

#define MOST_CORES 256

/* States a tks_mode as a fact. */
void cores_state_mode(Catalog *catalog, uint32_t mode);

/* Aligns each stream's clock with the first's, from the sync points that `scouts` met in the same
 * records, and states each fit as a fact. `first_core` is the number of the first. */
void cores_align(Stream *const *streams, Stream *const *scouts, size_t count, unsigned first_core,
                 Catalog *catalog);

/* How far cores_realign() has got. Zeroed, it has not begun. */
typedef struct {
    size_t points; /* that were kept at the last look */
    int64_t looked_at;
} Realignment;

/* For streams whose fit saw only their beginning. Call it as they are decoded: it corrects a clock
 * once the latest sync points show that it has strayed. */
void cores_realign(Realignment *state, Stream *const *streams, size_t count, int64_t now);

/* A target's lanes and time, which go on from one of its recordings to the next. Zeroed is new. */
typedef struct {
    Id lanes[MOST_CORES];
    bool has_events;
    bool is_continuing; /* the present recording has had events */
    bool is_repeating;  /* its events up to `latest` were in the recording before */
    int64_t latest, shift;
} History;

Id history_lane(History *history, Catalog *catalog, unsigned core);

/* Puts a batch from the recording's interleaved streams in time order, after all before it. */
void history_place(History *history, Batch *batch);

/* Ends the recording, marking a gap on every lane. The batch needs no placing. If the next
 * one `repeats`, it is of the same run, and overlaps this one. */
void history_restart(History *history, bool repeats, Batch *batch);

#endif
