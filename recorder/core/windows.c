/* Keeps windows in a ring by leaving their blocks out of it. Nothing is copied.
 *
 * A window is a range of block numbers, which may reach into the future. The slow path calls
 * tks_pass_kept_blocks() before it can open a block, with interrupts enabled. */
#include "../timing/backend.h"

typedef struct {
    tks_window windows[TKS_MOST_WINDOWS];
    uint32_t checked; /* the stream's sequence + 1 when its next block was last chosen */
} tks_kept_windows;

static struct {
    tks_kept_windows cores[TKS_CORES];
    tks_job_count scores[TKS_MOST_WINDOWS];
    uint32_t starts; /* the recording that they are about */
    unsigned count;
} tks_keeping;

TKS_PRIVATE_ void tks_pass_kept_blocks(void) {
    if (!tks_can_lock())
        return;
    uint32_t key = tks_lock();
    tks_kept_windows *kept = &tks_keeping.cores[tks_core_number()];
    tks_stream *stream = tks_this_core()->stream;
    tks_block *open = stream ? stream->block : NULL;
    uint32_t sequence = stream ? stream->sequence : 0;
    tks_unlock(key);
    if (!stream || tks_keeping.starts != tks_current.starts || kept->checked == sequence + 1)
        return;
    tks_block *next = tks_block_after(stream, open);
    for (uint32_t left = stream->image.blocks;
         --left > 1 && next->last != tks_empty_block(&stream->image) &&
         tks_windows_hold(kept->windows, tks_keeping.count, next->sequence, next->sequence);)
        next = tks_block_after(stream, next);
    key = tks_lock();
    if (stream->sequence == sequence) {
        open->next = (int32_t)((char *)next - (char *)open);
        kept->checked = sequence + 1;
    }
    tks_unlock(key);
}

void tks_port_set_windows(unsigned count) {
    tks_keeping.count = count > tks_keeping.count ? count : tks_keeping.count;
    tks_current.pass_kept_blocks = tks_pass_kept_blocks;
}

unsigned tks_port_windows(tks_job_count **scores) {
    if (!tks_recording(&tks_cores[0]) || tks_current.config.mode != TKS_RING)
        return 0;
    for (unsigned i = 0; tks_keeping.starts != tks_current.starts && i < TKS_MOST_WINDOWS; i++) {
        TKS_SET(tks_keeping.scores[i], 0);
        for (unsigned core = 0; core < TKS_CORES; core++)
            TKS_SET(tks_keeping.cores[core].windows[i].blocks, 0);
    }
    TKS_SET(tks_keeping.starts, tks_current.starts);
    *scores = tks_keeping.scores;
    return tks_keeping.count;
}

void tks_port_keep(unsigned window, uint32_t bytes_before, uint32_t bytes_after,
                   bool is_extension) {
    for (unsigned core = 0; core < TKS_CORES; core++) {
        const volatile tks_stream *stream = tks_stream_of(core);
        tks_ring_size ring = {stream->image.blocks, stream->image.block_bytes - sizeof(tks_block),
                              tks_keeping.count};
        tks_move_window(&tks_keeping.cores[core].windows[window], &ring, stream->sequence - 1,
                        bytes_before, bytes_after, is_extension);
        tks_publish();
        tks_keeping.cores[core].checked = 0;
    }
    tks_pass_kept_blocks();
}
