/* The stream has no checksum and no mark between packets, so damage shows only as a packet that
 * cannot be. Reading then goes on at the next sync. */
#include "read/systemview/packet.h"

#include <inttypes.h>
#include <string.h>

enum {
    CORE_BIT = 0x40,
    VARINT_BYTES = 5,
    PAYLOAD_LIMIT = 1 << 14,
    HAS_TEXT = 0x10
};

typedef enum {
    WHOLE,
    CUT,
    IMPOSSIBLE
} Shape;

/* How many numbers each packet without a size has, and whether a text follows them. */
static const uint8_t fixed_fields[SYSVIEW_INIT] = {
    [SYSVIEW_OVERFLOW] = 1,        [SYSVIEW_ISR_ENTER] = 1,
    [SYSVIEW_TASK_START_EXEC] = 1, [SYSVIEW_TASK_START_READY] = 1,
    [SYSVIEW_TASK_STOP_READY] = 2, [SYSVIEW_TASK_CREATE] = 1,
    [SYSVIEW_SYSTIME_CYCLES] = 1,  [SYSVIEW_SYSTIME_US] = 2,
    [SYSVIEW_MARK_START] = 1,      [SYSVIEW_MARK_STOP] = 1,
    [SYSVIEW_TIMER_ENTER] = 1,     [SYSVIEW_STACK_INFO] = 4,
    [SYSVIEW_DATA_SAMPLE] = 2,     [SYSVIEW_TASK_INFO] = 2 | HAS_TEXT,
    [SYSVIEW_SYSDESC] = HAS_TEXT,  [SYSVIEW_MODULEDESC] = 2 | HAS_TEXT,
};

const uint8_t *sysview_find_sync(const uint8_t *at, const uint8_t *end) {
    static const uint8_t sync[SYSVIEW_SYNC_ZEROS + 1] = {[SYSVIEW_SYNC_ZEROS] =
                                                             SYSVIEW_TRACE_START};
    return memmem(at, (size_t)(end - at), sync, sizeof sync);
}

static inline Shape take_number(Fields *rest, uint32_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 7 * VARINT_BYTES; shift += 7) {
        if (G_UNLIKELY(rest->at == rest->end))
            return CUT;
        uint8_t byte = *rest->at++;
        *value |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return shift == 28 && byte > 0x0F ? IMPOSSIBLE : WHOLE;
    }
    return IMPOSSIBLE;
}

/* Releases differ in the byte order of a long size. The older ones use it from 255 bytes up, and
 * the newer ones for any size, so the smaller reading that its writer could have meant wins. */
static Shape take_text(Fields *rest, Text *text) {
    *text = (Text){"", 0};
    if (rest->at == rest->end || (*rest->at == SYSVIEW_LONG_TEXT && rest->end - rest->at < 3))
        return CUT;
    size_t size = *rest->at++;
    if (size == SYSVIEW_LONG_TEXT) {
        size_t newer = (size_t)rest->at[0] << 8 | rest->at[1];
        size_t older = (size_t)rest->at[1] << 8 | rest->at[0];
        size = older >= SYSVIEW_LONG_TEXT ? MIN(older, newer) : newer;
        rest->at += 2;
    }
    *text = (Text){(const char *)rest->at, MIN(size, (size_t)(rest->end - rest->at))};
    rest->at += text->size;
    return text->size == size ? WHOLE : CUT;
}

Text fields_bytes(Fields *fields) {
    Text text;
    take_text(fields, &text);
    return text;
}

Text fields_text(Fields *fields) {
    Text text = fields_bytes(fields);
    text.size = strnlen(text.text, text.size);
    return text;
}

static inline Shape take_id(Fields *rest, bool has_core_bit, Packet *packet) {
    const uint8_t *start = rest->at;
    Shape shape = take_number(rest, &packet->id);
    packet->core = 0;
    if (has_core_bit && shape == WHOLE) {
        uint32_t bit = rest->at - start == 1 ? CORE_BIT : CORE_BIT << 7;
        packet->core = (packet->id & bit) != 0;
        packet->id &= ~bit;
    }
    return shape == WHOLE && packet->id >= SYSVIEW_ID_LIMIT ? IMPOSSIBLE : shape;
}

static inline Shape take_fields(Fields *rest, Packet *packet) {
    uint32_t number = 0;
    Shape shape = WHOLE;
    if (packet->id >= SYSVIEW_INIT) {
        if ((shape = take_number(rest, &number)) != WHOLE)
            return shape;
        if (number >= PAYLOAD_LIMIT || number > (size_t)(rest->end - rest->at))
            return number >= PAYLOAD_LIMIT ? IMPOSSIBLE : CUT;
        packet->fields = (Fields){rest->at, rest->at + number};
        rest->at += number;
        return WHOLE;
    }
    packet->fields.at = rest->at;
    uint8_t layout = fixed_fields[packet->id];
    for (unsigned count = layout & ~HAS_TEXT; count && shape == WHOLE; count--)
        shape = take_number(rest, &number);
    if (G_UNLIKELY(layout & HAS_TEXT) && shape == WHOLE) {
        Fields copy = *rest; /* so that `rest` can stay in registers */
        Text text;
        shape = take_text(&copy, &text);
        *rest = copy;
    }
    packet->fields.end = rest->at;
    return shape;
}

