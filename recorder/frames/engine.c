/* An engine's queries form a ring, in the order in which their spans began. An outermost span is
 * reported together with those inside it, by one reading of the two clocks, so that following the
 * clocks' drift changes no duration. */
#include "history.h"

#define TKS_CLOCK_TRIES 3
#define TKS_ENGINE_WORDS 9 /* the fixed part of a TKS_KIND_ENGINE_SPAN record */
/* The most that two clocks are taken to drift apart: 1 in 4,096. */
#define TKS_DRIFT_SHIFT 12

uint32_t tks_next_link_(void) {
    static uint32_t links;
    return tks_count_up(&links, 1) | 0x80000000U;
}

TKS_INLINE_ unsigned tks_query_index(const tks_engine *engine, unsigned offset) {
    unsigned index = engine->state_.oldest + offset;
    return index < engine->query_count ? index : index - engine->query_count;
}

TKS_INLINE_ tks_engine_query *tks_query_at(const tks_engine *engine, unsigned offset) {
    return &engine->queries[tks_query_index(engine, offset)];
}

static TKS_UNTRACED_ void tks_engine_mark_here(tks_engine *engine, void *commands, bool is_end) {
    tks_engine_mark mark = {commands, engine->state_.innermost, is_end, engine->state_.depth == 0};
    engine->mark(engine, &mark);
}

static TKS_UNTRACED_ void tks_name_engine(tks_engine *engine) {
    TKS_PUT_(TKS_KIND_ENGINE, (uint32_t)(uintptr_t)engine,
             engine->dropped - engine->state_.dropped_told, engine->name);
    engine->state_.dropped_told = engine->dropped;
    engine->state_.is_named = true;
}

/* What lies inside a dropped span is dropped too. Zones are kept all the same. */
void tks_engine_begin_(tks_engine *engine, void *commands, uint32_t site, const char *name,
                       uint32_t colour, uint32_t flow) {
    if (!engine->state_.is_named) /* so that a reader expects results from now on */
        tks_name_engine(engine);
    if (flow)
        tks_history_enter_(name, colour);
    if (engine->state_.dropped_depth || engine->state_.used == engine->query_count) {
        tks_frame *frame = TKS_GET(tks_history.open);
        if (frame)
            tks_count_up(&frame->queries_dropped, 1);
        engine->state_.dropped_depth++;
        engine->dropped++;
        return;
    }
    unsigned index = tks_query_index(engine, engine->state_.used++);
    tks_engine_query *query = &engine->queries[index];
    query->name = name;
    query->site = site;
    query->colour = colour;
    query->flow = flow;
    query->parent = engine->state_.innermost;
    query->depth = engine->state_.depth;
    query->asked_at = tks_frame_now();
    engine->state_.innermost = index;
    tks_engine_mark_here(engine, commands, false);
    engine->state_.depth++;
}

/* The span has its place in the frame that asked for it, however late its result comes. */
static TKS_UNTRACED_ void tks_await_in_history(const tks_engine *engine, tks_engine_query *query) {
    tks_frame *frame = query->frame = TKS_GET(tks_history.open);
    query->span = NULL;
    if (!frame)
        return;
    uint16_t link = query->flow ? tks_end_zone_in(frame) : TKS_NO_LINK;
    const tks_frame_row *row = query->depth < TKS_ZONE_DEPTH ? tks_row_of_engine(engine) : NULL;
    if (!row)
        tks_count_up(&frame->spans_dropped, 1);
    if (!row || !(query->span = tks_frame_add_span(frame)))
        return;
    query->frame_serial = TKS_GET(frame->serial_);
    query->span->colour = query->colour;
    query->span->link = link;
    query->span->row = (uint8_t)(row - tks_history.rows);
    query->span->depth = (uint8_t)query->depth;
    tks_count_up(&frame->results_awaited, 1);
}

void tks_engine_end_(tks_engine *engine, void *commands, bool is_linked) {
    if (engine->state_.dropped_depth) {
        if (is_linked)
            tks_history_leave_();
        engine->state_.dropped_depth--;
    } else if (engine->state_.depth) {
        tks_engine_query *query = &engine->queries[engine->state_.innermost];
        engine->state_.depth--;
        tks_engine_mark_here(engine, commands, true);
        engine->state_.innermost = query->parent;
        tks_await_in_history(engine, query);
    }
}

