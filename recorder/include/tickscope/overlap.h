/* How much of a probe the processor hides behind one piece of work, for the stopwatch and for
 * `report --compensate`.
 *
 * A processor that runs out of order reads its clock while other work goes on, so a probe costs
 * from nothing to its whole price, and no calibration can tell which. A fenced probe hides nothing.
 * So a few probes are fenced, and each of those is compared with a plain one around the same work.
 * Times are in any one unit. */
#ifndef TICKSCOPE_OVERLAP_H
#define TICKSCOPE_OVERLAP_H

typedef struct {
    float excess; /* of the time between plain probes, over the work between fenced ones */
    unsigned samples;
} tks_overlap;

static inline float tks_clamp_(float value, float least, float most) {
    return value < least ? least : value > most ? most : value;
}

/* `read` is what one plain probe takes with nothing around it. An interruption, or work that
 * varies, moves the mean only a little; and that follows the last few dozen samples. */
static inline void tks_overlap_add(tks_overlap *overlap, float excess, float read) {
    if (!overlap->samples)
        overlap->excess = read / 2;
    overlap->samples += overlap->samples < 64;
    overlap->excess +=
        tks_clamp_(excess - overlap->excess, -3 * read, 3 * read) / (float)(overlap->samples + 1);
}

/* What to take from the time between two plain probes. It is below 0 where the work also hides the
 * probe after those. */
static inline float tks_overlap_cost(const tks_overlap *overlap, float read) {
    if (!overlap->samples)
        return read;
    float both = overlap->excess + read;
    /* Probes that seem to save time show work that overlaps its own next call, which a fence
     * prevents. A plain probe prevents some of that, and so does cost something. */
    float least = tks_clamp_(read / 6 - both / 2, 0, read);
    return tks_clamp_(both, least, 2.5F * read) - read;
}

#endif