static uint64_t offset_of(const Framer *framer) {
    return framer->end_offset - (uint64_t)(framer->end - framer->at);
}

static bool find_step(Framer *framer) {
    const uint8_t *sync = sysview_find_sync(framer->at, framer->end);
    size_t left = (size_t)(framer->end - framer->at);
    size_t kept = framer->is_last ? 0 : MIN(left, SYSVIEW_SYNC_ZEROS);
    const uint8_t *to = sync ? sync : framer->end - kept;
    for (; !framer->skipped && framer->at < to && !*framer->at;)
        framer->at++;
    framer->skipped += (uint64_t)(to - framer->at);
    framer->at = to;
    if (sync && framer->skipped && !framer->is_started && framer->catalog)
        catalog_warn(framer->catalog,
                     "byte %" PRIu64 ": skipped %" PRIu64 " bytes before the first sync",
                     offset_of(framer) - framer->skipped, framer->skipped);
    return framer->is_in_step = sync != NULL;
}

static bool tell_gap(Framer *framer, Packet *packet, LossCause cause, int64_t lost) {
    *packet = (Packet){.id = SYSVIEW_GAP, .time = framer->time, .lost = lost, .cause = cause};
    framer->is_gap_told = true;
    return true;
}

static bool lose_step(Framer *framer, Packet *packet, Shape shape) {
    framer->is_running = false;
    if (shape == CUT && !framer->is_last)
        return false;
    bool is_tail = shape == CUT && !sysview_find_sync(framer->at, framer->end);
    if (framer->catalog)
        catalog_damage(framer->catalog, "byte %" PRIu64 ": %s", offset_of(framer),
                       is_tail ? "the last packet is cut short"
                               : "not a SystemView packet; skipping to the next sync");
    framer->at = is_tail ? framer->end : framer->at + 1;
    framer->is_in_step = is_tail;
    return !is_tail && tell_gap(framer, packet, LOSS_DAMAGED, 0);
}

static void set_rate(Framer *framer, uint64_t hz) {
    bool is_first = !framer->clock.hz;
    framer->clock = tick_clock(is_first ? 0 : framer->ticks, is_first ? 0 : framer->time, hz, 0);
}

void framer_give_rate(Framer *framer, uint64_t hz) {
    set_rate(framer, hz);
    framer->is_rate_given = true;
}

/* What some packets mean for the stream itself. True if it made the packet a notice of a gap; the
 * packet then comes again. */
static bool heed(Framer *framer, Packet *packet) {
    Fields fields = packet->fields;
    uint32_t first = fields_number(&fields);
    if (packet->id == SYSVIEW_OVERFLOW) {
        /* The count runs on from one overflow to the next, and misses the first loss of each. */
        uint32_t before = first >= framer->overflow_count ? framer->overflow_count : 0;
        if (!framer->is_gap_told)
            return tell_gap(framer, packet, LOSS_DROPPED, (int64_t)first - before + 1);
        framer->overflow_count = first;
    } else if (packet->id == SYSVIEW_TRACE_START && framer->is_stopped) {
        framer->is_stopped = false;
        return tell_gap(framer, packet, LOSS_NOT_KEPT, 0);
    } else if (packet->id == SYSVIEW_TRACE_STOP) {
        framer->is_stopped = true;
    } else if (packet->id == SYSVIEW_INIT && first && !framer->is_rate_given &&
               first != framer->clock.hz) {
        set_rate(framer, first);
    }
    return false;
}

static bool is_about_the_stream(uint32_t id) {
    const uint32_t ids = 1U << SYSVIEW_OVERFLOW | 1U << SYSVIEW_TRACE_START |
                         1U << SYSVIEW_TRACE_STOP | 1U << SYSVIEW_INIT;
    return id < 32 && (ids >> id & 1);
}

