/* The program that the Linux tests record: subject SCENARIO [ARGUMENT]. Each scenario prints the
 * number that its test needs. */
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <tickscope.h>
#include <unistd.h>

static char *self, *argument;

static void spans(long count) {
    while (count--) {
        TKS_SCOPE("work");
    }
}

static pthread_t start(void *(*work)(void *), void *data) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, data) != 0)
        abort();
    return thread;
}

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *named_worker(void *name) {
    pthread_setname_np(pthread_self(), name);
    spans(50000);
    return NULL;
}

static void threads(void) {
    pthread_t first = start(named_worker, "first");
    pthread_join(start(named_worker, "second"), NULL);
    pthread_join(first, NULL);
    exit(7);
}

static void *brief_worker(void *unused) {
    spans(3);
    return unused;
}

static void churn(void) {
    for (long i = strtol(argument, NULL, 10); i > 0; i--)
        pthread_join(start(brief_worker, NULL), NULL);
}

static void *numbered_worker(void *number) {
    char name[16];
    snprintf(name, sizeof name, "worker %d", *(int *)number);
    pthread_setname_np(pthread_self(), name);
    TKS_COUNTER("number", *(int *)number);
    return NULL;
}

/* For long enough that the collector gives their lanes to others. */
static void slow_churn(void) {
    for (int number = 0; number < 300; number++) {
        pthread_join(start(numbered_worker, &number), NULL);
        usleep(3000);
    }
}

/* Before the library's own constructor. */
static void before_all(int argc, char **argv, char **environment) {
    (void)environment;
    if (argc > 1 && strcmp(argv[1], "early_and_late") == 0)
        TKS_INSTANT("constructor");
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char **,
                                                                            char **) = before_all;

static void at_exit(void) {
    TKS_INSTANT("atexit");
}

static void at_thread_exit(void *unused) {
    (void)unused;
    TKS_INSTANT("thread destructor");
}

static void *keyed_worker(void *key) {
    spans(1);
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

static void early_and_late(void) {
    static pthread_key_t key;
    pthread_key_create(&key, at_thread_exit);
    pthread_join(start(keyed_worker, &key), NULL);
    atexit(at_exit);
}

static atomic_long handled;
static sigjmp_buf escape;

static void set_timer(void (*handler)(int), long microseconds) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void record_in_handler(int signal) {
    (void)signal;
    TKS_SCOPE("handler");
    handled++;
}

static void signals(void) {
    long count = 0;
    for (set_timer(record_in_handler, 50); handled < 2000; count++)
        spans(1);
    set_timer(SIG_IGN, 0);
    printf("%ld\n", count + handled);
}

static void jump_from_handler(int signal) {
    (void)signal;
    handled++;
    siglongjmp(escape, 1);
}

static void long_jumps(void) {
    if (!sigsetjmp(escape, 1))
        set_timer(jump_from_handler, 200);
    while (handled < 200)
        TKS_INSTANT("cut short");
    set_timer(SIG_IGN, 0);
    spans(1000);
}

static void *load(void *count) {
    for (; !handled; ++*(long *)count) {
        spans(100);
        usleep(1);
    }
    return NULL;
}

static void few_spans(void) {
    spans(10);
}

static void become_few_spans(void) {
    spans(10);
    closefrom(3);
    execl(self, self, "few_spans", NULL);
    abort();
}

static void forks(void) {
    long count = 0;
    spans(1);
    pthread_t loader = start(load, &count);
    for (int i = 0; i < 50; i++) {
        if (fork() == 0)
            become_few_spans();
        wait(NULL);
    }
    handled = 1;
    pthread_join(loader, NULL);
    printf("%ld\n", 1 + count * 100 + 50 * 20);
}

static void orphan(void) {
    if (fork() == 0) {
        usleep(100000);
        spans(10);
        _exit(0);
    }
}

static long count_mappings(void) {
    long lines = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; fgets(line, sizeof line, maps);)
        lines += strstr(line, "SYSV") || strstr(line, "/flight");
    fclose(maps);
    return lines;
}

static void plugins(void) {
    for (int round = 0; round < 1100; round++) {
        tks_set_category("plugin", round < 1000);
        TKS_SCOPE("around plugin");
        void *plugin = dlopen(PLUGIN_PATH, RTLD_NOW);
        ((void (*)(void))dlsym(plugin, "plugin_work"))();
        dlclose(plugin);
    }
    printf("%ld\n", count_mappings());
}

/* Kills a counting child at some random instruction, then dies of the signal ARGUMENT. */
static void dies(void) {
    long *finished = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t counter = fork();
    if (counter == 0) {
        for (long count = 1;; count++) {
            TKS_COUNTER("count", count);
            __atomic_store_n(finished, count, __ATOMIC_RELEASE);
        }
    }
    while (__atomic_load_n(finished, __ATOMIC_ACQUIRE) < 100000)
        usleep(100);
    int fatal = (int)strtol(argument, NULL, 10);
    kill(counter, SIGKILL);
    wait(NULL);
    printf("%ld\n", *finished);
    fflush(stdout);
    TKS_INSTANT("last words");
    signal(fatal, SIG_DFL);
    raise(fatal);
}

