/* Why: the parts that grew the most, each as a sentence, and named where the pattern has a name. */
#include "analyse/explain/story.h"

enum {
    DRIFT_DIVISOR = 8,      /* of a period */
    MINOR_DIVISOR = 5,      /* a cause has at least this share of the first one's weight */
    STORM_ENTRIES = 8,      /* at least */
    STORM_RATE_FACTOR = 3,  /* over the rate in a typical instance */
    SHORT_WAIT_NS = 200000, /* a few times Linux's timer slack */
    STARVED_FACTOR = 10     /* of a typical response, where there is no deadline */
};

static const Part *parent_of(const Story *story, const Part *part) {
    return part->key.parent ? account_part(story->account, part->key.parent) : NULL;
}

static const Part *root_of(const Story *story, const Part *part) {
    while (part->key.parent)
        part = parent_of(story, part);
    return part;
}

static bool is_thread(const Story *story, const Part *part) {
    return story->catalog->contexts[part->context].kind == CONTEXT_THREAD;
}

static const char *phrase_usually(const Story *story, const Part *part) {
    if (!story->is_unusual)
        return "";
    if (!part->typical_ns)
        return " (typically none)";
    return phrase(story, " (typically %s)", phrase_time(story, part->typical_ns));
}

static const char *phrase_in_span(const Story *story, Id label) {
    return label ? phrase(story, " in %s", phrase_span(story, label)) : "";
}

/* Where a task or interrupt that got in the way spent the time. */
static const char *phrase_rival_at_work(const Story *story, const Part *part) {
    const Part *work = story_largest_child(story, part);
    if (!work || !work->key.by || work->ns < part->ns - work->ns)
        return "";
    return phrase(story, ", %sin %s", work->ns < part->ns - part->ns / 10 ? "mostly " : "",
                  phrase_span(story, work->site));
}

static const char *phrase_rival(const Story *story, const Part *part) {
    if (!part->key.by)
        return "a thread outside the trace";
    return phrase_context(story, part->key.by, part->other_priority);
}

/* "mutex bus, held by logger (priority 1)" */
static const char *phrase_awaited(const Story *story, const Part *part) {
    const char *object = phrase_object(story, part->key.by);
    const char *holder = phrase_context(story, part->key.holder, part->other_priority);
    bool is_handler = story->catalog->contexts[part->key.holder].kind == CONTEXT_ISR;
    if (part->key.nuance == NUANCE_PENDING)
        return part->key.holder ? phrase(story, "its interrupt while %s ran", holder)
                                : "its interrupt";
    if (part->key.nuance == NUANCE_HOP && part->key.holder)
        return holder;
    if (!part->key.holder)
        return part->key.by ? object : "something that the trace does not name";
    if (!part->key.by)
        return phrase(story, "a wake-up from %s%s", is_handler ? "interrupt " : "", holder);
    if (story_is_join(story, part))
        return phrase(story, "the exit of %s", holder);
    if (story_is_read_write_lock(story, part))
        return phrase(story, "%s, to be released by %s", object, holder);
    if (story_is_lock(story, part))
        return phrase(story, "%s, held by %s", object, holder);
    return phrase(story, "%s, to be signalled by %s%s", object, is_handler ? "interrupt " : "",
                  holder);
}

/* From the instance's own wait down to this one. */
static const char *phrase_chain(const Story *story, const Part *blocking) {
    const Part *waiter = parent_of(story, blocking);
    if (!waiter)
        return phrase_awaited(story, blocking);
    return phrase(story, "%s, which was waiting for %s", phrase_chain(story, waiter),
                  phrase_awaited(story, blocking));
}

static const char *phrase_holder_at_work(const Story *story, const Part *longest) {
    int64_t ns = 0;
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        ns += part->key.parent == longest->key.parent && part->key.kind == PART_OWN ? part->ns : 0;
    }
    const char *where = phrase_in_span(story, longest->site);
    if (*where && longest->ns < ns - ns / 10)
        where = phrase(story, ", %s of it%s", phrase_time(story, longest->ns), where);
    return phrase(story, "which ran for %s%s", phrase_time(story, ns), where);
}

