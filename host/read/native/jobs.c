/* A job's contract, and the statistics that the target keeps of it. */
#include "base/units.h"
#include "read/native/state.h"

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

void decoder_learn_contracts(Decoder *decoder, const Decoder *scout) {
    for (Id id = 1; id < scout->catalog->counts[LIST_JOBS]; id++) {
        Job job = scout->catalog->jobs[id];
        job.label =
            catalog_label(decoder->catalog, catalog_name(scout->catalog, LIST_JOBS, id), -1);
        Id known = catalog_job(decoder->catalog, job.label);
        decoder->catalog->jobs[known] = job;
    }
}

void decode_job_summary(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    GByteArray *args = decoder->args;
    uint32_t site = payload_word(payload);
    uint32_t hz = payload_word(payload);
    uint32_t shift = payload_word(payload);
    uint64_t misses = payload_long(payload);
    uint64_t min = payload_long(payload);
    uint64_t max = payload_long(payload);
    if (site < TKS_ID_SITE || !decoder_knows_site(decoder, site) || !hz ||
        shift >= TKS_SUMMARY_BUCKET_SHIFT) {
        stream_add(stream, EVENT_META, catalog_label(decoder->catalog, "job summary", -1), batch);
        return;
    }
    args_reset(args);
    args_add_integer(args, "misses", ARG_INT, (int64_t)MIN(misses, INT64_MAX));
    args_add_integer(args, "min_ns", ARG_INT, units_ticks_to_ns(MIN(min, max), hz));
    args_add_integer(args, "max_ns", ARG_INT, units_ticks_to_ns(max, hz));
    uint64_t total = 0;
    while (payload->end - payload->at >= 2) {
        uint64_t bucket = payload_long(payload);
        uint64_t count = bucket & ((UINT64_C(1) << TKS_SUMMARY_BUCKET_SHIFT) - 1);
        uint64_t last_tick = (((bucket >> TKS_SUMMARY_BUCKET_SHIFT) + 1) << shift) - 1;
        args_add_integer(args, "up_to_ns", ARG_INT,
                         units_ticks_to_ns(payload->at == payload->end ? max : last_tick, hz));
        args_add_integer(args, "bucket", ARG_INT, (int64_t)count);
        total = MIN(total + count, TIME_LIMIT);
    }
    args_add_integer(args, "count", ARG_INT, (int64_t)total);
    Id job = catalog_job(decoder->catalog, decoder_site(decoder, site)->label);
    stream_add(stream, EVENT_JOB_SUMMARY, job, batch)->args = batch_keep_args(batch, args->data);
}
