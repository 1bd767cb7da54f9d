/* Each core's frames queue up, for two reasons. A record may name a site that the target has yet to
 * repeat, and another core may still send earlier events. */
#include "read/link/recording.h"

#include "base/units.h"
#include "read/native/elf_sites.h"

#include <inttypes.h>

/* With this many frames queued, the recording goes on without what it was waiting for. */
#define MOST_QUEUED_FRAMES 65536

/* A link may hold a frame up this long, and a target's oscillator may be this much slow. */
#define LONGEST_DELAY_S 2.0
#define SLOWEST_PACE 0.95

/* When a frame of records left the target, and when it came. */
typedef struct {
    uint64_t ticks;
    uint32_t hz;
    int64_t arrived_us; /* 0 if either is not known */
} Passage;

typedef struct {
    Stream *stream;
    Passage passage;
    GQueue frames;
    uint64_t position;     /* of the frame being decoded */
    uint64_t caught_up_at; /* frames before this position hold nothing after its next event */
    uint32_t next_count;   /* of its next frame of records */
    uint32_t lost;         /* the target's count, as far as it has been reported */
    bool is_joined, is_late, is_finished, told_of_unsafe;
    uint32_t words[LONGEST_FRAME];
} Core;

struct Recording {
    Target *target;
    uint32_t fields[TKS_TARGET_FIELDS];
    Decoder *decoder;
    GHashTable *categories;
    uint32_t known_sites; /* categories included */
    bool has_clock, has_ended, is_awaiting_site;
    bool needs_realigning; /* its clocks were fitted before all of its frames had come */
    Realignment realignment;
    size_t queued, count;
    Core cores[];
};

bool read_target_fields(Body *body, uint32_t fields[TKS_TARGET_FIELDS]) {
    uint32_t count = body_number(body);
    for (uint32_t i = 0; i < MAX(count, TKS_TARGET_FIELDS) && !body->is_short; i++) {
        uint32_t value = i < count ? body_number(body) : 0;
        if (i < TKS_TARGET_FIELDS)
            fields[i] = value;
    }
    return !body->is_short && fields[TKS_TARGET_ID_BITS] - 12 <= 3 &&
           fields[TKS_TARGET_CORES] - 1 < MOST_CORES;
}

Recording *recording_new(Target *target, const uint32_t fields[TKS_TARGET_FIELDS],
                         Recording *overlapped) {
    size_t count = fields[TKS_TARGET_CORES];
    Recording *recording = g_malloc0(sizeof *recording + count * sizeof(Core));
    recording->target = target;
    recording->count = count;
    memcpy(recording->fields, fields, sizeof recording->fields);
    recording->decoder = decoder_new(target->catalog, fields[TKS_TARGET_ID_BITS]);
    decoder_use_descriptions(recording->decoder, target->descriptions);
    recording->categories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < count; i++)
        recording->cores[i].stream = decoder_add_stream(
            recording->decoder, history_lane(&target->history, target->catalog, i));
    if (overlapped)
        decoder_inherit(recording->decoder, overlapped->decoder);
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording)
        return;
    for (size_t i = 0; i < recording->count; i++)
        g_queue_clear_full(&recording->cores[i].frames, g_free);
    decoder_free(recording->decoder);
    g_hash_table_unref(recording->categories);
    g_free(recording);
}

bool recording_use_elf(Recording *recording, const char *path, GError **error) {
    if (!elf_add_sites(recording->decoder, path, recording->fields[TKS_TARGET_BUILD], error))
        return false;
    recording->known_sites = recording->fields[TKS_TARGET_SITES];
    return true;
}

static void add_names(Recording *recording, Body *body) {
    while (body->at < body->end && *body->at++ == 1) {
        uint32_t payload[3 + LONGEST_FRAME / 4] = {0};
        for (size_t i = 0; i < 3; i++)
            payload[i] = body_number(body);
        size_t length = g_strlcpy((char *)(payload + 3), body_text(body), LONGEST_FRAME);
        if (!body->is_short)
            decoder_offer_name(recording->decoder, payload, 3 + length / 4 + 1);
    }
}

static void add_sites(Recording *recording, Body *body) {
    const char *file = "";
    while (body->at < body->end && *body->at++ == 1) {
        SiteInfo site = {.id = body_number(body)};
        uint32_t kind_and_line = body_number(body);
        site.kind = kind_and_line & 0xFF;
        site.line = kind_and_line >> 8;
        site.types = body_number(body);
        site.name = body_text(body);
        const char *path = body_text(body);
        site.file = file = *path ? path : file;
        site.category = body_text(body);
        if (body->is_short || decoder_knows_site(recording->decoder, site.id))
            continue;
        recording->known_sites +=
            site.id ? decoder_add_site(recording->decoder, &site)
                    : g_hash_table_add(recording->categories, g_strdup(site.name));
        recording->is_awaiting_site = false;
    }
}

