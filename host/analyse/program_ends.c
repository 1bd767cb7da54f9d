#include "analyse/program_ends.h"

#include "base/id_map.h"

/* A thread may hang with no event, so one that was not seen to exit lives on. */
static int64_t end_of_lane(const Machine *machine, const LaneState *lane) {
    const ContextState *thread =
        &machine->contexts[machine->catalog->lanes[lane - machine->lanes].context];
    bool lives_on = !lane->is_core && thread->status.state != STATE_GONE;
    return lives_on ? machine->now : lane->last_time;
}

int64_t *program_ends_by_lane(const Machine *machine) {
    int64_t *ends = g_new(int64_t, machine->lane_count + 1);
    g_autofree Id *firsts = g_new0(Id, machine->lane_count + 1);
    IdMap by_program = {0};
    ends[0] = machine->now;
    for (Id id = 1; id < machine->lane_count; id++) {
        uint64_t program = catalog_program_of(machine->catalog, id);
        if (!id_map_get(&by_program, program))
            id_map_set(&by_program, program, id);
        firsts[id] = id_map_get(&by_program, program);
        ends[id] = machine->start;
        if (machine->lanes[id].is_seen)
            ends[firsts[id]] = MAX(ends[firsts[id]], end_of_lane(machine, &machine->lanes[id]));
    }
    for (Id id = 1; id < machine->lane_count; id++)
        ends[id] = ends[firsts[id]];
    id_map_clear(&by_program);
    return ends;
}
