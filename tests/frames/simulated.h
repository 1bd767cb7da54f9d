/* An engine whose truth is known. Its clock is narrow, and runs fast or slow. */
#ifndef FRAMES_SIMULATED_H
#define FRAMES_SIMULATED_H

#include "frames/play.h"

#define SIMULATED_QUERIES 32
#define SIMULATED_HZ 19200000
#define SIMULATED_BITS 26 /* a turn in 3.5 s */

typedef struct {
    tks_engine engine;
    tks_engine_query queries[SIMULATED_QUERIES];
    uint64_t times[SIMULATED_QUERIES][2]; /* in the processor's ticks */
    uint64_t free_at;
    uint64_t lag;                  /* from a span's end until its result can be read */
    uint64_t round_trip, readings; /* of its clock */
    double ppm;
} Simulated;

static inline uint64_t simulated_clock(const Simulated *it, uint64_t ticks) {
    uint64_t own = (uint64_t)((double)ticks * SIMULATED_HZ / HZ * (1 + it->ppm / 1e6));
    return (own + 12345678) & (UINT64_MAX >> (64 - it->engine.bits));
}

static inline void simulated_work(Simulated *it, uint64_t ticks) {
    it->free_at = MAX(it->free_at, mock.ticks) + ticks;
}

static inline void simulated_mark(tks_engine *engine, const tks_engine_mark *mark) {
    Simulated *it = (Simulated *)engine;
    simulated_work(it, 0);
    it->times[mark->query][mark->is_end] = it->free_at;
}

static inline bool simulated_result(tks_engine *engine, unsigned query, tks_engine_result *result) {
    const Simulated *it = (Simulated *)engine;
    if (it->times[query][1] + it->lag > mock.ticks)
        return false;
    *result = (tks_engine_result){simulated_clock(it, it->times[query][0]),
                                  simulated_clock(it, it->times[query][1]),
                                  it->queries[query].depth == 0,
                                  {[TKS_VERTICES] = 3}};
    return true;
}

static inline bool simulated_now(tks_engine *engine, uint64_t *ticks) {
    Simulated *it = (Simulated *)engine;
    *ticks = simulated_clock(it, mock.ticks + it->round_trip / 2);
    mock.ticks += it->round_trip;
    it->readings++;
    return true;
}

static inline void simulated_start(Simulated *it, double ppm, uint64_t lag) {
    *it = (Simulated){.engine = {.name = "gpu",
                                 .mark = simulated_mark,
                                 .result = simulated_result,
                                 .now = simulated_now,
                                 .hz = SIMULATED_HZ,
                                 .bits = SIMULATED_BITS,
                                 .queries = it->queries,
                                 .query_count = SIMULATED_QUERIES},
                      .lag = lag,
                      .ppm = ppm};
}

#endif
