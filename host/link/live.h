/* The events of a running target. It reconnects by itself, and speaks to the target if asked to. */
#ifndef LINK_LIVE_H
#define LINK_LIVE_H

#include "link/intake.h"
#include "link/port.h"

typedef struct {
    const ReadOptions *read;
    int64_t baud;     /* 0 for the usual */
    int64_t poll_ns;  /* 0: an RTT ring at the usual rate, and the buffer only once */
    int64_t for_ns;   /* 0 for no limit */
    gboolean is_once; /* end when the link closes or the recording stops */
    char **commands;  /* sent when the link first opens; null ends them */
    /* Optional. Told when the link is lost or back. */
    void (*say)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} LiveOptions;

typedef struct {
    uint64_t bytes, events, lost_events;
    int64_t elapsed_ns;
    int64_t most_bytes_per_second; /* what a serial port can carry; else 0 */
    LinkFigures link;
    bool is_connected;
    const char *trouble; /* why events are not arriving; null while they are */
} LiveFigures;

typedef struct Live Live;

/* The catalog and the options must outlast it. From now on Ctrl-C ends it, and not the program. */
Live *live_open(const char *address, const LiveOptions *options, Catalog *catalog, GError **error);
void live_free(Live *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)

/* The next events, which hold until the next call. There may be none, after a short wait. Null at
 * the end, with an error if the end was not wanted. */
const Batch *live_next(Live *live, GError **error);

LiveFigures live_figures(const Live *live);

#endif
