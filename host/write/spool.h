/* Streams that are made together and written one after another, held meanwhile in a temporary
 * file. */
#ifndef WRITE_SPOOL_H
#define WRITE_SPOOL_H

#include "base/output.h"

typedef struct Spool Spool;

Spool *spool_new(GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* A piece holds at most OUTPUT_BUFFER_SIZE bytes. A failure shows in spool_copy(). */
void spool_add(Spool *spool, uint32_t stream, const void *bytes, size_t size);
uint64_t spool_size(const Spool *spool, uint32_t stream);
bool spool_copy(Spool *spool, uint32_t stream, Output *output, GError **error);

#endif
