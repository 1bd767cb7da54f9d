/* Finds the parts of a RAM image, trusting none of its bytes. */
#ifndef READ_NATIVE_IMAGE_LAYOUT_H
#define READ_NATIVE_IMAGE_LAYOUT_H

#include "read/native/decoder.h"

#include <tickscope/image.h>

/* One core's share. */
typedef struct {
    tks_image header;
    const uint8_t *bytes;
    size_t size;       /* less than the header says if the copy was cut */
    uint64_t position; /* in the file */
} Share;

typedef struct {
    tks_block trailer;
    uint32_t offset, words; /* of its records in the share */
    int32_t order;
} FilledBlock;

/* The first share at or after `from`, at any byte offset. */
bool share_find(const uint8_t *bytes, size_t size, size_t from, Share *share);

/* The FilledBlocks that hold records, oldest first. Bad ones are left out and reported. */
GArray *share_blocks(const Share *share, Catalog *catalog);

void share_offer_names(const Share *share, Decoder *decoder);

#endif
