/* The memory that Linux programs share with their reader: a System V segment made by `tickscope
 * record`, or the file of a flight recorder. docs/format-arena.md is the specification.
 *
 * It holds a header, a table of sites, a slot for each living thread, and blocks of records.
 * Nothing in it is a lock that others wait for, and it is valid after every store, so any process
 * may be stopped or killed at any instruction. */
#ifndef TICKSCOPE_ARENA_H
#define TICKSCOPE_ARENA_H

#include "format.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define TKS_ARENA_MAGIC "\x89TKA\r\n\x1A\n"
#define TKS_ARENA_VERSION 1
#define TKS_ARENA_SMALLEST (UINT64_C(256) << 10)
#define TKS_ARENA_LARGEST (UINT64_C(16) << 30)

#define TKS_COLLECTOR_VARIABLE "TICKSCOPE_COLLECTOR" /* "SEGMENT:START", both in decimal */
#define TKS_FLIGHT_VARIABLE "TICKSCOPE_FLIGHT"

#define TKS_LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define TKS_STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define TKS_ADD(place, value) __atomic_fetch_add(&(place), value, __ATOMIC_ACQ_REL)
#define TKS_SWAP_IF(place, expected, value)                                         \
    __atomic_compare_exchange_n(&(place), expected, value, false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)

typedef enum {
    TKS_ARENA_DROP,   /* a collector frees blocks; with none free, events are dropped */
    TKS_ARENA_WAIT,   /* or the thread waits */
    TKS_ARENA_FLIGHT, /* the oldest block is used again */
    TKS_ARENA_CLOSED  /* the collector has gone */
} tks_arena_mode;

typedef struct {
    uint64_t ticks, ns; /* at one moment; ns is of CLOCK_MONOTONIC */
} tks_clock_pair;

/* A robust mutex that a thread holds for life. The kernel marks it when the thread ends, however
 * that happens, which needs no destructor and works across process namespaces. It is
 * locked through C11's calls, which the C library points at the same code, because those are not
 * seen by ThreadSanitizer or by `record --locks`. */
typedef union {
    pthread_mutex_t mutex;
    mtx_t unseen;
    uint8_t bytes[64];
} tks_lifeline;

/* Lets the copies of a static library in one process find the first one's mapping. */
typedef struct {
    uint64_t process; /* image << 32 | pid; all ones while the rest changes */
    uint64_t arena, muted;
} tks_mapping;
#define TKS_MAPPINGS 128

typedef struct {
    char magic[8];
    uint32_t version, mode;
    uint64_t size;
    uint64_t counts_cycles; /* else ticks are nanoseconds */
    tks_clock_pair start, calibrated;
    tks_lifeline collector;

    uint64_t free_blocks; /* a stack: changes << 32 | number of the top block */
    uint64_t blocks_taken;
    uint64_t homeless_events; /* dropped because their thread found no slot */
    uint64_t site_bytes;
    uint32_t sites_begun, sites_done;
    uint32_t has_lost_sites;
    uint32_t slots_used; /* no later slot has ever been */
    uint32_t threads;
    uint32_t probe_cost_ps; /* of one end of a span; 0 until a program has measured it */
    uint64_t creator;       /* of a flight recorder */
    int64_t booted;         /* Unix time at which CLOCK_MONOTONIC was 0 */
    tks_mapping mappings[TKS_MAPPINGS];

    uint32_t blocks_opened, window_count; /* in a flight recorder */
    uint64_t window_scores[TKS_MOST_WINDOWS];
    tks_window windows[TKS_MOST_WINDOWS];
    uint8_t has_run_jobs[TKS_MAPPINGS]; /* by process id, modulo that */
} tks_arena;
_Static_assert(sizeof(tks_arena) <= 4096, "the directory follows");

/* Followed by the name, file and category, each cut to this length and terminated. */
#define TKS_SITE_TEXT_BYTES 4095
typedef struct {
    uint32_t line_and_kind, types, text_bytes;
} tks_arena_site;

typedef struct {
    uint32_t serial; /* unique in the arena, from 1 */
    uint32_t pid, tid;
    uint32_t image; /* changes with exec */
    char name[16], program[32];
} tks_thread;

/* Fills a chain of blocks. Offsets count from the writer itself, so they suit any mapping. */
typedef struct {
    uint64_t at, end; /* all before `at` is whole; `end` is 0 when a new block is due */
    uint64_t ticks;   /* of the last record */
    uint64_t busy;    /* the stack address of the call that is using it, or 0 */
    uint64_t lost;
    uint32_t first, block; /* numbers count from 1 */
    uint32_t sequence;     /* of the next block */
    uint32_t fence_cost;   /* the ticks that a fenced probe takes */
    uint64_t quick_end;    /* `end`, or where the block's fenced records begin */
} tks_writer;