bool framer_next(Framer *framer, Packet *packet) {
    if (G_UNLIKELY(!framer->is_in_step) && !find_step(framer))
        return false;
    Fields rest = {framer->at, framer->end};
    while (G_UNLIKELY(rest.at == rest.end || !*rest.at)) {
        if (rest.at == rest.end)
            return false;
        framer->at = ++rest.at;
    }
    uint32_t delta = 0;
    Shape shape = take_id(&rest, framer->has_core_bit, packet);
    if (shape == WHOLE)
        shape = take_fields(&rest, packet);
    if (shape == WHOLE)
        shape = take_number(&rest, &delta);
    if (G_UNLIKELY(shape != WHOLE))
        return lose_step(framer, packet, shape);
    if (G_UNLIKELY(is_about_the_stream(packet->id)) && heed(framer, packet))
        return true;
    /* The first step reaches back to before the recording. */
    uint64_t ticks = framer->ticks + (framer->is_started ? delta : 0);
    packet->time = tick_clock_ns(&framer->clock, ticks);
    if (G_UNLIKELY((uint64_t)packet->time >= TIME_LIMIT))
        return lose_step(framer, packet, IMPOSSIBLE);
    framer->at = rest.at;
    framer->ticks = ticks;
    framer->time = packet->time;
    packet->number = fields_number(&(Fields){packet->fields.at, packet->fields.end});
    framer->is_running = !framer->has_core_bit;
    framer->is_started = true;
    framer->is_gap_told = false;
    return true;
}

#define ID_BIT(id) (UINT64_C(1) << (id))
#define HAS_TWO_NUMBERS (ID_BIT(SYSVIEW_TASK_STOP_READY) | ID_BIT(SYSVIEW_DATA_SAMPLE))
#define HAS_A_NUMBER                                                                             \
    (ID_BIT(SYSVIEW_ISR_ENTER) | ID_BIT(SYSVIEW_TASK_START_EXEC) |                               \
     ID_BIT(SYSVIEW_TASK_START_READY) | ID_BIT(SYSVIEW_MARK_START) | ID_BIT(SYSVIEW_MARK_STOP) | \
     HAS_TWO_NUMBERS)
#define IS_SHORT                                                                        \
    (ID_BIT(SYSVIEW_ISR_EXIT) | ID_BIT(SYSVIEW_TASK_STOP_EXEC) | ID_BIT(SYSVIEW_IDLE) | \
     ID_BIT(SYSVIEW_ISR_TO_SCHEDULER) | HAS_A_NUMBER)

/* The low seven bits of each of four bytes, in both halves at once. */
static inline uint64_t join_sevens(uint64_t both) {
    both = (both & UINT64_C(0x007F007F007F007F)) | (both >> 1 & UINT64_C(0x3F803F803F803F80));
    return (both & UINT64_C(0x00003FFF00003FFF)) | (both >> 2 & UINT64_C(0x0FFFC0000FFFC000));
}

/* Most packets are an id, up to two numbers and a step, in eight bytes at most. Those are cut out
 * of one word with no branch, since neither their kind nor their sizes can be predicted. */
static Packet *take_short_packets(Framer *framer, Packet *packet, const Packet *end) {
    const uint64_t top_bits = UINT64_C(0x8080808080808080);
    const TickClock clock = framer->clock;
    const uint8_t *at = framer->at, *stop = framer->end;
    uint64_t ticks = framer->ticks;
    for (uint64_t word; packet < end && stop - at >= (ptrdiff_t)sizeof word; packet++) {
        memcpy(&word, at, sizeof word);
        word = GUINT64_FROM_LE(word);
        uint64_t has_one = HAS_A_NUMBER >> word % 64 & 1,
                 has_two = HAS_TWO_NUMBERS >> word % 64 & 1;
        /* A bit for the last byte of each part, from the one before the step on. */
        uint64_t after_id = ~word & top_bits << 8, fields_end = ~word & top_bits;
        fields_end &= fields_end - has_one;
        fields_end &= fields_end - has_two;
        uint64_t step_end = fields_end & (fields_end - 1);
        uint64_t own = word & (step_end ^ (step_end - 1)), more = own & top_bits;
        more &= more >> 8;
        if ((uint8_t)word >= 64 || !(IS_SHORT >> word % 64 & 1) || !step_end || more & more >> 16)
            break;
        unsigned step_at = (unsigned)__builtin_ctzll(fields_end) + 1;
        uint64_t number = word & (after_id ^ (after_id - 1)) & -has_one;
        uint64_t both = join_sevens(number >> 8 << 32 | own >> step_at);
        int64_t time = tick_clock_ns(&clock, ticks + (uint32_t)both);
        if ((uint64_t)time >= TIME_LIMIT)
            break;
        ticks += (uint32_t)both;
        packet->id = (uint8_t)word;
        packet->core = 0;
        packet->time = time;
        packet->number = (uint32_t)(both >> 32);
        packet->fields.at = at + 1;
        packet->fields.end = at + step_at / 8;
        at += 1 + (unsigned)__builtin_ctzll(step_end) / 8;
    }
    if (at != framer->at)
        framer->time = packet[-1].time;
    framer->at = at;
    framer->ticks = ticks;
    return packet;
}

size_t framer_take(Framer *framer, Packet *packets, size_t room) {
    Packet *next = packets, *end = packets + room;
    for (;; next++) {
        if (framer->is_running)
            next = take_short_packets(framer, next, end);
        if (next == end || !framer_next(framer, next))
            return (size_t)(next - packets);
    }
}
