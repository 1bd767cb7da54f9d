/* Finds where things went wrong, with no instance to go by: at the end, a reset or a counted miss.
 */
#include "analyse/explain/moment.h"
#include "base/error.h"
#include "base/per_id.h"

/* The kernel wakes a thread to end it, which would hide what it was waiting for. A script that
 * outlasts the process would hide all of that. */
typedef struct {
    bool is_blocked, has_exited;
    Ending before_wake, before_exit;
} ThreadEnd;

/* False if the event is more than a thread's switch. */
static bool follow_thread(ThreadEnd *thread, const Event *event, int64_t before) {
    if (event->kind == EVENT_SWITCH && thread->is_blocked)
        thread->before_wake = (Ending){before, event->time, false};
    if (event->kind == EVENT_EXIT)
        thread->before_exit = (Ending){before, event->time, false};
    thread->is_blocked = event->kind == EVENT_BLOCK;
    thread->has_exited = event->kind == EVENT_EXIT;
    return thread->is_blocked || thread->has_exited || event->kind == EVENT_SWITCH;
}

static Ending before_dying(const GArray *threads, Ending end, int64_t last_deed) {
    int64_t earliest = end.time - DYING_NS;
    for (guint i = 0; i < threads->len; i++) {
        const ThreadEnd *thread = &g_array_index(threads, ThreadEnd, i);
        Ending last =
            thread->before_wake.events >= last_deed && thread->before_wake.time >= earliest
                ? thread->before_wake
                : thread->before_exit;
        if (thread->has_exited && last.events && last.events >= last_deed &&
            last.events < end.events && last.time >= earliest)
            end = last;
    }
    return end;
}

/* Gaps and exits make the machine forget, so those that come last are left out. */
static Ending find_ending(Trace *trace) {
    g_autoptr(GArray) threads = per_id_new(ThreadEnd);
    Ending end = {0};
    Ending reset = {0};
    int64_t seen = 0, last_deed = 0;
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; event++, seen++) {
            if (!trace->catalog->lanes[event->lane].context ||
                !follow_thread(per_id(threads, ThreadEnd, event->lane), event, seen))
                last_deed = seen + 1;
            if (event->kind == EVENT_LOST && event->detail == LOSS_RESET)
                reset = (Ending){end.events, end.time, true};
            else if (event->kind != EVENT_LOST && event->kind != EVENT_EXIT)
                end = (Ending){seen + 1, event->time, false};
        }
    }
    return reset.events ? reset : before_dying(threads, end, last_deed);
}

Document *explain_ending(Trace *trace, GError **error) {
    Ending ending = find_ending(trace);
    if (!ending.events)
        error_set(error, "nothing to explain: the trace has no events");
    return ending.events ? explain_moment(trace, &(Topic){0}, ending, error) : NULL;
}

Document *explain_unseen_miss(Trace *trace, const Topic *topic, GError **error) {
    Ending ending = {.time = topic->whole_run.unseen_miss_at};
    if (!trace_seek(trace, TRACE_START, error))
        return NULL;
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events)) && events->time <= ending.time;)
        for (const Event *event = events; event < events + count; event++)
            ending.events += event->time < ending.time ||
                             (event->time == ending.time && event->kind != EVENT_LOST);
    return explain_moment(trace, topic, ending, error);
}
