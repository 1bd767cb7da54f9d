/* Zones, and the rows that they lie in. A context holds a row while it has a zone open, and gets
 * the same one next time. A row that no kept frame shows may go to another. */
#include "history.h"

char *tks_put_decimal(char *at, uint32_t value) {
    char *end = at + 1;
    for (uint32_t rest = value; rest >= 10; rest = tks_divide_32(rest, 10))
        end++;
    for (char *digit = end; digit > at; value = tks_divide_32(value, 10))
        *--digit = (char)('0' + value - 10 * tks_divide_32(value, 10));
    return end;
}

static TKS_UNTRACED_ char *tks_name_row(tks_frame_row *row, const volatile char *name) {
    char *at = row->name;
    tks_wipe(at, sizeof row->name);
    while (*name && at < row->name + sizeof row->name - 1)
        *at++ = *name++;
    return at;
}

#ifdef TKS_LINUX_
#include <sys/prctl.h>

TKS_INLINE_ uintptr_t tks_row_holder(void) {
    return (uintptr_t)pthread_self();
}

TKS_INLINE_ void tks_name_own_row(tks_frame_row *row) {
    prctl(PR_GET_NAME, row->name);
}
#else
/* The number of the handler that runs, or 0. Where that cannot be told, a handler's zones nest in
 * those of the task beneath it. */
TKS_INLINE_ uint32_t tks_row_interrupt(void) {
#ifdef __arm__
    return tks_cpu_interrupt();
#else
    return 0;
#endif
}

/* Odd, unlike an engine's address. */
TKS_INLINE_ uintptr_t tks_row_holder(void) {
    uint32_t key = tks_cpu_lock();
    uint32_t task = tks_this_core()->task;
    uint32_t interrupt = tks_row_interrupt();
    if (interrupt || task >= TKS_IDLE)
        task = 0x70000000U + (tks_core_number() << 16) + interrupt;
    tks_cpu_unlock(key);
    return task << 1 | 1;
}

TKS_INLINE_ void tks_name_own_row(tks_frame_row *row) {
    uint32_t interrupt = tks_row_interrupt();
    if (interrupt)
        tks_put_decimal(tks_name_row(row, "isr "), interrupt);
    else if (tks_this_core()->task >= TKS_IDLE)
        tks_name_row(row, "main");
    else
        tks_put_decimal(tks_name_row(row, "task "), (uint32_t)(row - tks_history.rows));
}
#endif

static TKS_UNTRACED_ tks_frame_row *tks_held_row(uintptr_t holder) {
    for (uint32_t i = 0; i < tks_history.row_count; i++)
        if (TKS_GET(tks_history.rows[i].holder_) == holder)
            return &tks_history.rows[i];
    return NULL;
}

/* A row that has had another holder is for the caller to name. */
static TKS_UNTRACED_ tks_frame_row *tks_take_row(uintptr_t holder) {
    tks_frame_row *end = tks_history.rows + tks_history.row_count;
    for (tks_frame_row *row = tks_history.rows; row < end; row++)
        if (TKS_GET(row->last_holder_) == holder && tks_swap(&row->holder_, 0, holder))
            return row;
    for (tks_frame_row *row = tks_history.rows; row < end; row++)
        if (!TKS_GET(row->last_holder_) && tks_swap(&row->holder_, 0, holder))
            return row;
    for (tks_frame_row *row = tks_history.rows; row < end; row++)
        if (TKS_GET(tks_history.serial) - TKS_GET(row->used_at_) > tks_history.frame_room &&
            tks_swap(&row->holder_, 0, holder))
            return row;
    return NULL;
}

static TKS_UNTRACED_ void tks_let_row_go(tks_frame_row *row, uintptr_t holder) {
    TKS_SET(row->last_holder_, holder);
    TKS_SET(row->used_at_, TKS_GET(tks_history.serial));
    tks_job_fence();
    TKS_SET(row->holder_, 0);
}

tks_frame_row *tks_row_of_engine(const tks_engine *engine) {
    tks_frame_row *row = tks_take_row((uintptr_t)engine);
    if (!row)
        return NULL;
    if (row->last_holder_ != (uintptr_t)engine) {
        tks_name_row(row, engine->name);
        row->is_engine = true;
    }
    tks_let_row_go(row, (uintptr_t)engine);
    return row;
}

void tks_history_name_row(const char *name) {
    tks_frame_row *row = tks_held_row(tks_row_holder());
    if (row)
        tks_name_row(row, name);
}

void tks_history_enter_(const char *name, uint32_t colour) {
    tks_frame *frame = TKS_GET(tks_history.open);
    if (!frame)
        return;
    uintptr_t holder = tks_row_holder();
    tks_frame_row *row = tks_held_row(holder);
    if (!row && (row = tks_take_row(holder)) && row->last_holder_ != holder) {
        tks_name_own_row(row);
        row->is_engine = false;
    }
    uint32_t depth = row ? row->depth_++ : TKS_ZONE_DEPTH;
    tks_job_fence();
    if (depth >= TKS_ZONE_DEPTH) {
        tks_count_up(&frame->spans_dropped, 1);
        return;
    }
    row->open_[depth].name = name;
    row->open_[depth].colour = colour;
    row->open_[depth].begin = tks_frame_now();
}

uint16_t tks_end_zone_in(tks_frame *frame) {
    uintptr_t holder = tks_row_holder();
    tks_frame_row *row = tks_held_row(holder);
    if (!row || !row->depth_)
        return TKS_NO_LINK;
    uint32_t depth = row->depth_ - 1;
    tks_frame_span *span = depth < TKS_ZONE_DEPTH ? tks_frame_add_span(frame) : NULL;
    if (span) {
        span->end = tks_frame_now();
        span->begin = row->open_[depth].begin;
        span->colour = row->open_[depth].colour;
        span->link = TKS_NO_LINK;
        span->row = (uint8_t)(row - tks_history.rows);
        span->depth = (uint8_t)depth;
        tks_job_fence();
        TKS_SET(span->name, row->open_[depth].name);
    }
    row->depth_ = depth;
    if (!depth)
        tks_let_row_go(row, holder);
    return span ? (uint16_t)(span - frame->spans) : TKS_NO_LINK;
}

void tks_history_leave_(void) {
    tks_frame *frame = TKS_GET(tks_history.open);
    if (frame)
        tks_end_zone_in(frame);
}
