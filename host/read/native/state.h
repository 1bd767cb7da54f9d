/* What the files of the decoder share. To add a kind of record, add a case to records.c. */
#ifndef READ_NATIVE_STATE_H
#define READ_NATIVE_STATE_H

#include "base/id_map.h"
#include "read/native/decoder.h"
#include "read/native/tick_clock.h"

#include <tickscope/format.h>

typedef struct {
    Id label; /* 0 while the site is not known */
    uint32_t kind;
    uint32_t types;
    uint32_t unsigned_args, pointer_args; /* a bit for each that a log's format wants so */
    const char *keys[TKS_MAX_ARGS];
} Site;

/* The event for a record that is only a head. The kind is 0 where there is more to do. */
typedef struct {
    Id id;
    uint8_t kind, detail;
} QuickEvent;

/* The event that a head below TKS_ID_SITE last gave on a stream, good until identities change. */
typedef struct {
    QuickEvent event;
    uint64_t changes; /* the decoder's count at the time */
} KnownEvent;

typedef enum {
    SPACE_TASK,
    SPACE_ISR,
    SPACE_OBJECT,
    SPACES
} Space;

/* What a TKS_KIND_CREATE or TKS_KIND_NAME record says. */
typedef struct {
    uint32_t type, generation;
    int32_t detail;
    const char *text; /* from catalog_text; null if nothing is known */
} Description;

/* A thread gave or unlocked an object. */
typedef struct {
    Id by;           /* 0 for none */
    uint64_t thread; /* its id, since the context of one that has ended may pass to another */
    int64_t time;
} Release;

/* A handle, and whatever has it now. */
typedef struct {
    uint64_t handle;
    Id id;                /* in the contexts or the objects; 0 until first used */
    Id notification;      /* a task's object for being notified */
    uint32_t generation;  /* 0 if not known */
    uint32_t gaps;        /* the decoder's count when it was created or deleted */
    uint32_t locked_gaps; /* and when it was locked */
    Id restated_holder;   /* where only waits tell who holds it */
    bool is_locked;
    bool is_deleted;
    bool is_named, has_origin; /* by the program; else see origins.c */
    bool has_offered_name;     /* and no record has confirmed it */
    bool is_first;             /* the handle has had no other owner in this trace */
    Description offered, first;
    uint32_t stated_type;                /* for its next origin, or 0; see origins.c */
    uint32_t level;                      /* these are for thread_waits.c */
    Release first_release, last_release; /* the first is since it was last taken */
} Identity;

/* What a site's label last became, given a colour and an engine. */
typedef struct {
    Id label;
    uint32_t colour;
    const char *engine;
} Variant;

struct Decoder {
    Catalog *catalog;
    unsigned id_bits;
    GArray *sites; /* Site, by id - TKS_ID_SITE */
    GArray *quick; /* QuickEvent, by id */
    GHashTable *identities[SPACES];
    Identity *small_tasks[TKS_SMALL_TASKS];
    GPtrArray *streams;
    GHashTable *pieces;   /* by ticket, a GArray of the words so far */
    GArray *standings;    /* tks_standing */
    GArray *job_progress; /* by job: see jobs.c */
    guint finished_streams;
    GHashTable *open_frames; /* set of jobs */
    GHashTable *engines;     /* by handle */
    GArray *variants;        /* Variant, by label */
    GByteArray *args;
    GHashTable *notes;          /* Description, by handle */
    struct SysviewGuest *guest; /* null until SystemView's API is met */
    char **descriptions;        /* --names */
    Id heap;
    uint32_t gaps;
    uint64_t changes;         /* goes up with each gap, and each word on what a handle means */
    struct Symbols *firmware; /* from --elf */
    GHashTable *programs;     /* the symbols of Linux programs, once a function is met */
    IdMap namesakes, objects_by_origin; /* see origins.c */
    bool is_heir;                       /* it may meet creations that have been decoded before */
    bool told_of_unknown_site, told_of_addresses;
};

/* Unlike TKS_NO_TASK, which means that no kernel has switched to one. */
#define UNKNOWN_TASK UINT64_MAX

/* What is known of whether a short clock went round unseen. */
typedef struct {
    uint64_t turn;    /* in ticks; 0 if the clock is long enough */
    uint64_t silence; /* ticks noted before the next record, beyond its own delta */
    uint64_t doubted_from, doubted_until;
    bool is_watched, has_warned;
    bool marks_lapses; /* the target says where a turn may be missing */
    bool has_kernel_tick;
    uint32_t kernel_tick;      /* the last one's count */
    int64_t kernel_time;       /* and its time */
    double counts, counted_ns; /* in all, where they agreed with the clock */
} Watch;

struct Stream {
    Decoder *decoder;
    Id lane;
    const uint32_t *at, *end;
    uint64_t end_position; /* in the input, of `end` */
    uint64_t ticks;        /* of the last record */
    int64_t time;          /* of the last event */
    int64_t time_before;   /* and of the one before the record being decoded */
    TickClock clock;
    int64_t offset_ns;
    double drift;
    uint64_t task;
    bool must_restate;   /* the running task */
    bool must_cut_spans; /* a category has been switched */
    bool is_calibrating; /* the last record began a span that was made only to be timed */
    bool is_lost;        /* the rest of the block cannot be trusted */
    bool has_events;
    bool is_stuck;
    struct {
        uint64_t handle; /* 0 unless the thread waits for a release, or has just had it */
        int64_t since;
        bool needs_all; /* releases, as a writer does */
    } awaited;
    Watch watch;
    uint64_t words_in_all, words_since_tick;
    Id idle, main;
    Id *interrupts;                      /* TKS_INTERRUPTS contexts, once there is one */
    uint8_t entered[TKS_INTERRUPTS / 8]; /* a bit for each whose entry has been seen */
    GArray *sync_points;
    KnownEvent *known; /* TKS_ID_SITE of them; null with wide heads */
};