/* A signal handler that interrupts a record takes the next writer. */
#define TKS_WRITERS 3

typedef enum {
    TKS_SLOT_FREE,
    TKS_SLOT_CLAIMED,
    TKS_SLOT_LIVE,
    TKS_SLOT_PROBED, /* live, and someone is trying its lifeline, or it has none */
    TKS_SLOT_DEAD
} tks_slot_state;

typedef struct {
    tks_writer writers[TKS_WRITERS];
    tks_lifeline lifeline;
    tks_thread thread;
    uint32_t state;
    uint32_t reserved[15];
} tks_slot;

typedef enum {
    TKS_BLOCK_UNUSED,
    TKS_BLOCK_TAKEN,
    TKS_BLOCK_OPEN, /* its writer's `at` is the end of its records */
    TKS_BLOCK_SEALED
} tks_block_state;

/* Wide records (format.h) follow. */
typedef struct {
    uint32_t state;
    uint32_t next; /* in the writer's chain, set last of all; or in the stack of free blocks */
    uint32_t used; /* bytes of records, once sealed */
    uint32_t slot, writer, sequence;
    uint64_t lost;           /* the writer's count when the block was opened */
    tks_clock_pair time;     /* the first record's delta counts from these ticks */
    uint32_t opened, sealed; /* the arena's blocks_opened at those moments */
    uint64_t reserved;
    tks_thread thread;
} tks_arena_block;

/* Where the parts lie. It follows from the size alone, so a reader need trust nothing else. */
typedef struct {
    uint8_t *base;
    uint32_t sites, slots, blocks, block_bytes;
    uint64_t directory_at; /* for each site, the offset of its tks_arena_site; 0 until whole */
    uint64_t hash_at;      /* twice as many words: a site's number + 1, or 0 */
    uint64_t texts_at, slots_at, blocks_at;
} tks_plan;

static inline tks_plan tks_arena_plan(void *base, uint64_t size) {
    tks_plan plan = {.base = (uint8_t *)base, .directory_at = 4096};
    uint64_t site_share = size < (128 << 20) ? size / 8 : 16 << 20;
    plan.sites = (uint32_t)(site_share / 4096 * 32);
    plan.hash_at = plan.directory_at + 4 * (uint64_t)plan.sites;
    plan.texts_at = plan.hash_at + 8 * (uint64_t)plan.sites;
    plan.slots_at = plan.directory_at + 128 * (uint64_t)plan.sites;
    plan.block_bytes = size < (64 << 20) ? 8192 : 32768;
    plan.slots = (uint32_t)(size / plan.block_bytes / 32 * 16);
    plan.blocks_at = plan.slots_at + plan.slots * sizeof(tks_slot);
    plan.blocks = (uint32_t)((size - plan.blocks_at) / plan.block_bytes);
    return plan;
}

static inline tks_arena *tks_plan_header(const tks_plan *plan) {
    return (tks_arena *)(void *)plan->base;
}

static inline uint32_t *tks_plan_words(const tks_plan *plan, uint64_t offset) {
    return (uint32_t *)(void *)(plan->base + offset);
}

static inline tks_slot *tks_plan_slot(const tks_plan *plan, uint32_t index) {
    return (tks_slot *)(void *)(plan->base + plan->slots_at) + index;
}

static inline tks_arena_block *tks_plan_block(const tks_plan *plan, uint32_t number) {
    uint64_t offset = plan->blocks_at + (uint64_t)(number - 1) * plan->block_bytes;
    return (tks_arena_block *)(void *)(plan->base + offset);
}

/* Freed blocks are used again first, so a program that its collector keeps up with stays in these.
 */
#define TKS_WARM_BLOCKS 256U

/* Maps the pages of some blocks at once, which costs far less than a fault for each. */
static inline void tks_plan_warm(const tks_plan *plan, uint32_t first, uint32_t count) {
    const int populate_read = 22; /* MADV_POPULATE_READ, which older headers lack */
    uint8_t *start = (uint8_t *)tks_plan_block(plan, first);
    size_t skew = (uintptr_t)start % (size_t)getpagesize();
    count = count < plan->blocks + 1 - first ? count : plan->blocks + 1 - first;
    madvise(start - skew, skew + (size_t)count * plan->block_bytes, populate_read);
}

/* The bytes of whole records in a writer's open block; 0 if it is not writing there. */
static inline uint32_t tks_open_bytes(const tks_plan *plan, const tks_writer *writer,
                                      const tks_arena_block *block) {
    uint64_t start = (uint64_t)((const uint8_t *)(block + 1) - (const uint8_t *)writer);
    uint64_t bytes = TKS_LOAD(writer->at) - start;
    return bytes <= plan->block_bytes - sizeof *block ? (uint32_t)bytes : 0;
}

