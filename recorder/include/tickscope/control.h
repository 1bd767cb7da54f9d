/* Starting and stopping. A Linux program needs none of this but tks_set_category. */
#ifndef TICKSCOPE_CONTROL_H
#define TICKSCOPE_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "options.h"

typedef enum {
    TKS_RING,     /* keeps the newest events */
    TKS_ONE_SHOT, /* keeps the first, and counts the rest */
    TKS_STREAM    /* keeps what has not been drained, and counts what does not fit */
} tks_mode;

typedef struct {
    void *buffer; /* word-aligned; the recorder's until tks_stop and the last tks_drain */
    size_t size;  /* bytes; at least 512 for each core */
    uint32_t clock_hz;
    tks_mode mode;
} tks_config;

/* Starts a new recording, in place of any earlier one. False if the buffer or rate is unusable.
 * Not from an interrupt that may have interrupted a call to the recorder. */
TKS_FIRMWARE_API_(bool tks_start(const tks_config *config), (void)config; return true)

/* With several cores, each but the one that called tks_start calls this to start its own clock. */
TKS_FIRMWARE_API_(void tks_start_core(void), )

/* Freezes the buffer. Later events are ignored. Safe in a fault handler. */
TKS_FIRMWARE_API_(void tks_stop(void), )

/* Starts again, empty, with the buffer and settings of the last tks_start. */
TKS_FIRMWARE_API_(void tks_rearm(void), )

/* Copies up to `size` next bytes of the stream to `out`, and returns how many; 0 when there are
 * none. It may write to all of `out`, which saves it a copy. One caller at a time. */
TKS_FIRMWARE_API_(size_t tks_drain(void *out, size_t size), (void)out; (void)size; return 0)

/* Switches a category (see category.h) on or off. False if the program has none of that name. */
TKS_API_(bool tks_set_category(const char *name, bool on), (void)name; (void)on; return true)

#endif
