/* What jobs and windows need of a back end. Each has a job_clock.h and a windows.c. */
#ifndef TICKSCOPE_TIMING_BACKEND_H
#define TICKSCOPE_TIMING_BACKEND_H

#include "window.h"

/* tks_job_now() reads a clock whose rate never changes and which runs through sleep.
 * TKS_GET(field) and TKS_SET(field, value) are for what another context may read or change.
 * tks_put_mark(site, number) is the quickest form of tks_port_put1.
 * tks_put_end_mark(state, site, number) also counts it in the job's standing, unless
 * tks_lacks_standing(state).
 * tks_swap(word, from, to) is an atomic compare and swap, and tks_job_fence() orders accesses.
 * TKS_WINDOWS_MAY_COME tells whether a later recording could keep windows.
 * TKS_SUMMARY_INTERVAL is the number of instances between a job's summaries, a power of two. */
#ifdef TKS_FIRMWARE_
#include "../core/job_clock.h"
#else
#include "../ports/linux/job_clock.h"
#endif

/* The rate of that clock; 0 while it cannot be read. */
TKS_UNTRACED_ uint32_t tks_job_clock_start(void);

/* Makes room for at least that many windows. */
TKS_UNTRACED_ void tks_port_set_windows(unsigned count);

/* The number of windows that can be kept now, and their scores, which a recording begins at 0. */
TKS_UNTRACED_ unsigned tks_port_windows(tks_job_count **scores);

/* Moves a window to the present, as far as its share of the ring allows. With `is_extension` it
 * moves only so far that the moment when it was placed stays in its later half. */
TKS_UNTRACED_ void tks_port_keep(unsigned window, uint32_t bytes_before, uint32_t bytes_after,
                                 bool is_extension);

/* A place for a job's figures that a ring cannot overwrite, if the back end needs one. It is
 * written at each miss, skip and new extreme, and with each interval's summary. */
TKS_UNTRACED_ void tks_port_open_standing(tks_job *job);
TKS_UNTRACED_ void tks_port_write_standing(tks_job *job);

/* For the back end to call just before a recording stops. */
TKS_UNTRACED_ void tks_close_jobs(bool can_record);

#endif
