#include "origins.h"

#include "../ports/linux/session.h"

#include <dlfcn.h>
#include <link.h>

#define TABLE_BITS 16
#define MOST_PROBES 16
#define ENDED(generation) (~(generation))

typedef struct {
    const void *object, *first_caller;
    uint32_t told_in; /* the generation of the process, or that ENDED */
    object_sort sort;
} known_object;

/* Only the pages that are used take memory. An object that finds no room goes by its address. */
static known_object table[(1U << TABLE_BITS) + MOST_PROBES];
static uint32_t generation = 1;

static known_object *find(const void *object, bool adds) {
    known_object *entry = &table[(uintptr_t)object * 0x9E3779B97F4A7C15U >> (64 - TABLE_BITS)];
    for (const known_object *end = entry + MOST_PROBES; entry < end; entry++) {
        const void *there = TKS_LOAD(entry->object);
        if (!there && !adds)
            return NULL;
        if ((!there && TKS_SWAP_IF(entry->object, &there, object)) || there == object)
            return entry;
    }
    return NULL;
}

/* An origin's flags tell only a mutex from a condition. A nameless type before it tells the rest.
 */
static void tell_sort(const void *object, object_sort sort) {
    if (sort == SORT_SEMAPHORE)
        tks_port_identify(TKS_KIND_NAME, TKS_TYPE_SEMAPHORE, (uintptr_t)object, TKS_NO_DETAIL, "");
    else if (sort == SORT_READ_WRITE_LOCK)
        tks_port_identify(TKS_KIND_NAME, TKS_TYPE_MUTEX, (uintptr_t)object, INT32_MAX, "");
    else if (sort == SORT_THREAD)
        tks_port_identify(TKS_KIND_NAME, TKS_TYPE_TASK, (uintptr_t)object, TKS_NO_DETAIL, "");
}

/* Not by dladdr or dl_iterate_phdr, which take a lock while the caller may hold others. */
static __attribute__((noinline)) void tell_origin(const void *object, object_sort sort,
                                                  const void *caller) {
    struct dl_find_object module;
    bool is_static = _dl_find_object((void *)object, &module) == 0;
    const char *place = is_static ? object : (const char *)caller - 1;
    if (!is_static && _dl_find_object((void *)place, &module) != 0)
        return;
    int error = errno;
    tks_module_file file;
    tks_find_module_file(&file, module.dlfo_link_map->l_name);
    bool is_mutex = sort == SORT_MUTEX || sort == SORT_READ_WRITE_LOCK;
    tell_sort(object, sort);
    uint32_t flags = (is_mutex ? TKS_ORIGIN_IS_MUTEX : 0) | (is_static ? TKS_ORIGIN_IS_STATIC : 0);
    TKS_PUT_(TKS_KIND_ORIGIN, (uintptr_t)object, flags,
             (uintptr_t)place - module.dlfo_link_map->l_addr, file.written_at,
             (const char *)file.path);
    errno = error;
}

void note_use(const void *object, object_sort sort, const void *caller) {
    known_object *entry = TKS_IS_RECORDING_() ? find(object, true) : NULL;
    if (!entry || (TKS_LOAD(entry->told_in) == generation && TKS_LOAD(entry->sort) == sort))
        return;
    /* Memory can pass to another sort of object with no call that ends the first. */
    bool is_same_sort = __atomic_exchange_n(&entry->sort, sort, __ATOMIC_ACQ_REL) == sort;
    uint32_t told_in = __atomic_exchange_n(&entry->told_in, generation, __ATOMIC_ACQ_REL);
    if (is_same_sort &&
        (told_in == generation || (told_in == ENDED(generation) && entry->first_caller == caller)))
        return;
    entry->first_caller = caller;
    if (sort == SORT_THREAD)
        tell_sort(object, sort);
    else
        tell_origin(object, sort, caller);
}

void note_end_of_life(const void *object) {
    known_object *entry = find(object, false);
    if (entry && TKS_LOAD(entry->told_in) == generation)
        TKS_STORE(entry->told_in, ENDED(generation));
}

/* A child's objects are new to the reader. */
static void after_fork(void) {
    generation++;
}

__attribute__((constructor)) static void start(void) {
    pthread_atfork(NULL, NULL, after_fork);
}
