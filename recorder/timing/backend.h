/* What jobs and windows need of a back end. Firmware's side is core/job_clock.c and core/windows.c.
 */
#ifndef TICKSCOPE_TIMING_BACKEND_H
#define TICKSCOPE_TIMING_BACKEND_H

#include <tickscope.h>

/* tks_job_now() reads a clock whose rate never changes and which runs through sleep.
 * tks_swap(word, from, to) is an atomic compare and swap, and tks_job_fence() orders accesses.
 * TKS_WINDOWS_MAY_COME tells whether a later recording could keep windows. */
#ifdef TKS_FIRMWARE_
#include "../core/job_clock.h"
#else
#include "../ports/linux/job_clock.h"
#endif

/* The rate of that clock; 0 while it cannot be read. */
TKS_UNTRACED_ uint32_t tks_job_clock_start(void);

/* Makes room for that many windows. */
TKS_UNTRACED_ void tks_port_set_windows(unsigned count);

/* A number that changes when the windows are emptied; 0 while none can be kept. */
TKS_UNTRACED_ uint32_t tks_port_window_epoch(void);

/* Moves a window to the present, as far as its share of the ring allows. With `is_extension` it
 * moves only so far that the moment when it was placed stays in its later half. */
TKS_UNTRACED_ void tks_port_keep(unsigned window, uint32_t bytes_before, uint32_t bytes_after,
                                 bool is_extension);

/* For the back end to call just before a recording stops. */
TKS_UNTRACED_ void tks_close_jobs(bool can_record);

#endif