void recording_add(Recording *recording, Frame *frame) {
    tks_frame_header header = frame->header;
    if (header.kind <= TKS_FRAME_STATUS && header.core < recording->count) {
        g_queue_push_tail(&recording->cores[header.core].frames, frame);
        recording->queued++;
        return;
    }
    /* A reader that has seen the opening is not late, so whatever it misses has been lost. */
    for (size_t i = 0;
         header.kind == TKS_FRAME_NAMES && header.flags & TKS_FRAME_OPENING && i < recording->count;
         i++)
        recording->cores[i].is_joined = true;
    Body body = frame_body(frame);
    uint32_t fields[TKS_TARGET_FIELDS];
    if (header.kind == TKS_FRAME_NAMES && read_target_fields(&body, fields))
        add_names(recording, &body);
    else if (header.kind == TKS_FRAME_SITES && read_target_fields(&body, fields))
        add_sites(recording, &body);
    g_free(frame);
}

void recording_end(Recording *recording) {
    recording->has_ended = true;
}

static bool may_wait(const Recording *recording) {
    return !recording->has_ended && recording->queued < MOST_QUEUED_FRAMES;
}

static bool lacks_a_site(const Recording *recording, const uint32_t *words, size_t count) {
    if (recording->known_sites >= recording->fields[TKS_TARGET_SITES])
        return false;
    unsigned id_bits = recording->fields[TKS_TARGET_ID_BITS];
    for (size_t at = 0; at < count; at += tks_record_words(words + at)) {
        uint32_t id = words[at] >> (TKS_SIZE_SHIFT - id_bits) & ((1U << id_bits) - 1);
        if (id >= TKS_ID_SITE && !decoder_knows_site(recording->decoder, id))
            return true;
    }
    return false;
}

/* Reports what came between a core's last frame and this one: on the link, then in the target. */
static void report_losses(Recording *recording, Core *core, const Frame *frame, uint32_t count,
                          uint32_t lost, Batch *batch) {
    core->is_late |= !core->is_joined && count != 0;
    bool follows_leftovers = core->is_late && frame->position < recording->target->leftover_bytes &&
                             count - core->next_count > 1;
    if ((core->is_late && !core->is_joined) || follows_leftovers ||
        (frame->header.flags & TKS_FRAME_OVERWRITTEN && count == core->next_count)) {
        stream_lose(core->stream, 0, LOSS_NOT_KEPT, batch);
        core->lost = lost;
    } else if (count != core->next_count) {
        catalog_damage(recording->target->catalog,
                       "byte %" PRIu64 ": %" PRIu32 " frame(s) before this were lost or damaged",
                       frame->position, count - core->next_count);
        recording->target->missing_frames += count - core->next_count;
        stream_lose(core->stream, 0, LOSS_DAMAGED, batch);
    }
    if ((int32_t)(lost - core->lost) > 0) {
        stream_lose(core->stream, lost - core->lost, LOSS_DROPPED, batch);
        core->lost = lost;
    }
    core->is_joined = true;
    core->next_count = count + (frame->header.kind == TKS_FRAME_RECORDS);
}

static void take_status(Recording *recording, Core *core, const Frame *frame, Batch *batch) {
    Body body = frame_body(frame);
    uint32_t count = body_number(&body), lost = body_number(&body), unsafe = body_number(&body);
    /* Before a late reader's first records there is no time at which to put a gap. */
    if (core->is_joined || count == 0)
        report_losses(recording, core, frame, count, lost, batch);
    if (unsafe && !core->told_of_unsafe)
        catalog_warn(recording->target->catalog,
                     "byte %" PRIu64 ": events from unprivileged code or an NMI were dropped, or "
                     "else the clock counts the wrong way: see TKS_CLOCK_DOWN",
                     frame->position);
    core->told_of_unsafe |= unsafe > 0;
}

/* A target that slept through a turn of its clock cannot know it, but the host was awake. */
static void compare_clocks(Recording *recording, Core *core, Passage now, uint64_t position) {
    const Passage before = core->passage;
    core->passage = now;
    if (!before.arrived_us || !now.arrived_us || !before.hz || !now.hz || now.ticks < before.ticks)
        return;
    const double hz = MIN(before.hz, now.hz);
    const double turn = ((double)(recording->fields[TKS_TARGET_TURN] - 1) + 1) / hz;
    const double on_host = (double)(now.arrived_us - before.arrived_us) / 1e6;
    const double on_target = ((double)(now.ticks - before.ticks) + (1 << TKS_WAIT_SHIFT)) / hz;
    if (on_host * SLOWEST_PACE - on_target < MAX(turn / 2, LONGEST_DELAY_S))
        return;
    catalog_warn(
        recording->target->catalog,
        "byte %" PRIu64 ": %s passed on the host but only %s on the target, whose clock "
        "wrapped unseen or stopped, unless the link stalled; see tks_keep_time and tks_wake",
        position, units_time((int64_t)(on_host * 1e9)).text,
        units_time(units_ticks_to_ns(now.ticks - before.ticks, now.hz)).text);
    stream_doubt(core->stream, before.ticks, now.ticks + (1 << TKS_WAIT_SHIFT));
}

