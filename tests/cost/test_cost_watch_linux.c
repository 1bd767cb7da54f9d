/* What is particular to Linux in the stopwatch. The rest is in firmware/test_firmware_stopwatch.c.
 */
#define TKS_STOPWATCH 1
#include "support/test.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tickscope.h>
#include <unistd.h>

static void append(void *text, const char *piece, G_GNUC_UNUSED size_t size) {
    g_string_append(text, piece);
}

static int policy(void) {
    int policy;
    struct sched_param parameters;
    pthread_getschedparam(pthread_self(), &policy, &parameters);
    return policy;
}

static void *on_another_thread(void *unused) {
    TKS_SCOPE("elsewhere");
    return unused;
}

TEST(a_root_has_its_own_thread_and_the_true_clock) {
    g_autoptr(GString) text = g_string_new(NULL);
    tks_watch_node nodes[4];
    int64_t before = g_get_monotonic_time();
    TKS_WATCH(root, .name = "root", .nodes = nodes, .node_count = 4, .write = append,
              .context = text);
    {
        TKS_SCOPE("nap");
        g_thread_join(g_thread_new("other", on_another_thread, NULL));
        g_usleep(20000);
    }
    tks_watch_stop(&root);
    assert_in_range(tks_watch_total(&root), 19900000, (g_get_monotonic_time() - before) * 1001);
    assert_contains(text->str, "\n  nap ");
    assert_null(strstr(text->str, "elsewhere"));
}

TEST(high_priority_is_had_or_said_to_be_refused) {
    g_autoptr(GString) text = g_string_new(NULL);
    int before = policy();
    TKS_WATCH(watch, .options = TKS_WATCH_HIGH_PRIORITY, .write = append, .context = text);
    bool is_high = policy() == SCHED_FIFO || policy() == SCHED_RR;
    tks_watch_stop(&watch);
    assert_int_equal(strstr(text->str, "High priority was refused") == NULL, is_high);
    assert_int_equal(policy(), before);
}

/* A sanitizer's own memory would fault too. */
static __attribute__((no_sanitize("address"))) void *count_faults(void *count) {
    size_t size = 300 * (size_t)getpagesize();
    volatile char *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    TKS_WATCH(watch, .options = TKS_WATCH_SILENT);
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        pages[at] = 1;
    tks_watch_stop(&watch);
    tks_watch_count(&watch, 0, count);
    munmap((void *)pages, size);
    return NULL;
}

TEST(each_thread_and_process_counts_its_own_faults) {
    tks_count count;
    tks_counter_use("page-faults");
    count_faults(&count);
    if (count.state == TKS_MISSING)
        skip();
    assert_in_range(count.value, 300, 303);
    g_thread_join(g_thread_new("other", count_faults, &count));
    assert_in_range(count.value, 300, 303);
    int status;
    pid_t child = fork();
    if (child == 0) {
        count_faults(&count);
        _exit(count.value < 300 || count.value > 303);
    }
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_root_has_its_own_thread_and_the_true_clock),
        cmocka_unit_test(high_priority_is_had_or_said_to_be_refused),
        cmocka_unit_test(each_thread_and_process_counts_its_own_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
