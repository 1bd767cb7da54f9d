/* The last frames. Frames change places by pointer, so keeping the worst copies nothing. */
#include "history.h"

#define TKS_MOST_ROWS 255U
#define TKS_MOST_KEPT 0xFFFFU

tks_history_state tks_history;

uint32_t tks_count_up(uint32_t *count, uint32_t more) {
    uint32_t before;
    do
        before = TKS_GET(*count);
    while (!tks_swap(count, before, before + more));
    return before + more;
}

tks_frame_span *tks_frame_add_span(tks_frame *frame) {
    uint32_t index;
    do {
        index = TKS_GET(frame->span_count);
        if (index >= tks_history.span_room) {
            tks_count_up(&frame->spans_dropped, 1);
            return NULL;
        }
    } while (!tks_swap(&frame->span_count, index, index + 1));
    return &frame->spans[index];
}

static TKS_UNTRACED_ void tks_open_frame(tks_frame *frame) {
    for (uint32_t i = TKS_GET(frame->span_count); i--;)
        TKS_SET(frame->spans[i].name, NULL);
    tks_wipe(frame->statistics, sizeof frame->statistics);
    TKS_SET(frame->serial_, tks_count_up(&tks_history.serial, 1));
    TKS_SET(frame->span_count, 0);
    TKS_SET(frame->sample_count, 0);
    TKS_SET(frame->results_awaited, 0);
    TKS_SET(frame->spans_dropped, 0);
    TKS_SET(frame->queries_dropped, 0);
    TKS_SET(frame->samples_merged, 0);
    tks_job_fence();
    TKS_SET(tks_history.open, frame);
}

static TKS_UNTRACED_ bool tks_is_worse(const tks_frame *frame, const tks_frame *than) {
    return frame->serial_ - tks_history.worst_from <= UINT32_MAX / 2 &&
           (!than || frame->end - frame->begin > than->end - than->begin);
}

static TKS_UNTRACED_ void tks_keep_frame(bool is_frame) {
    tks_history_state *history = &tks_history;
    tks_frame *frame = history->open;
    const tks_job *set = tks_after_frame.set;
    if (history->is_paused || !is_frame) {
        tks_open_frame(frame);
        return;
    }
    frame->begin = set->state.release;
    frame->end = set->state.last_end;
    frame->number = (uint32_t)set->state.ended - 1;
    history->newest = history->newest + 1 < history->frame_room ? history->newest + 1 : 0;
    tks_frame *oldest = history->ring[history->newest];
    history->ring[history->newest] = frame;
    if (history->kept < history->frame_room) {
        history->kept++;
    } else if (tks_is_worse(oldest, history->has_spare ? history->spare : NULL)) {
        tks_frame *beaten = history->spare;
        history->spare = oldest;
        history->has_spare = true;
        oldest = beaten;
    }
    tks_open_frame(oldest);
}

static TKS_UNTRACED_ void *tks_carve(char **rest, size_t size) {
    char *start = *rest;
    *rest += size;
    return start;
}

static TKS_UNTRACED_ void tks_align(char **rest) {
    *rest += -(uintptr_t)*rest % sizeof(uint64_t);
}

static TKS_UNTRACED_ bool tks_history_fits(size_t size, const tks_history_config *config) {
    uint32_t each = (uint32_t)(TKS_HISTORY_BYTES(1, config->spans, config->samples, 0) -
                               TKS_HISTORY_BYTES(0, config->spans, config->samples, 0));
    return config->frames && config->rows <= TKS_MOST_ROWS &&
           (config->frames | config->spans | config->samples) <= TKS_MOST_KEPT &&
           tks_multiply(config->frames + 2, each) <= size &&
           TKS_HISTORY_BYTES(config->frames, config->spans, config->samples, config->rows) <= size;
}

bool tks_history_start(void *memory, size_t size, const tks_history_config *config) {
    tks_history_state *history = &tks_history;
    if (!memory || !tks_history_fits(size, config))
        return false;
    tks_history_stop();
    tks_wipe(memory, size);
    tks_after_frame.set = config->set ? config->set : &tks_job_of_frame;
    history->frame_room = config->frames;
    history->span_room = config->spans;
    history->sample_room = config->samples;
    history->row_count = config->rows;
    char *rest = memory;
    tks_align(&rest);
    tks_frame *frames = tks_carve(&rest, (config->frames + 2) * sizeof *frames);
    history->rows = tks_carve(&rest, config->rows * sizeof *history->rows);
    history->ring = tks_carve(&rest, config->frames * sizeof(void *));
    for (uint32_t i = 0; i < config->frames + 2; i++) {
        frames[i].spans = tks_carve(&rest, config->spans * sizeof(tks_frame_span));
        frames[i].samples = tks_carve(&rest, config->samples * sizeof(tks_frame_sample));
        if (i < config->frames)
            history->ring[i] = &frames[i];
    }
    history->spare = &frames[config->frames];
    history->worst_from = history->started_at = history->serial + 1;
    tks_open_frame(&frames[config->frames + 1]);
    TKS_SET(tks_after_frame.keep, tks_keep_frame);
    return true;
}

void tks_history_stop(void) {
    uint32_t serial = tks_history.serial;
    TKS_SET(tks_after_frame.keep, NULL);
    TKS_SET(tks_history.open, NULL);
    tks_wipe(&tks_history, sizeof tks_history);
    tks_history.serial = serial;
}

const tks_frame *tks_history_frame(unsigned age) {
    const tks_history_state *history = &tks_history;
    if (age >= history->kept)
        return NULL;
    return history->ring[history->newest - age + (age > history->newest ? history->frame_room : 0)];
}

const tks_frame *tks_history_worst(void) {
    const tks_frame *worst = tks_history.has_spare ? tks_history.spare : NULL;
    for (unsigned age = tks_history.kept; age--;)
        if (tks_is_worse(tks_history_frame(age), worst))
            worst = tks_history_frame(age);
    return worst;
}

void tks_history_forget_worst(void) {
    tks_history.has_spare = false;
    tks_history.worst_from = tks_history.serial;
}

void tks_history_pause(bool is_paused) {
    tks_history.is_paused = is_paused;
}

const tks_frame_row *tks_history_row(unsigned row) {
    return row < tks_history.row_count ? &tks_history.rows[row] : NULL;
}
