#include "link/record/record.h"

#include "base/error.h"
#include "link/companion.h"
#include "link/record/child.h"
#include "link/record/sampler.h"
#include "link/record/switches.h"

#include <sys/utsname.h>

enum {
    BUSY_POLL_NS = 500000,
    IDLE_POLL_NS = 4000000,
    BUSY_EVENTS = 1024,
    FLUSH_NS = 200000000,
    /* Once the program has ended, the time that its heirs have to show that they record. */
    GRACE_NS = 1000000000
};

typedef struct {
    const RecordOptions *options;
    Output *output;
    TksWriter *writer;
    Roster roster;
    Collector *collector;
    Child child;
    Perf *perf;
    Sampler *sampler;
    Batch batch;
    int64_t kernel_records;
    bool has_kernel_loss;
} Recording;

static void recording_clear(Recording *recording) {
    child_clear(&recording->child);
    perf_free(recording->perf);
    sampler_free(recording->sampler);
    collector_free(recording->collector);
    tks_writer_free(recording->writer);
    output_free(recording->output);
    roster_clear(&recording->roster);
    catalog_free(recording->roster.catalog);
    batch_clear(&recording->batch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* Arguments are left out: they may hold secrets, and traces get passed around. */
static void add_facts(Catalog *catalog, const char *program) {
    struct utsname system;
    uname(&system);
    catalog_set_fact(catalog, "program", program);
    catalog_set_fact(catalog, "system",
                     catalog_printf(catalog, "%s %s %s, %u processors", system.sysname,
                                    system.release, system.machine, g_get_num_processors()));
}

static void add_end(Catalog *catalog, const Child *child, const CollectorCounts *counts) {
    const char *crash = child_crash(child);
    if (crash)
        catalog_set_fact(catalog, FACT_CRASHED, crash);
    else if (child->signal)
        catalog_set_fact(catalog, FACT_KILLED, g_strsignal(child->signal));
    else
        catalog_set_fact(catalog, FACT_EXITED, catalog_printf(catalog, "%d", child->status));
    bool have_others_recorded = counts->least_pid && (counts->least_pid != (uint32_t)child->pid ||
                                                      counts->greatest_pid != counts->least_pid);
    if (child_has_failed(child) && have_others_recorded)
        catalog_set_fact(catalog, FACT_FAILED,
                         catalog_printf(catalog, "exit status %d", child->status));
}

static char **make_environment(const Recording *recording, GError **error) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), TKS_COLLECTOR_VARIABLE,
                                                 collector_address(recording->collector), true);
    if (!recording->options->has_locks)
        return g_steal_pointer(&environment);
    g_autofree char *library = companion_path("libtickscope-locks.so", error);
    if (!library)
        return NULL;
    if (strpbrk(library, " :")) {
        error_set(error, "--locks cannot preload %s: its path has a space or a colon", library);
        return NULL;
    }
    /* A program built with gcc's AddressSanitizer would refuse to start behind another library. */
    g_autofree char *checks = g_strjoin(":", "verify_asan_link_order=0",
                                        g_environ_getenv(environment, "ASAN_OPTIONS"), NULL);
    environment = g_environ_setenv(environment, "ASAN_OPTIONS", checks, true);
    const char *others = g_environ_getenv(environment, "LD_PRELOAD");
    g_autofree char *all = g_strjoin(":", others ? others : library, others ? library : NULL, NULL);
    return g_environ_setenv(g_steal_pointer(&environment), "LD_PRELOAD", all, true);
}

static void watch_scheduler(Recording *recording) {
    g_autoptr(GError) error = NULL;
    const RecordOptions *options = recording->options;
    struct perf_event_attr event = switches_event;
    event.context_switch = options->has_switches;
    if (options->sample_hz) {
        event = sampler_event(event, options->sample_hz);
        recording->sampler = sampler_new(&recording->roster);
    }
    recording->roster.is_watched =
        perf_add(recording->perf, recording->child.pid, event, &error) && options->has_switches;
    if (error)
        options->say("recording no context switches%s (%s); they need "
                     "kernel.perf_event_paranoid at 2 or less",
                     options->sample_hz ? " or samples" : "", error->message);
}