/* Who had the core for most of an overdue wake-up, or null. */
static const char *phrase_meanwhile(const Story *story, const Part *wait) {
    const Part *most = story_largest_child(story, wait);
    int64_t ns = 0;
    for (guint i = 0; most && most->key.nuance == NUANCE_MEANWHILE && i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        ns += part->key.parent == most->key.parent && part->context == most->context ? part->ns : 0;
    }
    if (!ns || ns < wait->ns / 4 * 3)
        return NULL;
    return phrase(story, "%s had the processor%s%s",
                  phrase_context(story, most->context, most->priority),
                  most->site && most->ns >= ns - most->ns ? "," : "",
                  phrase_in_span(story, most->ns >= ns - most->ns ? most->site : 0));
}

static Cause tell_late_wake(const Story *story, const char *wait, const char *meanwhile) {
    return (Cause){
        "late_wake", phrase(story, "%s after it was due, while %s.", wait, meanwhile),
        "If that held its wake-up back, look there for masked interrupts or a locked scheduler."};
}

/* What the last holder in a chain was doing. */
static const char *phrase_holdup(const Story *story, const Part *part) {
    const char *time = phrase_time(story, part->ns);
    switch (part->key.kind) {
    case PART_OWN:
        return phrase_holder_at_work(story, part);
    case PART_INTERRUPT:
        return phrase(story, "which lost %s to interrupt %s", time, phrase_rival(story, part));
    case PART_PREEMPTION:
        return phrase(story, "which could not run for %s because %s had the processor%s", time,
                      phrase_rival(story, part), phrase_rival_at_work(story, part));
    case PART_SLEEP:
        return phrase(story, "which slept for %s%s", time, phrase_in_span(story, part->site));
    case PART_SCHEDULER:
        return phrase(story, "which waited %s for %s", time,
                      is_thread(story, part) ? "a processor" : "the scheduler");
    default:
        return part->key.nuance == NUANCE_GONE
                   ? "which had exited"
                   : phrase(story, "of which the trace tells nothing for %s", time);
    }
}

typedef bool PartTest(const Story *story, const Part *part);

static const Part *largest_beneath(const Story *story, const Part *root, PartTest *test) {
    const Part *largest = NULL;
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        if (part->ns > (largest ? largest->ns : 0) && root_of(story, part) == root &&
            test(story, part))
            largest = part;
    }
    return largest;
}

static bool is_deadlock(G_GNUC_UNUSED const Story *story, const Part *part) {
    return part->key.nuance == NUANCE_DEADLOCK;
}

/* A task that is less urgent than the instance keeps the one that it waits for from running. */
static bool is_inversion(const Story *story, const Part *part) {
    return part->key.kind == PART_PREEMPTION && part->key.parent &&
           story_is_less_urgent(story, part->other_priority, root_of(story, part)->priority);
}

static int64_t inverted_ns(const Story *story, const Part *root) {
    int64_t ns = 0;
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        ns += root_of(story, part) == root && is_inversion(story, part) ? part->ns : 0;
    }
    return ns;
}

static const char *advise_on_inversion(const Story *story, const Part *inversion) {
    const Part *wait = parent_of(story, inversion);
    const char *holder = phrase_name(story, wait->key.holder);
    const char *object = phrase_object(story, wait->key.by);
    const Part *outer = parent_of(story, wait);
    if (outer && story_is_lock(story, outer) && story_is_lock(story, wait))
        return phrase(story,
                      "The priority did not pass along the chain to %s, as in many kernels it does "
                      "not. Give %s a ceiling, or have %s not wait for it while holding %s.",
                      holder, object, phrase_name(story, wait->context),
                      phrase_object(story, outer->key.by));
    if (story->catalog->objects[wait->key.by].kind == OBJECT_MUTEX)
        return phrase(story,
                      "The holder did not inherit the waiter's priority: give %s priority "
                      "inheritance or a ceiling.",
                      object);
    return phrase(story,
                  "Only a mutex lends its waiter's priority. If %s is a lock, make it a "
                  "mutex; if not, raise the priority of %s.",
                  *object ? object : "this", holder);
}

/* A job that is timed from its period, and that even typically waits well past being due. */
static const char *advise_on_drift(const Story *story, const Part *part) {
    const Instance *instance = story->instance;
    if (!instance->is_implied || part->first_at >= instance->begin ||
        part->typical_ns <= instance->contract.period / DRIFT_DIVISOR)
        return NULL;
    return "It is usually late to wake. A loop that sleeps for a period after its work falls ever "
           "further behind: sleep until a fixed time instead.";
}

