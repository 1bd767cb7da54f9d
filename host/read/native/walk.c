/* Walks a block's records: heads, time and pieces. records.c says what each one means. */
#include "read/native/state.h"

#include <inttypes.h>

#define WIDE_ID_BITS 30

/* More words than any real clock lets a program record in one tick. */
#define STUCK_WORDS 65536
/* A whole recording of more than this with no tick at all is flagged too. */
#define STUCK_WORDS_IN_ALL 16

static void abandon_block(Stream *stream, const char *why, Batch *batch) {
    stream_damage(stream, why, batch);
    stream->is_lost = true;
    stream->at = stream->end;
}

typedef struct {
    uint64_t delta; /* a gap's in full */
    uint32_t id, extent;
    bool is_long;
    Payload payload;
} Record;

/* False if the record at `at` runs past the end. The next begins where its payload ends. */
static bool parse_record(const Stream *stream, const uint32_t *at, Record *record) {
    bool is_wide = stream->decoder->id_bits == DECODER_WIDE;
    unsigned id_bits = is_wide ? WIDE_ID_BITS : stream->decoder->id_bits;
    unsigned delta_bits = is_wide ? 32 : TKS_SIZE_SHIFT - id_bits;
    Payload rest = {at, stream->end, is_wide, false};
    uint64_t head = payload_handle(&rest);
    uint32_t tag = (uint32_t)(head >> delta_bits);
    record->id = tag & ((1U << id_bits) - 1);
    record->is_long = tag >> id_bits == TKS_SIZE_LONG;
    record->extent = record->is_long ? payload_word(&rest) : tag >> id_bits;
    if (rest.is_short || TKS_EXTENT_WORDS(record->extent) > (size_t)(rest.end - rest.at))
        return false;
    record->payload =
        (Payload){rest.at, rest.at + TKS_EXTENT_WORDS(record->extent), is_wide, false};
    record->delta = head & ((UINT64_C(1) << delta_bits) - 1);
    if (record->id == TKS_KIND_GAP)
        record->delta += (uint64_t)payload_word(&record->payload) << delta_bits;
    return true;
}

/* An interrupt whose exit comes before its entry was running when the gap ended. Some kernels
 * record only the exits of a handler, so it counts only if its entries are recorded too. */
static void restate_interrupts(Stream *stream, Batch *batch) {
    enum {
        ENTERED = 1,
        EXITED = 2
    };
    uint8_t seen[TKS_INTERRUPTS] = {0};
    uint16_t open[TKS_INTERRUPTS];
    size_t count = 0;
    Record record;
    for (const uint32_t *at = stream->at; at < stream->end && parse_record(stream, at, &record);
         at = record.payload.end) {
        if (record.id < TKS_ID_ISR_ENTER || record.id >= TKS_ID_SITE)
            continue;
        uint16_t number = record.id % TKS_INTERRUPTS;
        bool is_entry = record.id < TKS_ID_ISR_EXIT;
        if (!is_entry && !seen[number])
            open[count++] = number;
        seen[number] |= is_entry ? ENTERED : EXITED;
    }
    while (count--)
        if (seen[open[count]] & ENTERED ||
            (stream->entered[open[count] / 8] >> open[count] % 8 & 1))
            stream_add(stream, EVENT_ISR_ENTER, stream_interrupt(stream, open[count]), batch)
                ->flags = EVENT_RESTATED;
}

static void restate(Stream *stream, Batch *batch) {
    stream->must_restate = false;
    Id running = stream_running(stream, stream->task);
    if (running)
        stream_add(stream, EVENT_SWITCH, running, batch)->flags = EVENT_RESTATED;
    restate_interrupts(stream, batch);
}

static void flag_stuck_clock(Stream *stream, Batch *batch) {
    if (stream->is_stuck)
        return;
    stream->is_stuck = true;
    Catalog *catalog = stream->decoder->catalog;
    catalog_warn(catalog,
                 "byte %" PRIu64 ": the clock of %s is stuck, so times mean nothing; "
                 "start it, or choose another with TKS_CLOCK_ADDRESS",
                 stream->end_position, catalog_name(catalog, LIST_LANES, stream->lane));
    stream_lose(stream, 0, LOSS_CLOCK, batch);
}

void stream_finish(Stream *stream, Batch *batch) {
    if (stream->words_since_tick == stream->words_in_all &&
        stream->words_in_all > STUCK_WORDS_IN_ALL)
        flag_stuck_clock(stream, batch);
    if (++stream->decoder->finished_streams == stream->decoder->streams->len)
        stream_add_last_summaries(stream, batch);
    state_watch(stream);
}

