#include "trace/event.h"

#include <glib.h>

static const char *const scopes[] = {"", "global", "call"};
static const char *const levels[] = {"info", "warning", "error"};
static const char *const phases[] = {"begin", "step", "end"};
static const char *const returns[] = {"", "to scheduler"};
static const char *const waits[] = {"", "sleep", "object", "suspended", "spin", "done"};
static const char *const origins[] = {"", "inherited"};
static const char *const losses[] = {"dropped", "damaged", "not kept",
                                     "clock",   "reset",   "switches"};

#define DETAILS(names) .details = (names), .detail_count = G_N_ELEMENTS(names)

const EventShape event_shapes[EVENT_KINDS] = {
    [EVENT_META] = {"meta", .id = LIST_LABELS},
    [EVENT_SPAN_BEGIN] = {"begin", .id = LIST_LABELS},
    [EVENT_SPAN_END] = {"end", .id = LIST_LABELS},
    [EVENT_INSTANT] = {"instant", .id = LIST_LABELS, DETAILS(scopes)},
    [EVENT_COUNTER] = {"counter", .id = LIST_LABELS, .value_name = "value"},
    [EVENT_GAUGE] = {"gauge", .id = LIST_LABELS, .value_name = "value"},
    [EVENT_LOG] = {"log", .id = LIST_LABELS, DETAILS(levels)},
    [EVENT_ASYNC_BEGIN] = {"async_begin", .id = LIST_LABELS, .value_name = "key"},
    [EVENT_ASYNC_END] = {"async_end", .id = LIST_LABELS, .value_name = "key"},
    [EVENT_FLOW] = {"flow", .id = LIST_LABELS, .value_name = "key", DETAILS(phases)},
    [EVENT_ISR_ENTER] = {"isr_enter", .id = LIST_CONTEXTS},
    [EVENT_ISR_EXIT] = {"isr_exit", .id = LIST_CONTEXTS, DETAILS(returns)},
    [EVENT_SWITCH] = {"switch", .id = LIST_CONTEXTS},
    [EVENT_READY] = {"ready", .id = LIST_CONTEXTS, .other = LIST_CONTEXTS, .other_name = "by"},
    [EVENT_BLOCK] = {"block", .id = LIST_CONTEXTS, .other = LIST_OBJECTS, .other_name = "on",
                     DETAILS(waits)},
    [EVENT_CREATE] = {"create", .id = LIST_CONTEXTS},
    [EVENT_EXIT] = {"exit", .id = LIST_CONTEXTS},
    [EVENT_PRIORITY] = {"priority", .id = LIST_CONTEXTS, .value_name = "priority",
                        DETAILS(origins)},
    [EVENT_PUT] = {"put", .id = LIST_OBJECTS, .other = LIST_CONTEXTS, .value_name = "level",
                   .other_name = "by"},
    [EVENT_GET] = {"get", .id = LIST_OBJECTS, .other = LIST_CONTEXTS, .value_name = "level",
                   .other_name = "by"},
    [EVENT_FAIL] = {"fail", .id = LIST_OBJECTS},
    [EVENT_ALLOC] = {"alloc", .id = LIST_OBJECTS, .value_name = "address", .other_name = "bytes"},
    [EVENT_FREE] = {"free", .id = LIST_OBJECTS, .value_name = "address"},
    [EVENT_STACK] = {"stack", .id = LIST_CONTEXTS, .value_name = "used", .other_name = "bytes"},
    [EVENT_PEAK] = {"peak", .id = LIST_OBJECTS, .value_name = "level"},
    [EVENT_JOB_RELEASE] = {"job_release", .id = LIST_JOBS},
    [EVENT_JOB_BEGIN] = {"job_begin", .id = LIST_JOBS, .other = LIST_CONTEXTS, .other_name = "by"},
    [EVENT_JOB_END] = {"job_end", .id = LIST_JOBS},
    [EVENT_JOB_PAUSE] = {"job_pause", .id = LIST_JOBS},
    [EVENT_JOB_SUMMARY] = {"job_summary", .id = LIST_JOBS},
    [EVENT_SAMPLE] = {"sample", .id = LIST_CALLS},
    [EVENT_SLEEP] = {.name = "sleep"},
    [EVENT_WAKE] = {.name = "wake"},
    [EVENT_CLOCK_RATE] = {"clock_rate", .value_name = "hz"},
    [EVENT_LOST] = {"lost", .value_name = "events", DETAILS(losses)},
};

const char *event_detail_name(const Event *event) {
    const EventShape *shape = &event_shapes[event->kind];
    return event->detail < shape->detail_count ? shape->details[event->detail] : "";
}
