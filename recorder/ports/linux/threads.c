/* Gives each thread a slot in the arena. */
#include "session.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

#define EVENTS_PER_TRY 1024

TKS_THREAD_LOCAL tks_writer *tks_quick_writer;
static TKS_THREAD_LOCAL tks_slot *own_slot;
static TKS_THREAD_LOCAL uint32_t homeless_events;

void tks_forget_slot(void) {
    tks_quick_writer = NULL;
    own_slot = NULL;
    homeless_events = 0;
}

static bool is_alive(uint32_t state) {
    return state == TKS_SLOT_LIVE || state == TKS_SLOT_PROBED;
}

/* With no collector, each new thread clears up after those that have ended. */
static void reap(const tks_session *session, tks_slot *slot) {
    uint32_t state = tks_slot_probe(slot);
    if (state != TKS_SLOT_DEAD || !TKS_SWAP_IF(slot->state, &state, TKS_SLOT_CLAIMED))
        return;
    for (const tks_writer *writer = slot->writers; writer < slot->writers + TKS_WRITERS; writer++) {
        uint64_t told = writer->block ? tks_plan_block(&session->plan, writer->block)->lost : 0;
        TKS_ADD(session->arena->homeless_events, writer->lost - told);
        tks_seal_block(session, writer);
    }
    TKS_STORE(slot->state, TKS_SLOT_FREE);
}

/* The slot that another copy of the library has given this thread. */
static tks_slot *find(const tks_session *session, const tks_thread *self) {
    tks_slot *found = NULL;
    for (uint32_t i = 0, used = TKS_LOAD(session->arena->slots_used); i < used; i++) {
        tks_slot *slot = tks_plan_slot(&session->plan, i);
        if (session->is_flight)
            reap(session, slot);
        if (TKS_LOAD(slot->thread.tid) == self->tid && is_alive(tks_slot_probe(slot)) &&
            TKS_LOAD(slot->thread.tid) == self->tid && slot->thread.pid == self->pid &&
            slot->thread.image == self->image)
            found = slot;
    }
    return found;
}

static void occupy(const tks_session *session, tks_slot *slot, const tks_thread *self) {
    memset(slot->writers, 0, sizeof slot->writers);
    tks_thread *thread = &slot->thread;
    thread->serial = TKS_ADD(session->arena->threads, 1) + 1;
    thread->pid = self->pid;
    thread->image = self->image;
    TKS_STORE(thread->tid, self->tid);
    prctl(PR_GET_NAME, thread->name);
    const char *program = program_invocation_short_name; /* empty in .preinit_array */
    strncpy(thread->program, *program ? program : thread->name, sizeof thread->program - 1);
    TKS_STORE(slot->state, tks_lifeline_hold(&slot->lifeline) ? TKS_SLOT_LIVE : TKS_SLOT_PROBED);
}

static tks_slot *claim(const tks_session *session, const tks_thread *self) {
    for (uint32_t i = 0; i < session->plan.slots; i++) {
        tks_slot *slot = tks_plan_slot(&session->plan, i);
        uint32_t state = TKS_SLOT_FREE;
        if (TKS_LOAD(slot->state) != state || !TKS_SWAP_IF(slot->state, &state, TKS_SLOT_CLAIMED))
            continue;
        uint32_t used = TKS_LOAD(session->arena->slots_used);
        while (used <= i && !TKS_SWAP_IF(session->arena->slots_used, &used, i + 1))
            continue;
        occupy(session, slot, self);
        return slot;
    }
    return NULL;
}

static void settle(const tks_session *session) {
    tks_shelter shelter = tks_shelter_enter();
    tks_thread self = {
        .pid = (uint32_t)getpid(), .tid = (uint32_t)syscall(SYS_gettid), .image = session->image};
    own_slot = find(session, &self);
    if (!own_slot)
        own_slot = claim(session, &self);
    if (own_slot && session->counts_cycles == TKS_HAS_CYCLES)
        tks_quick_writer = own_slot->writers;
    tks_shelter_leave(&shelter);
}

tks_slot *tks_this_slot(const tks_session *session) {
    if (own_slot)
        return own_slot;
    if (homeless_events++ % EVENTS_PER_TRY == 0) {
        do
            settle(session);
        while (!own_slot && tks_wait_for_collector(session));
    }
    if (!own_slot)
        TKS_ADD(session->arena->homeless_events, 1);
    return own_slot;
}
