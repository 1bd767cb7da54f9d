/* For kernels with no hook where a name is given: remembers which names have been recorded. */
#ifndef TICKSCOPE_NAME_ONCE_H
#define TICKSCOPE_NAME_ONCE_H

#include "core.h"

/* Threads and objects remembered, at 8 bytes each. With more, some names are recorded again. */
#ifndef TKS_NAMES_REMEMBERED
#define TKS_NAMES_REMEMBERED 64
#endif

/* In place of a name. */
#define TKS_NEVER_NAMED ((const char *)1)
#define TKS_ENDED ((const char *)2)

/* Notes the thing's name, by its address, and returns the one noted before. Call it masked. */
static __attribute__((unused)) TKS_UNTRACED_ const char *tks_swap_name(const void *thing,
                                                                       const char *name) {
    static struct {
        const void *thing;
        const char *name;
    } named[TKS_NAMES_REMEMBERED];
    const uint32_t tries = 8;
    uint32_t home = (uint32_t)(uintptr_t)thing * 2654435761U >> 16;
    uint32_t slot = home % TKS_NAMES_REMEMBERED;
    for (uint32_t i = 1; i < tries && named[slot].thing && named[slot].thing != thing; i++)
        slot = (home + i) % TKS_NAMES_REMEMBERED;
    const char *before = named[slot].thing == thing ? named[slot].name : TKS_NEVER_NAMED;
    named[slot].thing = thing;
    named[slot].name = name;
    return before;
}

/* Records a thread's name if it is news. One at the address of a thread that ended is another. */
TKS_INLINE_ void tks_meet_thread(const void *thread, tks_type type, const char *name,
                                 int32_t priority) {
    const char *before = tks_swap_name(thread, name);
    if (before != name)
        tks_port_identify(before == TKS_ENDED ? TKS_KIND_CREATE : TKS_KIND_NAME, type,
                          (uintptr_t)thread, priority, name);
}

TKS_INLINE_ void tks_end_thread(const void *thread) {
    if (tks_swap_name(thread, TKS_ENDED) != TKS_ENDED)
        tks_task_exit((uintptr_t)thread);
}

#endif
