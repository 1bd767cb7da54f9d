#include "read/native/image_layout.h"

#include <inttypes.h>

#define LARGEST_BLOCK 65536

/* Random memory, or the magic numbers among a program's constants, will not pass. */
static bool is_plausible(const tks_image *header) {
    return header->version >= 1 && header->id_bits >= 12 && header->id_bits <= 15 &&
           header->core < header->cores && header->names_at >= sizeof *header &&
           header->names_at <= header->blocks_at && header->block_bytes > sizeof(tks_block) &&
           header->block_bytes <= LARGEST_BLOCK &&
           (header->names_at | header->blocks_at | header->block_bytes) % 4 == 0 &&
           header->blocks_at + (uint64_t)header->blocks * header->block_bytes <= header->size;
}

bool share_find(const uint8_t *bytes, size_t size, size_t from, Share *share) {
    const uint32_t magic[] = {TKS_IMAGE_MAGIC, TKS_IMAGE_MAGIC2};
    for (; from < size; from++) {
        const uint8_t *found = memmem(bytes + from, size - from, magic, sizeof magic);
        from = found ? (size_t)(found - bytes) : size;
        if (size - from < sizeof share->header)
            return false;
        memcpy(&share->header, found, sizeof share->header);
        share->bytes = found;
        share->size = MIN(size - from, share->header.size);
        share->position = from;
        if (is_plausible(&share->header))
            return true;
    }
    return false;
}

static int compare_order(const void *a, const void *b) {
    int32_t first = ((const FilledBlock *)a)->order, second = ((const FilledBlock *)b)->order;
    return (first > second) - (first < second);
}

GArray *share_blocks(const Share *share, Catalog *catalog) {
    const tks_image *header = &share->header;
    const uint32_t room = header->block_bytes - sizeof(tks_block);
    GArray *blocks = g_array_new(false, false, sizeof(FilledBlock));
    for (uint32_t index = 0; index < header->blocks; index++) {
        FilledBlock block = {.offset = header->blocks_at + index * header->block_bytes};
        if ((size_t)block.offset + header->block_bytes > share->size) {
            catalog_damage(catalog,
                           "byte %" PRIu64 ": the copy ends here, but the buffer has %" PRIu32
                           " bytes",
                           share->position + share->size, header->size);
            break;
        }
        memcpy(&block.trailer, share->bytes + block.offset + room, sizeof block.trailer);
        int64_t filled = (int64_t)room + block.trailer.last + 4;
        if (filled == 0)
            continue;
        if (filled < 0 || filled > room || filled % 4 != 0 || block.trailer.hz == 0) {
            catalog_damage(catalog, "byte %" PRIu64 ": this is not a block's trailer",
                           share->position + block.offset + room);
            continue;
        }
        block.words = (uint32_t)filled / 4;
        /* Sequence numbers wrap, but those in one buffer lie close together. */
        if (blocks->len > 0)
            block.order = (int32_t)(block.trailer.sequence -
                                    g_array_index(blocks, FilledBlock, 0).trailer.sequence);
        g_array_append_val(blocks, block);
    }
    g_array_sort(blocks, compare_order);
    return blocks;
}

void share_offer_names(const Share *share, Decoder *decoder) {
    const size_t end = MIN(share->size, share->header.blocks_at);
    tks_name_entry entry;
    for (size_t at = share->header.names_at; at + sizeof entry <= end;
         at += 4 * (size_t)entry.words) {
        memcpy(&entry, share->bytes + at, sizeof entry);
        if (entry.words == 0 || at + 4 * (size_t)entry.words > end)
            return;
        if (entry.state != TKS_NAME_LIVE || entry.words == 1)
            continue;
        g_autofree uint32_t *payload =
            g_memdup2(share->bytes + at + 4, 4 * ((size_t)entry.words - 1));
        decoder_offer_name(decoder, payload, entry.words - 1U);
    }
}
