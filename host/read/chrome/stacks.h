/* Samples that name a stack in "stackFrames". The frames, the samples and the threads may come in
 * any order, so they are joined at the end of the file. */
#ifndef READ_CHROME_STACKS_H
#define READ_CHROME_STACKS_H

#include "read/chrome/parser.h"
#include "read/chrome/threads.h"
#include "read/sorter.h"

typedef struct Stacks Stacks;

Stacks *stacks_new(Catalog *catalog);
void stacks_add_frame(Stacks *stacks, const Element *element, Id label);
/* The label stands in for a frame that is not given. The thread is null if only its id is known. */
void stacks_add_sample(Stacks *stacks, const Element *element, int64_t time, Id label,
                       ChromeThread *thread);
/* Hands the samples to the sorter, and frees the rest. */
void stacks_finish(Stacks *stacks, Threads *threads, Sorter *sorter);

#endif
