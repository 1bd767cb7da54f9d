/* Hands a core's blocks, oldest first, to the one reader that drains them. The reader needs no
 * lock and may run on any core. It can read the block that is still being filled. */
#ifndef TICKSCOPE_HANDOVER_H
#define TICKSCOPE_HANDOVER_H

#include "core.h"

/* The reader's place in one core's stream. Zeroed is valid. */
typedef struct {
    uint32_t starts;        /* tks_current.starts when it was last used; it resets on a change */
    uint32_t sequence;      /* of the oldest block not yet released */
    const tks_block *block; /* that block */
} tks_reader;

typedef struct {
    const tks_block *trailer;
    const uint32_t *first, *end; /* whole records */
    bool finished;               /* `end` will not move again */
} tks_block_view;

/* Shows the oldest block not yet released. False if there is none. A ring has none until stopped.
 */
TKS_UNTRACED_ bool tks_peek_block(tks_reader *reader, unsigned core, tks_block_view *view);

/* Gives a finished block back. In TKS_STREAM mode it will be filled again. */
TKS_UNTRACED_ void tks_release_block(tks_reader *reader, unsigned core);

#endif
