#include "serve/spill.h"

#include "base/input.h"

#include <sys/uio.h>
#include <unistd.h>

bool spill_open(Spill *spill, GError **error) {
    *spill = (Spill){.file = input_temporary_file(error)};
    return spill->file >= 0;
}

void spill_close(Spill *spill) {
    if (spill->file >= 0)
        close(spill->file);
}

typedef ssize_t Transfer(int file, const struct iovec *parts, int count, off_t offset);

/* The bytes moved, or -1 unless that was all of them. */
static ssize_t transfer(Transfer *move, const Spill *spill, const Block *block, int64_t offset) {
    struct iovec parts[] = {{block->tracks->data, block->tracks->len * sizeof(BlockTrack)},
                            {block->pieces.items, block->pieces.count * sizeof(Piece)}};
    ssize_t size = (ssize_t)(parts[0].iov_len + parts[1].iov_len);
    return !size || move(spill->file, parts, G_N_ELEMENTS(parts), offset) == size ? size : -1;
}

bool spill_put(Spill *spill, const Block *block, Spilled *place) {
    *place = (Spilled){spill->size, block->earliest, block->tracks->len, block->pieces.count};
    ssize_t size = transfer(pwritev, spill, block, spill->size);
    spill->size += MAX(size, 0);
    return size >= 0;
}

Block *spill_get(const Spill *spill, Spilled place) {
    Block *block = block_new();
    g_array_set_size(block->tracks, (guint)place.track_count);
    pieces_reserve(&block->pieces, place.piece_count);
    block->pieces.count = place.piece_count;
    block->earliest = place.earliest;
    if (transfer(preadv, spill, block, place.offset) < 0)
        g_array_set_size(block->tracks, 0);
    return block;
}