/* Adds a piece to those of its ticket. Returns them if that completes a record; null also if the
 * record's start is missing, which is natural at the start of a ring or after a gap. */
static GArray *join_piece(Decoder *decoder, uint32_t extent, const Payload *piece) {
    void *ticket = GUINT_TO_POINTER(TKS_EXTENT_TICKET(extent));
    GArray *words = g_hash_table_lookup(decoder->pieces, ticket);
    if (!words) {
        words = g_array_new(false, false, sizeof(uint32_t));
        g_hash_table_insert(decoder->pieces, ticket, words);
    }
    if (words->len != TKS_EXTENT_BEFORE(extent))
        g_array_set_size(words, 0);
    if (words->len != TKS_EXTENT_BEFORE(extent))
        return NULL;
    return g_array_append_vals(words, piece->at, (guint)(piece->end - piece->at));
}

static void decode_long_record(Stream *stream, uint32_t id, uint32_t extent, Payload *payload,
                               Batch *batch) {
    if (id != TKS_KIND_PIECE && TKS_EXTENT_BEFORE(extent) == 0) {
        decode_record(stream, id, payload, batch);
        return;
    }
    GArray *words = join_piece(stream->decoder, extent, payload);
    if (id == TKS_KIND_PIECE)
        return;
    if (!words) {
        /* It may have begun a span, whose end must not close another. */
        stream_lose(stream, 0, LOSS_NOT_KEPT, batch);
        return;
    }
    payload->at = (const uint32_t *)(void *)words->data;
    payload->end = payload->at + words->len;
    decode_record(stream, id, payload, batch);
    g_array_set_size(words, 0);
}

static bool is_scheduling(uint32_t id) {
    return id == TKS_KIND_IDLE || (id >= TKS_ID_SWITCH && id < TKS_ID_SITE);
}

static void decode_and_note(Stream *stream, uint32_t id, Payload *payload, Batch *batch) {
    size_t before = batch->count;
    decode_record(stream, id, payload, batch);
    const Event *event = &batch->events[before];
    if (batch->count == before + 1 && !event->other && !event->value && !event->flags)
        stream->known[id] =
            (KnownEvent){{event->id, event->kind, event->detail}, stream->decoder->changes};
}

/* Decodes the next record, of any kind, whose time is `time`. */
static void step(Stream *stream, int64_t time, Batch *batch) {
    Record record;
    if (!parse_record(stream, stream->at, &record)) {
        abandon_block(stream, "a record runs past the end of its block", batch);
        return;
    }
    uint64_t ticks = stream->ticks + record.delta;
    if (ticks < stream->ticks || !tick_clock_reaches(&stream->clock, ticks)) {
        abandon_block(stream, "a time is out of range", batch);
        return;
    }
    stream->ticks = ticks;
    Payload *payload = &record.payload;
    const uint32_t *next = payload->end;
    if (record.id == TKS_KIND_GAP) {
        stream->watch.silence += stream->watch.turn ? record.delta : 0;
    } else if (record.id == TKS_KIND_LAPSE) {
        decode_lapse(stream, batch);
    } else if (!(stream->is_calibrating && ends_calibration(stream, record.id, batch))) {
        if (record.id == TKS_KIND_TICK && payload->at < payload->end)
            weigh_kernel_tick(stream, *payload->at, time, batch);
        if (record.id == TKS_KIND_WAKE && payload->at < payload->end && *payload->at)
            stream_lose(stream, 0, LOSS_CLOCK, batch);
        else if (stream->must_cut_spans)
            stream_lose(stream, 0, LOSS_NOT_KEPT, batch);
        if (stream->watch.silence)
            weigh_silence(stream, batch);
        stream->must_cut_spans = false;
        stream->time_before = stream->time;
        stream->time = time;
        stream->has_events = true;
        if (stream->must_restate)
            restate(stream, batch);
        if (record.is_long)
            decode_long_record(stream, record.id, record.extent, payload, batch);
        else if (stream->known && next == stream->at + 1 && is_scheduling(record.id))
            decode_and_note(stream, record.id, payload, batch);
        else
            decode_record(stream, record.id, payload, batch);
    }
    stream->at = next;
}

/* Null if the head must be decoded in full. */
static inline const QuickEvent *known_event(const Stream *stream, uint32_t tag) {
    bool is_known = tag < TKS_ID_SITE && stream->known[tag].event.kind &&
                    stream->known[tag].changes == stream->decoder->changes;
    return is_known ? &stream->known[tag].event : NULL;
}

