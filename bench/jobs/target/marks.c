/* The instructions that each job mark takes on average, with windows on, its call site, block
 * changes and summaries included. Under QEMU, ten instructions are 32 ticks. */
#include <board.h>
#include <tickscope.h>

#define ROUNDS 10000
#define PERIOD_TICKS 5000
#define COUNTER BOARD_REGISTER(0x40028018)

TKS_JOB(marked, .period = TKS_US(200));
TKS_JOB(implied, .period = TKS_US(200));

#define TIMED(name, mark)                                  \
    __attribute__((noinline)) static uint32_t name(void) { \
        uint32_t before = COUNTER;                         \
        mark;                                              \
        return COUNTER - before;                           \
    }

TIMED(nothing, (void)0)
TIMED(release, TKS_JOB_RELEASE(marked))
TIMED(begin, TKS_JOB_BEGIN(marked))
TIMED(end, TKS_JOB_END(marked))
TIMED(begin_implied, TKS_JOB_BEGIN(implied))
TIMED(end_implied, TKS_JOB_END(implied))
TIMED(poll, tks_poll_jobs())

static uint32_t (*const steps[])(void) = {begin_implied, end_implied, release, begin,
                                          end,           poll,        nothing};
static const char *const names[] = {"begin, with the release implied",
                                    "end",
                                    "release",
                                    "begin",
                                    "end, after a release mark",
                                    "a poll of two jobs"};
#define STEPS (sizeof steps / sizeof *steps)

int main(void) {
    static uint32_t buffer[8192], ticks[STEPS];
    tks_keep_worst(2);
    tks_start(&(tks_config){buffer, sizeof buffer, BOARD_CLOCK_HZ, TKS_RING});
    for (uint32_t round = 0, due = COUNTER; round < ROUNDS; round++, due += PERIOD_TICKS) {
        while ((int32_t)(due - COUNTER) > 0)
            board_spin(5);
        if (round * 2654435761U >> 31) /* or the same mark would meet the end of every block */
            TKS_INSTANT("other work");
        for (unsigned step = 0; step < STEPS; step++)
            ticks[step] += steps[step]();
        if (round < 4) { /* the first marks set the jobs up, so the beat starts anew */
            TKS_JOB_PAUSE(implied);
            due = COUNTER;
        }
    }
    for (unsigned step = 0; step < STEPS - 1; step++) {
        board_print(names[step]);
        board_print("=");
        board_print_number((ticks[step] - ticks[STEPS - 1]) / (ROUNDS * 32 / 1000));
        board_print("\n");
    }
    return 0;
}
