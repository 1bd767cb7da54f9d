/* For ports: yields the payload of a record that has text in it, a few words at a time, so that
 * neither a stack buffer nor a lock has to cover all of it. */
#ifndef TICKSCOPE_PAYLOAD_H
#define TICKSCOPE_PAYLOAD_H

#include "arguments.h"

/* Start with the first two set and the rest zero. The payload is done when `types` is 0. */
typedef struct {
    uint32_t types;         /* of the arguments left */
    const uint32_t *packed; /* their words, with a pointer in place of each text */
    uint32_t done;          /* words already given of the first of them */
} tks_payload;

/* Word number `index` of a text, whose earlier words held no end. Null is the empty text. */
TKS_INLINE_ uint32_t tks_text_word(const char *text, uint32_t index) {
    if (!text)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text + 4 * (uintptr_t)index;
    if (bytes[0] == 0 || bytes[1] == 0)
        return bytes[0];
    if (bytes[2] == 0)
        return bytes[0] | (uint32_t)bytes[1] << 8;
    uint32_t word =
        bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return index == TKS_MAX_TEXT / 4 ? word & 0xFFFFFF : word;
}

TKS_INLINE_ int tks_text_word_is_last(uint32_t word) {
    return word >> 24 == 0;
}

/* Writes at most `room` words and returns how many. */
TKS_INLINE_ uint32_t tks_payload_read(tks_payload *payload, uint32_t *out, uint32_t room) {
    uint32_t *at = out;
    uint32_t *const end = out + room;
    for (; payload->types; payload->types >>= TKS_ARG_BITS, payload->done = 0) {
        uint32_t type = payload->types & TKS_ARG_MASK;
        if (type == TKS_ARG_TEXT) {
            uint64_t high = TKS_POINTER_WORDS_ == 2 ? payload->packed[1] : 0;
            const char *text = (const char *)(uintptr_t)(high << 32 | payload->packed[0]);
            do {
                if (at == end)
                    return room;
            } while (!tks_text_word_is_last(*at++ = tks_text_word(text, payload->done++)));
            payload->packed += TKS_POINTER_WORDS_;
        } else {
            do {
                if (at == end)
                    return room;
                *at++ = *payload->packed++;
            } while (type >= TKS_ARG_I64 && !payload->done++);
        }
    }
    return (uint32_t)(at - out);
}

#endif
