/* How much of a probe the processor hides behind one piece of work, for the stopwatch and for
 * `report --compensate`.
 *
 * A processor that runs out of order reads its clock while other work goes on, so a probe costs
 * from nothing to its whole price, and no calibration can tell which. A fenced probe hides nothing.
 * So a few probes are fenced, and each of those is compared with a plain one around the same work.
 * Times are in any one unit. */
#ifndef TICKSCOPE_OVERLAP_H
#define TICKSCOPE_OVERLAP_H

/* An interruption, or work that varies, moves it only a little. It follows the last few dozen. */
typedef struct {
    float value;
    unsigned samples;
} tks_steady_mean;

typedef struct {
    tks_steady_mean
        excess; /* of the time between plain probes, over the work between fenced ones */
    tks_steady_mean
        backlog; /* work that is still under way when the plain probes after it are done */
} tks_overlap;

static inline float tks_clamp_(float value, float least, float most) {
    return value < least ? least : value > most ? most : value;
}

/* `read` is what one plain probe takes with nothing around it. */
static inline void tks_steady_add(tks_steady_mean *mean, float sample, float read) {
    mean->samples += mean->samples < 64;
    mean->value +=
        tks_clamp_(sample - mean->value, -3 * read, 3 * read) / (float)(mean->samples + 1);
}

/* What to take from the time between two plain probes. It is below 0 where the work also hides the
 * probe after those.
 *
 * Work may overlap its own next call. A fence prevents that and a plain probe spoils it, so the two
 * agree although the probes cost something. Only a backlog shows that they really cost nothing. */
static inline float tks_overlap_cost(const tks_overlap *overlap, float read) {
    if (!overlap->excess.samples)
        return read;
    float both = tks_clamp_(overlap->excess.value + read, 0.8F * read, 2.5F * read);
    return tks_clamp_(both - 2 * tks_clamp_(overlap->backlog.value, 0, both), 0, both) - read;
}

#endif
