#include "read/link/frames.h"

#include <string.h>

#define SHORTEST_FRAME (sizeof(tks_frame_header) + 4)
#define SPARE_BYTES 8

/* The most console text that is looked for inside a frame. */
#define LONGEST_INTRUSION 256
#define NEXT_FRAMES_TRIED 2

static const uint8_t sync_bytes[] = {TKS_FRAME_SYNC_0, TKS_FRAME_SYNC_1};

Frame *frame_copy(const Frame *frame) {
    return g_memdup2(frame, sizeof *frame + frame->size + SPARE_BYTES);
}

FrameScanner frame_scanner_new(void) {
    return (FrameScanner){.bytes = g_byte_array_new()};
}

void frame_scanner_clear(FrameScanner *scanner) {
    g_clear_pointer(&scanner->bytes, g_byte_array_unref);
}

void frame_scanner_feed(FrameScanner *scanner, const uint8_t *bytes, size_t size) {
    if (scanner->at >= scanner->bytes->len / 2) {
        g_byte_array_remove_range(scanner->bytes, 0, (guint)scanner->at);
        scanner->position += scanner->at;
        scanner->at = 0;
    }
    g_byte_array_append(scanner->bytes, bytes, (guint)size);
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool check_is_right(const uint8_t *bytes, size_t size) {
    uint32_t check = TKS_CHECK_SEED;
    for (size_t at = 0; at < size - 4; at += 4)
        check = tks_check_word(check, word_at(bytes + at));
    return check == word_at(bytes + size - 4);
}

static Frame *take_frame(FrameScanner *scanner, const uint8_t *bytes, size_t size) {
    size_t body_size = size - SHORTEST_FRAME;
    Frame *frame = g_malloc(sizeof *frame + body_size + SPARE_BYTES);
    frame->arrived_us = 0;
    memcpy(&frame->header, bytes, sizeof frame->header);
    frame->position = scanner->position + scanner->at;
    frame->size = body_size;
    memcpy(frame->body, bytes + sizeof frame->header, body_size);
    memset(frame->body + body_size, TKS_CODE_END, SPARE_BYTES);
    scanner->at += size;
    scanner->broken_at = 0;
    return frame;
}

static bool is_console_byte(uint8_t byte) {
    return g_ascii_isprint(byte) || g_ascii_isspace(byte) || byte == '\033';
}

/* A program that prints between two small drains puts a line inside a frame. The next frame then
 * starts late by the line's length, and the check tells where the line was. */
static Frame *take_interrupted_frame(FrameScanner *scanner, const uint8_t *bytes, size_t size,
                                     size_t extra) {
    size_t run = 0, tries = 0;
    for (size_t end = sizeof(tks_frame_header) / 2; end < size + extra && tries < 8; end++) {
        run = is_console_byte(bytes[end]) ? run + 1 : 0;
        if (run < extra || bytes[end] != '\n')
            continue;
        uint8_t joined[LONGEST_FRAME];
        size_t before = end + 1 - extra;
        memcpy(joined, bytes, before);
        memcpy(joined + before, bytes + end + 1, size - before);
        tries++;
        if (!check_is_right(joined, size))
            continue;
        Frame *frame = take_frame(scanner, joined, size);
        scanner->at += extra;
        scanner->skipped += extra;
        return frame;
    }
    return NULL;
}

/* The frame's own last bytes, which a line has pushed back, may look like the next frame, so more
 * than one place is tried for that. */
static Frame *mend_frame(FrameScanner *scanner, const uint8_t *bytes, size_t size, size_t left,
                         bool *needs_more) {
    size_t after = size < left ? MIN(left - size, LONGEST_INTRUSION) : 0;
    Frame *frame = NULL;
    for (size_t from = 0, tries = 0; !frame && tries < NEXT_FRAMES_TRIED && from <= after;
         tries++) {
        const uint8_t *next =
            from < after ? memmem(bytes + size + from, after - from, sync_bytes, 2) : NULL;
        *needs_more = !next && after < LONGEST_INTRUSION && !scanner->has_ended;
        if (*needs_more)
            return NULL;
        size_t extra = next ? (size_t)(next - bytes) - size : after;
        frame = extra ? take_interrupted_frame(scanner, bytes, size, extra) : NULL;
        from = extra + 1;
    }
    return frame;
}

static void skip(FrameScanner *scanner, size_t count) {
    scanner->at += count;
    scanner->skipped += count;
}

Frame *frame_scanner_next(FrameScanner *scanner) {
    for (;; skip(scanner, 1)) {
        size_t left = scanner->bytes->len - scanner->at;
        if (left < SHORTEST_FRAME)
            return NULL;
        const uint8_t *from = scanner->bytes->data + scanner->at;
        const uint8_t *bytes = memchr(from, TKS_FRAME_SYNC_0, left);
        size_t before = bytes ? (size_t)(bytes - from) : left;
        skip(scanner, before);
        left -= before;
        if (left < SHORTEST_FRAME)
            return NULL;
        size_t size = 4 * (size_t)bytes[offsetof(tks_frame_header, words)];
        if (bytes[1] != TKS_FRAME_SYNC_1 || size < SHORTEST_FRAME)
            continue;
        if (size <= left && check_is_right(bytes, size))
            return take_frame(scanner, bytes, size);
        bool needs_more = false;
        Frame *frame = mend_frame(scanner, bytes, size, left, &needs_more);
        if (frame || needs_more)
            return frame;
        if (!scanner->broken_at)
            scanner->broken_at = 1 + scanner->position + scanner->at;
    }
}

Body frame_body(const Frame *frame) {
    return (Body){frame->body, frame->body + frame->size, false};
}

uint32_t body_number(Body *body) {
    uint32_t value = 0;
    for (unsigned shift = 0; body->at < body->end && shift < 32; shift += 7) {
        value |= (uint32_t)(*body->at & 0x7F) << shift;
        if (*body->at++ < 0x80)
            return value;
    }
    body->is_short = true;
    return 0;
}

const char *body_text(Body *body) {
    const char *text = (const char *)body->at;
    const uint8_t *zero = memchr(body->at, 0, (size_t)(body->end - body->at));
    body->is_short |= !zero;
    body->at = zero ? zero + 1 : body->end;
    return zero ? text : "";
}

/* Reads a code of more than one byte. */
static inline uint32_t read_miss(const uint8_t **at, uint32_t *usual, unsigned delta_bits) {
    uint32_t bits = word_at(*at), slot = bits % TKS_SLOTS, word;
    if ((bits & TKS_CODE_THREE) == 0) {
        *at += 2;
        return usual[slot] + (bits >> 7) % TKS_TWO_RANGE;
    }
    if ((bits & 0xFF) < TKS_CODE_LITERAL) {
        word = usual[slot] + (bits >> 8) % TKS_THREE_RANGE - TKS_THREE_RANGE / 2;
        *at += 3;
    } else {
        word = word_at(*at + 1);
        *at += TKS_LONGEST_CODE;
    }
    usual[TKS_SLOT(word >> delta_bits)] = word - TKS_TWO_OFFSET;
    return word;
}

size_t body_records(Body *body, unsigned id_bits, uint32_t *words) {
    const unsigned delta_bits = TKS_SIZE_SHIFT - id_bits;
    tks_guesses guesses = {0};
    const uint8_t *at = body->at;
    size_t count = 0;
    uint32_t all = 0;
    for (uint32_t slot = 0, word; *at != TKS_CODE_END; words[count++] = word) {
        if (*at > TKS_CODE_END) {
            word = guesses.follower[slot] + *at++ - 0x100;
        } else {
            word = read_miss(&at, guesses.usual, delta_bits);
            guesses.follower[slot] = word + TKS_NEAR_OFFSET;
        }
        slot = TKS_SLOT(word >> delta_bits);
        all |= word;
    }
    body->is_short |= at > body->end;
    body->at = body->end;
    words[count] = 0;
    size_t whole = all >> TKS_SIZE_SHIFT ? 0 : count;
    while (whole < count && tks_record_words(words + whole) <= count - whole)
        whole += tks_record_words(words + whole);
    return body->is_short ? 0 : whole;
}
