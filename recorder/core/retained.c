/* Taking up a buffer that has survived a reset, so that the drain can send it. After a cold start
 * it holds noise, and after a fault perhaps anything, so nothing in it is followed unchecked. */
#include "../timing/arithmetic.h"
#include "core.h"

TKS_INLINE_ bool tks_is_header(const tks_image *image, unsigned core, size_t room) {
    return image->magic[0] == TKS_IMAGE_MAGIC && image->magic[1] == TKS_IMAGE_MAGIC2 &&
           image->version == TKS_FORMAT_VERSION && image->id_bits == TKS_ID_BITS &&
           image->core == core && image->cores == TKS_CORES && image->mode <= TKS_STREAM &&
           image->size <= room && image->names_at == sizeof(tks_stream) &&
           image->blocks_at >= image->names_at && image->block_bytes > sizeof(tks_block) &&
           (image->size | image->blocks_at | image->block_bytes) % 4 == 0 &&
           image->blocks_at + tks_multiply(image->blocks, image->block_bytes) <= image->size &&
           tks_is_this_build(image->build);
}

TKS_PRIVATE_ bool tks_is_block(const tks_image *image, const tks_block *block) {
    uintptr_t end = (uintptr_t)(block + 1) - (uintptr_t)image - image->blocks_at;
    return end > 0 && end <= image->blocks * image->block_bytes &&
           (end & (image->block_bytes - 1)) == 0 && end % 4 == 0 && block->last < 0 &&
           block->last >= tks_empty_block(image) && block->last % 4 == 0;
}

TKS_INLINE_ bool tks_take_up(tks_stream *stream) {
    tks_image *image = &stream->image;
    const tks_block *block = stream->block;
    for (uint32_t i = 0; i <= image->blocks; i++, block = tks_block_after(stream, block))
        if (!tks_is_block(image, block) || !tks_is_block(image, tks_next_block(block)))
            return false;
    /* What a stream had drained may not have arrived, so all that is there goes again. */
    if (image->mode == TKS_STREAM)
        image->mode = TKS_RING;
    return image->mode == TKS_RING || stream->sequence <= image->blocks;
}

bool tks_recover(void *buffer, size_t size) {
    if (!buffer || (uintptr_t)buffer % 4 || size / TKS_CORES < sizeof(tks_stream) ||
        tks_recording(&tks_cores[0]))
        return false;
    tks_stream *first = buffer;
    tks_mode mode = (tks_mode)first->image.mode;
    for (unsigned core = 0; core < TKS_CORES; core++) {
        tks_stream *stream = (tks_stream *)(void *)((char *)buffer + core * first->image.size);
        if (!tks_is_header(&stream->image, core, size / TKS_CORES) || !tks_take_up(stream))
            return false;
    }
    tks_current.config.buffer = buffer;
    tks_current.config.size = size;
    tks_current.config.clock_hz = first->hz;
    tks_current.config.mode = mode;
    tks_current.starts++;
    return true;
}
