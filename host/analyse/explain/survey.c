#include "analyse/explain/survey.h"

#include "analyse/flow_tracker.h"
#include "base/per_id.h"

enum {
    LARGEST_SAMPLE = 63,
    SMALLEST_SAMPLE = 7,
    STUCK_FACTOR = 2, /* times the longest that finished */
    /* Instances, over all candidates: what they share as a rule, and at most. */
    USUALLY_SAMPLED = 1 << 15,
    SAMPLED_LIMIT = 200000
};

struct Survey {
    const Question *question;
    const Catalog *catalog;
    JobTracker *tracker;
    FlowTracker *flows;
    Id ender, ender_lane;            /* of the asynchronous span that is about to be told */
    GArray *candidates[TOPIC_KINDS]; /* by series, label group or context; frames are with jobs */
    WholeRuns *whole_runs;
    GRand *random;
    size_t samples, sampled;
    bool has_better_topic; /* than spans, interrupts and waits */
};

static bool is_asked_for(const Question *question, const Instance *instance) {
    if (question->has_number)
        return instance->number <= question->number &&
               question->number - instance->number < instance->count;
    return question->has_time && instance->release <= question->time &&
           question->time < instance->end + !instance_response(instance);
}

/* A skipped instance has no story of its own: the one that overran has it. One that the trace cut
 * short says little, unless it was already late or seems stuck. */
static int standing_of(const Instance *instance) {
    if (instance_is_miss(instance))
        return instance->fate == FATE_SKIPPED ? 2 : 3;
    return instance->fate <= FATE_CROSSED || instance->fate == FATE_NO_RELEASE ||
           instance->is_stuck;
}

static bool is_worse(const Instance *instance, int standing, int64_t ns) {
    return standing_of(instance) != standing ? standing_of(instance) > standing
                                             : instance_response(instance) > ns;
}

static G_NO_INLINE void keep(Instance **kept, const Instance *instance) {
    *kept = *kept ? *kept : g_new(Instance, 1);
    **kept = *instance;
}

/* At random steps, so that the sample cannot fall in with a cycle of the system. */
static G_NO_INLINE void add_to_sample(Survey *survey, Candidate *candidate,
                                      const Instance *instance) {
    if (!candidate->sample) {
        candidate->sample = g_array_new(false, false, sizeof(Instance));
        survey->samples++;
    }
    GArray *sample = candidate->sample;
    if (sample->len < CLAMP(USUALLY_SAMPLED / survey->samples, SMALLEST_SAMPLE, LARGEST_SAMPLE) &&
        (!sample->len || survey->sampled < SAMPLED_LIMIT)) {
        g_array_append_vals(sample, instance, 1);
        survey->sampled++;
    } else {
        g_array_index(sample, Instance, g_rand_int_range(survey->random, 0, (gint32)sample->len)) =
            *instance;
    }
    double mean_step = (double)candidate->done / sample->len;
    candidate->next_sampled =
        candidate->done + 1 +
        (int64_t)(mean_step < 1 ? 0 : g_rand_double(survey->random) * 2 * (mean_step - 1));
}

static void keep_if_wanted(const Survey *survey, Candidate *candidate, const Instance *instance) {
    const Instance *asked_for = candidate->asked_for;
    if (is_asked_for(survey->question, instance) &&
        (!asked_for || is_worse(instance, standing_of(asked_for), instance_response(asked_for))))
        keep(&candidate->asked_for, instance);
    if (candidate->worst && !is_worse(instance, candidate->worst_standing, candidate->worst_ns))
        return;
    keep(&candidate->worst, instance);
    candidate->worst_standing = standing_of(instance);
    candidate->worst_ns = instance_response(instance);
}

static void consider(Survey *survey, Candidate *candidate, const Instance *instance) {
    candidate->misses += instance_is_miss(instance) ? MIN(instance->count, INT32_MAX) : 0;
    keep_if_wanted(survey, candidate, instance);
    if (instance->fate != FATE_DONE) {
        candidate->others += MIN(instance->count, INT32_MAX);
        return;
    }
    if (candidate->done >= candidate->next_sampled)
        add_to_sample(survey, candidate, instance);
    candidate->longest_done = MAX(candidate->longest_done, instance_response(instance));
    candidate->done++;
}