static inline bool tks_lifeline_hold(tks_lifeline *lifeline) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    return pthread_mutex_init(&lifeline->mutex, &kind) == 0 &&
           mtx_trylock(&lifeline->unseen) == thrd_success;
}

static inline bool tks_lifeline_is_cut(tks_lifeline *lifeline) {
    if (mtx_trylock(&lifeline->unseen) == thrd_busy)
        return false;
    mtx_unlock(&lifeline->unseen);
    return true;
}

/* The slot's state, after finding out whether its thread has ended. */
static inline uint32_t tks_slot_probe(tks_slot *slot) {
    uint32_t state = TKS_SLOT_LIVE;
    if (TKS_SWAP_IF(slot->state, &state, TKS_SLOT_PROBED)) {
        state = tks_lifeline_is_cut(&slot->lifeline) ? TKS_SLOT_DEAD : TKS_SLOT_LIVE;
        TKS_STORE(slot->state, state);
    }
    return state;
}

static inline uint64_t tks_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline int64_t tks_boot_time(void) {
    return (int64_t)time(NULL) - (int64_t)(tks_monotonic_ns() / 1000000000);
}

#ifdef __x86_64__
#define TKS_HAS_CYCLES 1
#define tks_cycles() __builtin_ia32_rdtsc()
#else
#define TKS_HAS_CYCLES 0
#define tks_cycles() 0
#endif

static inline uint64_t tks_ticks(bool counts_cycles) {
    return TKS_HAS_CYCLES && counts_cycles ? tks_cycles() : tks_monotonic_ns();
}

/* The tightest of a few tries, since any one may be interrupted. */
static inline tks_clock_pair tks_clock_pair_now(bool counts_cycles, int tries) {
    tks_clock_pair best = {0, 0};
    for (uint64_t least = UINT64_MAX; tries--;) {
        uint64_t before = tks_ticks(counts_cycles);
        uint64_t ns = counts_cycles ? tks_monotonic_ns() : before;
        uint64_t width = counts_cycles ? tks_ticks(true) - before : 0;
        if (width <= least)
            best = (tks_clock_pair){before + width / 2, ns};
        least = width < least ? width : least;
    }
    return best;
}

/* The kernel keeps time by the cycle counter only while it is steady and alike on all cores. */
static inline bool tks_cycles_are_trusted(void) {
    char name[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_cycles = read(file, name, sizeof name) == 4 && memcmp(name, "tsc\n", 4) == 0;
    close(file);
    return TKS_HAS_CYCLES && is_cycles;
}

/* Sets up zeroed memory, and takes about a millisecond to measure the clock. */
static inline void tks_arena_format(tks_arena *arena, uint64_t size, tks_arena_mode mode,
                                    bool counts_cycles) {
    arena->version = TKS_ARENA_VERSION;
    arena->mode = mode;
    arena->size = size;
    arena->counts_cycles = counts_cycles;
    arena->booted = tks_boot_time();
    arena->start = tks_clock_pair_now(counts_cycles, 32);
    do
        arena->calibrated = tks_clock_pair_now(counts_cycles, 32);
    while (arena->calibrated.ns - arena->start.ns < 1000000);
    memcpy(arena->magic, TKS_ARENA_MAGIC, sizeof arena->magic);
}

#define TKS_HUGE_PAGE ((size_t)2 << 20)

/* Maps a collector's segment on a boundary that lets huge pages be mapped whole. Null on failure.
 */
static inline tks_arena *tks_arena_attach(int segment) {
    struct shmid_ds status;
    if (shmctl(segment, IPC_STAT, &status) != 0)
        return NULL;
    size_t size = status.shm_segsz + -status.shm_segsz % (size_t)getpagesize();
    uint8_t *room = mmap(NULL, size + TKS_HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    size_t skip = -(uintptr_t)room % TKS_HUGE_PAGE;
    munmap(room, skip);
    munmap(room + skip + size, TKS_HUGE_PAGE - skip);
    void *arena = shmat(segment, room + skip, SHM_REMAP);
    if (arena == room + skip)
        return arena;
    munmap(room + skip, size);
    return NULL;
}

static inline bool tks_arena_is_valid(const tks_arena *arena) {
    return memcmp(arena->magic, TKS_ARENA_MAGIC, sizeof arena->magic) == 0 &&
           arena->version == TKS_ARENA_VERSION && arena->size >= TKS_ARENA_SMALLEST &&
           arena->size <= TKS_ARENA_LARGEST;
}

#endif
