/* What readers of several cores' streams share. */
#ifndef READ_NATIVE_CORES_H
#define READ_NATIVE_CORES_H

#include "read/native/decoder.h"

#define MOST_CORES 256

/* Aligns each stream's clock with the first's, from the sync points that `scouts` met in the same
 * records, and states each fit as a fact. `first_core` is the number of the first. */
void cores_align(Stream *const *streams, Stream *const *scouts, size_t count, unsigned first_core,
                 Catalog *catalog);

/* Puts a batch from interleaved streams in time order, after `*latest`, and moves that on. */
void cores_order(Batch *batch, int64_t *latest);

#endif
