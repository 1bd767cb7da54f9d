/* Cuts the frames into recordings. A recording's first frames are held back until the target has
 * described itself, so that a reader that joins late loses none of them. */
#include "read/link/reader.h"

#include "base/error.h"
#include "read/link/recording.h"

#include <inttypes.h>
#include <tickscope/control.h>

#define MOST_HELD_FRAMES 32768
#define LEFTOVER_BYTES 8192
/* List frames come about once a second on a quiet link, and sooner on a busy one. */
#define LISTS_TO_ALIGN_LIVE 2

/* What one core's last frame said. Neither goes back within a recording. */
typedef struct {
    bool is_known;
    uint32_t count;
    uint64_t ticks;
} Progress;

/* The recording that frames are now coming from. */
typedef struct {
    bool has_frames, has_records, has_fields, has_first_names, has_all_names, has_ended;
    uint16_t tag;
    uint32_t fields[TKS_TARGET_FIELDS];
    unsigned lists_since_records;
    GQueue held;
    Recording *recording;  /* null while frames are held */
    Recording *overlapped; /* the one before, if this one sends its end again */
    Progress progress[MOST_CORES];
} Current;

struct LinkReader {
    const ReadOptions *options;
    bool is_live;
    int64_t now_us;
    FrameScanner scanner;
    Target target;
    Current current;
    Frame *next_opening; /* of the recording after the current one */
    LinkFigures figures;
};

LinkReader *link_reader_new(Catalog *catalog, const ReadOptions *options, bool is_live) {
    LinkReader *reader = g_new0(LinkReader, 1);
    reader->options = options;
    reader->is_live = is_live;
    reader->scanner = frame_scanner_new();
    reader->target.catalog = catalog;
    reader->target.leftover_bytes = is_live ? LEFTOVER_BYTES : 0;
    reader->target.descriptions = options->names;
    reader->target.forced_hz = (uint32_t)CLAMP(options->clock_hz, 0, UINT32_MAX);
    return reader;
}

static void current_clear(Current *current) {
    g_queue_clear_full(&current->held, g_free);
    recording_free(current->recording);
    recording_free(current->overlapped);
    *current = (Current){0};
}

void link_reader_free(LinkReader *reader) {
    if (!reader)
        return;
    current_clear(&reader->current);
    frame_scanner_clear(&reader->scanner);
    g_free(reader->next_opening);
    g_free(reader);
}

void link_reader_feed(LinkReader *reader, const uint8_t *bytes, size_t size) {
    frame_scanner_feed(&reader->scanner, bytes, size);
}

void link_reader_set_time(LinkReader *reader, int64_t microseconds) {
    reader->now_us = microseconds;
}

void link_reader_end(LinkReader *reader) {
    FrameScanner *scanner = &reader->scanner;
    scanner->has_ended = true;
    Catalog *catalog = reader->target.catalog;
    catalog_set_fact(
        catalog, "link",
        catalog_printf(catalog, "%" PRIu64 " bytes", scanner->position + scanner->bytes->len));
}

LinkFigures link_reader_figures(const LinkReader *reader) {
    LinkFigures figures = reader->figures;
    figures.skipped_bytes = reader->scanner.skipped;
    figures.missing_frames = reader->target.missing_frames;
    figures.is_waiting = reader->current.has_records && !reader->current.has_all_names;
    return figures;
}

static bool is_list(const Frame *frame) {
    return frame->header.kind == TKS_FRAME_NAMES || frame->header.kind == TKS_FRAME_SITES;
}

/* Notes a core's progress, and returns whether the frame can belong to the current recording. */
static bool continues(Current *current, const Frame *frame) {
    bool is_same = !current->has_frames || frame->header.recording == current->tag;
    if (is_list(frame))
        return is_same && !(current->has_frames && frame->header.flags & TKS_FRAME_OPENING);
    Progress *last = &current->progress[frame->header.core], now = *last;
    Body body = frame_body(frame);
    now.count = body_number(&body);
    now.is_known = true;
    is_same &= !last->is_known || (int32_t)(now.count - last->count) >= 0;
    if (frame->header.kind == TKS_FRAME_RECORDS) {
        now.count++;
        body_number(&body);
        body_number(&body);
        now.ticks = body_number(&body);
        now.ticks |= (uint64_t)body_number(&body) << 32;
        is_same &= now.ticks >= last->ticks;
    }
    *last = now;
    return is_same;
}

