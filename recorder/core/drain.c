/* tks_drain: chooses the next frame, and hands it out in pieces of any size.
 *
 * A finished block goes at once. One still being filled goes only if its core has sent nothing for
 * a while, so slow traffic is seen promptly and busy traffic pays for few frames. The lists of
 * names and sites go in full at the start and after a stop, and a frame at a time in between. */
#include "drain.h"

#include "frame.h"
#include "handover.h"

/* Rates are powers of two, because a Cortex-M0 cannot divide. */
#define TKS_FLUSHES_PER_SECOND 8
#define TKS_LOOKS_PER_SECOND 32
/* The lists take this many bytes a second or this share of the link, whichever is more. */
#define TKS_LIST_BYTES_PER_SECOND 256
#define TKS_LIST_SHARE 48
/* After so many calls that read the same time, the clock is taken to be stuck. */
#define TKS_STUCK_CALLS 65536

enum {
    TKS_OWES_NAMES = 1,
    TKS_OWES_SITES = 2
};

/* A place among a core's records, with what a frame that begins there must say. */
typedef struct {
    const uint32_t *at;
    uint64_t time;
    uint32_t task, hz;
} tks_anchor;

typedef struct {
    tks_reader reader;
    const uint32_t *unsent; /* in the reader's block; null at its start */
    tks_anchor anchor;      /* at or before that */
    uint32_t next_block;    /* the number after that of the last block sent from */
    uint32_t frames;        /* of records, sent so far */
    uint32_t lost;          /* as last reported */
    uint32_t flushed_at;
    bool is_behind; /* another core has sent records since this one last caught up */
    bool has_ended; /* its stop has been reported */
    bool is_polled; /* the drain runs on this core, and has sent what came before its first call */
} tks_outlet;

typedef struct {
    uint32_t starts;
    uint32_t now, same_readings, skew;
    uint32_t milestone, rested_at, rest;
    tks_outlet outlets[TKS_CORES];
    unsigned turn;
    tks_lists lists;
    unsigned owed;
    bool has_dozed; /* two calls have been far apart, so a silence may have been longer still */
    bool is_opened, sites_are_next, has_closed;
    uint32_t listed_at, listed_bytes, bytes_since_list;
} tks_drain_state;

static tks_drain_state tks_link;

/* Apart from the state, because a frame that is half out is finished even after a new start. */
static struct {
    uint32_t at, size;
    tks_link_frame frame;
} tks_outgoing;

/* A stuck clock is what most needs to reach the host, so time is made to pass regardless. */
TKS_INLINE_ void tks_read_link_time(void) {
    uint32_t now = tks_see_time(tks_link.now - tks_link.skew) + tks_link.skew;
    if (tks_link.is_opened && now - tks_link.now > TKS_LONG_SILENCE(tks_stream_of(0)->image.turn))
        tks_link.has_dozed = true;
    tks_link.same_readings = now == tks_link.now ? tks_link.same_readings + 1 : 0;
    if (tks_link.same_readings == TKS_STUCK_CALLS) {
        tks_link.skew += tks_current.config.clock_hz;
        now += tks_current.config.clock_hz;
    }
    tks_link.now = now;
}

void tks_drain_describe(void) {
    tks_link.lists.site = tks_link.lists.name_core = tks_link.lists.name_offset = 0;
    tks_link.owed = TKS_OWES_NAMES | TKS_OWES_SITES;
    tks_link.rest = 0;
}

TKS_PRIVATE_ __attribute__((noinline)) void tks_open_link(void) {
    for (unsigned i = 0; i < sizeof tks_link; i++)
        ((volatile uint8_t *)&tks_link)[i] = 0;
    tks_link.starts = tks_current.starts;
    tks_drain_describe();
}

