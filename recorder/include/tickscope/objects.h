/* Queues, semaphores, mutexes and other named resources; the heap; stacks. An object's handle is
 * any number or address that is unique while the object lives. */
#ifndef TICKSCOPE_OBJECTS_H
#define TICKSCOPE_OBJECTS_H

#include "record.h"

/* Begins a new identity. The name may be null, and the capacity TKS_NO_DETAIL. */
TKS_INLINE_ void tks_object_create(tks_handle object, tks_type type, const char *name,
                                   int32_t capacity) {
    tks_port_identify(TKS_KIND_CREATE, type, object, capacity, name);
}

/* Names or renames an object. One that was never created becomes a plain resource. */
TKS_INLINE_ void tks_object_name(tks_handle object, const char *name) {
    tks_port_identify(TKS_KIND_NAME, TKS_TYPE_RESOURCE, object, TKS_NO_DETAIL, name);
}

TKS_INLINE_ void tks_object_delete(tks_handle object) {
    tks_port_identify(TKS_KIND_DELETE, TKS_TYPE_RESOURCE, object, TKS_NO_DETAIL, "");
}

/* A send, give or set that succeeded. `level` is the items, count, bytes or bits afterwards. */
TKS_INLINE_ void tks_object_give(tks_handle object, uint32_t level) {
    TKS_PUT_(TKS_KIND_GIVE, object, level);
}

/* A receive, take or clear that succeeded. */
TKS_INLINE_ void tks_object_take(tks_handle object, uint32_t level) {
    TKS_PUT_(TKS_KIND_TAKE, object, level);
}

/* The same two, credited to an interrupt even if its entry is not recorded. Levels are below 2^23.
 */
TKS_INLINE_ void tks_object_give_by_isr(tks_handle object, uint32_t level, uint32_t interrupt) {
    TKS_PUT_(TKS_KIND_GIVE_BY_ISR, object, level * TKS_INTERRUPTS + interrupt % TKS_INTERRUPTS);
}

TKS_INLINE_ void tks_object_take_by_isr(tks_handle object, uint32_t level, uint32_t interrupt) {
    TKS_PUT_(TKS_KIND_TAKE_BY_ISR, object, level * TKS_INTERRUPTS + interrupt % TKS_INTERRUPTS);
}

/* The running task is about to block on the object. `holder` is a task or TKS_NO_TASK. */
TKS_INLINE_ void tks_object_wait(tks_handle object, tks_handle holder) {
    TKS_PUT_(TKS_KIND_WAIT, object, holder);
}

/* An operation timed out, or found the object full or empty and did not wait. */
TKS_INLINE_ void tks_object_fail(tks_handle object) {
    TKS_PUT_(TKS_KIND_FAIL, object);
}

/* The running context now holds the mutex, or any resource with one owner at a time. */
TKS_INLINE_ void tks_mutex_lock(tks_handle mutex) {
    TKS_PUT_(TKS_KIND_LOCK, mutex);
}

TKS_INLINE_ void tks_mutex_unlock(tks_handle mutex) {
    TKS_PUT_(TKS_KIND_UNLOCK, mutex);
}

/* Address 0 is an allocation that failed. */
TKS_INLINE_ void tks_heap_alloc(tks_handle address, tks_handle size) {
    TKS_PUT_(TKS_KIND_ALLOC, address, size);
}

TKS_INLINE_ void tks_heap_free(tks_handle address) {
    TKS_PUT_(TKS_KIND_FREE, address);
}

/* The highest level so far, and the most bytes in use so far. Recorded now and then, these outlast
 * the gives and allocations that a ring overwrites. */
TKS_INLINE_ void tks_object_peak(tks_handle object, uint32_t level) {
    TKS_PUT_(TKS_KIND_PEAK, object, level);
}

TKS_INLINE_ void tks_heap_peak(uint32_t bytes) {
    TKS_PUT_(TKS_KIND_HEAP_PEAK, bytes);
}

/* The most stack that the task has used so far, and how much it has, in bytes. */
TKS_INLINE_ void tks_stack_use(tks_handle task, uint32_t used, uint32_t size) {
    TKS_PUT_(TKS_KIND_STACK, task, used, size);
}

#endif
