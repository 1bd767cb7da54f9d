/* Instructions and bytes per event, call sites and block changes included. */
#include "measure.h"

#include <tickscope.h>

static uint32_t buffer[2048];

PAIR(span, TKS_BEGIN("filter"), TKS_END())
PAIR(instant, TKS_INSTANT("tooth"), TKS_INSTANT("gap"))
PAIR(interrupt, TKS_ISR_ENTER(), TKS_ISR_EXIT())
PAIR(task_switch, tks_task_switch(value), tks_task_switch(value))
PAIR(counter, TKS_COUNTER("rpm", value), TKS_COUNTER("load", value))
PAIR(log_two, TKS_LOG("adc %u = %d", (unsigned)value, 7),
     TKS_LOG("dac %u = %d", (unsigned)value, 9))
PAIR(log_four, TKS_LOG("%d %d %d %d", (int)value, 1, 2, 3),
     TKS_LOG("%d %d %d %d", (int)value, 4, 5, 6))
PAIR(log_text, TKS_LOG("state %s", "running"), TKS_LOG("state %s", "waiting"))
#define TKS_CATEGORY motor
PAIR(categorised, TKS_BEGIN("filter"), TKS_END())
#undef TKS_CATEGORY

static void measure(const char *name, void (*pair)(uint32_t)) {
    tks_rearm();
    pair(1);
    const tks_block *block = tks_cores[0].path[TKS_CPU_FAST_PATH];
    int32_t before = block->last;
    pair(1);
    print_figure(name, " bytes=", 100 * (uint32_t)(block->last - before) / 2);
    print_instructions(name, pair);
}

int main(void) {
    if (!tks_start(&(tks_config){
            .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING}))
        return 1;
    measure("span", span);
    measure("instant", instant);
    measure("interrupt", interrupt);
    measure("switch", task_switch);
    measure("counter", counter);
    measure("log", log_two);
    measure("log four", log_four);
    measure("log text", log_text);
    measure("category", categorised);
    return 0;
}
