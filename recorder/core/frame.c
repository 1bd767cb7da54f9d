/* Packing records into a frame, and sealing it.
 *
 * Real-time programs repeat themselves: an event is mostly followed by the same one as last time,
 * after about the same delay. So a head is sent as its difference from that one, often one byte. */
#include "frame.h"

uint8_t *tks_frame_number(uint8_t *out, uint32_t value) {
    for (; value > 0x7F; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

TKS_INLINE_ uint8_t *tks_code_three(uint8_t *out, uint32_t first, uint32_t rest) {
    *out = (uint8_t)first;
    ((tks_any_half *)(out + 1))->value = (uint16_t)rest;
    return out + 3;
}

/* Codes a word that is not near its guess. `tag` is where a head's slot keeps its tag, else null.
 */
TKS_INLINE_ uint8_t *tks_code_miss(uint8_t *out, uint32_t word, uint32_t difference, uint32_t slot,
                                   uint32_t *tag) {
    uint32_t middle = difference + (1U << 12);
    if (middle < 1U << 13) {
        out[0] = (uint8_t)(TKS_CODE_MIDDLE | (middle & 0x1F));
        out[1] = (uint8_t)(middle >> 5);
        return out + 2;
    }
    if (tag && word - (*tag << TKS_DELTA_BITS) < 1U << 15 << (TKS_DELTA_BITS > 15))
        return tks_code_three(out, TKS_CODE_KNOWN | slot, word - (*tag << TKS_DELTA_BITS));
    uint32_t far = difference + (1U << 19);
    if (far < 1U << 20)
        return tks_code_three(out, TKS_CODE_FAR | (far & 0xF), far >> 4);
    if (tag)
        *tag = word >> TKS_DELTA_BITS;
    *out = TKS_CODE_LITERAL;
    ((tks_any_word *)(out + 1))->value = word;
    return out + TKS_LONGEST_CODE;
}

TKS_INLINE_ uint8_t *tks_code(uint8_t *out, uint32_t word, uint32_t *guess, uint32_t slot,
                              uint32_t *tag) {
    uint32_t near = word + 64 - *guess;
    *guess = word;
    if (__builtin_expect(near >= 128, 0))
        return tks_code_miss(out, word, near - 64, slot, tag);
    *out = (uint8_t)near;
    return out + 1;
}

TKS_INLINE_ void tks_forget(tks_guesses *guesses) {
    /* Volatile, or a compiler may call memset. */
    volatile uint64_t *at = (volatile uint64_t *)(void *)guesses;
    for (unsigned i = 0; i < sizeof *guesses / 32; i++, at += 4)
        at[0] = 0, at[1] = 0, at[2] = 0, at[3] = 0;
}

uint8_t *tks_frame_records(tks_frame *frame, uint8_t *out, const uint32_t **from,
                           const uint32_t *end) {
    static tks_guesses guesses __attribute__((aligned(8)));
    tks_forget(&guesses);
    __asm__ volatile("" ::: "memory");
    const uint32_t *at = *from;
    uint32_t slot = 0;
    for (;;) {
        /* So many words are sure to fit, which spares the inner loop a test for room. */
        ptrdiff_t sure =
            (ptrdiff_t)((size_t)(tks_frame_limit(frame) - out) / 8) - (TKS_LONGEST_RECORD - 4);
        const uint32_t *pause = end - at < sure ? end : at + sure;
        if (sure <= 0 || at >= end)
            break;
        do {
            uint32_t head = *at++;
            uint32_t *guess = &guesses.follower[slot];
            slot = TKS_SLOT(head >> TKS_DELTA_BITS);
            out = tks_code(out, head, guess, slot, &guesses.tags[slot]);
            if (__builtin_expect(head >> TKS_SIZE_SHIFT == 0, 1))
                continue;
            uint32_t count = tks_record_words(at - 1) - 1;
            uint32_t index = 0;
            do
                out = tks_code(out, *at++, &guesses.values[TKS_VALUE_SLOT(slot, index)], 0, NULL);
            while (++index < count);
        } while (at < pause);
    }
    *from = at;
    return out;
}

uint32_t tks_frame_seal(tks_frame *frame, uint8_t *end) {
    while ((uintptr_t)end % 4)
        *end++ = TKS_CODE_END;
    uint32_t count = (uint32_t)(end - frame->bytes) / 4;
    frame->header.sync[0] = TKS_FRAME_SYNC_0;
    frame->header.sync[1] = TKS_FRAME_SYNC_1;
    frame->header.words = (uint8_t)(count + 1);
    uint32_t check = TKS_CHECK_SEED;
    const uint32_t *at = frame->words;
    for (uint32_t odd = count % 4; odd; odd--)
        check = tks_check_word(check, *at++);
    for (; at < frame->words + count; at += 4) {
        check = tks_check_word(tks_check_word(check, at[0]), at[1]);
        check = tks_check_word(tks_check_word(check, at[2]), at[3]);
    }
    frame->words[count] = check;
    return 4 * (count + 1);
}
