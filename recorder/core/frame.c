/* Packing records into a frame, and sealing it.
 *
 * Real-time programs repeat themselves: an event is mostly followed by the same one as last time,
 * after about the same delay. Such a word takes one byte, and another that is known takes two.
 * Where a program does not, guessing what follows is a third of the work, and is mostly left out.
 */
#include "frame.h"

uint8_t *tks_frame_number(uint8_t *out, uint32_t value) {
    for (; value > 0x7F; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

#ifndef TKS_CPU_LOAD_FOUR
#define TKS_CPU_LOAD_FOUR(a, b, c, d, at) \
    ((a) = (at)[0], (b) = (at)[1], (c) = (at)[2], (d) = (at)[3], (at) += 4)
#endif

/* A word that its predecessor did not foretell. */
TKS_INLINE_ uint8_t *tks_code_miss(uint8_t *out, uint32_t word, uint32_t slot, uint32_t *usual) {
    uint32_t difference = word - usual[slot];
    if (__builtin_expect(difference < TKS_TWO_RANGE, 1)) {
        ((tks_any_half *)out)->value = (uint16_t)(TKS_CODE_TWO + slot + (difference << 7));
        return out + 2;
    }
    usual[slot] = word - TKS_TWO_OFFSET;
    difference += TKS_THREE_RANGE / 2;
    if (__builtin_expect(difference < TKS_THREE_RANGE, 1)) {
        ((tks_any_word *)out)->value = TKS_CODE_THREE + slot + (difference << 8);
        return out + 3;
    }
    *out = TKS_CODE_LITERAL;
    ((tks_any_word *)(out + 1))->value = word;
    return out + TKS_LONGEST_CODE;
}

TKS_INLINE_ uint8_t *tks_code_alone(uint8_t *out, uint32_t word, uint32_t *usual) {
    return tks_code_miss(out, word, TKS_SLOT(word >> TKS_DELTA_BITS), usual);
}

/* `follower` is null to make no such guess. A reader still does, but is never asked for it. */
TKS_INLINE_ uint8_t *tks_code(uint8_t *out, const uint32_t **at, uint32_t *slot, uint32_t *follower,
                              uint32_t *usual) {
    uint32_t word = *(*at)++;
    TKS_PIN_(*at);
    if (!follower)
        return tks_code_alone(out, word, usual);
    TKS_PIN_(*slot);
    uint32_t difference = word - follower[*slot];
    if (difference >= 0U - TKS_NEAR_CODES) {
        *out = (uint8_t)difference;
        *slot = TKS_SLOT(word >> TKS_DELTA_BITS);
        return out + 1;
    }
    TKS_PIN_(*slot);
    follower[*slot] = word + TKS_NEAR_OFFSET;
    *slot = TKS_SLOT(word >> TKS_DELTA_BITS);
    return tks_code_miss(out, word, *slot, usual);
}

/* Volatile, or a compiler may call memset. */
TKS_INLINE_ uint32_t *tks_cleared(uint32_t *slots) {
    volatile tks_word_pair *pairs = (volatile void *)slots;
    for (unsigned i = 0; i < TKS_SLOTS / 2; i += 16) {
#pragma GCC unroll 16
        for (unsigned j = 0; j < 16; j++)
            *pairs++ = 0;
    }
    TKS_PIN_(slots);
    if (!slots)
        __builtin_unreachable();
    return slots;
}

TKS_INLINE_ uint8_t *tks_code_words(tks_link_frame *frame, uint8_t *out, const uint32_t **from,
                                    const uint32_t *end, uint32_t *follower, uint32_t *usual) {
    const uint32_t *at = *from;
    for (uint32_t slot = 0;;) {
        /* So many words are sure to fit, which spares the inner loop a test for room. */
        size_t sure = (size_t)(tks_frame_limit(frame) - out) * 3 / 16;
        size_t count = (size_t)(end - at) < sure ? (size_t)(end - at) : sure;
        if (count == 0)
            break;
        const uint32_t *pause = at + count;
        for (count %= 4; count; count--)
            out = tks_code(out, &at, &slot, follower, usual);
        while (!follower && at != pause) {
            uint32_t a, b, c, d;
            TKS_CPU_LOAD_FOUR(a, b, c, d, at);
            out = tks_code_alone(tks_code_alone(out, a, usual), b, usual);
            out = tks_code_alone(tks_code_alone(out, c, usual), d, usual);
            TKS_PIN_(at);
        }
        while (at != pause) {
            out = tks_code(out, &at, &slot, follower, usual);
            out = tks_code(out, &at, &slot, follower, usual);
            out = tks_code(out, &at, &slot, follower, usual);
            out = tks_code(out, &at, &slot, follower, usual);
        }
    }
    *from = at;
    return out;
}

/* So many frames go without followers after one in which they were of little use. */
#define TKS_FRAMES_UNFOLLOWED 31
/* That takes a frame long enough to learn them from, with this many eighths of a byte a word. */
#define TKS_WORDS_TO_LEARN 128
#define TKS_POOR_EIGHTHS 20

uint8_t *tks_frame_words(tks_link_frame *frame, uint8_t *out, const uint32_t **from,
                         const uint32_t *end) {
    static tks_guesses guesses __attribute__((aligned(8)));
    static uint32_t unfollowed;
    uint32_t *usual = tks_cleared(guesses.usual);
    if (unfollowed) {
        unfollowed--;
        return tks_code_words(frame, out, from, end, NULL, usual);
    }
    const uint32_t *first = *from;
    uint8_t *after = tks_code_words(frame, out, from, end, tks_cleared(guesses.follower), usual);
    if (*from - first >= TKS_WORDS_TO_LEARN &&
        8 * (after - out) > TKS_POOR_EIGHTHS * (*from - first))
        unfollowed = TKS_FRAMES_UNFOLLOWED;
    return after;
}

TKS_INLINE_ uint32_t tks_check_four(uint32_t check, const uint32_t **at) {
    uint32_t a, b, c, d;
    TKS_CPU_LOAD_FOUR(a, b, c, d, *at);
    check = tks_check_word(tks_check_word(tks_check_word(tks_check_word(check, a), b), c), d);
    __asm__("" : "+r"(check), "+r"(*at)); /* or the next four are loaded early, and need moving */
    return check;
}

uint32_t tks_frame_seal(tks_link_frame *frame, uint8_t *end) {
    while ((uintptr_t)end % 4)
        *end++ = TKS_CODE_END;
    uint32_t count = (uint32_t)(end - frame->bytes) / 4;
    frame->header.sync[0] = TKS_FRAME_SYNC_0;
    frame->header.sync[1] = TKS_FRAME_SYNC_1;
    frame->header.words = (uint8_t)(count + 1);
    uint32_t check = TKS_CHECK_SEED;
    const uint32_t *at = frame->words;
    for (uint32_t odd = count % 8; odd; odd--)
        check = tks_check_word(check, *at++);
    while (at != frame->words + count)
        check = tks_check_four(tks_check_four(check, &at), &at);
    frame->words[count] = check;
    return 4 * (count + 1);
}
