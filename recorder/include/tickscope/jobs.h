/* Jobs: work that must be done by a deadline. See docs/on-target.md.
 *
 * Beside recording their marks, jobs keep statistics, notice misses and keep the trace around the
 * worst instances, all with no host attached. One context releases a job and one does it. */
#ifndef TICKSCOPE_JOBS_H
#define TICKSCOPE_JOBS_H

#include "record.h"

#include <stdbool.h>

/* The times of a contract are nanoseconds. */
#define TKS_US(microseconds) ((uint64_t)((microseconds)*1e3 + 0.5))
#define TKS_MS(milliseconds) TKS_US((milliseconds)*1e3)

/* Defines a job, once, at file scope. Give any of .period, .deadline and .budget:
 *
 *     TKS_JOB(control, .period = TKS_MS(1), .deadline = TKS_US(800));
 *
 * Other files name it with TKS_JOB_DECLARE(control). */
#define TKS_JOB(...) TKS_DEFINE_JOB_(__VA_ARGS__, )
#define TKS_JOB_DECLARE(job) TKS_EXTERN_ tks_job TKS_JOB_(job)

/* There is work to do. With no release marks, the period implies them. */
#define TKS_JOB_RELEASE(job) TKS_MARK_(tks_release_job_, TKS_KIND_JOB_RELEASE, job)
#define TKS_JOB_BEGIN(job) TKS_MARK_(tks_begin_job_, TKS_KIND_JOB_BEGIN, job)
#define TKS_JOB_END(job) TKS_MARK_(tks_end_job_, TKS_KIND_JOB_END, job)

/* A periodic job is watched from its first mark on. Expect it, to catch one that never has a mark.
 * Pause it, between two instances, before it rests on purpose; its next mark ends the pause. */
#define TKS_JOB_EXPECT(job) TKS_MARK_(tks_expect_job_, TKS_KIND_JOB_PAUSE, job)
#define TKS_JOB_PAUSE(job) TKS_MARK_(tks_pause_job_, TKS_KIND_JOB_PAUSE, job)

#define TKS_JOB_BUCKETS 24

/* Of response times, from release to end, since the program began. */
typedef struct {
    uint64_t count, misses;
    uint64_t min_ns, max_ns;
    uint64_t bucket_ns;                /* the width of each bucket */
    uint64_t buckets[TKS_JOB_BUCKETS]; /* the last has no upper end */
} tks_job_stats;

#define TKS_JOB_STATS(job, stats) tks_read_job_(TKS_JOB_ADDRESS_(job), stats)

typedef enum {
    TKS_ENDED_LATE,
    TKS_NOT_ENDED,   /* still under way at its deadline */
    TKS_NOT_STARTED, /* still waiting at its deadline, or passed over */
    TKS_NOT_RELEASED /* a period and a deadline have gone by with no sign of it */
} tks_miss_kind;

typedef struct {
    const char *job;
    tks_miss_kind kind;
    uint32_t instance;   /* counted from 0 */
    uint32_t count;      /* above 1 when those that followed were passed over too */
    uint64_t elapsed_ns; /* since its release */
} tks_miss;

/* The callback hears of each miss once, from the mark or poll that finds it: perhaps an interrupt.
 */
TKS_API_(void tks_on_miss(void (*callback)(const tks_miss *miss)), (void)callback)

/* Finds the jobs that are overdue now. Call it often, from one context, such as the tick. */
TKS_API_(void tks_poll_jobs(void), )

/* Sets part of a ring aside for the trace before each of the `count` worst instances of all jobs
 * (at most 8), ranked by response over deadline. Best called before tks_start, which then uses
 * finer blocks. */
TKS_API_(void tks_keep_worst(unsigned count), (void)count)

/* Keeps so many bytes of the ring before and after this moment, while recording goes on. It takes
 * one of the windows of tks_keep_worst, or else the only one, and keeps it until tks_rearm. */
#define TKS_TRIGGER(name, bytes_before, bytes_after) \
    do {                                             \
        TKS_GLOBAL_INSTANT(name);                    \
        tks_trigger_(bytes_before, bytes_after);     \
    } while (0)

/* The rest is internal. */

#ifdef TKS_FIRMWARE_
typedef uint32_t tks_job_time;
#else
typedef uint64_t tks_job_time;
#endif
typedef tks_job_time tks_job_count;

#define TKS_JOB_BACKLOG 8

