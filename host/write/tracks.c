#include "write/tracks.h"

enum {
    PROCESSOR_LIMIT = 1024, /* Perfetto's */
    TRACKS_PER_JOB = 64,
    OPEN_FLOW_LIMIT = 250000
};

/* What a track is for. With an id, it is the track's key. */
typedef enum {
    ROLE_STRAY,
    ROLE_SCHEDULER,
    ROLE_LANE_RUNS,
    ROLE_PROCESSOR_RUNS,
    ROLE_GAPS,
    ROLE_JOB,
    ROLE_OVERVIEW
} Role;

void tracks_init(Tracks *tracks, const Catalog *catalog, Painter painter) {
    *tracks = (Tracks){.catalog = catalog,
                       .painter = painter,
                       .tracks = g_ptr_array_new_with_free_func(g_free),
                       .of_contexts = g_new0(Track, catalog->counts[LIST_CONTEXTS]),
                       .runs = g_new0(MarkName, catalog->counts[LIST_CONTEXTS]),
                       .labels = g_new0(NameEntry, catalog->counts[LIST_LABELS]),
                       .made_names = g_ptr_array_new_with_free_func(g_free),
                       .texts = g_string_chunk_new(4096)};
    g_ptr_array_add(tracks->tracks, NULL);
    tracks->core_count = catalog_count_cores(catalog);
}

void tracks_clear(Tracks *tracks) {
    g_ptr_array_unref(tracks->tracks);
    g_free(tracks->of_contexts);
    g_free(tracks->labels);
    g_free(tracks->runs);
    g_ptr_array_unref(tracks->made_names);
    g_string_chunk_free(tracks->texts);
    IdMap *maps[] = {&tracks->track_numbers, &tracks->name_numbers, &tracks->processes,
                     &tracks->open_async,    &tracks->free_async,   &tracks->open_flows,
                     &tracks->flow_names};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        id_map_clear(maps[i]);
}

static NameEntry *entry_of(const Tracks *tracks, uint32_t number) {
    uint32_t labels = tracks->catalog->counts[LIST_LABELS];
    return number < labels ? &tracks->labels[number] : tracks->made_names->pdata[number - labels];
}

static const char *joined(Tracks *tracks, const char *first, const char *second) {
    g_autofree char *text = g_strconcat(first, *first && *second ? " " : "", second, NULL);
    return g_string_chunk_insert(tracks->texts, text);
}

/* `owned` is the track itself, or null if it lies in an array. */
static Track *declare(Tracks *tracks, Track *track, Track *owned) {
    track->number = tracks->tracks->len;
    g_ptr_array_add(tracks->tracks, owned);
    tracks->painter.declare(tracks->painter.data, track);
    return track;
}

static Track *add_track(Tracks *tracks, Track track) {
    Track *kept = g_memdup2(&track, sizeof track);
    return declare(tracks, kept, kept);
}

static Track *find(const Tracks *tracks, Role role, Id id) {
    return tracks->tracks->pdata[id_map_get(&tracks->track_numbers, (uint64_t)role << 32 | id)];
}

static Track *add_as(Tracks *tracks, Role role, Id id, Track track) {
    Track *kept = add_track(tracks, track);
    id_map_set(&tracks->track_numbers, (uint64_t)role << 32 | id, kept->number);
    return kept;
}

/* Holds the tracks that belong to no context. */
static uint32_t overview(Tracks *tracks) {
    const Track *track = find(tracks, ROLE_OVERVIEW, 0);
    if (!track)
        track = add_as(tracks, ROLE_OVERVIEW, 0, (Track){TRACK_PROCESS, .name = "overview"});
    return track->number;
}

static uint32_t process_of(Tracks *tracks, const Context *context) {
    uint32_t number = id_map_get(&tracks->processes, context->process);
    if (!number) {
        const char *name = context->process_name;
        if (!name || !*name)
            name = context->kind == CONTEXT_THREAD ? "threads" : "tasks and interrupts";
        number = add_track(tracks, (Track){TRACK_PROCESS, .name = name})->number;
        id_map_set(&tracks->processes, context->process, number);
    }
    return number;
}

static Track *lane_track(Tracks *tracks, Role role, TrackKind kind, Id lane, const char *suffix) {
    Track *track = find(tracks, role, lane);
    return track ? track
                 : add_as(tracks, role, lane,
                          (Track){kind,
                                  joined(tracks, catalog_name(tracks->catalog, LIST_LANES, lane),
                                         suffix),
                                  .process = overview(tracks)});
}

