/* tickscope: a tracer for code that must be on time. See docs/recorder.md.
 *
 * Unless its comment says otherwise, every call may be made from any task or interrupt, and none
 * blocks, allocates or calls a kernel. Names that end in an underscore are internal. */
#ifndef TICKSCOPE_H
#define TICKSCOPE_H

#include "tickscope/adapters.h"
#include "tickscope/control.h"
#include "tickscope/counters.h"
#include "tickscope/engine.h"
#include "tickscope/events.h"
#include "tickscope/frames.h"
#include "tickscope/jobs.h"
#include "tickscope/link.h"
#include "tickscope/objects.h"
#include "tickscope/overlay.h"
#include "tickscope/profile.h"
#include "tickscope/scheduling.h"
#include "tickscope/stopwatch.h"
#include "tickscope/timekeeping.h"

#endif
