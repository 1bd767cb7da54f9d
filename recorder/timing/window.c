#include "arithmetic.h"
#include "backend.h"

bool tks_windows_hold(const tks_window *windows, unsigned count, uint32_t first, uint32_t last) {
    for (const tks_window *window = windows; window < windows + count; window++) {
        uint32_t blocks = TKS_GET(window->blocks);
        if (blocks && last - TKS_GET(window->first) < blocks + (last - first))
            return true;
    }
    return false;
}

static TKS_UNTRACED_ uint32_t tks_quotient(uint64_t value, uint32_t divisor) {
    return (uint32_t)tks_divide(&value, divisor);
}

/* Rounded up, and no more than `most`. */
static TKS_UNTRACED_ uint32_t tks_blocks_for(uint32_t bytes, const tks_ring_size *ring,
                                             uint32_t most) {
    return bytes > most * ring->bytes_per_block
               ? most
               : tks_quotient(bytes + ring->bytes_per_block - 1, ring->bytes_per_block);
}

void tks_move_window(tks_window *window, const tks_ring_size *ring, uint32_t present,
                     uint32_t bytes_before, uint32_t bytes_after, bool is_extension) {
    /* The ring keeps as much as one window, to be the past of the next. */
    uint32_t share = tks_quotient(ring->blocks, ring->windows + 1);
    if (!share || (is_extension && present - TKS_GET(window->anchor) > share / 2))
        return;
    uint32_t spare = share - 1;
    uint32_t before = tks_blocks_for(bytes_before, ring, spare);
    uint32_t after = tks_blocks_for(bytes_after, ring, spare);
    while (before + after > spare)
        --*(before > after ? &before : &after);
    if (!is_extension)
        TKS_SET(window->anchor, present);
    TKS_SET(window->first, present - before);
    TKS_SET(window->blocks, before + 1 + after);
}