Track *track_of_context(Tracks *tracks, Id lane, Id context) {
    if (!context)
        return lane_track(tracks, ROLE_STRAY, TRACK_THREAD, lane, "(not known)");
    Track *track = &tracks->of_contexts[context];
    if (G_UNLIKELY(!track->number)) {
        const Context *entry = &tracks->catalog->contexts[context];
        *track = (Track){TRACK_THREAD, entry->name, .process = process_of(tracks, entry),
                         .is_gpu = entry->kind == CONTEXT_GPU};
        declare(tracks, track, NULL);
    }
    return track;
}

Track *track_of_scheduler(Tracks *tracks, Id lane) {
    return lane_track(tracks, ROLE_SCHEDULER, TRACK_THREAD, lane, "(scheduler)");
}

Track *track_of_gaps(Tracks *tracks, Id lane) {
    return lane_track(tracks, ROLE_GAPS, TRACK_PLAIN, lane, "(lost)");
}

static Track *track_of_core(Tracks *tracks, Id lane) {
    Track core = {TRACK_CORE, tracks->catalog->lanes[lane].name, .process = overview(tracks)};
    for (Id earlier = 1; earlier < lane && core.processor < PROCESSOR_LIMIT; earlier++)
        core.processor += !tracks->catalog->lanes[earlier].context;
    if (core.processor >= PROCESSOR_LIMIT)
        core.kind = TRACK_PLAIN;
    return add_as(tracks, ROLE_LANE_RUNS, lane, core);
}

Track *track_of_runs(Tracks *tracks, Id lane, int64_t processor) {
    if (!tracks->catalog->lanes[lane].context) {
        Track *track = find(tracks, ROLE_LANE_RUNS, lane);
        return track ? track : track_of_core(tracks, lane);
    }
    if (processor <= 0 || processor > (int64_t)PROCESSOR_LIMIT - tracks->core_count)
        return lane_track(tracks, ROLE_LANE_RUNS, TRACK_PLAIN, lane, "(processor not known)");
    Track *track = find(tracks, ROLE_PROCESSOR_RUNS, (Id)processor);
    if (track)
        return track;
    g_autofree char *number = g_strdup_printf("%d", (int)processor - 1);
    return add_as(tracks, ROLE_PROCESSOR_RUNS, (Id)processor,
                  (Track){TRACK_CORE, joined(tracks, "cpu", number), .process = overview(tracks),
                          .processor = tracks->core_count + (uint32_t)processor - 1});
}

Track *track_of_job(Tracks *tracks, Id job, int64_t time) {
    Track *freest = NULL;
    for (Id id = job * TRACKS_PER_JOB; id < (job + 1) * TRACKS_PER_JOB; id++) {
        Track *track = find(tracks, ROLE_JOB, id);
        if (!track)
            return add_as(
                tracks, ROLE_JOB, id,
                (Track){TRACK_PLAIN, name_of_job(tracks, job)->text, .process = overview(tracks)});
        if (track->busy_until <= time)
            return track;
        if (!freest || track->busy_until < freest->busy_until)
            freest = track;
    }
    return freest;
}

Track *track_of_counter(Tracks *tracks, const MarkName *name) {
    NameEntry *entry = entry_of(tracks, name->number);
    if (G_UNLIKELY(!entry->counter))
        entry->counter =
            add_track(tracks, (Track){TRACK_COUNTER, name->text, .process = overview(tracks)});
    return entry->counter;
}

static uint64_t named_key(const MarkName *name, int64_t key) {
    return (uint64_t)key + name->number * UINT64_C(0x9E3779B97F4A7C15);
}

Track *track_of_async(Tracks *tracks, const MarkName *name, int64_t key) {
    Track *track = tracks->tracks->pdata[id_map_get(&tracks->open_async, named_key(name, key))];
    if (track)
        return track;
    track = tracks->tracks->pdata[id_map_get(&tracks->free_async, name->number)];
    if (track)
        id_map_set(&tracks->free_async, name->number, track->next_free);
    else
        track = add_track(tracks, (Track){TRACK_ASYNC, name->text, .process = overview(tracks)});
    id_map_set(&tracks->open_async, named_key(name, key), track->number);
    return track;
}

void track_release_async(Tracks *tracks, const MarkName *name, int64_t key) {
    Track *track = track_of_async(tracks, name, key);
    id_map_set(&tracks->open_async, named_key(name, key), 0);
    track->next_free = id_map_get(&tracks->free_async, name->number);
    id_map_set(&tracks->free_async, name->number, track->number);
}

