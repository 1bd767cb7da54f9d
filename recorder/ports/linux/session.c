/* Finds the reader that the environment names, once for each copy of the library. */
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

uint8_t tks_is_off_;
static tks_session session;
static bool has_looked, has_started;

/* In a program built with ThreadSanitizer. It cannot see memory pass from thread to thread by way
 * of another process, and would report races in the C library calls that fill the arena. */
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);

tks_shelter tks_shelter_enter(void) {
    tks_shelter shelter = {.error = errno};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &shelter.mask);
    if (AnnotateIgnoreWritesBegin)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    return shelter;
}

void tks_shelter_leave(const tks_shelter *shelter) {
    if (AnnotateIgnoreWritesEnd)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    pthread_sigmask(SIG_SETMASK, &shelter->mask, NULL);
    errno = shelter->error;
}

/* Not nanosleep, at which a thread can be cancelled and which `record --locks` traces. */
void tks_nap(void) {
    syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = 200000}, NULL, 0);
}

bool tks_wait_for_collector(const tks_session *joined) {
    if (TKS_LOAD(joined->arena->mode) != TKS_ARENA_WAIT)
        return false;
    int error = errno;
    tks_nap();
    if (tks_lifeline_is_cut(&joined->arena->collector))
        TKS_STORE(joined->arena->mode, TKS_ARENA_CLOSED);
    errno = error;
    return true;
}

static tks_arena *map_collector(const char *setting) {
    char *rest;
    int segment = (int)strtol(setting, &rest, 10);
    uint64_t start = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
    tks_arena *arena = tks_arena_attach(segment);
    if (!arena) {
        if (errno == EACCES)
            fputs("tickscope: not recording a program of another user\n", stderr);
        return NULL;
    }
    /* The number may have passed to another segment since the collector ended. */
    if (tks_arena_is_valid(arena) && arena->start.ns == start)
        return arena;
    shmdt(arena);
    return NULL;
}

/* A digest of the kernel's random bytes for this exec, too short to give them away. */
static uint32_t image_number(void) {
    const uint8_t *random = (const uint8_t *)getauxval(AT_RANDOM);
    uint32_t digest = 0;
    for (int i = 0; i < 16; i++)
        digest = (digest ^ random[i]) * 16777619U;
    return digest;
}

static uint64_t process_key(void) {
    return (uint64_t)session.image << 32 | session.pid;
}

static tks_mapping *mapping_entry(tks_arena *arena) {
    return &arena->mappings[session.pid % TKS_MAPPINGS];
}

#define ENTRY_IS_CHANGING UINT64_MAX

static void publish_mapping(void) {
    tks_mapping *entry = mapping_entry(session.arena);
    if (__atomic_exchange_n(&entry->process, ENTRY_IS_CHANGING, __ATOMIC_ACQ_REL) ==
        ENTRY_IS_CHANGING)
        return;
    TKS_STORE(entry->arena, (uintptr_t)session.arena);
    TKS_STORE(entry->muted, (uintptr_t)session.muted);
    TKS_STORE(entry->process, process_key());
}

static bool adopt_mapping(tks_arena *arena) {
    const tks_mapping *entry = mapping_entry(arena);
    uint64_t before = TKS_LOAD(entry->process);
    tks_arena *earlier = (tks_arena *)(uintptr_t)TKS_LOAD(entry->arena);
    uint8_t *muted = (uint8_t *)(uintptr_t)TKS_LOAD(entry->muted);
    if (before != process_key() || TKS_LOAD(entry->process) != before)
        return false;
    munmap(arena, arena->size);
    session.arena = earlier;
    session.muted = muted;
    return true;
}

static void keep_mapping(tks_arena *arena) {
    tks_plan plan = tks_arena_plan(arena, arena->size);
    session.muted =
        mmap(NULL, plan.sites, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (session.muted == MAP_FAILED)
        return;
    session.arena = arena;
    madvise(arena, arena->size, MADV_DONTDUMP);
    tks_plan_warm(&plan, 1, TKS_WARM_BLOCKS);
    publish_mapping();
}

static void after_fork(void) {
    session.pid = (uint32_t)getpid();
    tks_forget_slot();
    publish_mapping();
}

/* glibc's: the count of the arguments, then those and a null, then the environment. */
extern char **first_stack __asm__("__libc_stack_end") __attribute__((weak));

/* A function in .preinit_array runs before the C library has set `environ`. */
static const char *setting_of(const char *variable) {
    if (environ || has_started || !&first_stack)
        return secure_getenv(variable);
    for (environ = first_stack + 1; *environ++;)
        continue;
    const char *setting = secure_getenv(variable);
    environ = NULL;
    return setting;
}

static void look_for_reader(void) {
    const char *collector = setting_of(TKS_COLLECTOR_VARIABLE);
    const char *flight = setting_of(TKS_FLIGHT_VARIABLE);
    tks_arena *arena = collector ? map_collector(collector) : NULL;
    if (!arena && flight && *flight)
        arena = tks_flight_map(flight);
    session.pid = (uint32_t)getpid();
    session.image = image_number();
    if (arena && !adopt_mapping(arena))
        keep_mapping(arena);
    if (session.arena) {
        session.plan = tks_arena_plan(session.arena, session.arena->size);
        session.counts_cycles = session.arena->counts_cycles;
        session.is_flight = session.arena->mode == TKS_ARENA_FLIGHT;
        pthread_atfork(NULL, NULL, after_fork);
        if (!TKS_LOAD(session.arena->probe_cost_ps))
            TKS_STORE(session.arena->probe_cost_ps, tks_measure_probe(&session));
    } else {
        tks_is_off_ = 1;
    }
    TKS_STORE(has_looked, true);
}

const tks_session *tks_session_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!TKS_LOAD(has_looked)) {
        tks_shelter shelter = tks_shelter_enter();
        pthread_once(&once, look_for_reader);
        tks_shelter_leave(&shelter);
    }
    return &session;
}

/* Early, while the program has one thread and its environment is as it was given. */
__attribute__((constructor(101))) static void start(void) {
    has_started = true;
    tks_session_get();
}
