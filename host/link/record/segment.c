#include "link/record/segment.h"

#include "base/error.h"
#include "base/units.h"

#include <inttypes.h>

enum {
    MOST_MADE_AHEAD = 128 << 20,
    MAKING_NS = 40000000,
    ADVICE_COLLAPSE = 25 /* MADV_COLLAPSE, which older headers lack */
};

/* A thread that runs ahead of the collector needs fresh pages. Making some now, for as long as
 * nobody would notice, takes that work off it; and huge ones are far quicker to make and to map. */
static void make_pages(uint8_t *base, size_t size) {
    uint64_t end = tks_monotonic_ns() + MAKING_NS;
    size_t at = tks_arena_plan(base, size).blocks_at / TKS_HUGE_PAGE * TKS_HUGE_PAGE;
    for (; at + TKS_HUGE_PAGE <= MIN(size, MOST_MADE_AHEAD) && tks_monotonic_ns() < end;
         at += TKS_HUGE_PAGE) {
        base[at] = 0;
        if (madvise(base + at, TKS_HUGE_PAGE, ADVICE_COLLAPSE) != 0)
            return;
    }
}

bool segment_create(Segment *segment, int64_t size, tks_arena_mode mode, bool counts_cycles,
                    GError **error) {
    if (size < (int64_t)TKS_ARENA_SMALLEST || size > (int64_t)TKS_ARENA_LARGEST)
        return error_set(error, "the buffer must be from %s to %s",
                         units_bytes(TKS_ARENA_SMALLEST).text, units_bytes(TKS_ARENA_LARGEST).text);
    int id = shmget(IPC_PRIVATE, (size_t)size, 0600 | SHM_NORESERVE);
    tks_arena *arena = id < 0 ? NULL : tks_arena_attach(id);
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL); /* Linux lets others attach until the last has left */
    if (!arena)
        return error_from_errno(error, "make a shared buffer of", units_bytes(size).text);
    segment->plan = tks_arena_plan(arena, (uint64_t)size);
    make_pages(segment->plan.base, (size_t)size);
    tks_lifeline_hold(&arena->collector);
    tks_arena_format(arena, (uint64_t)size, mode, counts_cycles);
    g_snprintf(segment->address, sizeof segment->address, "%d:%" PRIu64, id, arena->start.ns);
    return true;
}

void segment_close(Segment *segment) {
    tks_arena *arena = tks_plan_header(&segment->plan);
    TKS_STORE(arena->mode, TKS_ARENA_CLOSED);
    mtx_unlock(&arena->collector.unseen);
    shmdt(arena);
}

void segment_free_block(const Segment *segment, uint32_t number) {
    if (!number)
        return;
    tks_arena *arena = tks_plan_header(&segment->plan);
    uint64_t top = TKS_LOAD(arena->free_blocks);
    do
        TKS_STORE(tks_plan_block(&segment->plan, number)->next, (uint32_t)top);
    while (!TKS_SWAP_IF(arena->free_blocks, &top, ((top >> 32) + 1) << 32 | number));
}
