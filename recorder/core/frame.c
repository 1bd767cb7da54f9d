/* Packing records into a frame, and sealing it.
 *
 * Real-time programs repeat themselves: an event is mostly followed by the same one as last time,
 * after about the same delay. Such a head takes one byte, and another that is known takes two. */
#include "frame.h"

typedef uint64_t tks_eight __attribute__((may_alias));

uint8_t *tks_frame_number(uint8_t *out, uint32_t value) {
    for (; value > 0x7F; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

TKS_INLINE_ bool tks_is_near(uint32_t difference) {
    return difference >= 0U - TKS_NEAR_CODES;
}

TKS_INLINE_ uint8_t *tks_code_two(uint8_t *out, uint32_t low, uint32_t high) {
    ((tks_any_half *)out)->value = (uint16_t)(low | high << 7);
    return out + 2;
}

/* It writes a fourth byte too, for which there is always room. */
TKS_INLINE_ uint8_t *tks_code_three(uint8_t *out, uint32_t low, uint32_t high) {
    ((tks_any_word *)out)->value = TKS_CODE_THREE + low + (high << 8);
    return out + 3;
}

TKS_INLINE_ uint8_t *tks_code_literal(uint8_t *out, uint32_t word) {
    *out = TKS_CODE_LITERAL;
    ((tks_any_word *)(out + 1))->value = word;
    return out + TKS_LONGEST_CODE;
}

/* A head that its predecessor did not foretell. */
TKS_INLINE_ uint8_t *tks_code_head(uint8_t *out, uint32_t head, uint32_t slot, uint32_t *usual) {
    uint32_t difference = head - usual[slot];
    if (__builtin_expect(difference < TKS_TWO_RANGE, 1))
        return tks_code_two(out, slot, difference);
    usual[slot] = head - TKS_TWO_OFFSET;
    difference += TKS_THREE_RANGE / 2;
    return difference < TKS_THREE_RANGE ? tks_code_three(out, slot, difference)
                                        : tks_code_literal(out, head);
}

TKS_INLINE_ uint8_t *tks_code_value(uint8_t *out, uint32_t word, uint32_t *guess) {
    uint32_t difference = word - *guess;
    *guess = word + TKS_NEAR_OFFSET;
    if (__builtin_expect(tks_is_near(difference), 1)) {
        *out = (uint8_t)difference;
        return out + 1;
    }
    uint32_t two = difference + TKS_SLOTS * TKS_TWO_RANGE / 2;
    if (two < TKS_SLOTS * TKS_TWO_RANGE)
        return tks_code_two(out, two % TKS_SLOTS, two / TKS_SLOTS);
    uint32_t three = difference + TKS_SLOTS * TKS_THREE_RANGE / 2;
    return three < TKS_SLOTS * TKS_THREE_RANGE
               ? tks_code_three(out, three % TKS_SLOTS, three / TKS_SLOTS)
               : tks_code_literal(out, word);
}

static struct __attribute__((aligned(8))) {
    tks_guesses guesses;
    const uint32_t *at;
    uint32_t slot; /* of the last head */
} tks_packer;

/* Keeps a value in a register of its own, where a compiler would work it out again in the loop. */
#define TKS_PIN_(variable) __asm__("" : "+r"(variable))

/* Packs the records that begin before `pause`. */
TKS_PRIVATE_ __attribute__((noinline)) uint8_t *tks_pack(uint8_t *out, const uint32_t *pause) {
    uint32_t *follower = tks_packer.guesses.follower, *usual = tks_packer.guesses.usual;
    const uint32_t *at = tks_packer.at;
    uint32_t slot = tks_packer.slot;
    TKS_PIN_(usual);
    do {
        uint32_t head = *at++;
        TKS_PIN_(at);
        uint32_t difference = head - follower[slot];
        if (tks_is_near(difference)) {
            *out++ = (uint8_t)difference;
            slot = TKS_SLOT(head >> TKS_DELTA_BITS);
        } else if (head < 1U << TKS_SIZE_SHIFT) {
            follower[slot] = head + TKS_NEAR_OFFSET;
            slot = TKS_SLOT(head >> TKS_DELTA_BITS);
            out = tks_code_head(out, head, slot, usual);
        } else {
            slot = TKS_SLOT(head >> TKS_DELTA_BITS);
            out = tks_code_head(out, head, slot, usual);
            uint32_t *values = tks_packer.guesses.values[slot / 2];
            out = tks_code_value(out, *at++, values);
            if (head >= 2U << TKS_SIZE_SHIFT && head < TKS_SIZE_LONG << TKS_SIZE_SHIFT)
                out = tks_code_value(out, *at++, values + 1);
            else if (head >= TKS_SIZE_LONG << TKS_SIZE_SHIFT)
                for (uint32_t index = 2, end = tks_record_words(at - 2); index < end; index++)
                    out = tks_code_value(out, *at++, values + (index - 1) % 2);
        }
    } while (at < pause);
    tks_packer.at = at;
    tks_packer.slot = slot;
    return out;
}

uint8_t *tks_frame_records(tks_frame *frame, uint8_t *out, const uint32_t **from,
                           const uint32_t *end) {
    /* Volatile, or a compiler may call memset. */
    volatile tks_eight *zero = (volatile tks_eight *)&tks_packer.guesses;
    for (unsigned i = 0; i < sizeof tks_packer.guesses / 64; i++, zero += 8)
        zero[0] = 0, zero[1] = 0, zero[2] = 0, zero[3] = 0, zero[4] = 0, zero[5] = 0, zero[6] = 0, zero[7] = 0;
    tks_packer.at = *from;
    tks_packer.slot = 0;
    while (tks_packer.at < end) {
        /* So many words are sure to fit, which spares the inner loop a test for room. */
        ptrdiff_t sure = (tks_frame_limit(frame) - out) * 3 / 16 - (TKS_LONGEST_RECORD - 1);
        if (sure <= 0)
            break;
        out = tks_pack(out, end - tks_packer.at < sure ? end : tks_packer.at + sure);
    }
    *from = tks_packer.at;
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
