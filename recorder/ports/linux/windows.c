/* Windows in a flight recorder, which all of its processes share. A collector keeps everything. */
#include "../../timing/backend.h"
#include "session.h"

uint32_t tks_job_clock_start(void) {
    return 1000000000;
}

void tks_port_set_windows(unsigned count) {
    const tks_session *session = tks_session_get();
    if (session->is_flight && count > TKS_LOAD(session->arena->window_count))
        TKS_STORE(session->arena->window_count, count);
}

unsigned tks_port_windows(tks_job_count **scores) {
    const tks_session *session = tks_session_get();
    if (!session->is_flight)
        return 0;
    *scores = session->arena->window_scores;
    return TKS_LOAD(session->arena->window_count);
}

void tks_port_keep(unsigned window, uint32_t bytes_before, uint32_t bytes_after,
                   bool is_extension) {
    const tks_session *session = tks_session_get();
    tks_arena *arena = session->arena;
    tks_ring_size ring = {session->plan.blocks, session->plan.block_bytes - sizeof(tks_arena_block),
                          TKS_LOAD(arena->window_count)};
    tks_move_window(&arena->windows[window], &ring, TKS_LOAD(arena->blocks_opened), bytes_before,
                    bytes_after, is_extension);
}

/* A flight recorder's ring is long enough to hold a summary. */
void tks_port_open_standing(tks_job *job) {
    (void)job;
}

/* A flight recorder may overwrite all of a process's figures, and a reader must know of that. */
void tks_port_write_standing(tks_job *job) {
    (void)job;
    const tks_session *session = tks_session_get();
    if (session->is_flight)
        TKS_STORE(session->arena->has_run_jobs[session->pid % TKS_MAPPINGS], 1);
}
