/* Tells the reader where each mutex or condition comes from, so that it can be given a name. */
#ifndef TICKSCOPE_PRELOAD_ORIGINS_H
#define TICKSCOPE_PRELOAD_ORIGINS_H

#pragma GCC visibility push(hidden)

#include <stdbool.h>

/* Call at each use, with the address to which the call returns. */
void note_use(const void *object, bool is_mutex, const void *caller);
/* Its address may now pass to another object. */
void note_end_of_life(const void *object);

#pragma GCC visibility pop

#endif
