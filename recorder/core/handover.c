#include "handover.h"

TKS_INLINE_ const tks_block *tks_first_block(const tks_image *image) {
    const char *blocks = (const char *)image + image->blocks_at;
    return (const tks_block *)(const void *)(blocks + image->block_bytes) - 1;
}

/* In a ring that has gone round, the oldest block follows the newest. */
TKS_INLINE_ void tks_rewind(tks_reader *reader, const tks_stream *stream, const tks_image *image) {
    const tks_block *after = tks_next_block(stream->block);
    bool gone_round = image->mode == TKS_RING && after->last != tks_empty_block(image);
    reader->starts = tks_current.starts;
    reader->block = gone_round ? after : tks_first_block(image);
    reader->sequence = gone_round ? after->sequence : 0;
}

bool tks_peek_block(tks_reader *reader, unsigned core, tks_block_view *view) {
    const tks_stream *stream = tks_stream_of(core);
    bool recording = tks_recording(&tks_cores[core % TKS_CORES]) != NULL;
    if (!stream || (recording && stream->image.mode == TKS_RING))
        return false;
    const tks_image *image = &stream->image;
    if (reader->starts != tks_current.starts)
        tks_rewind(reader, stream, image);
    tks_publish();
    uint32_t unread = stream->sequence - reader->sequence;
    if (unread == 0)
        return false;
    tks_publish();
    const char *trailer = (const char *)reader->block;
    view->trailer = reader->block;
    view->finished = unread > 1 || !recording;
    view->first = (const uint32_t *)(const void *)(trailer + tks_empty_block(image)) + 1;
    view->end = (const uint32_t *)(const void *)(trailer +
                                                 *(const volatile int32_t *)&reader->block->last) +
                1;
    tks_publish();
    return true;
}

void tks_release_block(tks_reader *reader, unsigned core) {
    reader->block = tks_next_block(reader->block);
    reader->sequence++;
    tks_publish();
    if (tks_current.config.mode == TKS_STREAM)
        tks_stream_of(core)->limit++;
}
