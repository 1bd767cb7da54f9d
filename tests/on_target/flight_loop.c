/* Fills a flight recorder many times over. One early instance is very late, and the program is
 * then killed. With `child` or `dies`, none is late, but a child runs first or it dies in one. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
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

static int run_calmly(bool has_child) {
    pid_t child = has_child ? fork() : -1;
    if (child > 0)
        waitpid(child, NULL, 0);
    for (int i = 0; i < (child > 0 ? 50000 : 100); i++) {
        TKS_JOB_BEGIN(step);
        TKS_JOB_END(step);
    }
    if (has_child)
        return 0;
    TKS_JOB_BEGIN(step);
    return raise(SIGKILL);
}

int main(int count, char **words) {
    if (count > 1)
        return run_calmly(strcmp(words[1], "child") == 0);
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
