/* Finds the frames of a drained stream (tickscope/link_format.h) among any other bytes. */
#ifndef READ_LINK_FRAMES_H
#define READ_LINK_FRAMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <tickscope/link_format.h>

#define LONGEST_FRAME (4 * 255)

typedef struct {
    tks_frame_header header;
    uint64_t position;  /* in the stream */
    int64_t arrived_us; /* by the host's clock; 0 if not known */
    size_t size;        /* of the body */
    uint8_t body[];     /* followed by spare bytes, so that a code can be read as one word */
} Frame;

Frame *frame_copy(const Frame *frame);

typedef struct {
    GByteArray *bytes;
    size_t at;         /* the first that has not been looked at */
    uint64_t position; /* in the stream, of bytes->data */
    uint64_t skipped;  /* bytes outside every frame */
    uint64_t
        broken_at; /* 1 + the position of a cut or damaged frame since the last sound one; else 0 */
    bool has_ended; /* set it to give up on a frame that is not complete */
} FrameScanner;

FrameScanner frame_scanner_new(void);
void frame_scanner_clear(FrameScanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameScanner, frame_scanner_clear)

void frame_scanner_feed(FrameScanner *scanner, const uint8_t *bytes, size_t size);

/* The next frame whose check is right, for g_free, or null until more bytes are fed. */
Frame *frame_scanner_next(FrameScanner *scanner);

/* Reads a body. Reading past its end gives zeros and sets `is_short`. */
typedef struct {
    const uint8_t *at, *end;
    bool is_short;
} Body;

Body frame_body(const Frame *frame);
uint32_t body_number(Body *body);
const char *body_text(Body *body);

/* Unpacks the codes that fill the rest of a body into at most LONGEST_FRAME words, and returns
 * how many. A last record that is cut is left out: the next frame repeats it. */
size_t body_records(Body *body, unsigned id_bits, uint32_t *words);

#endif