static void state_facts(Catalog *catalog, const uint32_t *fields, uint64_t position) {
    cores_state_mode(catalog, fields[TKS_TARGET_MODE]);
    if (fields[TKS_TARGET_MODE] == TKS_MODE_RESENT)
        catalog_set_fact(catalog, FACT_RECOVERED, "the end of a stream");
    catalog_set_fact(catalog, "buffer",
                     catalog_printf(catalog, "%" PRIu32 " bytes", fields[TKS_TARGET_BUFFER_BYTES]));
    if (fields[TKS_TARGET_NAMES_LOST])
        catalog_warn(catalog,
                     "byte %" PRIu64 ": the target's table of names is full; raise "
                     "TKS_NAME_BYTES or the buffer's size",
                     position);
}

static void note_list(LinkReader *reader, const Frame *frame) {
    Current *current = &reader->current;
    Body body = frame_body(frame);
    uint32_t fields[TKS_TARGET_FIELDS];
    if (!read_target_fields(&body, fields))
        return;
    if (!current->has_fields ||
        (fields[TKS_TARGET_NAMES_LOST] && !current->fields[TKS_TARGET_NAMES_LOST])) {
        memcpy(current->fields, fields, sizeof fields);
        state_facts(reader->target.catalog, fields, frame->position);
    }
    current->has_fields = true;
    current->lists_since_records += current->has_records;
    if (frame->header.kind != TKS_FRAME_NAMES)
        return;
    current->has_first_names |= frame->header.flags & TKS_FRAME_FIRST;
    current->has_all_names |= current->has_first_names && frame->header.flags & TKS_FRAME_LAST;
}

static void accept(LinkReader *reader, Frame *frame) {
    Current *current = &reader->current;
    reader->figures.recordings += !current->has_frames && !current->overlapped;
    current->has_frames = true;
    current->has_records |= frame->header.kind == TKS_FRAME_RECORDS;
    current->tag = frame->header.recording;
    if (is_list(frame))
        note_list(reader, frame);
    reader->figures.has_stopped = is_list(frame) && frame->header.flags & TKS_FRAME_CLOSING;
    if (current->recording)
        recording_add(current->recording, frame);
    else
        g_queue_push_tail(&current->held, frame);
}

static bool is_ready(const LinkReader *reader) {
    const Current *current = &reader->current;
    bool is_aligned = current->fields[TKS_TARGET_CORES] == 1 ||
                      (reader->is_live && current->lists_since_records >= LISTS_TO_ALIGN_LIVE);
    return current->has_fields && (current->has_ended || current->held.length >= MOST_HELD_FRAMES ||
                                   (current->has_all_names && is_aligned));
}

/* The firmware may be flashed anew during a capture, which is no reason to end it. */
static bool use_elf(LinkReader *reader, GError **error) {
    GError *problem = NULL;
    if (!reader->options->elf ||
        recording_use_elf(reader->current.recording, reader->options->elf, &problem))
        return true;
    if (!reader->target.history.has_events) {
        g_propagate_error(error, problem);
        return false;
    }
    catalog_warn(reader->target.catalog, "byte %" PRIu64 ": %s",
                 reader->scanner.position + reader->scanner.at, problem->message);
    g_error_free(problem);
    return true;
}

static bool release_held(LinkReader *reader, GError **error) {
    Current *current = &reader->current;
    if (current->fields[TKS_TARGET_VERSION] > TKS_FORMAT_VERSION)
        return error_set(error, "the stream's format, version %" PRIu32 ", needs a newer tickscope",
                         current->fields[TKS_TARGET_VERSION]);
    current->recording = recording_new(&reader->target, current->fields, current->overlapped);
    if (!use_elf(reader, error))
        return false;
    if (current->fields[TKS_TARGET_CORES] > 1)
        recording_align(current->recording, &current->held, current->has_ended);
    for (Frame *frame; (frame = g_queue_pop_head(&current->held));)
        recording_add(current->recording, frame);
    return true;
}