static inline bool find_quick(const Stream *stream, uint32_t tag, QuickEvent *found) {
    bool is_delay = tag == TKS_KIND_BLOCK_SELF + TKS_BLOCK_DELAY && stream->task < TKS_SMALL_TASKS;
    const QuickEvent *known =
        known_event(stream, is_delay ? TKS_ID_SWITCH + (uint32_t)stream->task : tag);
    if (known)
        *found = is_delay ? (QuickEvent){known->id, EVENT_BLOCK, WAIT_SLEEP} : *known;
    return known != NULL;
}

/* The tight loop, for records that are only a head, of kinds met before. It stops at any other. */
static inline __attribute__((always_inline)) void run_quick(Stream *stream, bool is_wide,
                                                            int64_t until, Batch *batch) {
    const QuickEvent *quick = (const QuickEvent *)(void *)stream->decoder->quick->data;
    const uint32_t quick_count = stream->decoder->quick->len;
    const unsigned delta_bits = TKS_SIZE_SHIFT - stream->decoder->id_bits;
    const size_t head_words = is_wide ? 2 : 1;
    const TickClock clock = stream->clock;
    const Id lane = stream->lane;
    const uint32_t *at = stream->at;
    uint64_t ticks = stream->ticks;
    Event *const first = batch->events + batch->count;
    Event *event = first;
    Event *const end =
        first + MIN(BATCH_EVENTS - batch->count, (size_t)(stream->end - at) / head_words);
    for (; event < end; event++, at += head_words) {
        uint32_t tag = is_wide ? at[1] : at[0] >> delta_bits;
        QuickEvent found = tag < quick_count ? quick[tag] : (QuickEvent){0};
        if (!found.kind && (is_wide || !find_quick(stream, tag, &found)))
            break;
        uint64_t then = ticks + (is_wide ? at[0] : at[0] & ((1U << delta_bits) - 1));
        int64_t time = tick_clock_ns(&clock, then);
        if (time > until)
            break;
        ticks = then;
        if (!is_wide && found.kind == EVENT_SWITCH)
            stream->task = tag == TKS_KIND_IDLE ? TKS_IDLE : tag - TKS_ID_SWITCH;
        *event = (Event){
            .time = time, .id = found.id, .lane = lane, .kind = found.kind, .detail = found.detail};
    }
    if (event == first)
        return;
    batch->count += (size_t)(event - first);
    stream->at = at;
    stream->ticks = ticks;
    stream->time = event[-1].time;
}

static void watch_clock(Stream *stream, uint64_t ticks_before, size_t words, Batch *batch) {
    stream->words_in_all += words;
    stream->words_since_tick = stream->ticks == ticks_before ? stream->words_since_tick + words : 0;
    if (stream->words_since_tick > STUCK_WORDS)
        flag_stuck_clock(stream, batch);
}

static bool next_uses_no_handle(const Stream *stream) {
    Record record;
    if (!parse_record(stream, stream->at, &record))
        return false;
    const Site *site = decoder_site(stream->decoder, record.id);
    return (site ? site->kind & ~(uint32_t)TKS_NAMED_AT_RUN_TIME : record.id) <= TKS_KIND_FLOW_END;
}

static void run(Stream *stream, int64_t until, bool goes_ahead, Batch *batch) {
    if (stream_is_empty(stream))
        return;
    if (stream->is_lost) {
        abandon_block(stream, "the block's time is impossible, or an earlier record was bad",
                      batch);
        return;
    }
    while (batch->room < BATCH_EVENTS)
        batch_grow(batch);
    until = MIN(until, TIME_LIMIT);
    const uint32_t *first = stream->at;
    const uint64_t ticks_before = stream->ticks;
    while (!stream_is_empty(stream) && batch->count < BATCH_EVENTS) {
        int64_t time = stream_next_time(stream);
        if (time > until && !(goes_ahead && next_uses_no_handle(stream)))
            break;
        step(stream, time, batch);
        /* A clock that has been set back must first catch up with the events already given. */
        if (stream_is_empty(stream) || batch->count >= BATCH_EVENTS || stream->must_restate ||
            stream->must_cut_spans || stream->is_calibrating || stream->watch.silence ||
            tick_clock_ns(&stream->clock, stream->ticks) < stream->time)
            continue;
        if (stream->decoder->id_bits == DECODER_WIDE)
            run_quick(stream, true, goes_ahead ? TIME_LIMIT : until, batch);
        else
            run_quick(stream, false, until, batch);
    }
    watch_clock(stream, ticks_before, (size_t)(stream->at - first), batch);
}

void stream_run(Stream *stream, int64_t until, Batch *batch) {
    run(stream, until, false, batch);
}

void stream_run_ahead(Stream *stream, int64_t until, Batch *batch) {
    run(stream, until, true, batch);
}