/* The number of spans in the oldest group, if all their results are in. Otherwise 0. */
static TKS_UNTRACED_ unsigned tks_answered_group(tks_engine *engine) {
    unsigned size = 1;
    while (size < engine->state_.used && tks_query_at(engine, size)->depth)
        size++;
    if (!engine->state_.used || (size == engine->state_.used && engine->state_.depth))
        return 0;
    for (unsigned *done = &engine->state_.answered; *done < size; ++*done) {
        tks_engine_result *result = &tks_query_at(engine, *done)->result;
        result->has_statistics = false;
        if (!engine->result(engine, tks_query_index(engine, *done), result))
            return 0;
    }
    return size;
}

/* From one reading of the engine's clock to another, which may be the earlier. */
static TKS_UNTRACED_ int64_t tks_engine_between(const tks_engine *engine, uint64_t from,
                                                uint64_t to, uint32_t hz) {
    unsigned bits = engine->hz ? engine->bits : 8 * sizeof(tks_frame_time);
    uint64_t mask = !bits || bits >= 64 ? UINT64_MAX
                    : bits > 32         ? (uint64_t)(UINT32_MAX >> (64 - bits)) << 32 | UINT32_MAX
                                        : UINT32_MAX >> (32 - bits);
    uint32_t own_hz = engine->hz ? engine->hz : tks_job_clock_start();
    if (((to - from) & mask) <= mask / 2)
        return (int64_t)tks_convert((to - from) & mask, hz, own_hz);
    return -(int64_t)tks_convert((from - to) & mask, hz, own_hz);
}

static TKS_UNTRACED_ tks_frame_time tks_engine_time(const tks_engine *engine, uint64_t ticks) {
    return engine->state_.paired_at +
           (tks_frame_time)tks_engine_between(engine, engine->state_.paired_ticks, ticks,
                                              tks_job_clock_start());
}

/* Whether so short a time can have passed with no interruption: about 4 us. */
TKS_INLINE_ bool tks_is_brief(tks_frame_time ticks) {
    return ticks <= 256 + (tks_job_clock_start() >> 18);
}

/* A reading that took long is kept until drift could be as large as its own doubt, up to a second.
 * A narrow clock might turn meanwhile. */
static TKS_UNTRACED_ uint32_t tks_life_of_pair(const tks_engine *engine, tks_frame_time width) {
    uint32_t second = tks_job_clock_start();
    if (tks_is_brief(width) || (engine->bits && engine->bits <= 32))
        return 0;
    return width < second >> TKS_DRIFT_SHIFT ? (uint32_t)width << TKS_DRIFT_SHIFT : second;
}

/* False if the engine's clock cannot be read. */
static TKS_UNTRACED_ bool tks_pair_clocks(tks_engine *engine) {
    if (engine->state_.pair_life &&
        tks_job_now() - engine->state_.paired_at < engine->state_.pair_life)
        return true;
    tks_frame_time least = TKS_HALF_TURN;
    for (int tries = TKS_CLOCK_TRIES; tries-- && !tks_is_brief(least);) {
        tks_frame_time before = tks_job_now();
        uint64_t ticks = before;
        if (engine->hz && !(engine->now && engine->now(engine, &ticks)))
            break;
        tks_frame_time width = engine->hz ? tks_job_now() - before : 0;
        if (width < least) {
            least = width;
            engine->state_.paired_at = before + width / 2;
            engine->state_.paired_ticks = ticks;
            engine->state_.pair_life = tks_life_of_pair(engine, width);
        }
    }
    return least != TKS_HALF_TURN;
}

/* Work cannot begin before it was asked for, or end after its result was read. Where the clock
 * cannot be read, that is all there is to go by: times hug the first bound. */
static TKS_UNTRACED_ void tks_place_group(tks_engine *engine, bool is_paired) {
    const tks_engine_query *query = tks_query_at(engine, 0);
    tks_frame_time begin = is_paired || engine->state_.has_pair
                               ? tks_engine_time(engine, query->result.begin)
                               : query->asked_at;
    if (!is_paired && engine->state_.has_pair && tks_is_before(engine->state_.paired_at, begin))
        begin -= (begin - engine->state_.paired_at) >> TKS_DRIFT_SHIFT;
    tks_frame_time latest =
        tks_job_now() - (tks_frame_time)tks_engine_between(
                            engine, query->result.begin, query->result.end, tks_job_clock_start());
    begin = tks_later(tks_is_before(latest, begin) ? latest : begin, query->asked_at);
    tks_frame_time life = engine->state_.paired_at + engine->state_.pair_life - begin;
    engine->state_.pair_life =
        engine->state_.pair_life && life <= UINT32_MAX / 2 ? (uint32_t)life : 0;
    engine->state_.paired_at = begin;
    engine->state_.paired_ticks = query->result.begin;
    engine->state_.has_pair = true;
}

