/* The kernel's counters, by perf events. Each thread opens its own when it first reads one. They
 * count user code alone, which needs no privilege. */
#include "../../cost/registry.h"
#include "session.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define CACHE_READS(cache, result) \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static const struct {
    const char *name;
    uint32_t type, config;
} events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"frontend-stalls", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"backend-stalls", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"l1d-loads", PERF_TYPE_HW_CACHE, CACHE_READS(L1D, ACCESS)},
    {"l1d-load-misses", PERF_TYPE_HW_CACHE, CACHE_READS(L1D, MISS)},
    {"l1i-load-misses", PERF_TYPE_HW_CACHE, CACHE_READS(L1I, MISS)},
    {"dtlb-loads", PERF_TYPE_HW_CACHE, CACHE_READS(DTLB, ACCESS)},
    {"dtlb-load-misses", PERF_TYPE_HW_CACHE, CACHE_READS(DTLB, MISS)},
    {"itlb-load-misses", PERF_TYPE_HW_CACHE, CACHE_READS(ITLB, MISS)},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
};
#define EVENTS (sizeof events / sizeof *events)

typedef struct {
    bool is_tried;
    int file;
    struct perf_event_mmap_page *page; /* null unless it can be read without a system call */
} open_event;

static TKS_THREAD_LOCAL open_event *own_events;
static pthread_key_t closer;
static bool has_closer;

static void unmap_page(open_event *event) {
    if (event->page)
        munmap(event->page, (size_t)getpagesize());
    event->page = NULL;
}

/* Counters do not pass to a child process, and neither do their pages. */
static void close_files(void) {
    if (!own_events)
        return;
    for (size_t i = 0; i < EVENTS; i++)
        if (own_events[i].is_tried && own_events[i].file >= 0)
            close(own_events[i].file);
    munmap(own_events, EVENTS * sizeof *own_events);
    own_events = NULL;
}

static void at_thread_exit(void *unused) {
    (void)unused;
    for (size_t i = 0; own_events && i < EVENTS; i++)
        unmap_page(&own_events[i]);
    close_files();
}

/* A library that is unloaded must not be called when a thread ends. */
__attribute__((destructor)) static void at_unload(void) {
    if (has_closer)
        pthread_key_delete(closer);
}

static void open_for_thread(size_t index, open_event *event) {
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = events[index].type,
                                         .config = events[index].config,
                                         .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    event->is_tried = true;
    event->file = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event->file < 0 || !TKS_HAS_CYCLES || attributes.type == PERF_TYPE_SOFTWARE)
        return;
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event->file, 0);
    event->page = page == MAP_FAILED ? NULL : page;
    if (event->page && !event->page->cap_user_rdpmc)
        unmap_page(event);
}

static const open_event *event_of_thread(size_t index) {
    if (own_events && own_events[index].is_tried)
        return &own_events[index];
    tks_shelter shelter = tks_shelter_enter();
    if (!own_events) {
        void *table = mmap(NULL, EVENTS * sizeof *own_events, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        own_events = table == MAP_FAILED ? NULL : table;
        pthread_setspecific(closer, own_events);
    }
    if (own_events)
        open_for_thread(index, &own_events[index]);
    tks_shelter_leave(&shelter);
    return own_events ? &own_events[index] : NULL;
}

/* The protocol is that of <linux/perf_event.h>. False while the event is off the processor. */
static bool read_in_user_space(const volatile struct perf_event_mmap_page *page,
                               tks_reading *reading) {
#ifdef __x86_64__
    uint32_t version;
    do {
        version = page->lock;
        uint32_t index = page->index;
        if (index == 0 || !page->cap_user_rdpmc)
            return false;
        unsigned unused_bits = 64U - page->pmc_width;
        int64_t raw = (int64_t)(__builtin_ia32_rdpmc((int)index - 1) << unused_bits) >> unused_bits;
        reading->value = (uint64_t)page->offset + (uint64_t)raw;
        reading->absent = (uint32_t)(page->time_enabled - page->time_running);
    } while (page->lock != version);
    return true;
#else
    return (void)page, (void)reading, false;
#endif
}

static bool read_event(const tks_counter_source *source, tks_reading *reading) {
    const open_event *event = event_of_thread(source->context);
    if (!event || event->file < 0)
        return false;
    if (event->page && read_in_user_space(event->page, reading))
        return true;
    struct {
        uint64_t value, enabled, running;
    } answer;
    if (syscall(SYS_read, event->file, &answer, sizeof answer) != sizeof answer)
        return false;
    reading->value = answer.value;
    reading->absent = (uint32_t)(answer.enabled - answer.running);
    return true;
}

/* Switches happen in the kernel, so perf's counter of them stays at 0 for an unprivileged user. */
static bool read_switches(const tks_counter_source *source, tks_reading *reading) {
    struct rusage usage;
    (void)source;
    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return false;
    reading->value = (uint64_t)usage.ru_nvcsw + (uint64_t)usage.ru_nivcsw;
    return true;
}

void tks_port_open_counter(tks_counter_source *source) {
    if (!has_closer && pthread_key_create(&closer, at_thread_exit) == 0) {
        has_closer = true;
        pthread_atfork(NULL, NULL, close_files);
    }
    if (strcmp(source->name, "context-switches") == 0)
        source->read = read_switches;
    for (size_t i = 0; has_closer && i < EVENTS; i++) {
        if (strcmp(source->name, events[i].name) == 0) {
            source->read = read_event;
            source->context = i;
        }
    }
}

void tks_counter_use_defaults(void) {
    static const char *const hardware[] = {"cache-references", "cache-misses", "branches",
                                           "branch-misses", NULL};
    static const char *const software[] = {"task-clock", "page-faults", "context-switches", NULL};
    tks_reading cycles;
    tks_counter_read((unsigned)tks_counter_use("cycles"), &cycles);
    tks_counter_use("instructions");
    for (const char *const *name = cycles.is_present ? hardware : software; *name; name++)
        tks_counter_use(*name);
}
