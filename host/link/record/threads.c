#include "link/record/threads.h"

#include "read/arena/chain.h"

#include <inttypes.h>

static uint64_t key_of(uint64_t pid, uint64_t tid) {
    return tid << 24 ^ pid;
}

Id threads_find(const Threads *threads, uint32_t pid, uint32_t tid) {
    return id_map_get(&threads->lanes, key_of(pid, tid));
}

Id threads_add(Threads *threads, uint32_t pid, uint32_t tid) {
    Id lane = arena_add_thread(threads->catalog, pid, tid);
    id_map_set(&threads->lanes, key_of(pid, tid), lane);
    return lane;
}

void threads_forget(Threads *threads, Id lane) {
    const Context *context = threads_context(threads, lane);
    uint64_t key = key_of(context->process, context->handle);
    if (id_map_get(&threads->lanes, key) == lane)
        id_map_set(&threads->lanes, key, 0);
}

void threads_refresh_name(const Threads *threads, Id lane) {
    Context *context = threads_context(threads, lane);
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/task/%" PRIu64 "/comm",
                                            context->process, context->handle);
    g_autofree char *name = NULL;
    if (g_file_get_contents(path, &name, NULL, NULL))
        context->name = catalog_text(threads->catalog, g_strchomp(name), -1);
}
