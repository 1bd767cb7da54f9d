/* Cuts a SystemView stream into packets and gives each its time. */
#ifndef READ_SYSTEMVIEW_PACKET_H
#define READ_SYSTEMVIEW_PACKET_H

#include "read/native/tick_clock.h"
#include "read/systemview/protocol.h"
#include "read/text_input.h"
#include "trace/catalog.h"

/* Not in the stream: the framer's own notice that a gap begins. */
#define SYSVIEW_GAP SYSVIEW_ID_LIMIT

typedef struct {
    const uint8_t *at, *end;
} Fields;

typedef struct {
    uint32_t id;
    uint32_t core; /* from Espressif's core bit */
    int64_t time;
    Fields fields;
    uint32_t number; /* the first field */
    LossCause cause; /* of SYSVIEW_GAP, as in EVENT_LOST */
    int64_t lost;
} Packet;

/* Set the first four members, and zero the rest. The bytes may be replaced between packets. */
typedef struct {
    const uint8_t *at, *end;
    uint64_t end_offset; /* in the file */
    Catalog *catalog;    /* for problems; null to keep quiet */
    bool is_last;        /* no bytes will follow these */
    bool has_core_bit;
    bool is_in_step; /* `at` is the start of a packet */

    bool is_started, is_stopped, is_gap_told, is_rate_given;
    bool is_running; /* started, in step, and with no core bit */
    uint64_t skipped;
    uint32_t overflow_count;
    uint64_t ticks;
    TickClock clock; /* it stands still until the rate is known */
    int64_t time;
} Framer;

/* Overrides the rate that the stream states. */
void framer_give_rate(Framer *framer, uint64_t hz);
/* False when the bytes hold no more whole packet. The packet refers to them. */
bool framer_next(Framer *framer, Packet *packet);
/* Likewise for many, and faster. Returns their number. */
size_t framer_take(Framer *framer, Packet *packets, size_t room);

/* The first zero of the first sync, or null. */
const uint8_t *sysview_find_sync(const uint8_t *at, const uint8_t *end);

/* A field that is missing reads as 0 or as empty text. */
static inline uint32_t fields_number(Fields *fields) {
    uint32_t value = 0;
    for (unsigned shift = 0; fields->at < fields->end && shift < 32; shift += 7) {
        uint8_t byte = *fields->at++;
        value |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

Text fields_bytes(Fields *fields);
Text fields_text(Fields *fields); /* up to the first zero */

static inline bool fields_left(const Fields *fields) {
    return fields->at < fields->end;
}

#endif
