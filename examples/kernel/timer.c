/* Software timers, and the task that runs them. */
#include "inner.h"

#define TIMER_TASK_PRIORITY 2

struct Timer {
    const char *pcTimerName;
    uint32_t period, due;
    void (*callback)(void);
    Timer *next;
};

static Timer *timers;

static void run_timers(void) {
    for (;;) {
        Timer *first = timers;
        for (Timer *timer = first->next; timer; timer = timer->next)
            if ((int32_t)(timer->due - first->due) < 0)
                first = timer;
        task_delay_until(&first->due, 0);
        first->due += first->period;
        traceTIMER_EXPIRED(first);
        first->callback();
    }
}

Timer *timer_create(const char *name, uint32_t period, void (*callback)(void)) {
    if (!timers)
        task_create("timers", TIMER_TASK_PRIORITY, 512, run_timers);
    Timer *timer = heap_alloc(sizeof *timer);
    *timer = (Timer){name, period, period, callback, timers};
    traceTIMER_CREATE(timer);
    return timers = timer;
}