/* Records a moment from which the spans that follow count, and returns it. */
static TKS_UNTRACED_ tks_frame_time tks_drop_anchor(tks_engine *engine) {
    uint32_t handle = (uint32_t)(uintptr_t)engine;
    tks_name_engine(engine);
    for (int tries = TKS_CLOCK_TRIES;;) {
        tks_frame_time before = tks_job_now();
        engine->state_.anchors++;
        tks_port_put2(TKS_KIND_ENGINE_ANCHOR, handle, engine->state_.anchors);
        if (!--tries || tks_is_brief(tks_job_now() - before))
            return before; /* so that what error there is cannot put a span before its request */
    }
}

static TKS_UNTRACED_ void tks_record_engine_span(const tks_engine *engine,
                                                 const tks_engine_query *query,
                                                 tks_frame_time age) {
    const tks_engine_result *result = &query->result;
    uint32_t words[TKS_ENGINE_WORDS + 2 * TKS_PIPELINE_STATISTICS];
    bool follows =
        tks_engine_between(engine, engine->state_.last_end, result->begin, 1U << 30) >= 0;
    int64_t ns = tks_engine_between(engine, result->begin, result->end, TKS_NS_PER_SECOND);
    words[0] = (uint32_t)(uintptr_t)engine;
    words[1] = engine->state_.anchors;
    words[2] = query->colour;
    words[3] = query->flow;
    words[4] = query->depth << 1 | follows;
    uint32_t *at =
        tks_put_long(words + 5, age > TKS_HALF_TURN ? -tks_frame_ns(-age) : tks_frame_ns(age));
    at = tks_put_long(at, ns > 0 ? (uint64_t)ns : 0);
    for (unsigned i = 0; result->has_statistics && i < TKS_PIPELINE_STATISTICS; i++)
        at = tks_put_long(at, result->statistics[i]);
    tks_port_put_words(query->site, words, (uint32_t)(at - words));
}

static TKS_UNTRACED_ void tks_keep_engine_span(const tks_engine_query *query, tks_frame_time begin,
                                               tks_frame_time end) {
    tks_frame *frame = query->frame;
    if (!query->span || !TKS_GET(tks_history.open) ||
        query->frame_serial - tks_history.started_at > UINT32_MAX / 2 ||
        TKS_GET(frame->serial_) != query->frame_serial)
        return;
    query->span->begin = begin;
    query->span->end = tks_later(end, begin);
    for (unsigned i = 0; query->result.has_statistics && i < TKS_PIPELINE_STATISTICS; i++)
        frame->statistics[i] += query->result.statistics[i];
    tks_job_fence();
    TKS_SET(query->span->name, query->name);
    tks_count_up(&frame->results_awaited, UINT32_MAX);
}

static TKS_UNTRACED_ void tks_report_group(tks_engine *engine, unsigned size,
                                           tks_frame_time anchor) {
    for (unsigned i = 0; i < size; i++) {
        const tks_engine_query *query = tks_query_at(engine, i);
        tks_frame_time begin = tks_engine_time(engine, query->result.begin);
        if (query->site)
            tks_record_engine_span(engine, query, anchor - begin);
        tks_keep_engine_span(query, begin, tks_engine_time(engine, query->result.end));
    }
    engine->state_.last_end = tks_query_at(engine, 0)->result.end;
    engine->state_.oldest = tks_query_index(engine, size);
    engine->state_.used -= size;
    engine->state_.answered = 0;
}

unsigned tks_engine_collect(tks_engine *engine) {
    unsigned size = tks_job_clock_start() ? tks_answered_group(engine) : 0;
    if (!size && (engine->dropped == engine->state_.dropped_told || !tks_job_clock_start()))
        return engine->state_.used;
    bool is_paired = size && tks_pair_clocks(engine);
    tks_frame_time anchor = tks_drop_anchor(engine);
    for (; size; size = tks_answered_group(engine)) {
        tks_place_group(engine, is_paired);
        tks_report_group(engine, size, anchor);
    }
    return engine->state_.used;
}