/* False, with nothing done, if the frame must wait for a site. */
static bool take_records(Recording *recording, Core *core, const Frame *frame, Batch *batch) {
    Target *target = recording->target;
    Body body = frame_body(frame);
    uint32_t count = body_number(&body), lost = body_number(&body), hz = body_number(&body);
    BlockStart start = {.ticks = body_number(&body),
                        .hz = target->forced_hz ? target->forced_hz : hz,
                        .position = frame->position};
    start.ticks |= (uint64_t)body_number(&body) << 32;
    start.task = body_number(&body) - 2;
    bool is_timed = frame->header.flags & TKS_FRAME_TIMED;
    uint64_t wait = is_timed ? (uint64_t)body_number(&body) << TKS_WAIT_SHIFT : 0;
    size_t words = body_records(&body, recording->fields[TKS_TARGET_ID_BITS], core->words);
    if (may_wait(recording) && lacks_a_site(recording, core->words, words))
        return false;
    if (!recording->has_clock)
        catalog_set_fact(target->catalog, "clock",
                         catalog_printf(target->catalog, "%" PRIu32 " Hz", start.hz));
    recording->has_clock = true;
    compare_clocks(recording, core,
                   (Passage){start.ticks + wait, start.hz, is_timed ? frame->arrived_us : 0},
                   frame->position);
    stream_watch(core->stream, recording->fields[TKS_TARGET_TURN],
                 frame->header.flags & TKS_FRAME_WATCHED);
    stream_begin_block(core->stream, &start);
    report_losses(recording, core, frame, count, lost, batch);
    stream_feed(core->stream, core->words, words);
    /* What did not unpack is then reported as a missing frame. */
    core->next_count -= body.is_short;
    return true;
}

/* Gives an empty stream its next records, if they have come. */
static void refill(Recording *recording, Core *core, Batch *batch) {
    while (stream_is_empty(core->stream) && !g_queue_is_empty(&core->frames)) {
        Frame *frame = g_queue_peek_head(&core->frames);
        if (frame->header.kind == TKS_FRAME_STATUS) {
            take_status(recording, core, frame, batch);
        } else if (!take_records(recording, core, frame, batch)) {
            recording->is_awaiting_site = true;
            return;
        }
        core->position = frame->position;
        if (frame->header.flags & TKS_FRAME_CAUGHT_UP)
            core->caught_up_at =
                frame->header.flags & TKS_FRAME_STOPPED ? UINT64_MAX : frame->position;
        g_free(g_queue_pop_head(&core->frames));
        recording->queued--;
    }
    if (stream_is_empty(core->stream) && recording->has_ended && !core->is_finished) {
        core->is_finished = true;
        stream_finish(core->stream, batch);
    }
}

/* Runs the core that is furthest behind until another is. False if none can run. */
static bool run_earliest(Recording *recording, Batch *batch) {
    if (recording->is_awaiting_site && may_wait(recording))
        return false;
    recording->is_awaiting_site = false;
    Core *earliest = NULL;
    int64_t first = INT64_MAX, second = INT64_MAX;
    uint64_t safe_before = UINT64_MAX;
    for (Core *core = recording->cores; core < recording->cores + recording->count; core++) {
        refill(recording, core, batch);
        int64_t time = stream_next_time(core->stream);
        if (time == INT64_MAX && may_wait(recording))
            safe_before = MIN(safe_before, core->caught_up_at);
        second = MIN(second, MAX(first, time));
        earliest = time < first ? core : earliest;
        first = MIN(first, time);
    }
    if (!earliest || earliest->position > safe_before || recording->is_awaiting_site)
        return false;
    stream_run(earliest->stream, second, batch);
    if (recording->needs_realigning)
        cores_realign(&recording->realignment, decoder_streams(recording->decoder),
                      recording->count, first);
    return true;
}

void recording_run(Recording *recording, Batch *batch) {
    while (batch->count < BATCH_EVENTS && run_earliest(recording, batch)) {
    }
}

void recording_align(Recording *recording, const GQueue *frames, bool are_all) {
    recording->needs_realigning = !are_all;
    g_autoptr(Catalog) scratch = catalog_new();
    Target target = {.catalog = scratch, .forced_hz = recording->target->forced_hz};
    Recording *scout = recording_new(&target, recording->fields, NULL);
    for (const GList *link = frames->head; link; link = link->next)
        recording_add(scout, frame_copy(link->data));
    recording_end(scout);
    Batch batch = {0};
    do {
        batch_empty(&batch);
        recording_run(scout, &batch);
    } while (batch.count);
    cores_align(decoder_streams(recording->decoder), decoder_streams(scout->decoder),
                recording->count, 0, recording->target->catalog);
    batch_clear(&batch);
    recording_free(scout);
}
