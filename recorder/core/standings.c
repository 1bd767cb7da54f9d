/* A small ring soon overwrites a job's summary. So its chief figures also stand in the table of
 * names, in a note whose text they replace, and any copy of the buffer has them. */
#include "../timing/job.h"
#include "names.h"

TKS_INLINE_ uint32_t tks_standing_handle(const tks_job *job) {
    return (uint32_t)(uintptr_t)job + 1;
}

static uint32_t tks_closed_recording;

void tks_port_open_standing(tks_job *job) {
    static const char room[sizeof(tks_standing)] = "-------------------------------------------";
    job->state.latest_end = &job->state.unseen_end;
    tks_port_identify(TKS_KIND_NAME, (tks_type)(TKS_TYPE_NOTE + TKS_NOTE_JOB_STANDING),
                      tks_standing_handle(job), TKS_NO_DETAIL, room);
}

TKS_INLINE_ volatile tks_standing *tks_find_standing(const tks_job *job) {
    for (unsigned core = 0; core < TKS_CORES && tks_recording(&tks_cores[0]); core++) {
        tks_name_table table = tks_names_in(&tks_stream_of(core)->image);
        volatile tks_name_entry *entry;
        for (uint32_t at = 0; (entry = tks_name_at(table, at)); at += entry->words)
            if (entry->handle == tks_standing_handle(job) && entry->state == TKS_NAME_LIVE &&
                entry->identity == TKS_TYPE_NOTE + TKS_NOTE_JOB_STANDING)
                return (volatile tks_standing *)(entry + 1);
    }
    return NULL;
}

/* A poll may interrupt it and count a miss; then it starts again. */
void tks_port_write_standing(tks_job *job) {
    tks_job_state *state = &job->state;
    uint32_t recording = TKS_GET(tks_current.starts);
    volatile tks_standing *standing =
        tks_current.config.mode == TKS_RING ? tks_find_standing(job) : NULL;
    if (!standing)
        return;
    do {
        uint64_t count = 0;
        for (unsigned i = 0; i < TKS_JOB_BUCKETS; i++)
            count += TKS_GET(state->buckets[i]);
        uint64_t max = TKS_GET(state->max);
        standing->site = state->site;
        standing->hz = TKS_GET(tks_job_hz);
        standing->latest_end = standing->ended = TKS_GET(state->ended);
        standing->count_low = (uint32_t)count;
        standing->count_high = (uint32_t)(count >> 32);
        standing->misses = TKS_GET(state->misses);
        standing->min = (uint32_t)TKS_GET(state->min);
        standing->max_low = (uint32_t)max;
        standing->max_high = (uint32_t)(max >> 32);
    } while (standing->misses != TKS_GET(state->misses));
    tks_publish();
    standing->no_text = 0;
    TKS_CACHE_CLEAN((const void *)(uintptr_t)standing, sizeof *standing);
    uint32_t key = tks_lock();
    if (recording != TKS_GET(tks_closed_recording) && recording == TKS_GET(tks_current.starts))
        TKS_SET(state->latest_end, &standing->latest_end);
    tks_unlock(key);
}

void tks_close_standings(void) {
    TKS_SET(tks_closed_recording, tks_current.starts);
    tks_publish();
    for (tks_job *job = TKS_GET(tks_first_job); job; job = job->state.next)
        TKS_SET(job->state.latest_end, &job->state.unseen_end);
}
