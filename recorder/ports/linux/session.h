/* What the files of the Linux port share.
 *
 * A process may hold several copies of this code, each with its own variables. So these only ever
 * point to the one mapping of the arena, and to the thread's one slot in it. */
#ifndef TICKSCOPE_LINUX_SESSION_H
#define TICKSCOPE_LINUX_SESSION_H

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <tickscope.h>
#include <tickscope/arena.h>

#pragma GCC visibility push(hidden)

/* Other models may allocate on first use, which a signal handler must not. */
#define TKS_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Lets earlier instructions end before later ones begin. */
#if defined(__x86_64__)
#define tks_fence() __builtin_ia32_lfence()
#elif defined(__aarch64__)
#define tks_fence() __asm__ volatile("isb" ::: "memory")
#else
#define tks_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif

TKS_INLINE_ uint64_t tks_fenced_cycles(void) {
    tks_fence();
    return tks_cycles();
}

typedef struct {
    tks_arena *arena; /* null when nobody records */
    tks_plan plan;
    uint8_t *muted; /* by the number of a category's site; the process's own */
    uint32_t pid, image;
    bool counts_cycles, is_flight;
} tks_session;

/* session.c. The first call looks for a reader. */
const tks_session *tks_session_get(void);

/* Keeps signal handlers out of a slow path, and errno as it was. */
typedef struct {
    sigset_t mask;
    int error;
} tks_shelter;
tks_shelter tks_shelter_enter(void);
void tks_shelter_leave(const tks_shelter *shelter);

void tks_nap(void);
/* Sleeps a little and returns true, if the program is to wait for a collector that is there. */
bool tks_wait_for_collector(const tks_session *session);

/* flight.c. Null, after saying why, if the file cannot be used. */
tks_arena *tks_flight_map(const char *setting);

/* threads.c */
extern TKS_THREAD_LOCAL tks_writer *tks_quick_writer; /* null unless the fast path may be used */
tks_slot *tks_this_slot(const tks_session *session);  /* null, with one event counted, if none */
void tks_forget_slot(void);

/* store.c. Picoseconds for one record. Call it with signals blocked, before the thread has a slot.
 */
uint32_t tks_measure_probe(const tks_session *session);
/* Likewise with signals blocked. */
void tks_measure_fences(tks_writer *writer);

/* module_file.c. The name is the dynamic linker's, which is empty for the program itself. */
typedef struct {
    uint64_t written_at; /* nanoseconds of Unix time */
    char path[PATH_MAX];
} tks_module_file;
void tks_find_module_file(tks_module_file *file, const char *name);

/* blocks.c */
bool tks_next_block(const tks_session *session, tks_slot *slot, tks_writer *writer);
void tks_seal_block(const tks_session *session, const tks_writer *writer);

#pragma GCC visibility pop

#endif
