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

TKS_PRIVATE_ __attribute__((noinline)) bool tks_retry_piece(uint32_t id, uint32_t extent,
                                                            const uint32_t *words) {
    uint32_t record[2 + TKS_PIECE_WORDS];
    record[0] = TKS_SIZED_(TKS_SIZE_LONG, id);
    record[1] = extent;
    uint32_t *payload = record + 2;
    TKS_PIN_(payload); /* or a compiler may call memcpy */
    tks_copy_few(payload, words, TKS_EXTENT_WORDS(extent));
    return tks_store(record, 1 + TKS_EXTENT_WORDS(extent));
}

/* `extent` has `count` in it. With SysTick, the fast path would mask for too long. */
TKS_INLINE_ bool tks_store_piece(uint32_t id, uint32_t extent, const uint32_t *words,
                                 uint32_t count) {
    if (!TKS_CLOCK_SYSTICK) {
        uint32_t key = tks_cpu_lock();
        uint32_t path = tks_cpu_path(key);
        bool stored = tks_try_append(tks_this_core(), path, TKS_SIZED_(TKS_SIZE_LONG, id), &extent,
                                     words, count);
        tks_cpu_unlock(key);
        if (__builtin_expect(stored, 1))
            return true;
    }
    return tks_retry_piece(id, extent, words);
}

TKS_PRIVATE_ __attribute__((noinline)) bool tks_store_last(uint32_t id, const uint32_t *words,
                                                           uint32_t count, uint32_t progress) {
    return tks_store_piece(id, progress + count, words, count);
}

/* Stores a whole piece with more to come. `progress` is an extent with no count of words, and
 * starts as 0. Returns the next, or 0 if the piece was dropped. */
TKS_PRIVATE_ __attribute__((noinline)) uint32_t tks_store_early(const uint32_t *words,
                                                                uint32_t progress) {
    if (progress == 0)
        progress = TKS_EXTENT(0U, 0U, tks_new_ticket());
    return tks_store_piece(TKS_KIND_PIECE, progress + TKS_PIECE_WORDS, words, TKS_PIECE_WORDS)
               ? progress + TKS_EXTENT(0U, TKS_PIECE_WORDS, 0U)
               : 0;
}

void tks_put3_(uint32_t id, const uint32_t *words) {
    tks_store_piece(id, 3, words, 3);
}

void tks_put4_(uint32_t id, const uint32_t *words) {
    tks_store_piece(id, 4, words, 4);
}

void tks_put_words_(uint32_t id, const uint32_t *words, uint32_t count) {
    uint32_t progress = 0;
    for (; count > TKS_PIECE_WORDS; count -= TKS_PIECE_WORDS, words += TKS_PIECE_WORDS)
        if (!(progress = tks_store_early(words, progress)))
            return;
    tks_store_last(id, words, count, progress);
}

TKS_INLINE_ void tks_put_payload(uint32_t id, uint32_t types, const uint32_t *packed) {
    tks_payload payload = {types, packed, 0};
    uint32_t piece[TKS_PIECE_WORDS];
    uint32_t progress = 0;
    do {
        uint32_t count = tks_payload_read(&payload, piece, TKS_PIECE_WORDS);
        if (payload.types == 0) {
            tks_store_last(id, piece, count, progress);
            return;
        }
    } while ((progress = tks_store_early(piece, progress)));
}

void tks_put_text_(uint32_t id, uint32_t types, const uint32_t *packed) {
    tks_put_payload(id, types, packed);
}

/* The commonest case, with the walk over the types compiled away. */
void tks_put_lone_text_(uint32_t id, const uint32_t *packed) {
    tks_put_payload(id, TKS_ARG_TEXT, packed);
}
