/* What the files about frames share. */
#ifndef TICKSCOPE_FRAMES_HISTORY_H
#define TICKSCOPE_FRAMES_HISTORY_H

#include "../timing/arithmetic.h"
#include "../timing/job.h"

/* Pointers, so that a program links only the parts that it starts. */
typedef struct {
    void (*sample)(void);
    void (*keep)(bool is_frame); /* false after the time before a frame */
    const tks_job *set;          /* whose frames are kept */
} tks_frame_hooks;
extern tks_frame_hooks tks_after_frame;

typedef struct {
    uint32_t frame_room, span_room, sample_room, row_count;
    tks_frame **ring;
    uint32_t newest, kept;
    tks_frame *open;  /* null while there is no history */
    tks_frame *spare; /* the worst of those that have left the ring, if `has_spare` */
    uint32_t serial, started_at, worst_from; /* each frame that opens has the next serial */
    bool has_spare, is_paused;
    tks_frame_row *rows;
} tks_history_state;
extern tks_history_state tks_history;

/* Any context may change a count, so it goes by compare and swap. Returns the new value. */
TKS_UNTRACED_ uint32_t tks_count_up(uint32_t *count, uint32_t more);

/* Room for a span, whose name the caller sets last. Null, and counted, if there is none. */
TKS_UNTRACED_ tks_frame_span *tks_frame_add_span(tks_frame *frame);

/* rows.c */
TKS_UNTRACED_ tks_frame_row *tks_row_of_engine(const tks_engine *engine); /* null if none is free */
/* Ends the running context's innermost zone. Returns its index in `frame`, or TKS_NO_LINK. */
TKS_UNTRACED_ uint16_t tks_end_zone_in(tks_frame *frame);

/* Stores zeros in a way that a compiler will not turn into a call of memset. */
TKS_INLINE_ void tks_wipe(void *memory, size_t size) {
    for (volatile char *at = memory; size--; at++)
        *at = 0;
}

/* value * times / per, with no work when the two are equal. */
TKS_INLINE_ uint64_t tks_convert(uint64_t value, uint32_t times, uint32_t per) {
    return times == per || !per ? value : tks_scale(value, times, per);
}

/* value * part / whole, for any sizes; 0 if `whole` is. */
TKS_UNTRACED_ uint64_t tks_share_of(uint64_t value, uint64_t part, uint64_t whole);

/* Writes a number in decimal, and returns its end. */
TKS_UNTRACED_ char *tks_put_decimal(char *at, uint32_t value);

#endif
