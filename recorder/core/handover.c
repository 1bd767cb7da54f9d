#include "handover.h"

TKS_INLINE_ const tks_block *tks_first_block(const tks_image *image) {
    const char *blocks = (const char *)image + image->blocks_at;
    return (const tks_block *)(const void *)(blocks + image->block_bytes) - 1;
}

/* In a ring, kept windows leave blocks out of order and holes in their numbers. Goes to the oldest
 * block that is at most `age` blocks old. */
TKS_PRIVATE_ void tks_find_oldest(tks_reader *reader, const tks_stream *stream, uint32_t age) {
    const tks_block *block = stream->block;
    uint32_t greatest = 0;
    for (uint32_t left = stream->image.blocks; left-- && greatest < age;) {
        block = tks_block_after(stream, block);
        uint32_t its_age = stream->sequence - block->sequence;
        if (block->last != tks_empty_block(&stream->image) && its_age <= age &&
            its_age > greatest) {
            greatest = its_age;
            reader->block = block;
        }
    }
    reader->sequence = stream->sequence - greatest;
}

TKS_INLINE_ void tks_rewind(tks_reader *reader, const tks_stream *stream, const tks_image *image) {
    reader->starts = tks_current.starts;
    reader->block = tks_first_block(image);
    reader->sequence = 0;
    if (image->mode == TKS_RING)
        tks_find_oldest(reader, stream, UINT32_MAX);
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
    if (tks_stream_of(core)->image.mode == TKS_STREAM)
        tks_stream_of(core)->limit++;
    if (tks_stream_of(core)->image.mode == TKS_RING && reader->block->sequence != reader->sequence)
        tks_find_oldest(reader, tks_stream_of(core),
                        tks_stream_of(core)->sequence - reader->sequence);
}
