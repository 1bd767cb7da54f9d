/* Decodes the frames of one recording: those from one tks_start to the next. */
#ifndef READ_LINK_RECORDING_H
#define READ_LINK_RECORDING_H

#include "read/link/frames.h"
#include "read/native/cores.h"

typedef struct Recording Recording;

/* What outlives a recording. */
typedef struct {
    Catalog *catalog;
    uint32_t forced_hz;
    History history;
    uint64_t leftover_bytes; /* so many may have waited in a live link since its last reader */
    char **descriptions;     /* --names */
    Id lanes[MOST_CORES];    /* 0 until first needed */
    uint64_t missing_frames;
} Target;

/* Reads the fields at the start of a list frame. False if they describe no possible target. */
bool read_target_fields(Body *body, uint32_t fields[TKS_TARGET_FIELDS]);

/* `overlapped` is null, or the recording whose end this one sends again. */
Recording *recording_new(Target *target, const uint32_t fields[TKS_TARGET_FIELDS],
                         Recording *overlapped);
void recording_free(Recording *recording);

/* Takes sites from the ELF file, which must be of the same build. */
bool recording_use_elf(Recording *recording, const char *path, GError **error);

/* Aligns the cores' clocks, from a trial decoding of these frames. Call before recording_add. */
void recording_align(Recording *recording, const GQueue *frames, bool are_all);

/* Takes over a frame. Names and sites apply at once, and records wait their turn. */
void recording_add(Recording *recording, Frame *frame);

/* No more frames will come, so nothing need wait for one. */
void recording_end(Recording *recording);

/* Adds events, in order but for history_place, until the batch is full or a frame must be awaited.
 */
void recording_run(Recording *recording, Batch *batch);

#endif