/* A record's payload. Reading past its end gives zeros and sets `is_short`. */
typedef struct {
    const uint32_t *at, *end;
    bool is_wide, is_short;
} Payload;

static inline uint32_t payload_word(Payload *payload) {
    if (payload->at < payload->end)
        return *payload->at++;
    payload->is_short = true;
    return 0;
}

static inline uint64_t payload_long(Payload *payload) {
    uint64_t low = payload_word(payload);
    return (uint64_t)payload_word(payload) << 32 | low;
}

static inline uint64_t payload_handle(Payload *payload) {
    return payload->is_wide ? payload_long(payload) : payload_word(payload);
}

static inline const char *payload_text(Payload *payload) {
    const char *text = (const char *)payload->at;
    const char *zero = memchr(text, 0, 4 * (size_t)(payload->end - payload->at));
    if (!zero) {
        payload->is_short = true;
        return "";
    }
    payload->at += (zero - text) / 4 + 1;
    return text;
}

/* At the time of the stream's last record. */
static inline Event *stream_add(Stream *stream, EventKind kind, Id id, Batch *batch) {
    return batch_add(batch, kind, stream->time, stream->lane, id);
}

static inline void stream_add_wait(Stream *stream, Id object, Batch *batch) {
    Event *event = stream_add(stream, EVENT_BLOCK, 0, batch);
    event->other = object;
    event->detail = WAIT_OBJECT;
}

/* Of the next record, in the input. */
static inline uint64_t stream_position(const Stream *stream) {
    return stream->end_position - 4 * (uint64_t)(stream->end - stream->at);
}

/* decoder.c */
void stream_damage(Stream *stream, const char *what, Batch *batch);
void stream_set_rate(Stream *stream, uint32_t hz);

/* silence.c. The first three come before the stream's time moves to the record's. */
void weigh_silence(Stream *stream, Batch *batch);
void weigh_kernel_tick(Stream *stream, uint32_t count, int64_t time, Batch *batch);
void decode_lapse(Stream *stream, Batch *batch);
void state_watch(const Stream *stream);

/* records.c: adds the events of any record but a gap or a piece. */
void decode_record(Stream *stream, uint32_t id, Payload *payload, Batch *batch);

/* kernel_records.c */
bool decode_kernel_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch); /* or not */
void decode_kernel_head(Stream *stream, uint32_t id, Batch *batch); /* an id with a number in it */

/* thread_waits.c */
void decode_thread_wait(Stream *stream, tks_kind kind, Payload *payload, Batch *batch);
void thread_awaits(Stream *stream, const Identity *object, bool needs_all);
void thread_gives_up(Stream *stream);
void thread_releases(Stream *stream, Identity *object, uint32_t level);
/* Returns the level afterwards, which after a wait is not the one stated. */
uint32_t thread_takes(Stream *stream, Identity *object, uint32_t level);

/* jobs.c */
void decoder_state_contract(Decoder *decoder, const char *text);
void decoder_learn_jobs(Decoder *decoder, const Decoder *scout);
GArray *job_progress_new(void);
void decoder_note_standing(Decoder *decoder, const tks_standing *standing);
void stream_add_job_mark(Stream *stream, EventKind kind, Id job, uint32_t number, uint8_t flags,
                         Batch *batch);
void decode_job_summary(Stream *stream, Payload *payload, Batch *batch);
/* At the end: a summary for each job whose last one a gap has left behind. */
void stream_add_last_summaries(Stream *stream, Batch *batch);

/* profile.c */
bool decode_profile_kind(Stream *stream, tks_kind kind, Payload *payload,
                         Batch *batch); /* or not */
/* Call for the record after a TKS_KIND_CALIBRATION. True if it is that one's end, and no event. */
bool ends_calibration(Stream *stream, uint32_t id, Batch *batch);
Id decoder_function_label(Decoder *decoder, const SiteInfo *site);
/* Null unless the file is still the one that was written at that time. */
struct Symbols *decoder_program(Decoder *decoder, const char *path, uint64_t written_at);

/* origins.c */
void decode_origin(Stream *stream, Payload *payload);
/* False unless this is a name record that only states the type of a Linux program's object. */
bool take_stated_type(Decoder *decoder, uint64_t handle, Description what);

/* frames.c */
void decode_frame_site(Stream *stream, uint32_t kind, Id label, Payload *payload, Batch *batch);
void decode_frame_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch);

/* notes.c */
void decoder_note(Decoder *decoder, uint64_t handle, Description what);
void decode_sysview(Stream *stream, tks_kind kind, Payload *payload, Batch *batch);

/* sites.c */
const Site *decoder_site(const Decoder *decoder, uint32_t id);
/* Reads the values of arguments `first` and on. The result lasts as long as the batch's events. */
const uint8_t *site_args(Decoder *decoder, const Site *site, unsigned first, Payload *payload,
                         Batch *batch);
Arg site_arg(const Site *site, unsigned index, Payload *payload);
bool decoder_has_spans_in(const Decoder *decoder, const char *category);

/* identities.c. The first three make the catalog's entry on first use. */
Identity *decoder_task(Decoder *decoder, uint64_t handle);
Identity *decoder_object(Decoder *decoder, uint64_t handle);
Id stream_interrupt(Stream *stream, uint32_t number);
Id stream_running(Stream *stream, uint64_t task); /* or what runs in a task's place */
void decode_identity(Stream *stream, tks_kind kind, Payload *payload, Batch *batch);

#endif