static G_NO_INLINE void consider_unfinished(Survey *survey, Candidate *candidate,
                                            Instance instance) {
    instance.is_stuck |=
        candidate->done && instance_response(&instance) / STUCK_FACTOR > candidate->longest_done;
    consider(survey, candidate, &instance);
}

/* A release mark that comes after its own deadline leaves an instance that looks quick. The miss
 * is the time before it, from when it was due. */
static void consider_late_release(Survey *survey, Candidate *candidate, const Instance *instance) {
    const Contract *contract = &instance->contract;
    int64_t due = candidate->last_release + contract->period;
    bool is_done = instance->fate == FATE_DONE;
    if (is_done && instance->job && contract->period && !instance->follows_pause &&
        candidate->last_edges == instance->gap_edges + 1 &&
        instance->release - due > contract->deadline) {
        Instance overdue = *instance;
        overdue.release = due;
        overdue.is_implied = true;
        candidate->misses++;
        keep_if_wanted(survey, candidate, &overdue);
    }
    candidate->last_release = instance->release;
    candidate->last_edges = is_done ? instance->gap_edges + 1 : 0;
}

__attribute__((flatten)) static void take_instance(void *data, G_GNUC_UNUSED const Machine *machine,
                                                   const Instance *instance) {
    Survey *survey = data;
    if (survey->question->wants_only_a_miss && !instance->job && !instance->contract.deadline)
        return;
    const Job *job = &survey->catalog->jobs[instance->job];
    Candidate *candidate = per_id(survey->candidates[TOPIC_JOB], Candidate, instance->series);
    candidate->kind = job->is_frame ? TOPIC_FRAME : TOPIC_JOB;
    candidate->label = job->label;
    consider_late_release(survey, candidate, instance);
    if (instance->fate == FATE_UNFINISHED)
        consider_unfinished(survey, candidate, *instance);
    else
        consider(survey, candidate, instance);
    survey->has_better_topic |=
        survey->question->kind == TOPIC_ANY && instance->job && instance->fate == FATE_DONE;
}

/* Counts an interval that is neither wanted nor sampled, before an instance is made of it. */
static inline bool passes_by(const Survey *survey, Candidate *candidate, int64_t ns) {
    bool is_plain = candidate->done < candidate->next_sampled && ns <= candidate->longest_done &&
                    !survey->question->has_number && !survey->question->has_time;
    candidate->done += is_plain;
    return G_LIKELY(is_plain);
}

typedef struct {
    TopicKind kind;
    Id context, lane;
    int64_t begin, end;
    int64_t key;
    Fate fate;
} Interval;

static G_NO_INLINE void consider_interval(Survey *survey, Candidate *candidate,
                                          const Interval *interval) {
    candidate->kind = interval->kind;
    Instance instance = {.context = interval->context,
                         .lane = interval->lane,
                         .fate = interval->fate,
                         .number = candidate->done,
                         .count = 1,
                         .is_passed_on =
                             interval->kind == TOPIC_FLOW || interval->kind == TOPIC_ASYNC_SPAN,
                         .key = interval->key,
                         .release = interval->begin,
                         .begin = interval->kind == TOPIC_WAIT ? interval->end : interval->begin,
                         .end = interval->end};
    if (interval->fate == FATE_UNFINISHED)
        consider_unfinished(survey, candidate, instance);
    else
        consider(survey, candidate, &instance);
}

static inline Candidate *candidate_of(Survey *survey, TopicKind kind, Id index, Id label) {
    Candidate *candidate = per_id(survey->candidates[kind], Candidate, index);
    candidate->label = label;
    return candidate;
}

/* Any trace may end inside a span, so that needs a name, or a program that was killed. */
static G_NO_INLINE bool counts_unfinished(const Survey *survey, const Span *span) {
    return span->outcome == OUTCOME_UNFINISHED &&
           (survey->question->name || catalog_was_killed(survey->catalog));
}