TKS_PRIVATE_ uint8_t *tks_list_frame(tks_link_frame *frame) {
    bool sites = tks_link.owed ? !(tks_link.owed & TKS_OWES_NAMES) : tks_link.sites_are_next;
    uint8_t *end =
        sites ? tks_frame_sites(frame, &tks_link.lists) : tks_frame_names(frame, &tks_link.lists);
    if (frame->header.flags & TKS_FRAME_LAST)
        tks_link.owed &= sites ? 0 : TKS_OWES_SITES;
    if (!tks_link.is_opened)
        frame->header.flags |= TKS_FRAME_OPENING;
    if (tks_link.has_closed && !tks_link.owed)
        frame->header.flags |= TKS_FRAME_CLOSING;
    tks_link.is_opened = true;
    tks_link.sites_are_next = !sites;
    tks_link.listed_at = tks_link.now;
    tks_link.listed_bytes = (uint32_t)(end - frame->bytes);
    tks_link.bytes_since_list = 0;
    return end;
}

TKS_INLINE_ bool tks_list_is_due(void) {
    uint32_t bytes = tks_link.listed_bytes;
    uint32_t ticks_per_byte = tks_current.config.clock_hz / TKS_LIST_BYTES_PER_SECOND;
    return tks_link.bytes_since_list >= bytes * TKS_LIST_SHARE ||
           tks_link.now - tks_link.listed_at > (bytes < 256 ? bytes : 256) * ticks_per_byte;
}

/* Follows the whole records already sent; one that a full frame cut goes again. Busy traffic goes a
 * block at a time, and never comes here. */
TKS_PRIVATE_ void tks_move_anchor(tks_anchor *anchor, const uint32_t *end) {
    const uint32_t *at = anchor->at;
    for (; at < end && tks_record_words(at) <= (size_t)(end - at); at += tks_record_words(at)) {
        uint32_t id = *at >> TKS_DELTA_BITS & ((1U << TKS_ID_BITS) - 1);
        anchor->time += *at & ((1U << TKS_DELTA_BITS) - 1);
        if (id >= TKS_ID_READY)
            continue;
        if (id >= TKS_ID_SWITCH)
            anchor->task = id - TKS_ID_SWITCH;
        else if (id == TKS_KIND_SWITCH)
            anchor->task = at[1];
        else if (id == TKS_KIND_IDLE)
            anchor->task = TKS_IDLE;
        else if (id == TKS_KIND_GAP)
            anchor->time += (uint64_t)at[1] << TKS_DELTA_BITS;
        else if (id == TKS_KIND_CLOCK_RATE)
            anchor->hz = at[1];
    }
    anchor->at = at;
}

TKS_INLINE_ uint8_t *tks_core_frame(tks_link_frame *frame, tks_frame_kind kind, unsigned core,
                                    uint32_t lost) {
    tks_outlet *outlet = &tks_link.outlets[core];
    frame->header.kind = (uint8_t)kind;
    frame->header.core = (uint8_t)core;
    frame->header.flags = 0;
    outlet->lost = (int32_t)(lost - outlet->lost) > 0 || outlet->frames == 0 ? lost : outlet->lost;
    outlet->flushed_at = tks_link.now;
    return tks_frame_number(tks_frame_number(tks_frame_body(frame), outlet->frames), lost);
}

/* Lets a host that times the frames' arrival see whether the target has missed time. */
TKS_INLINE_ uint8_t *tks_frame_wait(tks_link_frame *frame, uint8_t *out, uint64_t since,
                                    unsigned core) {
    if (!tks_can_lock())
        return out;
    uint32_t key = tks_lock();
    const tks_stream *stream = core == tks_core_number() ? tks_this_core()->stream : NULL;
    uint64_t now = stream ? stream->time + (tks_latest_reading() - stream->ticks) : 0;
    tks_unlock(key);
    if (!stream)
        return out;
    frame->header.flags |= TKS_FRAME_TIMED;
    return tks_frame_number(out, (uint32_t)((now - since) >> TKS_WAIT_SHIFT));
}