static const char *advise_on_unnamed_wait(const Story *story, const Part *part) {
    if (advise_on_drift(story, part))
        return advise_on_drift(story, part);
    if (!is_thread(story, part) || !story->is_unusual)
        return NULL;
    const char *hint =
        catalog_fact(story->catalog, FACT_LOCKS)
            ? "The trace has locks, joins and sleeps, so look for input or output, a page fault "
              "or a bare futex."
            : "If that was for a lock, a semaphore, a join or a sleep, 'tickscope record --locks' "
              "tells which, and who ended it.";
    return phrase(story,
                  "%s It may also be a wait for a processor: the kernel does not tell when a "
                  "thread is woken.",
                  hint);
}

static Cause tell_blocking(const Story *story, const Part *part) {
    const char *time = phrase_time(story, part->ns);
    const char *where = phrase_in_span(story, part->site);
    const char *task = part->context ? phrase_context(story, part->context, part->priority) : "it";
    const Part *deadlock = largest_beneath(story, part, is_deadlock);
    const Part *inversion = largest_beneath(story, part, is_inversion);
    if (deadlock)
        return (Cause){"deadlock",
                       phrase(story, "Deadlock: %s waited %s%s for %s.", task, time, where,
                              phrase_chain(story, deadlock)),
                       "Take these locks in the same order everywhere."};
    if (inversion && inverted_ns(story, part) > (part->ns - 1) / MINOR_DIVISOR)
        return (Cause){"priority_inversion",
                       phrase(story, "Priority inversion: %s waited %s for %s, %s.", task, time,
                              phrase_chain(story, parent_of(story, inversion)),
                              phrase_holdup(story, inversion)),
                       advise_on_inversion(story, inversion)};
    if (part->key.nuance == NUANCE_PENDING || part->key.nuance == NUANCE_SUSPENDED)
        return (Cause){"blocking",
                       phrase(story, "For %s%s it was %s.", time, phrase_usually(story, part),
                              phrase_part(story, part)),
                       NULL};
    const char *meanwhile = phrase_meanwhile(story, part);
    if (meanwhile)
        return tell_late_wake(story,
                              phrase(story, "It waited for %s, for %s%s",
                                     phrase_awaited(story, part), time,
                                     phrase_usually(story, part)),
                              meanwhile);
    const Part *wait = part;
    const Part *next = story_largest_child(story, wait);
    for (; next && next->key.kind == PART_BLOCKING; next = story_largest_child(story, wait))
        wait = next;
    next = next && next->key.nuance != NUANCE_MEANWHILE ? next : NULL;
    if (!part->key.by && !part->key.holder)
        return (Cause){
            "blocking",
            phrase(story, "It was blocked for %s%s%s.", time, phrase_usually(story, part), where),
            advise_on_unnamed_wait(story, part)};
    return (Cause){"blocking",
                   phrase(story, "It %s %s%s%s for %s%s%s.",
                          part->key.nuance == NUANCE_SPIN ? "spun" : "waited", time,
                          phrase_usually(story, part), where, phrase_chain(story, wait),
                          next ? ", " : "", next ? phrase_holdup(story, next) : ""),
                   NULL};
}

static bool is_storm(const Story *story, const Part *part) {
    double rate = (double)part->count / (double)instance_response(story->instance);
    if (part->count < STORM_ENTRIES || !story->is_unusual)
        return part->count >= STORM_ENTRIES && part->ns > instance_response(story->instance) / 2;
    return rate * (double)instance_response(&story->account->typical) >=
               STORM_RATE_FACTOR * (double)part->typical_count ||
           (part->ns > instance_response(story->instance) / 2 &&
            part->count >= STORM_RATE_FACTOR * part->typical_count);
}

static Cause tell_interrupt(const Story *story, const Part *part) {
    const char *name = phrase_rival(story, part);
    const char *time = phrase_time(story, part->ns);
    if (is_storm(story, part))
        return (Cause){
            "interrupt_storm",
            phrase(story, "Interrupt storm: %s fired %s times%s and took %s.", name,
                   units_count(part->count).text,
                   story->account->has_typical
                       ? phrase(story, " (typically %s)", units_count(part->typical_count).text)
                       : "",
                   time),
            NULL};
    return (Cause){
        "interrupt",
        phrase(story, "Interrupt %s took %s%s%s%s.", name, time, phrase_usually(story, part),
               part->count > 1 ? phrase(story, " over %s entries", units_count(part->count).text)
                               : "",
               phrase_rival_at_work(story, part)),
        NULL};
}

