/* Tells the reader where each object comes from and what it is, so that it can be given a name. */
#ifndef TICKSCOPE_PRELOAD_ORIGINS_H
#define TICKSCOPE_PRELOAD_ORIGINS_H

#pragma GCC visibility push(hidden)

typedef enum {
    SORT_MUTEX,
    SORT_CONDITION,
    SORT_SEMAPHORE,
    SORT_READ_WRITE_LOCK,
    SORT_THREAD
} object_sort;

#define CALLER __builtin_return_address(0)
#define NOTE_USE(object, sort) note_use(object, sort, CALLER)

/* Call at each use, with the address to which the call returns. */
void note_use(const void *object, object_sort sort, const void *caller);
/* Its address may now pass to another object. */
void note_end_of_life(const void *object);

#pragma GCC visibility pop

#endif