static void drop_held(LinkReader *reader) {
    GQueue *held = &reader->current.held;
    if (reader->current.has_records && held->head)
        catalog_damage(reader->target.catalog,
                       "byte %" PRIu64 ": %u frame(s) cannot be decoded, because the target did "
                       "not describe itself in this part of the stream",
                       ((Frame *)held->head->data)->position, held->length);
    g_queue_clear_full(held, g_free);
}

static bool is_resent(const Current *current, const Frame *opening) {
    Body body = frame_body(opening);
    uint32_t fields[TKS_TARGET_FIELDS];
    return is_list(opening) && read_target_fields(&body, fields) &&
           fields[TKS_TARGET_MODE] == TKS_MODE_RESENT &&
           current->fields[TKS_TARGET_MODE] == TKS_STREAM &&
           current->fields[TKS_TARGET_BUILD] == fields[TKS_TARGET_BUILD];
}

/* Closes a recording that has yielded its last event, and starts on the next. */
static void turn_over(LinkReader *reader, Batch *batch) {
    drop_held(reader);
    Recording *overlapped = is_resent(&reader->current, reader->next_opening)
                                ? g_steal_pointer(&reader->current.recording)
                                : NULL;
    history_restart(&reader->target.history, overlapped != NULL, batch);
    current_clear(&reader->current);
    reader->current.overlapped = overlapped;
    continues(&reader->current, reader->next_opening);
    accept(reader, g_steal_pointer(&reader->next_opening));
}

/* Takes in one more frame, or the end of a recording. False if there is nothing to take. */
static bool take_frame(LinkReader *reader) {
    Frame *frame = frame_scanner_next(&reader->scanner);
    /* A live link is nearly always left in the middle of a frame. */
    if (!frame && reader->scanner.has_ended && reader->scanner.broken_at && !reader->is_live)
        catalog_damage(reader->target.catalog,
                       "byte %" PRIu64 ": the last frame is cut short or damaged",
                       reader->scanner.broken_at - 1);
    if (!frame)
        return reader->current.has_ended = reader->scanner.has_ended;
    reader->figures.frames++;
    frame->arrived_us = reader->now_us;
    if (frame->header.kind > TKS_FRAME_SITES) {
        g_free(frame);
    } else if (continues(&reader->current, frame)) {
        accept(reader, frame);
    } else {
        reader->next_opening = frame;
        reader->current.has_ended = true;
    }
    return true;
}

bool link_reader_next(LinkReader *reader, Batch *batch, GError **error) {
    Current *current = &reader->current;
    batch_empty(batch);
    for (;;) {
        if (!current->recording && is_ready(reader) && !release_held(reader, error))
            return false;
        if (current->held.length >= MOST_HELD_FRAMES)
            drop_held(reader);
        if (current->recording && current->has_ended)
            recording_end(current->recording);
        if (current->recording)
            recording_run(current->recording, batch);
        if (batch->count >= BATCH_EVENTS || (batch->count && current->has_ended)) {
            history_place(&reader->target.history, batch);
            if (batch->count) /* else it held only repeats */
                return true;
            continue;
        }
        if (current->has_ended && !reader->next_opening) {
            drop_held(reader);
            break;
        }
        if (current->has_ended)
            turn_over(reader, batch);
        else if (!take_frame(reader))
            break;
        if (batch->count && !current->recording)
            return true;
    }
    history_place(&reader->target.history, batch);
    return true;
}

bool link_recognise(const uint8_t *bytes, size_t size) {
    g_auto(FrameScanner) scanner = frame_scanner_new();
    frame_scanner_feed(&scanner, bytes, size);
    scanner.has_ended = true;
    g_autofree Frame *first = frame_scanner_next(&scanner);
    g_autofree Frame *second = frame_scanner_next(&scanner);
    /* A large dump of RAM may hold the one frame that the drain was sending. */
    return second || (first && size < FORMAT_HEAD_SIZE);
}