static void take_spans(void *data, const Machine *machine, const Span *spans, size_t count) {
    Survey *survey = data;
    for (const Span *span = spans; span < spans + count && !survey->has_better_topic; span++) {
        bool is_whole = span->outcome == OUTCOME_COMPLETE;
        if (G_UNLIKELY(!is_whole) && !counts_unfinished(survey, span))
            continue;
        Candidate *candidate = candidate_of(
            survey, TOPIC_SPAN, machine->catalog->labels[span->label].group, span->label);
        if (!is_whole || !passes_by(survey, candidate, span->end - span->begin))
            consider_interval(survey, candidate,
                              &(Interval){TOPIC_SPAN, span->context, span->lane, span->begin,
                                          span->end,
                                          .fate = is_whole ? FATE_DONE : FATE_UNFINISHED});
    }
}

static void note_ender(void *data, const Machine *machine, const Event *event) {
    Survey *survey = data;
    survey->ender = machine_actor(machine, event);
    survey->ender_lane = event->lane;
}

static void take_async_span(void *data, const Machine *machine, const AsyncSpan *span) {
    Survey *survey = data;
    if (survey->has_better_topic || span->outcome != OUTCOME_COMPLETE)
        return;
    Candidate *candidate = candidate_of(survey, TOPIC_ASYNC_SPAN,
                                        machine->catalog->labels[span->label].group, span->label);
    if (!passes_by(survey, candidate, span->end - span->begin))
        consider_interval(survey, candidate,
                          &(Interval){TOPIC_ASYNC_SPAN, survey->ender, survey->ender_lane,
                                      span->begin, span->end, .key = span->key});
}

static void take_flow(void *data, const Machine *machine, const OpenFlow *flow, FlowPhase phase,
                      FlowStop stop) {
    Survey *survey = data;
    if (survey->has_better_topic || phase != FLOW_END || !flow_is_whole(flow, machine))
        return;
    Candidate *candidate = candidate_of(survey, TOPIC_FLOW, flow->name, flow->name);
    if (!passes_by(survey, candidate, machine->now - flow->begun_at))
        consider_interval(survey, candidate,
                          &(Interval){TOPIC_FLOW, stop.context,
                                      machine->contexts[stop.context].lane, flow->begun_at,
                                      machine->now, .key = flow->key});
}

/* One that never ended waits for a context that ends the others. */
static void take_open_flow(void *data, const OpenFlow *flow, int64_t until) {
    Candidate *candidate = candidate_of(data, TOPIC_FLOW, flow->name, flow->name);
    if (!candidate->sample)
        return;
    const Instance *other = &g_array_index(candidate->sample, Instance, 0);
    consider_interval(data, candidate,
                      &(Interval){TOPIC_FLOW, other->context, other->lane, flow->begun_at, until,
                                  flow->key, FATE_UNFINISHED});
}

static void take_interrupt(void *data, G_GNUC_UNUSED const Machine *machine,
                           const Interrupt *interrupt) {
    Survey *survey = data;
    if (survey->has_better_topic || interrupt->outcome != OUTCOME_COMPLETE)
        return;
    Candidate *candidate = candidate_of(survey, TOPIC_INTERRUPT, interrupt->context, 0);
    if (!passes_by(survey, candidate, interrupt->end - interrupt->begin))
        consider_interval(survey, candidate,
                          &(Interval){TOPIC_INTERRUPT, interrupt->context, interrupt->lane,
                                      interrupt->begin, .end = interrupt->end});
}

static void take_state(void *data, const Machine *machine, Id context, const Status *before,
                       const Status *after) {
    Survey *survey = data;
    if (survey->has_better_topic || !before->is_timed || !after->is_timed ||
        machine->catalog->contexts[context].kind == CONTEXT_IDLE)
        return;
    Candidate *candidate = candidate_of(survey, TOPIC_WAIT, context, 0);
    if (!passes_by(survey, candidate, after->since - before->since))
        consider_interval(survey, candidate,
                          &(Interval){TOPIC_WAIT, context, machine->contexts[context].lane,
                                      before->since, .end = after->since});
}

WholeRun survey_whole_run(const Survey *survey, const Machine *machine, Id job) {
    return survey->whole_runs ? whole_run_of(survey->whole_runs, machine, job) : (WholeRun){0};
}