/* Each group of fields has one writer, so marks take no lock. Instances are numbered from 0, and
 * counts wrap. Times are ticks of the job clock. */
typedef struct tks_job_state {
    /* Set once, by whichever mark comes first. */
    tks_job_count readiness;
    uint32_t site, bucket_shift;
    tks_job_time period, deadline, scale; /* responses are ranked as shares of the scale */
    struct tks_job *next;

    /* The releaser's. */
    uint32_t has_releases;
    tks_job_count released;
    tks_job_time releases[TKS_JOB_BACKLOG];
    union {
        tks_job_time oldest_release;
        tks_job_time
            restart; /* with no release marks, the worker's: a period after an overrun ended */
    };

    /* The worker's. */
    uint16_t has_grid, has_begun_unreleased;
    uint16_t may_restart, is_steady; /* steady: it has a grid, and no restart to look out for */
    tks_job_count begun, ended;
    tks_job_time release, last_end;
    tks_job_time origin, least_delay; /* of implied releases */
    tks_job_count expected_at;        /* the instance + 1 that is due since: */
    tks_job_time expected_since;
    tks_job_time calm_from, calm_span; /* responses that need no more than counting */
    volatile uint32_t *latest_end;     /* firmware's: in its standing, or else `unseen_end` */
    uint32_t unseen_end;
    uint64_t min, max;
    uint64_t buckets[TKS_JOB_BUCKETS]; /* scratch until it is ready */

    /* The poller's. */
    tks_job_count overdue, silent_at; /* each an instance + 1 */
    tks_job_count window_score;       /* of the overdue instance; 0 if it has no window */
    tks_job_count window_instance;
    uint32_t window;
    uint64_t overdue_for;

    /* Anyone's, by compare and swap. */
    tks_job_count judged, misses;
} tks_job_state;

typedef struct tks_job {
    tks_job_state state;
    const char *name;
    uint64_t period, deadline, budget;
} tks_job;

TKS_API_(void tks_release_job_(tks_job *job, uint32_t site), (void)job; (void)site)
TKS_API_(void tks_begin_job_(tks_job *job, uint32_t site), (void)job; (void)site)
TKS_API_(void tks_end_job_(tks_job *job, uint32_t site), (void)job; (void)site)
TKS_API_(void tks_expect_job_(tks_job *job, uint32_t site), (void)job; (void)site)
TKS_API_(void tks_pause_job_(tks_job *job, uint32_t site), (void)job; (void)site)
TKS_API_(void tks_retire_job_(tks_job *job), (void)job)
TKS_API_(void tks_trigger_(uint32_t bytes_before, uint32_t bytes_after), (void)bytes_before;
         (void)bytes_after)
TKS_API_(void tks_read_job_(const tks_job *job, tks_job_stats *stats), (void)job;
         for (unsigned i = 0; i < sizeof *stats; i++)((volatile char *)stats)[i] = 0)

#define TKS_JOB_(job) tks_job_of_##job

#define TKS_MARK_(function, kind, job)                   \
    do {                                                 \
        uint32_t tks_id_;                                \
        TKS_PORT_SITE(tks_id_, kind, #job, TKS_ARG_U32); \
        function(TKS_JOB_ADDRESS_(job), tks_id_);        \
    } while (0)

/* A library that is unloaded must take its jobs off the list. */
#ifdef TKS_LINUX_
#define TKS_RETIRE_JOB_(job)                                                       \
    __attribute__((destructor)) TKS_UNTRACED_ static void tks_retire_##job(void) { \
        tks_retire_job_(&TKS_JOB_(job));                                           \
    }
#else
#define TKS_RETIRE_JOB_(job)
#endif

#if TKS_ENABLED
#define TKS_JOB_ADDRESS_(job) (&TKS_JOB_(job))
/* clang-format off */
#define TKS_DEFINE_JOB_(job, ...)                                       \
    TKS_JOB_DECLARE(job);                                               \
    TKS_RETIRE_JOB_(job)                                                \
    _Pragma("GCC diagnostic push")                                      \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")  \
    tks_job TKS_JOB_(job) = {.name = #job, __VA_ARGS__};                \
    _Pragma("GCC diagnostic pop")                                       \
    struct tks_job
/* clang-format on */
#else
#define TKS_JOB_ADDRESS_(job) ((tks_job *)0)
#define TKS_DEFINE_JOB_(job, ...) struct tks_job
#endif

#endif
