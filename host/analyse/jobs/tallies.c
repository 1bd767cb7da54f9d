#include "analyse/jobs/tallies.h"

#include "base/background.h"

enum {
    FEW_SERIES = 256,
    PARCEL_INSTANCES = 8192 /* so that waking the thread is rare */
};

typedef struct {
    size_t count;
    Instance instances[PARCEL_INSTANCES];
} Parcel;

struct JobTallies {
    GArray *all;
    GAsyncQueue *used_parcels;
    Background *thread; /* while there is one, `all` is its alone */
    Parcel *parcel;
};

static void add_parcel(void *item, void *data) {
    const JobTallies *tallies = data;
    const Parcel *parcel = item;
    GArray *all = tallies->all;
    for (size_t i = 0; i < parcel->count; i++)
        job_tally_add(all, &parcel->instances[i]);
    g_async_queue_push(tallies->used_parcels, item);
}

JobTallies *job_tallies_new(void) {
    JobTallies tallies = {.all = durations_per_id(sizeof(JobTally)),
                          .used_parcels = g_async_queue_new_full(g_free)};
    return g_memdup2(&tallies, sizeof tallies);
}

static G_NO_INLINE void start_parcel(JobTallies *tallies) {
    if (tallies->thread)
        background_give(tallies->thread, tallies->parcel);
    else
        tallies->thread = background_new(add_parcel, tallies);
    Parcel *used = g_async_queue_try_pop(tallies->used_parcels);
    tallies->parcel = used ? used : g_new(Parcel, 1);
    tallies->parcel->count = 0;
}

void job_tallies_add(JobTallies *tallies, const Instance *instance) {
    if (!tallies->thread && instance->series <= FEW_SERIES) {
        job_tally_add(tallies->all, instance);
        return;
    }
    if (!tallies->thread || tallies->parcel->count == PARCEL_INSTANCES)
        start_parcel(tallies);
    Instance *place = &tallies->parcel->instances[tallies->parcel->count++];
    background_claim_ahead(place, sizeof *place);
    *place = *instance;
}

GArray *job_tallies_so_far(JobTallies *tallies) {
    if (tallies->thread)
        background_give(tallies->thread, tallies->parcel);
    background_free(g_steal_pointer(&tallies->thread));
    return tallies->all;
}

void job_tallies_free(JobTallies *tallies) {
    g_array_unref(job_tallies_so_far(tallies));
    g_async_queue_unref(tallies->used_parcels);
    g_free(tallies);
}
