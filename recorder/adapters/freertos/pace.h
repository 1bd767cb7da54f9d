/* An idle hook may sleep with no word to anyone, and on many chips the cycle counter then stops.
 * That shows as a tick that comes early by the clock, and the difference is recorded as a sleep. */
#ifndef TICKSCOPE_FREERTOS_PACE_H
#define TICKSCOPE_FREERTOS_PACE_H

#include "../../timing/arithmetic.h"
#include "core.h"

/* A tick that is early by less than 1/32 of its period may come from another oscillator. */
#define TKS_PACE_SLACK_SHIFT 5
/* Lost time waits for an idle core, where it belongs, but for no more than this many periods. */
#define TKS_PACE_MOST_OWED 4

typedef struct {
    uint32_t clock_hz, period;
    uint32_t last_tick;
    int32_t lateness;      /* of that tick; below 0, time that the clock has lost */
    uint8_t settled_ticks; /* in a row; it takes two to know where ticks fall */
    bool has_told;
} tks_pace;

TKS_INLINE_ void tks_pace_tick(tks_pace *pace, uint32_t now, uint32_t tick_hz, bool is_idle) {
    if (pace->clock_hz != tks_current.config.clock_hz) {
        pace->clock_hz = tks_current.config.clock_hz;
        pace->period = tks_divide_32(pace->clock_hz, tick_hz);
        pace->settled_ticks = 0;
    }
    int32_t period = (int32_t)pace->period;
    int32_t lateness = (int32_t)((uint32_t)pace->lateness + now - pace->last_tick - pace->period);
    pace->last_tick = now;
    pace->lateness = 0;
    if (pace->settled_ticks < 2 || lateness >= period) { /* ticks have been missed */
        pace->settled_ticks = pace->settled_ticks < 2 ? pace->settled_ticks + 1 : 1;
    } else if (lateness >= -(period >> TKS_PACE_SLACK_SHIFT)) {
        pace->lateness = lateness > 0 ? lateness : 0;
    } else if (!is_idle && lateness > -TKS_PACE_MOST_OWED * period) {
        pace->lateness = lateness;
    } else {
        tks_add_unseen_sleep((uint32_t)-lateness);
        if (!pace->has_told)
            tks_port_identify(TKS_KIND_NAME, (tks_type)(TKS_TYPE_NOTE + TKS_NOTE_CLOCK_STOPS),
                              TKS_NOTE_HANDLE(TKS_NOTE_CLOCK_STOPS, 0), 0, "");
        pace->has_told = true;
    }
}

#endif
