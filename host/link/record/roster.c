#include "link/record/roster.h"

#include "read/arena/chain.h"

#include <inttypes.h>

static uint64_t key_of(uint64_t pid, uint64_t tid) {
    return tid << 24 ^ pid;
}

Id roster_find(const Roster *roster, uint32_t pid, uint32_t tid) {
    return id_map_get(&roster->lanes, key_of(pid, tid));
}

Id roster_add(Roster *roster, uint32_t pid, uint32_t tid) {
    Id lane = arena_add_thread(roster->catalog, pid, tid);
    id_map_set(&roster->lanes, key_of(pid, tid), lane);
    return lane;
}

void roster_forget(Roster *roster, Id lane) {
    const Context *context = roster_context(roster, lane);
    uint64_t key = key_of(context->process, context->handle);
    if (id_map_get(&roster->lanes, key) == lane)
        id_map_set(&roster->lanes, key, 0);
}

void roster_refresh_name(const Roster *roster, Id lane) {
    Context *context = roster_context(roster, lane);
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/task/%" PRIu64 "/comm",
                                            context->process, context->handle);
    g_autofree char *name = NULL;
    if (g_file_get_contents(path, &name, NULL, NULL))
        context->name = catalog_text(roster->catalog, g_strchomp(name), -1);
}
