/* Fills a flight recorder many times over. One early instance is very late, and the program is
 * then killed. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <tickscope.h>
#include <unistd.h>

TKS_JOB(step, .deadline = TKS_MS(400));

static void print_miss(const tks_miss *miss) {
    printf("%s %u missed\n", miss->job, miss->instance);
}

static void *side_work(void *unused) {
    TKS_INSTANT("beside the miss");
    usleep(500000);
    return unused;
}

int main(void) {
    tks_keep_worst(1);
    tks_on_miss(print_miss);
    for (int i = 0; i < 50000; i++) {
        TKS_JOB_BEGIN(step);
        for (int j = 0; j < 4; j++) {
            TKS_SCOPE("work");
        }
        if (i == 3000) {
            TKS_SCOPE("stall");
            pthread_t thread;
            pthread_create(&thread, NULL, side_work, NULL);
            pthread_join(thread, NULL);
        }
        TKS_JOB_END(step);
    }
    tks_job_stats stats;
    TKS_JOB_STATS(step, &stats);
    printf("%u ran\n", (unsigned)stats.count);
    fflush(stdout);
    return raise(SIGKILL);
}