/* Preemption is most of the response, and by itself outlasts a period. */
static bool is_starved(const Story *story) {
    const Contract *contract = &story->instance->contract;
    int64_t ns = 0;
    for (guint i = 0; i < story->order->len; i++) {
        const Part *part = story_part(story, i);
        ns += !part->key.parent && part->key.kind == PART_PREEMPTION ? part->ns : 0;
    }
    if (ns < instance_response(story->instance) / 4 * 3)
        return false;
    if (contract->deadline)
        return ns >= MAX(contract->period, contract->deadline);
    const Instance *typical = &story->account->typical;
    double between = ABS((double)story->instance->number - (double)typical->number);
    return story->account->has_typical && ns / STARVED_FACTOR >= instance_response(typical) &&
           (double)ns * MAX(between, 1) >= (double)ABS(story->instance->release - typical->release);
}

static Cause tell_preemption(const Story *story, const Part *part, bool is_first) {
    const char *rival = phrase_rival(story, part);
    const char *name = phrase_name(story, part->key.by);
    const char *time = phrase_time(story, part->ns);
    const char *advice = NULL;
    if (story_is_less_urgent(story, part->other_priority, part->priority))
        advice = phrase(story,
                        "%s is the less urgent, so it could not be preempted: look for a critical "
                        "section, a locked scheduler or cooperative scheduling.",
                        name);
    else if (part->priority != PRIORITY_UNKNOWN && part->priority == part->other_priority)
        advice = phrase(story, "It has the same priority as %s, so the two take turns.", name);
    if (is_first && is_starved(story))
        return (Cause){"starvation",
                       phrase(story,
                              "Starvation: %s was ready, but %s kept the processor for %s%s.",
                              phrase_context(story, part->context, part->priority), rival, time,
                              phrase_rival_at_work(story, part)),
                       advice};
    return (Cause){"preemption",
                   phrase(story, "It lost %s%s to preemption by %s%s.", time,
                          phrase_usually(story, part), rival, phrase_rival_at_work(story, part)),
                   advice};
}

static const char *advise_on_work(const Story *story, const Part *part) {
    if (story->account->is_unscheduled)
        return "This trace does not tell when the thread was off the processor, so any such time "
               "counts as own work.";
    if (!part->key.by && story->is_unusual && !story->account->samples->len)
        return "Put spans in that code to see which part was slow.";
    return NULL;
}

/* ", over 150 sleeps", where it is their number that has grown. */
static const char *phrase_repeats(const Story *story, const Part *part, const char *what) {
    if (part->count <= 1 || part->count <= part->typical_count * 3 / 2)
        return "";
    return phrase(story, ", over %s %s%s", units_count(part->count).text, what,
                  part->typical_count
                      ? phrase(story, " where %s is typical", units_count(part->typical_count).text)
                      : "");
}

static Cause tell_own(const Story *story, const Part *part) {
    const char *time =
        phrase(story, "%s%s", phrase_time(story, part->ns), phrase_usually(story, part));
    const char *task = phrase_name(story, part->context);
    const char *where = phrase_in_span(story, part->site);
    if (part->key.nuance == NUANCE_EARLIER_JOB)
        return (Cause){"backlog",
                       phrase(story, "It could not start while %s finished the job before, for %s.",
                              task, time),
                       NULL};
    if (part->key.nuance == NUANCE_BEFORE_BEGIN && story->account->is_unscheduled && !part->key.by)
        return (Cause){"late_start", phrase(story, "Its start was delayed by %s.", time),
                       advise_on_work(story, part)};
    if (part->key.nuance == NUANCE_BEFORE_BEGIN)
        return (Cause){"late_start",
                       phrase(story, "It started late: %s first ran for %s%s.", task, time, where),
                       NULL};
    const char *calls = part->key.by ? phrase_repeats(story, part, "calls") : "";
    if (!part->key.by && story_has_own_spans(story))
        where = " outside spans";
    return (Cause){"own_work", phrase(story, "Its own work%s took %s%s.", where, time, calls),
                   advise_on_work(story, part)};
}

/* A thread's sleeps or wake-ups, where their number matters and not the length of any one. */
static bool is_many_and_short(const Story *story, const Part *part) {
    return is_thread(story, part) && part->count > 1 && part->ns / part->count <= SHORT_WAIT_NS;
}

static const char *advise_on_short_sleeps(const Story *story, const Part *part) {
    if (!is_many_and_short(story, part))
        return NULL;
    return "Linux lets each sleep run over by the thread's timer slack: 50 us by default, and none "
           "for a real-time thread.";
}