static bool start(Recording *recording, GError **error) {
    const RecordOptions *options = recording->options;
    Catalog *catalog = recording->roster.catalog = catalog_new();
    add_facts(catalog, options->words[0]);
    if (options->has_locks)
        catalog_set_fact(catalog, FACT_LOCKS, "with --locks");
    recording->output = output_open(options->path, error);
    if (!recording->output)
        return false;
    recording->writer = tks_writer_new(recording->output, catalog);
    recording->roster = roster_new(catalog, recording->writer);
    recording->collector = collector_new(options->buffer, &recording->roster, error);
    g_auto(GStrv) environment = recording->collector ? make_environment(recording, error) : NULL;
    if (!environment || !child_prepare(&recording->child, options->words, environment, error))
        return false;
    recording->perf = perf_new();
    if (options->has_switches || options->sample_hz)
        watch_scheduler(recording);
    tks_writer_flush(recording->writer);
    if (recording->output->error)
        return output_commit(recording->output, error);
    /* An earlier trace of that name stays unless the program really starts. */
    return child_release(&recording->child, options->words[0], error);
}

/* Returns the time up to which everything has been taken. */
static int64_t collect(Recording *recording) {
    Moment now = collector_poll(recording->collector);
    const GArray *records = perf_take(recording->perf, now.monotonic_ns);
    for (guint i = 0; i < records->len; i++) {
        const PerfRecord *record = &g_array_index(records, PerfRecord, i);
        int64_t time = now.time - (int64_t)(now.monotonic_ns - record->monotonic_ns);
        bool is_loss = record->type == PERF_RECORD_LOST || record->type == PERF_RING_FULL;
        if (recording->roster.is_watched || is_loss || record->type == PERF_RECORD_EXIT)
            switches_decode(&recording->roster, record, time, &recording->batch);
        if (recording->sampler)
            sampler_decode(recording->sampler, record, time, &recording->batch);
        recording->has_kernel_loss |= is_loss;
    }
    recording->kernel_records += records->len;
    tks_writer_write(recording->writer, recording->batch.events, recording->batch.count);
    batch_empty(&recording->batch);
    return now.time;
}

static void follow(Recording *recording) {
    Child *child = &recording->child;
    const CollectorCounts *counts = collector_counts(recording->collector);
    int64_t flushed = -FLUSH_NS * 9 / 10; /* the first steering of the clock matters most */
    int64_t last_sign_of_life = 0;
    int64_t ended = 0;
    bool has_told = false;
    for (int64_t pause = BUSY_POLL_NS;;) {
        child_wait(child, pause);
        int64_t events = counts->events + recording->kernel_records;
        int64_t now = collect(recording);
        pause = counts->events + recording->kernel_records - events > BUSY_EVENTS
                    ? BUSY_POLL_NS
                    : MIN(2 * pause, IDLE_POLL_NS);
        ended = child->status < 0 ? now : ended;
        last_sign_of_life = counts->threads ? now : MAX(last_sign_of_life, ended);
        if (child->status >= 0 &&
            (!child->has_heirs || child->is_told_to_stop || now - last_sign_of_life > GRACE_NS))
            return;
        if (now - ended > 2 * GRACE_NS && !has_told) {
            recording->options->say("the program has ended, but a process that it started still "
                                    "records; Ctrl-C stops the recording");
            has_told = true;
        }
        if (now - flushed >= FLUSH_NS) {
            collector_tidy(recording->collector);
            roster_flush(&recording->roster);
            flushed = now;
        }
    }
}

bool record_program(const RecordOptions *options, RecordResult *result, GError **error) {
    g_auto(Recording) recording = {.options = options, .child.status = -1};
    bool is_sound = start(&recording, error);
    if (is_sound) {
        output_publish(recording.output, NULL); /* the commit tries again, and tells */
        follow(&recording);
        collector_finish(recording.collector);
        add_end(recording.roster.catalog, &recording.child, collector_counts(recording.collector));
        tks_writer_finish(recording.writer);
        is_sound = output_commit(recording.output, error);
        result->counts = *collector_counts(recording.collector);
        result->crash = child_crash(&recording.child);
        result->has_kernel_loss = recording.has_kernel_loss;
    }
    result->status = recording.child.status;
    return is_sound;
}
