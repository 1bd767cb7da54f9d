#include "trace/read_ahead.h"

#include "trace/batch.h"

enum {
    BATCHES_BEFORE_STARTING = 256,
    /* Large enough that waking a thread is rare, and small enough for the shared cache. */
    PARCEL_EVENTS = 8192,
    PARCEL_ARGS_SIZE = 1 << 19,
    PARCELS = 8
};

typedef struct {
    Batch batch; /* empty at the end */
    double progress;
} Parcel;

typedef struct {
    Source source;
    Source *inner;
    size_t batches; /* since the last seek */
    GThread *thread;
    Parcel parcels[PARCELS];

    GMutex lock;
    GCond changed;
    size_t filled, asked, freed; /* parcels, in all */
    bool is_stopping;
} ReadAhead;

static void fill(Source *inner, Parcel *parcel) {
    Batch *batch = &parcel->batch;
    batch_empty(batch);
    Event *events = NULL;
    for (size_t count; batch->count <= PARCEL_EVENTS - BATCH_EVENTS &&
                       batch->args_size < PARCEL_ARGS_SIZE &&
                       (count = inner->next(inner, &events));)
        batch_add_copies(batch, events, count);
    parcel->progress = inner->progress;
}

static void *work(void *data) {
    ReadAhead *ahead = data;
    g_mutex_lock(&ahead->lock);
    for (bool has_more = true; has_more && !ahead->is_stopping;) {
        if (ahead->filled - ahead->freed == PARCELS) {
            g_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        Parcel *parcel = &ahead->parcels[ahead->filled % PARCELS];
        g_mutex_unlock(&ahead->lock);
        fill(ahead->inner, parcel);
        g_mutex_lock(&ahead->lock);
        has_more = parcel->batch.count > 0;
        ahead->filled++;
        g_cond_signal(&ahead->changed);
    }
    g_mutex_unlock(&ahead->lock);
    return NULL;
}

void read_ahead_catch_up(Source *source) {
    ReadAhead *ahead = (ReadAhead *)source;
    if (!ahead || ahead->batches <= BATCHES_BEFORE_STARTING)
        return;
    g_mutex_lock(&ahead->lock);
    while (ahead->asked <= ahead->filled && !ahead->is_stopping)
        g_cond_wait(&ahead->changed, &ahead->lock);
    g_mutex_unlock(&ahead->lock);
}

static const Parcel *take_parcel(ReadAhead *ahead) {
    g_mutex_lock(&ahead->lock);
    ahead->freed = ahead->asked++;
    /* The thread is woken for half of the parcels at a time. */
    if (ahead->filled - ahead->freed <= PARCELS / 2)
        g_cond_signal(&ahead->changed);
    while (ahead->filled < ahead->asked)
        g_cond_wait(&ahead->changed, &ahead->lock);
    const Parcel *parcel = &ahead->parcels[ahead->freed % PARCELS];
    ahead->asked -= parcel->batch.count == 0; /* the end can be asked for again */
    g_mutex_unlock(&ahead->lock);
    return parcel;
}

static size_t ahead_next(Source *source, Event **events) {
    ReadAhead *ahead = (ReadAhead *)source;
    if (!ahead->thread && ++ahead->batches <= BATCHES_BEFORE_STARTING) {
        size_t count = ahead->inner->next(ahead->inner, events);
        source->progress = ahead->inner->progress;
        return count;
    }
    if (!ahead->thread)
        ahead->thread = g_thread_new("read ahead", work, ahead);
    const Parcel *parcel = take_parcel(ahead);
    source->progress = parcel->progress;
    *events = parcel->batch.events;
    return parcel->batch.count;
}

static void stop(ReadAhead *ahead) {
    if (ahead->thread) {
        g_mutex_lock(&ahead->lock);
        ahead->is_stopping = true;
        g_cond_signal(&ahead->changed);
        g_mutex_unlock(&ahead->lock);
        g_thread_join(g_steal_pointer(&ahead->thread));
    }
    ahead->batches = ahead->filled = ahead->asked = ahead->freed = 0;
    ahead->is_stopping = false;
}

static void ahead_seek(Source *source, int64_t time) {
    ReadAhead *ahead = (ReadAhead *)source;
    stop(ahead);
    ahead->inner->seek(ahead->inner, time);
}

static void ahead_close(Source *source) {
    ReadAhead *ahead = (ReadAhead *)source;
    stop(ahead);
    ahead->inner->close(ahead->inner);
    for (int i = 0; i < PARCELS; i++)
        batch_clear(&ahead->parcels[i].batch);
    g_mutex_clear(&ahead->lock);
    g_cond_clear(&ahead->changed);
    g_free(ahead);
}

Source *read_ahead_new(Source *inner) {
    ReadAhead *ahead = g_new0(ReadAhead, 1);
    ahead->source = (Source){.next = ahead_next, .seek = ahead_seek, .close = ahead_close};
    ahead->inner = inner;
    g_mutex_init(&ahead->lock);
    g_cond_init(&ahead->changed);
    return &ahead->source;
}
