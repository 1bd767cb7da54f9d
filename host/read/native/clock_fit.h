/* Aligns the clocks of several cores from the messages that passed between them. */
#ifndef READ_NATIVE_CLOCK_FIT_H
#define READ_NATIVE_CLOCK_FIT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Crystals and RC oscillators stay well within this of their stated rate. */
#define MOST_DRIFT 0.05

typedef struct {
    int64_t time; /* by its own core's clock */
    uint32_t number;
    bool is_send;
} SyncPoint;

/* Core 0's time is `offset_ns` + (1 + `drift`) * this core's. */
typedef struct {
    bool is_fitted; /* false if no chain of messages joins it to core 0 */
    int64_t offset_ns;
    double drift;
    int64_t error_ns; /* the most that it can be out by amid the messages; -1 if all went one way */
} ClockFit;

/* `points[core]` holds SyncPoints. Fills in `fits[core]`, so that no message arrives before it was
 * sent if any straight line allows that. */
void clock_fit(const GArray *const *points, size_t cores, ClockFit *fits);

/* Core 0's time at that time of the fitted core. */
int64_t clock_fit_aligned(const ClockFit *fit, int64_t time);

/* For people to read; the caller frees it. */
char *clock_fit_describe(const ClockFit *fit);

#endif