static Cause tell_sleep(const Story *story, const Part *part) {
    const char *time =
        phrase(story, "%s%s", phrase_time(story, part->ns), phrase_usually(story, part));
    if (part->first_at >= story->instance->begin)
        return (Cause){"sleep",
                       phrase(story, "It slept for %s%s%s.", time,
                              phrase_in_span(story, part->site),
                              phrase_repeats(story, part, "sleeps")),
                       advise_on_short_sleeps(story, part)};
    const char *wait = phrase(story, "It was still asleep for %s", time);
    const char *meanwhile = phrase_meanwhile(story, part);
    if (meanwhile)
        return tell_late_wake(story, wait, meanwhile);
    const char *advice = advise_on_drift(story, part);
    if (!advice && is_thread(story, part))
        advice = "The trace does not tell when a thread is woken, so this includes its wait for a "
                 "processor.";
    return (Cause){"sleep", phrase(story, "%s after it was due.", wait), advice};
}

static Cause tell_scheduler(const Story *story, const Part *part) {
    const char *time =
        phrase(story, "%s%s", phrase_time(story, part->ns), phrase_usually(story, part));
    if (part->key.nuance == NUANCE_LEFT_IDLE)
        return (Cause){"scheduler",
                       phrase(story, "It was switched out for %s while its core was idle.", time),
                       "It had probably blocked, which this trace does not record."};
    if (part->key.nuance == NUANCE_IDLE)
        return (Cause){"scheduler",
                       phrase(story, "It was ready for %s while its core stayed idle.", time),
                       "Look for a slow wake from sleep, or an interrupt that wakes a task and "
                       "does not yield."};
    if (is_many_and_short(story, part))
        return (Cause){"scheduler",
                       phrase(story, "Waking up took %s: %s for each of %s wake-ups.", time,
                              phrase_time(story, part->ns / part->count),
                              units_count(part->count).text),
                       NULL};
    if (is_thread(story, part))
        return (Cause){"scheduler",
                       phrase(story, "Once due to wake, it waited %s for a processor.", time),
                       NULL};
    return (Cause){"scheduler", phrase(story, "It was ready for %s while the scheduler ran.", time),
                   NULL};
}

static Cause tell(const Story *story, const Part *part, bool is_first) {
    static const char *const ignorances[] = {
        [NUANCE_NONE] = "events are missing, so the cause may lie there",
        [NUANCE_GONE] = "its task no longer existed",
        [NUANCE_UNTOLD] = "the trace does not say what held it up"};
    const char *time = phrase_time(story, part->ns);
    switch (part->key.kind) {
    case PART_OWN:
        return tell_own(story, part);
    case PART_INTERRUPT:
        return tell_interrupt(story, part);
    case PART_PREEMPTION:
        return tell_preemption(story, part, is_first);
    case PART_BLOCKING:
        return tell_blocking(story, part);
    case PART_SLEEP:
        return tell_sleep(story, part);
    case PART_SCHEDULER:
        return tell_scheduler(story, part);
    default:
        return (Cause){"unknown", phrase(story, "For %s %s.", time, ignorances[part->key.nuance]),
                       NULL};
    }
}

/* A trace does not say what a wait for an engine is for, and a spin looks like work. So the sign
 * is an engine's span that grew by about as much as the instance did. */
static size_t tell_engine(const Story *story, Cause *cause) {
    const Part *span = &story->account->engine_growth;
    if (!story->is_unusual || !span->site ||
        story_weight(story, span) < story_weight(story, &story->total) / 2)
        return 0;
    *cause = (Cause){"engine",
                     phrase(story, "Meanwhile %s ran for %s%s.", phrase_span(story, span->site),
                            phrase_time(story, span->ns), phrase_usually(story, span)),
                     NULL};
    return 1;
}

size_t story_causes(const Story *story, Cause causes[CAUSE_LIMIT]) {
    size_t engines = tell_engine(story, causes);
    size_t count = engines;
    int64_t left = story_weight(story, &story->total);
    int64_t whole = left;
    int64_t least = 0;
    for (guint i = 0; i < story->order->len && count < CAUSE_LIMIT; i++) {
        const Part *part = story_part(story, i);
        if (part->key.parent || !part->ns)
            continue;
        if (count > engines &&
            (story_weight(story, part) <= least || left <= whole / MINOR_DIVISOR))
            break;
        least = count > engines ? least : story_weight(story, part) / MINOR_DIVISOR;
        left -= story_weight(story, part);
        causes[count] = tell(story, part, !count);
        count++;
    }
    return count;
}
