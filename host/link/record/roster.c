#include "link/record/roster.h"

#include "base/per_id.h"
#include "read/arena/chain.h"

#include <inttypes.h>

Roster roster_new(Catalog *catalog, TksWriter *writer) {
    return (Roster){.catalog = catalog,
                    .writer = writer,
                    .holds = per_id_new(uint32_t),
                    .ended = per_id_new(Id),
                    .spare = per_id_new(Id)};
}

void roster_clear(Roster *roster) {
    id_map_clear(&roster->lanes);
    g_clear_pointer(&roster->holds, g_array_unref);
    g_clear_pointer(&roster->ended, g_array_unref);
    g_clear_pointer(&roster->spare, g_array_unref);
}

static uint64_t key_of(uint64_t pid, uint64_t tid) {
    return tid << 24 ^ pid;
}

Id roster_find(const Roster *roster, uint32_t pid, uint32_t tid) {
    return id_map_get(&roster->lanes, key_of(pid, tid));
}

void roster_hold(Roster *roster, Id lane) {
    ++*per_id(roster->holds, uint32_t, lane);
}

void roster_release(Roster *roster, Id lane) {
    if (--*per_id(roster->holds, uint32_t, lane) == 0)
        g_array_append_val(roster->ended, lane);
}

void roster_flush(Roster *roster) {
    tks_writer_flush(roster->writer);
    g_array_append_vals(roster->spare, roster->ended->data, roster->ended->len);
    g_array_set_size(roster->ended, 0);
}

static Id take_spare(Roster *roster, uint32_t pid, uint32_t tid) {
    Id lane = g_array_index(roster->spare, Id, roster->spare->len - 1);
    g_array_set_size(roster->spare, roster->spare->len - 1);
    tks_writer_renew_lane(roster->writer, lane);
    Context *context = roster_context(roster, lane);
    context->name = context->process_name = catalog_text(roster->catalog, "", -1);
    context->process = pid;
    context->handle = tid;
    return lane;
}

Id roster_add(Roster *roster, uint32_t pid, uint32_t tid) {
    Id namesake = roster_find(roster, pid, tid);
    if (namesake)
        roster_forget(roster, namesake);
    Id lane = roster->spare->len ? take_spare(roster, pid, tid)
                                 : arena_add_thread(roster->catalog, pid, tid);
    id_map_set(&roster->lanes, key_of(pid, tid), lane);
    roster_hold(roster, lane);
    return lane;
}

void roster_forget(Roster *roster, Id lane) {
    const Context *context = roster_context(roster, lane);
    uint64_t key = key_of(context->process, context->handle);
    if (id_map_get(&roster->lanes, key) != lane)
        return;
    id_map_set(&roster->lanes, key, 0);
    roster_release(roster, lane);
}

void roster_refresh_name(const Roster *roster, Id lane) {
    Context *context = roster_context(roster, lane);
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/task/%" PRIu64 "/comm",
                                            context->process, context->handle);
    g_autofree char *name = NULL;
    if (g_file_get_contents(path, &name, NULL, NULL))
        context->name = catalog_text(roster->catalog, g_strchomp(name), -1);
}