TKS_INLINE_ uint8_t *tks_records_frame(tks_link_frame *frame, unsigned core,
                                       const tks_block_view *view) {
    tks_outlet *outlet = &tks_link.outlets[core];
    tks_anchor *anchor = &outlet->anchor;
    const tks_block *block = view->trailer;
    if (outlet->unsent) {
        tks_move_anchor(anchor, outlet->unsent);
    } else {
        anchor->at = outlet->unsent = view->first;
        anchor->time = (uint64_t)block->time_high << 32 | block->time_low;
        anchor->task = block->task;
        anchor->hz = block->hz;
    }
    uint8_t *out = tks_core_frame(frame, TKS_FRAME_RECORDS, core, block->lost);
    if (block->sequence - outlet->next_block + 1 > 1)
        frame->header.flags |= TKS_FRAME_OVERWRITTEN;
    outlet->next_block = block->sequence + 1;
    outlet->frames++;
    out = tks_frame_number(out, anchor->hz);
    out = tks_frame_number(out, (uint32_t)anchor->time);
    out = tks_frame_number(out, (uint32_t)(anchor->time >> 32));
    out = tks_frame_number(out, anchor->task + 2);
    out = tks_frame_wait(frame, out, anchor->time, core);
    if (tks_stream_of(core)->image.is_watched || (outlet->is_polled && !tks_link.has_dozed))
        frame->header.flags |= TKS_FRAME_WATCHED;
    const uint32_t *before = outlet->unsent;
    outlet->unsent = anchor->at;
    out = tks_frame_words(frame, out, &outlet->unsent, view->end);
    if (outlet->unsent <= before) /* no record is that long, so memory is corrupt */
        anchor->at = outlet->unsent = view->end;
    for (unsigned other = 0; other < TKS_CORES; other++)
        tks_link.outlets[other].is_behind = TKS_CORES > 1;
    if (!view->finished && outlet->unsent >= view->end) {
        frame->header.flags |= TKS_FRAME_CAUGHT_UP;
        outlet->is_behind = false;
        outlet->is_polled = frame->header.flags & TKS_FRAME_TIMED;
    }
    return out;
}

TKS_INLINE_ uint8_t *tks_status_frame(tks_link_frame *frame, unsigned core, uint32_t lost,
                                      bool stopped) {
    tks_outlet *outlet = &tks_link.outlets[core];
    uint8_t *out = tks_core_frame(frame, TKS_FRAME_STATUS, core, lost);
    frame->header.flags = TKS_FRAME_CAUGHT_UP | (stopped ? TKS_FRAME_STOPPED : 0);
    outlet->is_behind = false;
    outlet->has_ended = stopped;
    return tks_frame_number(out, tks_stream_of(core)->image.unsafe_lost);
}

TKS_INLINE_ void tks_finish_block(tks_outlet *outlet, unsigned core) {
    outlet->unsent = NULL;
    if (tks_link.starts == tks_current.starts)
        tks_release_block(&outlet->reader, core);
}

/* The end of the body of a core's next frame, or null if it has none yet. */
TKS_INLINE_ uint8_t *tks_next_of_core(tks_link_frame *frame, unsigned core, bool stopped) {
    tks_outlet *outlet = &tks_link.outlets[core];
    const volatile tks_image *image = &tks_stream_of(core)->image;
    /* Read first: these losses then lie after every record that has been sent. */
    uint32_t lost = image->lost + image->unsafe_lost;
    bool may_flush =
        stopped || outlet->frames == 0 ||
        tks_link.now - outlet->flushed_at >= tks_current.config.clock_hz / TKS_FLUSHES_PER_SECOND;
    tks_block_view view;
    while (tks_peek_block(&outlet->reader, core, &view)) {
        uint8_t *end = NULL;
        bool has_records = (outlet->unsent ? outlet->unsent : view.first) < view.end;
        if (has_records && (view.finished || may_flush))
            end = tks_records_frame(frame, core, &view);
        if (view.finished && (!end || outlet->unsent >= view.end))
            tks_finish_block(outlet, core);
        if (has_records)
            return end;
        if (!view.finished)
            break;
    }
    bool has_news = stopped
                        ? !outlet->has_ended
                        : image->mode != TKS_RING && (lost != outlet->lost || outlet->is_behind);
    return has_news && may_flush ? tks_status_frame(frame, core, lost, stopped) : NULL;
}

