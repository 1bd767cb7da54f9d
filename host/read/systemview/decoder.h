/* Decodes one core's SystemView stream as it arrives, in pieces of any size. */
#ifndef READ_SYSTEMVIEW_DECODER_H
#define READ_SYSTEMVIEW_DECODER_H

#include "read/format.h"
#include "trace/batch.h"

typedef struct SysviewDecoder SysviewDecoder;

/* Fails if a file that the options name cannot be read. */
SysviewDecoder *sysview_decoder_new(Catalog *catalog, const ReadOptions *options, GError **error);
void sysview_decoder_free(SysviewDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SysviewDecoder, sysview_decoder_free)

/* Adds the events of every packet that is now whole. Bytes before the first sync are skipped. */
void sysview_decoder_feed(SysviewDecoder *decoder, const uint8_t *bytes, size_t size, Batch *batch);
/* At the end of the stream. */
void sysview_decoder_finish(SysviewDecoder *decoder, Batch *batch);

/* How many modules the target says it has. It describes them only to SYSVIEW_COMMAND_GET_MODULE. */
uint32_t sysview_decoder_modules(const SysviewDecoder *decoder);

#endif