static void clear_candidate(void *data) {
    Candidate *candidate = data;
    if (candidate->sample)
        g_array_unref(candidate->sample);
    g_free(candidate->worst);
    g_free(candidate->asked_for);
}

Survey *survey_start(Machine *machine, const Question *question) {
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){question, machine->catalog,
                       .whole_runs = question->wants_only_a_miss ? NULL : whole_runs_start(machine),
                       .random = g_rand_new_with_seed(1)};
    for (int kind = 0; kind < TOPIC_KINDS; kind++) {
        survey->candidates[kind] = per_id_new(Candidate);
        g_array_set_clear_func(survey->candidates[kind], clear_candidate);
    }
    TopicKind kind = question->kind;
    survey->tracker = question->tracker
                          ? job_tracker_share(question->tracker, take_instance, survey)
                          : job_tracker_start(machine, question->budgets, take_instance, survey);
    job_tracker_follow(survey->tracker, kind == TOPIC_JOB ? question->name : NULL);
    machine_observe(
        machine,
        (Observer){.data = survey,
                   .ignores_args = true,
                   .leaves = KIND_BIT(STATE_READY),
                   .enters = KIND_BIT(STATE_RUNNING),
                   .on_spans = !kind || kind == TOPIC_SPAN ? take_spans : NULL,
                   .on_interrupt = !kind || kind == TOPIC_INTERRUPT ? take_interrupt : NULL,
                   .on_state = !kind || kind == TOPIC_WAIT ? take_state : NULL});
    if (!kind || kind == TOPIC_SPAN)
        machine_observe(machine, (Observer){.data = survey,
                                            .kinds = KIND_BIT(EVENT_ASYNC_END),
                                            .on_event = note_ender,
                                            .on_async_span = take_async_span});
    if (!kind || kind == TOPIC_FLOW)
        survey->flows = flow_tracker_start(machine, take_flow, survey);
    return survey;
}

GPtrArray *survey_finish(Survey *survey, const Machine *machine) {
    GPtrArray *found = g_ptr_array_new();
    job_tracker_finish(survey->tracker, machine);
    if (survey->question->kind == TOPIC_FLOW)
        flow_tracker_visit_open(survey->flows, machine, take_open_flow, survey);
    for (int kind = 0; kind < TOPIC_KINDS; kind++) {
        for (guint i = 0; i < survey->candidates[kind]->len; i++) {
            Candidate *candidate = per_id(survey->candidates[kind], Candidate, i);
            if (candidate->worst &&
                (kind == TOPIC_JOB ? job_tracker_counts(survey->tracker, candidate->worst)
                                   : !survey->has_better_topic))
                g_ptr_array_add(found, candidate);
        }
    }
    return found;
}

void survey_free(Survey *survey) {
    if (!survey)
        return;
    job_tracker_free(survey->tracker);
    flow_tracker_free(survey->flows);
    for (int kind = 0; kind < TOPIC_KINDS; kind++)
        g_array_unref(survey->candidates[kind]);
    g_clear_pointer(&survey->whole_runs, whole_runs_free);
    g_rand_free(survey->random);
    g_free(survey);
}

const char *candidate_name(const Catalog *catalog, const Candidate *candidate) {
    return candidate->label ? catalog->labels[candidate->label].name
                            : instance_name(catalog, candidate->worst);
}

static int quicker_first(const void *left, const void *right) {
    int64_t a = instance_response(left);
    int64_t b = instance_response(right);
    return (a > b) - (a < b);
}

const Instance *candidate_typical(const Candidate *candidate, const Instance *other_than) {
    const Instance *others[LARGEST_SAMPLE];
    guint count = 0;
    if (!candidate->sample)
        return NULL;
    g_array_sort(candidate->sample, quicker_first);
    for (guint i = 0; i < candidate->sample->len; i++) {
        const Instance *instance = &g_array_index(candidate->sample, Instance, i);
        if (instance->number != other_than->number || instance->end != other_than->end)
            others[count++] = instance;
    }
    return count ? others[(count - 1) / 2] : NULL;
}
