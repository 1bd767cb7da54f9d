/* Decides which moments deserve a window. Each window has a score, which only rises. */
#include "arithmetic.h"
#include "job.h"

/* A score is the response over the job's scale, with this many binary places. */
#define TKS_SCORE_BITS 12
#define TKS_TRIGGER_SCORE ((tks_job_count)-1)

void tks_keep_worst(unsigned count) {
    tks_port_set_windows(count < TKS_MOST_WINDOWS ? count : TKS_MOST_WINDOWS);
    for (tks_job *job = TKS_GET(tks_first_job); job; job = TKS_GET(job->state.next))
        TKS_SET(job->state.calm_span, 0);
}

/* Takes the window with the least score, if that is below this one. */
static TKS_UNTRACED_ bool tks_take_window(tks_job_count *scores, unsigned count,
                                          tks_job_count score, uint32_t *window) {
    for (;;) {
        tks_job_count least = score;
        for (unsigned i = 0; i < count; i++) {
            tks_job_count rival = TKS_GET(scores[i]);
            *window = rival < least ? i : *window;
            least = rival < least ? rival : least;
        }
        if (least == score)
            return false;
        if (tks_swap(&scores[*window], least, score))
            return true;
    }
}

TKS_INLINE_ tks_job_count tks_score(uint64_t elapsed, tks_job_time scale) {
    uint64_t shifted = elapsed >> (63 - TKS_SCORE_BITS) ? UINT64_MAX : elapsed << TKS_SCORE_BITS;
    uint64_t score = tks_divide(&shifted, scale) + 1;
    return score < TKS_TRIGGER_SCORE ? (tks_job_count)score : TKS_TRIGGER_SCORE - 1;
}

bool tks_offer_instance(tks_job *job, tks_job_count instance, uint64_t elapsed) {
    tks_job_state *state = &job->state;
    tks_job_count *scores = NULL;
    unsigned count = tks_port_windows(&scores);
    if (!count)
        return TKS_WINDOWS_MAY_COME;
    tks_job_count score = tks_score(elapsed, state->scale);
    tks_job_count held =
        TKS_GET(state->window_instance) == instance ? TKS_GET(state->window_score) : 0;
    uint32_t window = TKS_GET(state->window);
    /* An overdue instance is offered at each poll, and keeps the one window. */
    bool is_extension = held && tks_swap(&scores[window], held, score > held ? score : held);
    if (!is_extension && !tks_take_window(scores, count, score, &window))
        return false;
    TKS_SET(state->window, window);
    TKS_SET(state->window_instance, instance);
    TKS_SET(state->window_score, is_extension && held > score ? held : score);
    if (tks_is_before(instance, TKS_GET(state->ended)) || !is_extension)
        tks_record_job_summary(job);
    tks_port_keep(window, UINT32_MAX, 0, is_extension);
    return true;
}

void tks_trigger_(uint32_t bytes_before, uint32_t bytes_after) {
    tks_job_count *scores = NULL;
    uint32_t window = 0;
    tks_port_set_windows(1);
    unsigned count = tks_port_windows(&scores);
    if (tks_take_window(scores, count, TKS_TRIGGER_SCORE, &window))
        tks_port_keep(window, bytes_before, bytes_after, false);
}
