#include "serve/kept.h"

#include "analyse/analyses.h"
#include "analyse/histogram.h"
#include "base/per_id.h"

enum {
    ASYNC_ROWS = 64,
    STYLE_IS_IMPLIED = 8, /* the rest of a job's style is its Fate */
};

static void on_async_span(void *data, const Machine *machine, const AsyncSpan *span) {
    Plotter *plotter = ((KeptTracks *)data)->plotter;
    Id group = machine->catalog->labels[span->label].group;
    uint32_t row = 0;
    while (row + 1 < ASYNC_ROWS &&
           plotter_track(plotter, track_key(TRACK_ASYNC, group, row))->since > span->begin)
        row++;
    TrackKey key = track_key(TRACK_ASYNC, group, row);
    plotter_track(plotter, key)->since = span->end;
    plotter_add(plotter, key, span->begin, span->end, span->label)->tally |=
        span->outcome == OUTCOME_COMPLETE ? 0 : PIECE_IS_CUT;
}

static void on_heap_event(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    KeptTracks *kept = data;
    plotter_set_value(kept->plotter, track_key(TRACK_HEAP, event->id, 0), event,
                      (double)heap_bytes_in_use(kept->heaps, event->id));
}

static void note_instance(JobTrack *track, const Instance *instance) {
    track->last = *instance;
    track->has_many_contexts |=
        track->context && instance->context && track->context != instance->context;
    track->context = track->context ? track->context : instance->context;
    if (!instance_is_miss(instance))
        return;
    /* One that never ran has less to tell. */
    bool is_skip = instance->fate == FATE_SKIPPED;
    if (!track->misses ||
        (is_skip == track->is_worst_a_skip ? instance_response(instance) > track->worst_miss_ns
                                           : !is_skip)) {
        track->is_worst_a_skip = is_skip;
        track->worst_miss_at = instance->release;
        track->worst_miss_ns = instance_response(instance);
    }
    track->misses = sum_ns(track->misses, instance->count);
}

static void on_instance(void *data, G_GNUC_UNUSED const Machine *machine,
                        const Instance *instance) {
    KeptTracks *kept = data;
    Id owner = instance->job ? instance->job : STAND_IN + instance->context;
    JobTrack *track = per_id(kept->jobs, JobTrack, instance->series);
    if (!track->key) {
        track->key = track_key(TRACK_JOB, owner, 0);
        id_map_set(&kept->series_of, track->key, instance->series + 1);
    }
    note_instance(track, instance);
    Piece *piece =
        plotter_add(kept->plotter, track->key, instance->release, instance->end, instance->context);
    piece->busy = (float)instance->usage.net_ns;
    piece->tally |= instance->fate | (instance->is_implied ? STYLE_IS_IMPLIED : 0) |
                    (instance->fate == FATE_DONE ? 0 : PIECE_IS_CUT) |
                    (instance_is_miss(instance) ? PIECE_HAS_MISS : 0) |
                    (instance->is_stuck ? PIECE_IS_STUCK : 0);
    Piece *start =
        plotter_add(kept->plotter, track_key(TRACK_JOB_START, owner, 0), 0, 0, instance->lane);
    start->begin = instance->number;
    start->end = instance->begin;
    start->free_at = instance->free_at;
}

KeptTracks *kept_tracks_new(Machine *machine, Plotter *plotter, const Budgets *budgets) {
    KeptTracks *kept = g_new(KeptTracks, 1);
    *kept = (KeptTracks){plotter,
                         job_tracker_start(machine, budgets, on_instance, kept),
                         per_id_new(JobTrack),
                         heap_analysis.start(machine, &(ReportOptions){0}),
                         {0}};
    machine_observe(machine, (Observer){.data = kept,
                                        .kinds = KIND_BIT(EVENT_ALLOC) | KIND_BIT(EVENT_FREE),
                                        .on_event = on_heap_event,
                                        .on_async_span = on_async_span});
    return kept;
}

void kept_tracks_finish(KeptTracks *kept, const Machine *machine) {
    job_tracker_finish(kept->tracker, machine);
}

void kept_tracks_free(KeptTracks *kept) {
    job_tracker_free(kept->tracker);
    g_array_unref(kept->jobs);
    heap_analysis.free(kept->heaps);
    id_map_clear(&kept->series_of);
    g_free(kept);
}

const JobTrack *kept_job(const KeptTracks *kept, guint series) {
    const JobTrack *track = &g_array_index(kept->jobs, JobTrack, series);
    return track->key && job_tracker_counts(kept->tracker, &track->last) ? track : NULL;
}

const JobTrack *kept_job_with_key(const KeptTracks *kept, TrackKey key) {
    uint32_t place = id_map_get(&kept->series_of, key);
    return place ? kept_job(kept, place - 1) : NULL;
}

Instance kept_instance(const JobTrack *track, const Piece *job, const Piece *start) {
    return (Instance){.job = track->last.job,
                      .series = track->last.series,
                      .context = job->id,
                      .lane = start->id,
                      .fate = job->tally & (STYLE_IS_IMPLIED - 1),
                      .is_implied = job->tally & STYLE_IS_IMPLIED,
                      .is_stuck = job->tally & PIECE_IS_STUCK,
                      .number = start->begin,
                      .count = 1,
                      .release = job->begin,
                      .begin = start->end,
                      .end = job->end,
                      .free_at = start->free_at,
                      .contract = track->last.contract,
                      .usage.net_ns = (int64_t)job->busy};
}