uint32_t follow_flow(Tracks *tracks, MarkName **name, int64_t key, FlowPhase phase) {
    if (phase == FLOW_BEGIN) {
        if (tracks->open_flows.count > OPEN_FLOW_LIMIT) { /* these are never going to end */
            tracks->forgotten_flows += (int64_t)tracks->open_flows.count;
            id_map_clear(&tracks->open_flows);
            id_map_clear(&tracks->flow_names);
        }
        id_map_set(&tracks->open_flows, named_key(*name, key), ++tracks->flow_count);
        id_map_set(&tracks->flow_names, (uint64_t)key, (*name)->number);
        return tracks->flow_count;
    }
    uint32_t first_name = id_map_get(&tracks->flow_names, (uint64_t)key);
    if (first_name && !id_map_get(&tracks->open_flows, named_key(*name, key)))
        *name = &entry_of(tracks, first_name)->name;
    uint32_t flow = id_map_get(&tracks->open_flows, named_key(*name, key));
    if (phase == FLOW_END)
        id_map_set(&tracks->open_flows, named_key(*name, key), 0);
    if (phase == FLOW_END && first_name == (*name)->number)
        id_map_set(&tracks->flow_names, (uint64_t)key, 0);
    return flow;
}

MarkName *name_of_label(Tracks *tracks, Id label) {
    NameEntry *entry = &tracks->labels[label];
    if (G_UNLIKELY(!entry->name.text)) {
        const Label *site = &tracks->catalog->labels[label];
        *entry = (NameEntry){{label, site->line, site->name, site->category, .file = site->file},
                             .group = site->group};
    }
    return &entry->name;
}

MarkName *name_of_group(Tracks *tracks, Id label) {
    name_of_label(tracks, label);
    return name_of_label(tracks, tracks->labels[label].group);
}

/* Names that are not labels have a style, which is an event kind or one of these, and an id. */
enum {
    STYLE_OBJECT = EVENT_KINDS,
    STYLE_JOB,
    STYLE_NOBODY
};

/* Gives it the next number. The entry may be null. */
static MarkName numbered_name(Tracks *tracks, NameEntry *entry, const char *category,
                              const char *prefix, const char *subject) {
    uint32_t number = tracks->catalog->counts[LIST_LABELS] + tracks->made_names->len;
    g_ptr_array_add(tracks->made_names, entry);
    return (MarkName){number, .text = joined(tracks, prefix, subject), category, .file = ""};
}

static MarkName *made_name(Tracks *tracks, uint64_t style, const char *category, const char *prefix,
                           List list, Id id) {
    uint32_t number = id_map_get(&tracks->name_numbers, style << 32 | id);
    if (number)
        return &entry_of(tracks, number)->name;
    NameEntry *entry = g_new0(NameEntry, 1);
    entry->name =
        numbered_name(tracks, entry, category, prefix, catalog_name(tracks->catalog, list, id));
    id_map_set(&tracks->name_numbers, style << 32 | id, entry->name.number);
    return &entry->name;
}

MarkName *name_of_job(Tracks *tracks, Id job) {
    return made_name(tracks, STYLE_JOB, CHROME_OWN_CATEGORIES "job",
                     tracks->catalog->jobs[job].is_frame ? "frame" : "job", LIST_JOBS, job);
}

MarkName *name_of_object(Tracks *tracks, Id object) {
    return made_name(tracks, STYLE_OBJECT, "", "", LIST_OBJECTS, object);
}

MarkName *name_of_event(Tracks *tracks, EventKind kind, Id id) {
    const EventShape *shape = &event_shapes[kind];
    return made_name(tracks, kind, kind == EVENT_LOST ? CHROME_LOSS_CATEGORY : EVENT_CATEGORY,
                     shape->name, shape->id, id);
}

MarkName *name_of_run(Tracks *tracks, const Slice *slice) {
    static const char category[] = CHROME_OWN_CATEGORIES "run";
    if (!slice->context)
        return made_name(tracks, STYLE_NOBODY, category, activity_names[slice->activity], LIST_NONE,
                         slice->activity);
    MarkName *name = &tracks->runs[slice->context];
    const Context *context = &tracks->catalog->contexts[slice->context];
    if (G_UNLIKELY(!name->text))
        *name =
            numbered_name(tracks, NULL, category, context_kind_names[context->kind], context->name);
    return name;
}
