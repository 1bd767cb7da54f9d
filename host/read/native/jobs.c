/* A job's contract, and the statistics that the target keeps of it. Those come as summaries among
 * the records and, since a ring may overwrite them, as a standing in the table of names. */
#include "base/per_id.h"
#include "base/units.h"
#include "read/native/state.h"

/* Each takes 400 bytes of a target's RAM. */
#define MOST_STANDINGS 4096

typedef struct {
    uint32_t ended;        /* the number in the latest end mark */
    uint8_t *summary;      /* the arguments of the latest summary */
    uint32_t summary_gaps; /* the decoder's count at the time */
} Progress;

void decoder_state_contract(Decoder *decoder, const char *text) {
    int64_t times[3];
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        char *end = NULL;
        uint64_t ns = g_ascii_strtoull(text, &end, 16);
        if (*end != ' ' || ns > TIME_LIMIT)
            return;
        times[i] = (int64_t)ns;
        text = end + 1;
    }
    Id id = catalog_job(decoder->catalog, catalog_label(decoder->catalog, text, -1));
    Job *job = &decoder->catalog->jobs[id];
    job->period = times[0];
    job->deadline = times[1];
    job->budget = times[2];
}

static void clear_progress(void *progress) {
    g_free(((Progress *)progress)->summary);
}

GArray *job_progress_new(void) {
    GArray *all = per_id_new(Progress);
    g_array_set_clear_func(all, clear_progress);
    return all;
}

void decoder_note_standing(Decoder *decoder, const tks_standing *standing) {
    GArray *all = decoder->standings;
    guint at = 0;
    while (at < all->len && g_array_index(all, tks_standing, at).site != standing->site)
        at++;
    if (standing->hz && at < MOST_STANDINGS)
        *per_id(all, tks_standing, at) = *standing;
}

void decoder_learn_jobs(Decoder *decoder, const Decoder *scout) {
    for (Id id = 1; id < scout->catalog->counts[LIST_JOBS]; id++) {
        Job job = scout->catalog->jobs[id];
        job.label =
            catalog_label(decoder->catalog, catalog_name(scout->catalog, LIST_JOBS, id), -1);
        Id known = catalog_job(decoder->catalog, job.label);
        decoder->catalog->jobs[known] = job;
    }
    g_array_append_vals(decoder->standings, scout->standings->data, scout->standings->len);
}

void stream_add_job_mark(Stream *stream, EventKind kind, Id job, uint32_t number, uint8_t flags,
                         Batch *batch) {
    Event *event = stream_add(stream, kind, job, batch);
    event->value = number;
    event->flags = flags;
    if (kind == EVENT_JOB_END && number)
        per_id(stream->decoder->job_progress, Progress, job)->ended = number;
}

/* 0 if the site is not known. */
static Id job_of_site(Decoder *decoder, uint32_t site) {
    bool is_known = site >= TKS_ID_SITE && decoder_knows_site(decoder, site);
    return is_known ? catalog_job(decoder->catalog, decoder_site(decoder, site)->label) : 0;
}

static void begin_summary(GByteArray *args, uint64_t misses, int64_t min_ns, int64_t max_ns) {
    args_reset(args);
    args_add_integer(args, "misses", ARG_INT, (int64_t)MIN(misses, INT64_MAX));
    args_add_integer(args, "min_ns", ARG_INT, MIN(min_ns, max_ns));
    args_add_integer(args, "max_ns", ARG_INT, max_ns);
}

static void add_bucket(GByteArray *args, int64_t up_to_ns, int64_t count) {
    args_add_integer(args, "up_to_ns", ARG_INT, up_to_ns);
    args_add_integer(args, "bucket", ARG_INT, count);
}

static bool can_pause(const Decoder *decoder, Id job) {
    const Catalog *catalog = decoder->catalog;
    for (guint i = 0; i < decoder->sites->len; i++) {
        const Site *site = &g_array_index(decoder->sites, Site, i);
        if (site->kind == TKS_KIND_JOB_PAUSE &&
            catalog->labels[site->label].name == catalog_name(catalog, LIST_JOBS, job))
            return true;
    }
    return false;
}

