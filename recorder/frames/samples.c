/* Samples of the registered counters. Each tells what was counted since the one before. */
#include "../cost/registry.h"
#include "history.h"

#define TKS_COUNT_IS_SAMPLE (TKS_COUNT_IS_ALONE | TKS_COUNT_IS_TIMED)

static struct {
    uint32_t is_busy;
    unsigned counters; /* that have a reading */
    tks_frame_time time;
    tks_reading readings[TKS_COUNTERS];
} tks_sampler;

/* With no room left the last sample grows, so that the frame still has no gap. */
static TKS_UNTRACED_ tks_frame_sample *tks_next_sample(tks_frame_time begin, tks_frame_time end) {
    tks_frame *frame = TKS_GET(tks_history.open);
    if (!frame || !tks_history.sample_room || begin == end)
        return NULL;
    bool is_full = frame->sample_count == tks_history.sample_room;
    frame->samples_merged += is_full;
    frame->sample_count += !is_full;
    tks_frame_sample *sample = &frame->samples[frame->sample_count - 1];
    if (!is_full) {
        tks_wipe(sample, sizeof *sample);
        sample->begin = begin;
    }
    sample->end = end;
    return sample;
}

static TKS_UNTRACED_ void tks_sample_one(unsigned counter, uint64_t over_ns,
                                         tks_frame_sample *sample) {
    tks_count count;
    tks_counter_advance(counter, &tks_sampler.readings[counter], &count);
    if (count.state == TKS_COUNTED)
        tks_put_count(TKS_COUNT_IS_SAMPLE, count.value, over_ns, tks_counter_name(counter));
    if (!sample)
        return;
    uint64_t sum = sample->counts[counter] + count.value;
    sample->counts[counter] = (tks_job_count)sum;
    if (count.state != TKS_COUNTED || sample->counts[counter] != sum)
        sample->unsure |= 1U << counter;
}

/* A call that interrupts another does nothing: the next sample covers its time. */
void tks_sample_counters(void) {
    if (!tks_job_clock_start() || !tks_swap(&tks_sampler.is_busy, 0, 1))
        return;
    tks_frame_time now = tks_job_now();
    tks_frame_sample *sample = tks_sampler.counters ? tks_next_sample(tks_sampler.time, now) : NULL;
    uint64_t over_ns = tks_frame_ns(now - tks_sampler.time);
    tks_sampler.time = now;
    for (unsigned i = 0; i < tks_sampler.counters; i++)
        tks_sample_one(i, over_ns, sample);
    for (; tks_sampler.counters < tks_counter_count(); tks_sampler.counters++) {
        unsigned counter = tks_sampler.counters;
        tks_counter_read(counter, &tks_sampler.readings[counter]);
        if (tks_sampler.readings[counter].is_present)
            tks_put_count(TKS_COUNT_IS_SAMPLE, 0, 0, tks_counter_name(counter));
    }
    TKS_SET(tks_after_frame.sample, tks_sample_counters);
    tks_swap(&tks_sampler.is_busy, 1, 0);
}

uint64_t tks_frame_span_count(const tks_frame *frame, const tks_frame_span *span,
                              unsigned counter) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < frame->sample_count && counter < TKS_COUNTERS; i++) {
        const tks_frame_sample *sample = &frame->samples[i];
        tks_frame_time begin = tks_later(span->begin, sample->begin);
        tks_frame_time end = tks_is_before(span->end, sample->end) ? span->end : sample->end;
        if (tks_is_before(begin, end))
            total +=
                tks_share_of(sample->counts[counter], end - begin, sample->end - sample->begin);
    }
    return total;
}

uint64_t tks_share_of(uint64_t value, uint64_t part, uint64_t whole) {
    for (; (part | whole) >> 32; whole >>= 1)
        part >>= 1;
    return whole ? tks_scale(value, (uint32_t)part, (uint32_t)whole) : 0;
}
