/* Records of more than two words. A long payload is stored in pieces, so that interrupts are never
 * masked for long. If any piece is dropped the rest are not tried, and the event counts once. */
#include "core.h"

#include <tickscope/payload.h>

/* Differs from that of every other record in progress, on any core. */
TKS_PRIVATE_ uint32_t tks_new_ticket(void) {
    static uint32_t issued[TKS_CORES];
    uint32_t key = tks_cpu_lock();
    uint32_t core = tks_core_number();
    uint32_t ticket = ++issued[core] * TKS_CORES + core;
    tks_cpu_unlock(key);
    return ticket;
}

/* `progress` is an extent with no count of words, and starts as 0. Returns whether to go on. */
TKS_INLINE_ bool tks_store_piece(uint32_t *progress, uint32_t id, const uint32_t *words,
                                 uint32_t count, bool last) {
    if (*progress == 0 && !last)
        *progress = TKS_EXTENT(0U, 0U, tks_new_ticket());
    uint32_t extent = *progress + count;
    *progress += TKS_EXTENT(0U, count, 0U);
    uint32_t size_and_id = TKS_SIZE_LONG << TKS_ID_BITS | (last ? id : TKS_KIND_PIECE);
    return tks_store(size_and_id, extent, words, count + 1) && !last;
}

void tks_port_put_words(uint32_t id, const uint32_t *words, uint32_t count) {
    uint32_t progress = 0;
    for (; count > TKS_PIECE_WORDS; count -= TKS_PIECE_WORDS, words += TKS_PIECE_WORDS)
        if (!tks_store_piece(&progress, id, words, TKS_PIECE_WORDS, false))
            return;
    tks_store_piece(&progress, id, words, count, true);
}

void tks_port_put_text(uint32_t id, uint32_t types, const uint32_t *packed) {
    tks_payload payload = {types, packed, 0};
    uint32_t progress = 0;
    uint32_t piece[TKS_PIECE_WORDS];
    uint32_t count;
    do
        count = tks_payload_read(&payload, piece, TKS_PIECE_WORDS);
    while (tks_store_piece(&progress, id, piece, count, payload.types == 0));
}
