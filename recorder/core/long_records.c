/* Records of more than two words. A long payload is stored in pieces, so that interrupts are never
 * masked for long. If any piece is dropped the rest are not tried, and the event counts once. */
#include "core.h"

#include <tickscope/payload.h>

typedef struct {
    uint32_t before; /* payload words stored so far */
    uint32_t ticket;
    uint32_t words[1 + TKS_PIECE_WORDS]; /* the extent, then this piece */
} tks_long_record;

/* Differs from that of every other record in progress, on any core. */
TKS_PRIVATE_ uint32_t tks_new_ticket(void) {
    static uint32_t issued[TKS_CORES];
    uint32_t key = tks_cpu_lock();
    uint32_t core = tks_core_number();
    uint32_t ticket = ++issued[core] * TKS_CORES + core;
    tks_cpu_unlock(key);
    return ticket;
}

/* Returns whether to go on with another piece. */
TKS_PRIVATE_ bool tks_store_piece(tks_long_record *record, uint32_t id, uint32_t count, bool last) {
    if (record->before == 0)
        record->ticket = last ? 0 : tks_new_ticket();
    record->words[0] = TKS_EXTENT(count, record->before, record->ticket);
    record->before += count;
    uint32_t size_and_id = TKS_SIZE_LONG << TKS_ID_BITS | (last ? id : TKS_KIND_PIECE);
    return tks_store(size_and_id, record->words, count + 1) && !last;
}

void tks_port_put_words(uint32_t id, const uint32_t *words, uint32_t count) {
    tks_long_record record;
    record.before = 0;
    uint32_t taken;
    do {
        for (taken = 0; taken < TKS_PIECE_WORDS && count > 0; count--)
            record.words[++taken] = *words++;
    } while (tks_store_piece(&record, id, taken, count == 0));
}

void tks_port_put_text(uint32_t id, uint32_t types, const uint32_t *packed) {
    tks_payload payload = {types, packed, 0};
    tks_long_record record;
    record.before = 0;
    uint32_t taken;
    do
        taken = tks_payload_read(&payload, record.words + 1, TKS_PIECE_WORDS);
    while (tks_store_piece(&record, id, taken, payload.types == 0));
}