static Event *add_summary(Stream *stream, Id job, uint64_t count, Batch *batch) {
    GByteArray *args = stream->decoder->args;
    args_add_integer(args, "count", ARG_INT, (int64_t)count);
    args_add_integer(args, "never_pauses", ARG_INT, !can_pause(stream->decoder, job));
    Event *event = stream_add(stream, EVENT_JOB_SUMMARY, job, batch);
    event->args = batch_keep_args(batch, args->data);
    return event;
}

void decode_job_summary(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Id job = job_of_site(decoder, payload_word(payload));
    uint32_t hz = payload_word(payload);
    uint32_t shift = payload_word(payload);
    uint64_t misses = payload_long(payload);
    uint64_t min = payload_long(payload);
    uint64_t max = payload_long(payload);
    if (!job || !hz || shift >= TKS_SUMMARY_BUCKET_SHIFT) {
        stream_add(stream, EVENT_META, catalog_label(decoder->catalog, "job summary", -1), batch);
        return;
    }
    begin_summary(decoder->args, misses, units_ticks_to_ns(min, hz), units_ticks_to_ns(max, hz));
    uint64_t total = 0;
    while (payload->end - payload->at >= 2) {
        uint64_t bucket = payload_long(payload);
        uint64_t count = bucket & ((UINT64_C(1) << TKS_SUMMARY_BUCKET_SHIFT) - 1);
        uint64_t last_tick = (((bucket >> TKS_SUMMARY_BUCKET_SHIFT) + 1) << shift) - 1;
        add_bucket(decoder->args,
                   units_ticks_to_ns(payload->at == payload->end ? max : last_tick, hz),
                   (int64_t)count);
        total = MIN(total + count, TIME_LIMIT);
    }
    const uint8_t *args = add_summary(stream, job, total, batch)->args;
    Progress *progress = per_id(decoder->job_progress, Progress, job);
    g_free(progress->summary);
    *progress = (Progress){progress->ended, g_memdup2(args, args_size(args)), decoder->gaps};
}

/* Of the instances since the last summary it is known only that none took longer than the most. */
static void add_buckets_since(GByteArray *args, const uint8_t *summary, int64_t count,
                              int64_t max_ns) {
    Arg up_to = {0};
    Arg arg;
    for (ArgCursor at = args_first(summary); args_next(&at, &arg); up_to = arg) {
        if (strcmp(arg.key, "bucket") == 0 && arg.value <= count) {
            add_bucket(args, up_to.value, arg.value);
            count -= arg.value;
        }
    }
    if (count)
        add_bucket(args, max_ns, count);
}

/* An instance that ended after the standing was written neither missed nor set a record. */
static void add_last_summary(Stream *stream, const tks_standing *standing, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Id job = job_of_site(decoder, standing->site);
    const Progress *progress = per_id(decoder->job_progress, Progress, job);
    if (!job || (progress->summary && progress->summary_gaps == decoder->gaps))
        return;
    int32_t later = progress->ended ? (int32_t)(progress->ended - standing->ended) : 0;
    /* A copy of a running target may have taken the standing before the last marks. */
    later = MAX(later, (int32_t)(standing->latest_end - standing->ended));
    uint64_t written = (uint64_t)standing->count_high << 32 | standing->count_low;
    int64_t count = (int64_t)MIN(written, TIME_LIMIT) + MAX(later, 0);
    int64_t max_ns =
        units_ticks_to_ns((uint64_t)standing->max_high << 32 | standing->max_low, standing->hz);
    begin_summary(decoder->args, standing->misses, units_ticks_to_ns(standing->min, standing->hz),
                  max_ns);
    add_buckets_since(decoder->args, progress->summary, count, max_ns);
    add_summary(stream, job, (uint64_t)count, batch)->flags = EVENT_DERIVED;
}

void stream_add_last_summaries(Stream *stream, Batch *batch) {
    const GArray *standings = stream->decoder->standings;
    for (guint i = 0; stream->has_events && i < standings->len; i++)
        add_last_summary(stream, &g_array_index(standings, tks_standing, i), batch);
}
