#include "read/systemview/guest.h"

#include "read/systemview/system.h"

struct SysviewGuest {
    System *system;
    GArray *cores;   /* Core, by lane */
    IdMap answered;  /* ids of the calls that have been seen to end */
    IdMap open_call; /* by caller and id: those that began a span */
    uint32_t gaps;
};

SysviewGuest *sysview_guest_new(Catalog *catalog, char **descriptions) {
    SysviewGuest *guest = g_new0(SysviewGuest, 1);
    g_autoptr(GError) error = NULL;
    guest->system = system_new(catalog, &(ReadOptions){.names = descriptions}, 0, &error);
    if (!guest->system) {
        catalog_damage(catalog, "%s", error->message);
        guest->system = system_new(catalog, &(ReadOptions){0}, 0, NULL);
    }
    guest->cores = per_id_new(Core);
    return guest;
}

void sysview_guest_free(SysviewGuest *guest) {
    if (!guest)
        return;
    system_free(guest->system);
    g_array_unref(guest->cores);
    id_map_clear(&guest->answered);
    id_map_clear(&guest->open_call);
    g_free(guest);
}

void sysview_guest_describe(SysviewGuest *guest, const Packet *packet) {
    Batch unwanted = {0};
    guest->system->batch = &unwanted;
    system_take(guest->system, &(Core){0}, packet);
    guest->system->batch = NULL;
    batch_clear(&unwanted);
}

void sysview_guest_know_task(SysviewGuest *guest, uint32_t id, Id context) {
    System *system = guest->system;
    id_map_set(&system->tasks, id, context);
    Caller *caller = per_id(system->callers, Caller, context);
    int32_t priority = system->catalog->contexts[context].priority;
    if (!caller->has_priority && priority != PRIORITY_UNKNOWN) {
        caller->has_priority = true;
        caller->priority = priority;
    }
}

/* A stream cannot be read ahead, so a call is a span only once one of its id has been seen to end.
 * The end of a call that was shown as an instant must then not close a span. */
static void decide_on_span(SysviewGuest *guest, GuestPlace place, const Packet *packet) {
    Fields fields = packet->fields;
    bool is_end = packet->id == SYSVIEW_END_CALL;
    uint32_t id = is_end ? fields_number(&fields) : packet->id;
    if (id < SYSVIEW_FIRST_CALL || id >= SYSVIEW_ID_LIMIT)
        return;
    uint64_t caller = place.is_in_interrupt ? (uint64_t)place.lane << 32 : place.task;
    uint64_t key = caller * SYSVIEW_ID_LIMIT + id;
    Id open = id_map_get(&guest->open_call, key);
    bool is_span = is_end ? open : id_map_get(&guest->answered, id);
    if (is_span)
        id_map_set(&guest->open_call, key, is_end ? open - 1 : open + 1);
    if (is_end)
        id_map_set(&guest->answered, id, true);
    id_map_set(&guest->system->returning, id, is_span);
}

void sysview_guest_take(SysviewGuest *guest, GuestPlace place, const Packet *packet, Batch *batch) {
    System *system = guest->system;
    if (guest->gaps != place.gaps) {
        guest->gaps = place.gaps;
        g_array_set_size(system->holders, 0);
        id_map_clear(&guest->open_call);
    }
    Core *core = per_id(guest->cores, Core, place.lane);
    core->lane = place.lane;
    core->task = place.task;
    core->interrupt_depth = place.is_in_interrupt;
    decide_on_span(guest, place, packet);
    system->batch = batch;
    system_take(system, core, packet);
}
