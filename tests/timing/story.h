/* Small traces written as text. Each step is "MICROSECONDS VERB NAME NUMBER" and ends in ';':
 *
 *     task NAME PRIORITY, thread NAME (which also takes the steps that follow), on NAME (likewise)
 *     run TASK [PROCESSOR], yield, ready TASK, sleep, done, wait QUEUE, blocked MUTEX, exit
 *     lock MUTEX, unlock MUTEX, isr NAME, iret, open SPAN, close, log TEXT, sample FUNCTION
 *     period JOB US, deadline JOB US, budget JOB US, release JOB, begin JOB, end JOB, frame [SET]
 *     summary JOB MISSES, lost EVENTS, cut, reset, flow NAME KEY, step NAME KEY, arrive NAME KEY
 *     write SIGNAL, read SIGNAL, stack TASK BYTES, alloc HEAP BYTES, tick, doze, wake
 *     start SPAN KEY, finish SPAN KEY (asynchronous), take SEMAPHORE, give SEMAPHORE, pause JOB
 *     await CONDITION, off (as the kernel tells of a thread's block), blind (it dropped switches)
 *     exited STATUS, killed SIGNAL, crashed SIGNAL, send QUEUE LEVEL, locks (as record --locks)
 *     process NAME PID (a thread of that process), peak HEAP BYTES
 *
 * A task called idle is the idle task. A span's source is NAME.c:7. */
#ifndef TIMING_STORY_H
#define TIMING_STORY_H

#include "support/test.h"

/* Writes a .tks file and returns its path. */
const char *story_trace(const char *steps);

#endif
