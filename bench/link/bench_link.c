/* What a link costs in bytes and instructions, and how fast `capture` takes a stream in. With
 * --counts it leaves out the timing, and fails if a target is missed. */
#include "read/open.h"
#include "support/bench.h"
#include "support/qemu.h"

#include <glib/gstdio.h>

#define TICKS_PER_INSTRUCTION 3.2
#define NS_PER_TICK 40
#define CAPTURE_BYTES 100e6

static double printed(const char *text, const char *name) {
    return g_ascii_strtod(strstr(text, name) + strlen(name), NULL);
}

static size_t varint_size(uint64_t value) {
    return (g_bit_storage(value) + 6) / 7;
}

/* The same events as SystemView packets: an id, any fields, then the ticks since the one before.
 * It is given the best of it: task ids of one byte, and no names, framing or checksums. */
static double systemview_size(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open((const char *[]){path, NULL}, NULL, &error);
    bench_check(error);
    size_t size = 0;
    int64_t before = 0;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; event++) {
            bool is_idle = event->kind == EVENT_SWITCH &&
                           trace->catalog->contexts[event->id].kind == CONTEXT_IDLE;
            size_t fields = event->kind == EVENT_BLOCK                 ? 2
                            : event->kind == EVENT_ISR_EXIT || is_idle ? 0
                                                                       : 1;
            size += 1 + fields + varint_size((uint64_t)(event->time - before) / NS_PER_TICK);
            before = event->time;
        }
    }
    return (double)size;
}

static bool count_traffic(const char *name, const char *title) {
    bench_heading(title);
    g_autofree char *text = qemu_run("mps2-an385", name);
    const char *path = scratch_path("traffic.stream");
    g_autoptr(Json) report = TOOL_JSON("report", path);
    double events = printed(text, "events=");
    double bytes = bench_file_size(path);
    bool is_met = bench_figure("events missing from the stream",
                               events - json_number(report, "events"), "", AT_MOST, 0);
    is_met &=
        bench_figure("on the link, with framing and names", bytes / events, "B/event", AT_MOST, 3);
    is_met &= bench_figure("against SystemView's encoding", bytes / systemview_size(path), "x",
                           AT_MOST, 0.99);
    is_met &=
        bench_figure("record plus drain", printed(text, "ticks=") / TICKS_PER_INSTRUCTION / events,
                     "instructions", AT_MOST, 45);
    bench_figure("a drain with nothing to send", printed(text, "idle=") / TICKS_PER_INSTRUCTION,
                 "instructions", NO_TARGET, 0);
    return is_met;
}

/* The stream again and again, as from a target that keeps being reset. */
static void time_capture(void) {
    g_autoptr(GError) error = NULL;
    g_autofree char *once = NULL;
    size_t size;
    g_file_get_contents(scratch_path("traffic.stream"), &once, &size, &error);
    bench_check(error);
    g_autoptr(GString) bytes = g_string_new(NULL);
    while ((double)bytes->len < CAPTURE_BYTES)
        g_string_append_len(bytes, once, (gssize)size);
    const char *input = scratch_file("long.stream", bytes->str, (gssize)bytes->len);
    double megabytes = (double)bytes->len / 1e6;
    g_string_free(g_steal_pointer(&bytes), true);
    Cost cost = bench_program(
        3, 0,
        (const char *const[]){"sh", "-c", "cat \"$1\" | \"$0\" capture - -o \"$2\" 2>/dev/null",
                              TOOL_PATH, input, scratch_path("long.tks"), NULL});
    bench_figure("capture from a pipe to a .tks file", megabytes / cost.seconds, "MB/s", AT_LEAST,
                 50);
}

int main(int count, char **words) {
    bool only_counts = count > 1 && g_str_equal(words[1], "--counts");
    bool is_met =
        count_traffic("link-irregular", "Link: 1 kHz, random tasks and times (the worst case)");
    is_met &= count_traffic("link-small-calls", "Link: the same, 256 bytes a call");
    is_met &= count_traffic("link-periodic", "Link: 1 kHz, periodic tasks with jitter");
    if (only_counts)
        return !is_met;
    time_capture();
    return 0;
}
