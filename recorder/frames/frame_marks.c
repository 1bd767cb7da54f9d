/* A frame's marks are those of a job, followed by whatever keeps frames. */
#include "history.h"

tks_job tks_job_of_frame = {.name = "frame"};
tks_frame_hooks tks_after_frame;

#ifdef TKS_LINUX_
TKS_RETIRE_JOB_(frame)
#endif

void tks_frame_budget(uint64_t ns) {
    tks_job_of_frame.deadline = ns;
}

uint64_t tks_frame_ns(tks_frame_time ticks) {
    return tks_convert(ticks, TKS_NS_PER_SECOND, tks_job_clock_start());
}

tks_frame_time tks_frame_now(void) {
    return tks_job_clock_start() ? tks_job_now() : 0;
}

static TKS_UNTRACED_ void tks_sample_at_edge(const tks_job *set) {
    void (*sample)(void) = TKS_GET(tks_after_frame.sample);
    if (sample && (!TKS_GET(tks_after_frame.keep) || set == TKS_GET(tks_after_frame.set)))
        sample();
}

static TKS_UNTRACED_ void tks_keep_at_edge(const tks_job *set, bool is_frame) {
    void (*keep)(bool) = TKS_GET(tks_after_frame.keep);
    if (keep && set == TKS_GET(tks_after_frame.set))
        keep(is_frame);
}

void tks_begin_frame_(tks_job *set, uint32_t site) {
    tks_sample_at_edge(set);
    tks_keep_at_edge(set, false);
    tks_begin_job_(set, site);
}

void tks_end_frame_(tks_job *set, uint32_t site) {
    bool has_begun = set->state.begun != set->state.ended;
    tks_sample_at_edge(set);
    tks_end_job_(set, site);
    tks_keep_at_edge(set, has_begun);
}

/* One record is both the end and the begin, so no time falls between two frames. */
void tks_turn_frame_(tks_job *set, uint32_t site) {
    tks_job_state *state = &set->state;
    bool is_first = state->begun == state->ended;
    tks_end_frame_(set, site);
    if (TKS_GET(state->readiness) == TKS_JOB_READY)
        tks_start_instance(state, state->begun, is_first ? tks_job_now() : state->last_end);
}
