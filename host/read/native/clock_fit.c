/* A message cannot arrive before it is sent. So each one that a core sent bounds its offset from
 * above, and each that it received bounds it from below. The fit is the line through the middle of
 * the widest band between the two sets. */
#include "read/native/clock_fit.h"

#include <inttypes.h>
#include <math.h>

#define SEARCH_STEPS 100

typedef struct {
    double time; /* on the core being fitted, from its first point */
    double
        offset; /* the other end's aligned time less this end's, from the first such difference */
    bool is_upper;
} Bound;

typedef struct {
    GArray *bounds;
    int64_t first_time, first_offset;
} Bounds;

int64_t clock_fit_aligned(const ClockFit *fit, int64_t time) {
    return fit->offset_ns + time + llround((double)time * fit->drift);
}

/* Maps each number that a core used once in that direction to its point, and any other to null. */
static GHashTable *index_points(const GArray *points, bool is_send) {
    GHashTable *index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        SyncPoint *point = &g_array_index(points, SyncPoint, i);
        void *key = GUINT_TO_POINTER(point->number);
        if (point->is_send == is_send)
            g_hash_table_insert(index, key, g_hash_table_contains(index, key) ? NULL : point);
    }
    return index;
}

static void add_bounds(Bounds *all, const GArray *own, const GArray *others, const ClockFit *fit,
                       bool own_sends) {
    g_autoptr(GHashTable) own_index = index_points(own, own_sends);
    g_autoptr(GHashTable) other_index = index_points(others, !own_sends);
    for (guint i = 0; i < own->len; i++) {
        const SyncPoint *point = &g_array_index(own, SyncPoint, i);
        void *key = GUINT_TO_POINTER(point->number);
        const SyncPoint *other = g_hash_table_lookup(other_index, key);
        if (!other || g_hash_table_lookup(own_index, key) != point)
            continue;
        int64_t offset = clock_fit_aligned(fit, other->time) - point->time;
        if (all->bounds->len == 0) {
            all->first_time = point->time;
            all->first_offset = offset;
        }
        Bound bound = {(double)(point->time - all->first_time),
                       (double)offset - (double)all->first_offset, own_sends};
        g_array_append_val(all->bounds, bound);
    }
}

/* The width of the band of offsets that the bounds leave at this drift; infinite if one-sided. */
static double band(const GArray *bounds, double drift, double *lowest, double *highest) {
    *lowest = -INFINITY;
    *highest = INFINITY;
    for (guint i = 0; i < bounds->len; i++) {
        const Bound *bound = &g_array_index(bounds, Bound, i);
        double offset = bound->offset - drift * bound->time;
        if (bound->is_upper)
            *highest = MIN(*highest, offset);
        else
            *lowest = MAX(*lowest, offset);
    }
    return *highest - *lowest;
}

/* The width is concave in the drift. Too few messages leave it rising all the way: then none. */
static double best_drift(const GArray *bounds) {
    double from = -MOST_DRIFT, to = MOST_DRIFT, lowest, highest;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double left = from + (to - from) / 3, right = to - (to - from) / 3;
        if (band(bounds, left, &lowest, &highest) < band(bounds, right, &lowest, &highest))
            from = left;
        else
            to = right;
    }
    return fabs(from) < 0.999 * MOST_DRIFT ? from : 0;
}

static bool fit_core(const GArray *const *points, size_t cores, size_t core, ClockFit *fits) {
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(Bound));
    Bounds all = {bounds, 0, 0};
    int64_t inherited_error = 0;
    for (size_t other = 0; other < cores; other++) {
        if (!fits[other].is_fitted)
            continue;
        guint before = bounds->len;
        add_bounds(&all, points[core], points[other], &fits[other], true);
        add_bounds(&all, points[core], points[other], &fits[other], false);
        if (bounds->len > before && inherited_error >= 0)
            inherited_error =
                fits[other].error_ns < 0 ? -1 : MAX(inherited_error, fits[other].error_ns);
    }
    if (bounds->len == 0)
        return false;
    double lowest, highest;
    bool is_two_way = isfinite(band(bounds, 0, &lowest, &highest));
    double drift = is_two_way ? best_drift(bounds) : 0;
    double width = band(bounds, drift, &lowest, &highest);
    double middle = is_two_way ? (lowest + highest) / 2 : isfinite(lowest) ? lowest : highest;
    double offset = (double)all.first_offset + middle - drift * (double)all.first_time;
    if (!(fabs(offset) < 0x1p60 && (!is_two_way || fabs(width) < 0x1p50)))
        return false;
    int64_t error =
        is_two_way && inherited_error >= 0 ? inherited_error + llround(ceil(fabs(width) / 2)) : -1;
    fits[core] = (ClockFit){true, llround(offset), drift, error};
    return true;
}

void clock_fit(const GArray *const *points, size_t cores, ClockFit *fits) {
    for (size_t core = 0; core < cores; core++)
        fits[core] = (ClockFit){.is_fitted = core == 0};
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t core = 1; core < cores; core++)
            progress |= !fits[core].is_fitted && fit_core(points, cores, core, fits);
    }
}

char *clock_fit_describe(const ClockFit *fit) {
    if (!fit->is_fitted)
        return g_strdup("taken to be core 0's; there are no sync points");
    if (fit->error_ns < 0)
        return g_strdup_printf(
            "offset %" PRId64 " ns, error unknown: sync points went one way only", fit->offset_ns);
    return g_strdup_printf("offset %" PRId64 " ns, drift %.2f ppm, error at most %" PRId64 " ns",
                           fit->offset_ns, fit->drift * 1e6, fit->error_ns);
}
