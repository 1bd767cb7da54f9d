/* Varints and length-prefixed parts in a growing buffer, as protobuf and SystemView both use. It
 * is inline because a writer makes some ten of these calls for each event. */
#ifndef WRITE_WIRE_H
#define WRITE_WIRE_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
    VARINT_SIZE = 10
};

/* A zeroed one is empty. The owner frees `bytes`. */
typedef struct {
    uint8_t *bytes;
    size_t size, room;
} Wire;

static inline uint8_t *wire_reserve(Wire *wire, size_t size) {
    if (G_UNLIKELY(wire->room - wire->size <= size)) {
        wire->room = 2 * (wire->size + size) + 1;
        wire->bytes = g_realloc(wire->bytes, wire->room);
    }
    return wire->bytes + wire->size;
}

static inline uint8_t *varint_put(uint8_t *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline void wire_varint(Wire *wire, uint64_t value) {
    uint8_t *end = varint_put(wire_reserve(wire, VARINT_SIZE), value);
    wire->size = (size_t)(end - wire->bytes);
}

static inline void wire_bytes(Wire *wire, const void *bytes, size_t size) {
    memcpy(wire_reserve(wire, size), bytes, size);
    wire->size += size;
}

/* Leaves room for a length, which wire_close() fills in when given the result. */
static inline size_t wire_open(Wire *wire) {
    wire_varint(wire, 0);
    return wire->size;
}

static inline void wire_close(Wire *wire, size_t start) {
    size_t length = wire->size - start;
    if (G_UNLIKELY(length >= 0x80)) {
        size_t more = (g_bit_storage(length) - 1) / 7;
        wire_reserve(wire, more);
        memmove(wire->bytes + start + more, wire->bytes + start, length);
        wire->size += more;
    }
    varint_put(wire->bytes + start - 1, length);
}

/* Protobuf fields. */

static inline void proto_int(Wire *wire, unsigned field, uint64_t value) {
    uint8_t *end = varint_put(varint_put(wire_reserve(wire, 2 * VARINT_SIZE), field << 3), value);
    wire->size = (size_t)(end - wire->bytes);
}

static inline void proto_fixed(Wire *wire, unsigned field, uint64_t bits) {
    wire_varint(wire, field << 3 | 1);
    bits = GUINT64_TO_LE(bits);
    wire_bytes(wire, &bits, sizeof bits);
}

static inline size_t proto_open(Wire *wire, unsigned field) {
    wire_varint(wire, field << 3 | 2);
    return wire_open(wire);
}

static inline void proto_text(Wire *wire, unsigned field, const char *text) {
    size_t start = proto_open(wire, field);
    wire_bytes(wire, text, strlen(text));
    wire_close(wire, start);
}

#endif
