/* Instructions and bytes per event, call sites and block changes included. */
#include "measure.h"

#include <tickscope.h>

static uint32_t buffer[2048];

static const char *volatile const text = "running";

PAIR(span, TKS_BEGIN("filter"), TKS_END())
PAIR(interrupt, TKS_ISR_ENTER(), TKS_ISR_EXIT())
#define TKS_CATEGORY motor
PAIR(categorised, TKS_BEGIN("filter"), TKS_END())
#undef TKS_CATEGORY
PAIR(async_span, TKS_ASYNC_BEGIN("transfer", value), TKS_ASYNC_END("transfer", value))
PAIR(flow, TKS_FLOW_BEGIN("sample", value), TKS_FLOW_END("sample", value))
PAIR(queue, tks_object_give(0x20001000, value), tks_object_take(0x20001000, value))
PAIR(mutex, tks_mutex_lock(value), tks_mutex_unlock(value))
PAIR(heap, tks_heap_alloc(value, 32), tks_heap_free(value))
PAIR(life, tks_task_create(100, text, 3), tks_task_exit(100))
PAIR(sleep, tks_sleep(), tks_wake(100))

/* A compiler would share one site between two equal calls. */
#define SITES(name, call, ...) PAIR(name, call("a" __VA_ARGS__), call("b" __VA_ARGS__))
#define FLOAT(bits)    \
    ((union {          \
        uint32_t word; \
        float real;    \
    }){bits})          \
        .real
SITES(instant, TKS_INSTANT, "tooth")
SITES(counter, TKS_COUNTER, "rpm", value)
SITES(real_counter, TKS_COUNTER, "volts", FLOAT(value))
SITES(long_counter, TKS_COUNTER, "bytes", (uint64_t)value)
SITES(typed, TKS_INSTANT_WITH, "sample", value, FLOAT(value), (int64_t)value)
SITES(log_none, TKS_LOG, "no reply")
SITES(log_one, TKS_LOG, "adc %u", (unsigned)value)
SITES(log_two, TKS_LOG, "adc %u = %d", (unsigned)value, 7)
SITES(log_three, TKS_LOG, "%d %d %d", (int)value, 1, 2)
SITES(log_four, TKS_LOG, "%d %d %d %d", (int)value, 1, 2, 3)
SITES(log_eight, TKS_LOG, "%d %d %d %d %d %d %d %d", (int)value, 1, 2, 3, 4, 5, 6, 7)
SITES(log_text, TKS_LOG, "state %s", "running")
PAIR(named, TKS_INSTANT_NAMED(text), TKS_BEGIN_NAMED(text))

#define TWICE(name, call) PAIR(name, call, call)
TWICE(task_switch, tks_task_switch(value))
TWICE(wide_switch, tks_task_switch(0x20001000))
TWICE(ready, tks_task_ready(value))
TWICE(block, tks_task_block(value, TKS_BLOCK_DELAY))
TWICE(block_self, tks_block_self(TKS_BLOCK_DELAY))
TWICE(log_line, tks_log_text(TKS_INFO, "a line of text that has forty letters..."))
TWICE(rename_task, tks_task_name(7, text))
TWICE(keep_time, tks_keep_time())

#define MASKED(call)                   \
    do {                               \
        uint32_t key = tks_cpu_lock(); \
        call;                          \
        tks_cpu_unlock(key);           \
    } while (0)
PAIR(masked, MASKED(TKS_BEGIN("filter")), MASKED(TKS_END()))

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
    measure("span edge", span);
    measure("span edge in a category", categorised);
    measure("span edge in a critical section", masked);
    measure("instant", instant);
    measure("interrupt edge", interrupt);
    measure("task switch", task_switch);
    measure("task switch, by address", wide_switch);
    measure("task ready", ready);
    measure("task block", block);
    measure("block of the running task", block_self);
    measure("counter", counter);
    measure("float counter", real_counter);
    measure("64-bit counter", long_counter);
    measure("instant with three typed values", typed);
    measure("a 7-letter name made at run time", named);
    measure("asynchronous span edge", async_span);
    measure("flow", flow);
    measure("queue give or take", queue);
    measure("mutex lock or unlock", mutex);
    measure("heap allocate or free", heap);
    measure("log, no integer", log_none);
    measure("log, one integer", log_one);
    measure("log, two integers", log_two);
    measure("log, three integers", log_three);
    measure("log, four integers", log_four);
    measure("log, eight integers", log_eight);
    measure("log, a 7-letter string", log_text);
    measure("log, a 40-letter line", log_line);
    measure("sleep or wake", sleep);
    measure("keeping time", keep_time);
    for (uint32_t task = 0; task < 16; task++)
        tks_task_create(task, "one of 16", 1);
    measure("task create or exit, beside 16 names", life);
    measure("task rename, among 16 names", rename_task);
    return 0;
}
