/* Placing windows, and testing blocks against them. */
#ifndef TICKSCOPE_TIMING_WINDOW_H
#define TICKSCOPE_TIMING_WINDOW_H

#include <tickscope.h>

typedef struct {
    uint32_t blocks, bytes_per_block, windows;
} tks_ring_size;

/* Whether any window holds a number from `first` to `last`. */
TKS_UNTRACED_ bool tks_windows_hold(const tks_window *windows, unsigned count, uint32_t first,
                                    uint32_t last);

/* Puts the window around block `present`: see tks_port_keep(). */
TKS_UNTRACED_ void tks_move_window(tks_window *window, const tks_ring_size *ring, uint32_t present,
                                   uint32_t bytes_before, uint32_t bytes_after, bool is_extension);

#endif
