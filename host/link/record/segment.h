/* The shared memory that holds a collector's arena.
 *
 * It is System V memory because that needs no descriptor, which a child may close; takes no room in
 * /dev/shm, which containers keep small; and vanishes with its last user, however that ends. */
#ifndef LINK_RECORD_SEGMENT_H
#define LINK_RECORD_SEGMENT_H

#include <glib.h>
#include <tickscope/arena.h>

typedef struct {
    tks_plan plan;
    char address[48];
} Segment;

bool segment_create(Segment *segment, int64_t size, tks_arena_mode mode, bool counts_cycles,
                    GError **error);
void segment_close(Segment *segment);

/* Gives a block back to the programs. Number 0 is none. */
void segment_free_block(const Segment *segment, uint32_t number);

#endif
