/* Takes blocks from the arena, and hands full ones on. */
#include "../../timing/window.h"
#include "session.h"

#include <sys/prctl.h>

static uint32_t pop_free_block(const tks_session *session) {
    tks_arena *arena = session->arena;
    for (uint64_t top = TKS_LOAD(arena->free_blocks); (uint32_t)top;) {
        uint32_t next = TKS_LOAD(tks_plan_block(&session->plan, (uint32_t)top)->next);
        if (TKS_SWAP_IF(arena->free_blocks, &top, ((top >> 32) + 1) << 32 | next))
            return (uint32_t)top;
    }
    if (TKS_LOAD(arena->blocks_taken) >= session->plan.blocks)
        return 0;
    uint64_t fresh = TKS_ADD(arena->blocks_taken, 1);
    if (fresh >= session->plan.blocks)
        return 0;
    tks_plan_warm(&session->plan, (uint32_t)fresh + 1, 1);
    return (uint32_t)fresh + 1;
}

/* Goes round the blocks, past those that threads still have open and, if any other will do,
 * those in kept windows. */
static uint32_t take_oldest_block(const tks_session *session) {
    const uint64_t blocks = session->plan.blocks;
    for (uint64_t tries = 0; blocks && tries < 2 * blocks; tries++) {
        uint32_t number = (uint32_t)(TKS_ADD(session->arena->blocks_taken, 1) % blocks) + 1;
        tks_arena_block *block = tks_plan_block(&session->plan, number);
        uint32_t state = TKS_LOAD(block->state);
        if (state == TKS_BLOCK_SEALED && tries < blocks &&
            tks_windows_hold(session->arena->windows, TKS_MOST_WINDOWS, TKS_LOAD(block->opened),
                             TKS_LOAD(block->sealed)))
            continue;
        if ((state == TKS_BLOCK_UNUSED || state == TKS_BLOCK_SEALED) &&
            TKS_SWAP_IF(block->state, &state, TKS_BLOCK_TAKEN))
            return number;
    }
    return 0;
}

void tks_seal_block(const tks_session *session, const tks_writer *writer) {
    if (!writer->block)
        return;
    tks_arena_block *block = tks_plan_block(&session->plan, writer->block);
    if (TKS_LOAD(block->state) != TKS_BLOCK_OPEN ||
        tks_plan_slot(&session->plan, block->slot)->writers + block->writer != writer)
        return; /* its thread was killed just after sealing it */
    block->used = tks_open_bytes(&session->plan, writer, block);
    TKS_STORE(block->sealed, TKS_LOAD(session->arena->blocks_opened));
    TKS_STORE(block->state, TKS_BLOCK_SEALED);
}

/* One run of fenced records in so many bytes, at a place that does not fall in step with the work.
 * The first comes early. */
#define BYTES_PER_FENCED_RUN 32768

static uint32_t bytes_before_fences(const tks_session *session, tks_writer *writer,
                                    uint32_t sequence) {
    uint32_t bytes = session->plan.block_bytes;
    if (!session->counts_cycles || sequence % (BYTES_PER_FENCED_RUN / bytes))
        return bytes;
    tks_measure_fences(writer);
    return 1024 + sequence * 1237 % (bytes / 2);
}

static void open_block(const tks_session *session, tks_slot *slot, tks_writer *writer,
                       uint32_t number) {
    tks_arena_block *block = tks_plan_block(&session->plan, number);
    TKS_STORE(block->next, 0);
    block->slot = (uint32_t)(slot - tks_plan_slot(&session->plan, 0));
    block->writer = (uint32_t)(writer - slot->writers);
    block->sequence = writer->sequence++;
    block->lost = writer->lost;
    block->thread = slot->thread;
    if (session->is_flight) {
        TKS_STORE(block->opened, TKS_ADD(session->arena->blocks_opened, 1) + 1);
        prctl(PR_GET_NAME, block->thread.name);
        block->time = tks_clock_pair_now(session->counts_cycles, 3);
    } else {
        block->time.ticks = tks_ticks(session->counts_cycles);
    }
    if (block->time.ticks < writer->ticks)
        block->time.ticks = writer->ticks;

    uint32_t previous = writer->block;
    tks_seal_block(session, writer);
    uint64_t offset = (uint64_t)((uint8_t *)block - (uint8_t *)writer);
    writer->block = number;
    writer->ticks = block->time.ticks;
    writer->end = offset + session->plan.block_bytes;
    writer->quick_end = offset + bytes_before_fences(session, writer, block->sequence);
    TKS_STORE(writer->at, offset + sizeof *block);
    TKS_STORE(block->state, TKS_BLOCK_OPEN);
    if (!previous)
        TKS_STORE(writer->first, number);
    else if (!session->is_flight)
        TKS_STORE(tks_plan_block(&session->plan, previous)->next, number);
}

static bool try_next_block(const tks_session *session, tks_slot *slot, tks_writer *writer) {
    const tks_arena *arena = session->arena;
    if (!session->is_flight && !(uint32_t)TKS_LOAD(arena->free_blocks) &&
        TKS_LOAD(arena->blocks_taken) >= session->plan.blocks)
        return false; /* so that dropping an event makes no system call */
    tks_shelter shelter = tks_shelter_enter();
    uint32_t number = session->is_flight ? take_oldest_block(session) : pop_free_block(session);
    if (number)
        open_block(session, slot, writer, number);
    tks_shelter_leave(&shelter);
    return number != 0;
}

bool tks_next_block(const tks_session *session, tks_slot *slot, tks_writer *writer) {
    while (!try_next_block(session, slot, writer))
        if (!tks_wait_for_collector(session))
            return false;
    return true;
}