static void interrupted(void) {
    spans(10);
    pid_t collector = getppid();
    if (fork() == 0) /* a program's own signals are not sent back to it */
        _exit(kill(collector, SIGINT));
    sleep(20);
}

/* Every span holds its own number, and ends after a counter with the same number. */
static void numbered_spans(long first, long end) {
    for (long number = first; number < end; number++) {
        TKS_SCOPE_WITH("numbered", number);
        TKS_COUNTER("number", number);
    }
}

static void starves_collector(void) {
    for (long round = 0; round < 3; round++) {
        usleep(30000);
        kill(getppid(), SIGSTOP);
        numbered_spans(round * 100000, round * 100000 + 90000);
        usleep(20000);
        numbered_spans(round * 100000 + 90000, (round + 1) * 100000);
        kill(getppid(), SIGCONT);
    }
}

/* It ends while the collector is stopped, so the kernel has no chance to tell of the loss. */
static void overflows_switches(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    prctl(PR_SET_TIMERSLACK, 1);
    pid_t collector = getppid();
    kill(collector, SIGSTOP);
    TKS_BEGIN("work");
    for (int i = 0; i < 12000; i++)
        usleep(50);
    TKS_END();
    TKS_BEGIN("asleep");
    usleep(20000);
    TKS_END();
    if (fork() == 0) {
        usleep(100000);
        _exit(kill(collector, SIGCONT));
    }
}

static void kills_collector(void) {
    spans(10);
    usleep(600000);
    kill(getppid(), SIGKILL);
    spans(200000);
    puts("1");
}

static void texts(void) {
    char text[301] = "";
    for (int length = 0; length < 300; length++) {
        TKS_LOG("<%s|%d|%s>", text, length, text + length / 2);
        text[length] = (char)('a' + length % 26);
    }
}

static void floods(void) {
    numbered_spans(0, 300000);
}

/* Longer than 32 bits of cycles. */
static void silence(void) {
    spans(1);
    long long before = now_ns();
    TKS_BEGIN("silence");
    long long begun = now_ns();
    usleep(2200000);
    long long ending = now_ns();
    TKS_END();
    printf("%lld %lld\n", ending - begun, now_ns() - before);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *contender(void *unused) {
    pthread_setname_np(pthread_self(), "contender");
    TKS_SCOPE("needs the lock");
    handled = 1;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void contends(void) {
    pthread_setname_np(pthread_self(), "holder");
    tks_object_name((uintptr_t)&lock, "the lock");
    pthread_mutex_lock(&lock);
    pthread_t thread = start(contender, NULL);
    while (!handled)
        usleep(1000);
    usleep(200000);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

static pthread_mutex_t lone_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    long before;
    pthread_mutex_t mutexes[20];
} crowd;

#define LOCKER(name)                                                     \
    static __attribute__((noinline)) void name(pthread_mutex_t *mutex) { \
        pthread_mutex_lock(mutex);                                       \
        pthread_mutex_unlock(mutex);                                     \
        argument = #name; /* or the compiler may merge them */           \
    }
LOCKER(one_locker)
LOCKER(another_locker)

static void unnamed_mutexes(void) {
    pthread_mutex_t *pair = calloc(2, sizeof(pthread_mutex_t));
    one_locker(&lone_mutex);
    for (int i = 0; i < 20; i++)
        one_locker(&crowd.mutexes[i]);
    for (int i = 0; i < 7; i++) {
        pthread_mutex_init(&pair[0], NULL);
        (i % 2 ? another_locker : one_locker)(&pair[0]);
        pthread_mutex_destroy(&pair[0]);
    }
    one_locker(&pair[1]);
    another_locker(&pair[1]);
    free(pair);
    contends();
}

static void *spinner(void *unused) {
    TKS_SCOPE("spin");
    for (struct timespec used = {0}; used.tv_nsec < 50000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void share_a_processor(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t first = start(spinner, NULL);
    pthread_join(start(spinner, NULL), NULL);
    pthread_join(first, NULL);
}

static const Scenario scenarios[] = {
    SCENARIO(threads),
    SCENARIO(churn),
    SCENARIO(slow_churn),
    SCENARIO(early_and_late),
    SCENARIO(signals),
    SCENARIO(long_jumps),
    SCENARIO(few_spans),
    SCENARIO(forks),
    SCENARIO(orphan),
    SCENARIO(plugins),
    SCENARIO(dies),
    SCENARIO(interrupted),
    SCENARIO(starves_collector),
    SCENARIO(overflows_switches),
    SCENARIO(floods),
    SCENARIO(texts),
    SCENARIO(kills_collector),
    SCENARIO(silence),
    SCENARIO(contends),
    SCENARIO(unnamed_mutexes),
    SCENARIO(share_a_processor),
    SCENARIO(become_few_spans),
};

int main(int argc, char **argv) {
    self = argv[0];
    argument = argv[argc - 1];
    return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv);
}
