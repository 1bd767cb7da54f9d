/* Firmware that records a second of 1 kHz task-and-interrupt traffic, and drains it to a file.
 *
 * Each millisecond a tick wakes the tasks that are due, which run for a jittered time and block. A
 * second interrupt comes at random. With IRREGULAR, the tasks and all the times are random too. The
 * traffic runs twice, with the recorder's calls and without, and the difference is their cost. */
#include <board.h>
#include <tickscope.h>

#define MILLISECONDS 2000
#define DRAIN_EVERY 20
#ifndef CALL_BYTES
#define CALL_BYTES 1024
#endif
#define NOW BOARD_REGISTER(TKS_CLOCK_ADDRESS)

enum {
    TICK_INTERRUPT = 15,
    UART_INTERRUPT = 37,
    TASKS = 4
};

static uint32_t buffer[2048];
static uint32_t stream[65536];
static size_t stream_size;
static uint32_t seed, events;

/* From `least` to `least` + `spread`. */
static __attribute__((noinline)) uint32_t draw(uint32_t least, uint32_t spread) {
    seed = seed * 1664525U + 1013904223U;
    return least + (seed >> 16) % (spread + 1);
}

static __attribute__((noinline)) void work(uint32_t instructions, uint32_t jitter) {
    board_spin(draw(instructions, IRREGULAR ? 4 * instructions : jitter) / 2);
}

static __attribute__((noinline)) void drain(void) {
    for (size_t size; (size = tks_drain((char *)stream + stream_size, CALL_BYTES));)
        stream_size += size;
}

#define RECORD(call)   \
    do {               \
        if (is_traced) \
            (call);    \
        events++;      \
    } while (0)

static inline __attribute__((always_inline)) void run_tick(bool is_traced, uint32_t tick) {
    static const uint32_t periods[TASKS] = {1, 2, 5, 10};
    uint32_t due = 0;
    RECORD(tks_isr_enter(TICK_INTERRUPT));
    work(30, 4);
    for (uint32_t task = 0; task < TASKS; task++) {
        if (IRREGULAR ? draw(0, 1) : tick % periods[task])
            continue;
        due |= 1U << task;
        RECORD(tks_task_ready(task));
        work(20, 4);
    }
    RECORD(tks_isr_exit_to_scheduler(TICK_INTERRUPT));
    for (uint32_t task = 0; task < TASKS; task++) {
        if (!(due >> task & 1))
            continue;
        work(40, 4);
        RECORD(tks_task_switch(task));
        work(200, 100);
        RECORD(tks_block_self(TKS_BLOCK_DELAY));
    }
    work(40, 4);
    RECORD(tks_idle());
    if (draw(0, 3) == 0) {
        work(100, 1000);
        RECORD(tks_isr_enter(UART_INTERRUPT));
        work(50, 20);
        RECORD(tks_isr_exit(UART_INTERRUPT));
    }
}

/* Returns the ticks that the traffic took, without the waits between milliseconds. */
static inline __attribute__((always_inline)) uint32_t run(bool is_traced) {
    uint32_t busy = 0;
    seed = 1;
    events = 0;
    for (uint32_t tick = 0, due = NOW; tick < MILLISECONDS; tick++) {
        due += BOARD_CLOCK_HZ / 1000;
        while ((int32_t)(NOW - due) < 0)
            board_spin(is_traced ? 8 : 1000);
        uint32_t began = NOW;
        run_tick(is_traced, tick);
        if (is_traced && tick % DRAIN_EVERY == 0)
            drain();
        busy += NOW - began;
    }
    return busy;
}

static void print(const char *name, uint32_t value) {
    board_print(name);
    board_print_number(value);
    board_print("\n");
}

int main(void) {
    static const char *const names[TASKS] = {"control", "sensors", "comms", "logger"};
    uint32_t bare = run(false);
    for (uint32_t task = 0; task < TASKS; task++)
        tks_task_create(task, names[task], (int32_t)(TASKS - task));
    tks_isr_name(TICK_INTERRUPT, "SysTick");
    tks_isr_name(UART_INTERRUPT, "UART");
    tks_start(&(tks_config){buffer, sizeof buffer, BOARD_CLOCK_HZ, TKS_STREAM});
    uint32_t traced = run(true);
    drain();
    uint32_t began = NOW;
    drain();
    uint32_t idle = NOW - began;
    began = NOW;
    tks_stop();
    drain();
    traced += NOW - began;
    board_write_file("traffic.stream", stream, stream_size);
    print("events=", events);
    print("ticks=", traced - bare);
    print("idle=", idle);
    return 0;
}