TKS_INLINE_ uint8_t *tks_next_body(tks_link_frame *frame, bool stopped) {
    /* Names go first. Otherwise records come between two list frames, so that a long list on a slow
     * link does not let the buffer fill. */
    if (tks_link.owed & TKS_OWES_NAMES ||
        (tks_link.bytes_since_list && (tks_link.owed || tks_list_is_due())))
        return tks_list_frame(frame);
    for (unsigned tried = 0; tried < TKS_CORES; tried++) {
        tks_link.turn = (tks_link.turn + 1) % TKS_CORES;
        uint8_t *end = tks_next_of_core(frame, tks_link.turn, stopped);
        if (end) {
            tks_link.bytes_since_list += (uint32_t)(end - frame->bytes);
            return end;
        }
    }
    if (stopped && !tks_link.has_closed) {
        tks_link.has_closed = true;
        tks_drain_describe();
    }
    return tks_link.owed || (!stopped && tks_list_is_due()) ? tks_list_frame(frame) : NULL;
}

/* Goes up whenever a core moves to a new block, or recording stops. */
TKS_INLINE_ uint32_t tks_milestone(bool stopped) {
    uint32_t sum = (uint32_t)stopped << 31;
    for (unsigned core = 0; core < TKS_CORES; core++)
        sum += *(volatile uint32_t *)&tks_stream_of(core)->sequence;
    return sum;
}

TKS_PRIVATE_ __attribute__((noinline)) uint32_t tks_build_frame(tks_link_frame *frame,
                                                                bool stopped) {
    uint8_t *end = tks_next_body(frame, stopped);
    tks_publish();
    if (!end || tks_link.starts != tks_current.starts)
        return 0;
    uint32_t build = tks_stream_of(0)->image.build;
    frame->header.recording = (uint16_t)((build ^ build >> 16) + tks_link.starts);
    return tks_frame_seal(frame, end);
}

/* Returns its size, or 0 if there is none. Most calls come from an idle loop and find nothing, so
 * after one such the drain rests a while. */
TKS_INLINE_ uint32_t tks_next_frame(tks_link_frame *frame) {
    bool stopped = !tks_recording(&tks_cores[0]);
    uint32_t milestone = tks_milestone(stopped);
    if (milestone == tks_link.milestone && tks_link.now - tks_link.rested_at < tks_link.rest)
        return 0;
    uint32_t size = tks_build_frame(frame, stopped);
    tks_link.milestone = milestone;
    tks_link.rested_at = tks_link.now;
    tks_link.rest = size ? 0 : tks_current.config.clock_hz / TKS_LOOKS_PER_SECOND;
    return size;
}

/* Volatile, or a compiler may call memcpy. */
TKS_INLINE_ void tks_copy_out(uint8_t *to, const uint8_t *from, size_t size) {
    const uint8_t *end = from + size;
#ifdef TKS_CPU_COPY_32
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
        for (const uint8_t *last = from + size / 32 * 32; from != last;)
            TKS_CPU_COPY_32(to, from);
#endif
    for (; end - from >= 32; from += 32, to += 32)
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            ((volatile tks_any_word *)to)[i].value = ((const tks_any_word *)from)[i].value;
    for (; end - from >= 4; from += 4, to += 4)
        ((volatile tks_any_word *)to)->value = ((const tks_any_word *)from)->value;
    while (from < end)
        *(volatile uint8_t *)to++ = *from++;
}

/* A call yields part of one frame, or whole frames. So with room for a frame, what the program
 * prints between calls never lands inside one. */
size_t tks_drain(void *out, size_t size) {
    size_t done = 0;
    if (!tks_stream_of(0))
        return 0;
    if (tks_link.starts != tks_current.starts)
        tks_open_link();
    if (tks_recording(&tks_cores[0]))
        tks_read_link_time();
    while (done < size) {
        if (tks_outgoing.at == tks_outgoing.size) {
            void *rest = (uint8_t *)out + done;
            bool is_in_place = size - done >= TKS_FRAME_BYTES && (uintptr_t)rest % 4 == 0;
            uint32_t built = tks_next_frame(is_in_place ? rest : &tks_outgoing.frame);
            if (built == 0)
                break;
            if (is_in_place) {
                done += built;
                continue;
            }
            tks_outgoing.at = 0;
            tks_outgoing.size = built;
        }
        size_t count = tks_outgoing.size - tks_outgoing.at;
        if (count > size - done && done > 0)
            break;
        count = count < size ? count : size;
        tks_copy_out((uint8_t *)out + done, tks_outgoing.frame.bytes + tks_outgoing.at, count);
        tks_outgoing.at += (uint32_t)count;
        done += count;
    }
    return done;
}
