/* "series": a histogram and a plot over time of a family's items between `from` and `to`. It
 * measures a duration, a value, or the time since the previous mark. Each bar and each column is
 * [count, least, greatest, sum, the item with the greatest]. */
#include "base/json.h"
#include "serve/answers/answers.h"

#include <math.h>

enum {
    COLUMNS = 400,
    BARS = 60,
    /* The bars are not known until the end, so measures first gather by a float's leading bits. */
    BITS_DROPPED = 52 - 12,
    LOGARITHMIC_RATIO = 200,
};

typedef struct {
    int64_t count;
    double low, high, sum;
    Item greatest;
} Bin;

typedef struct {
    int64_t from, to;
    Bin all, columns[COLUMNS];
    GArray *fine; /* Bin */
    IdMap fine_places;
} Series;

static void merge(Bin *bin, const Bin *more) {
    if (!bin->count || more->high > bin->high) {
        bin->high = more->high;
        bin->greatest = more->greatest;
    }
    bin->low = bin->count ? MIN(bin->low, more->low) : more->low;
    bin->sum += more->sum;
    bin->count += more->count;
}

static size_t slot(double share, size_t count) {
    return share > 0 ? (size_t)MIN(share * (double)count, (double)count - 1) : 0;
}

static void add(Series *series, const Item *item, double measure) {
    Bin one = {1, measure, measure, measure, *item};
    merge(&series->all, &one);
    double share = (double)(item->piece.begin - series->from) / (double)(series->to - series->from);
    merge(&series->columns[slot(share, COLUMNS)], &one);
    uint64_t bits = 0;
    memcpy(&bits, &measure, sizeof bits);
    uint32_t place = id_map_get(&series->fine_places, bits >> BITS_DROPPED);
    if (!place) {
        place = g_array_set_size(series->fine, series->fine->len + 1)->len;
        id_map_set(&series->fine_places, bits >> BITS_DROPPED, place);
    }
    merge(&g_array_index(series->fine, Bin, place - 1), &one);
}

static void gather(Series *series, const Request *request, const Family *family) {
    Index *index = request->index;
    if (!index_leaf_count(index))
        return;
    int64_t last_mark = INT64_MIN;
    for (size_t leaf = index_leaf_at(index, series->from);
         leaf <= index_leaf_at(index, series->to + 1); leaf++) {
        g_autoptr(GArray) items = family_items(family, index, request->cursor, leaf);
        for (guint i = 0; i < items->len; i++) {
            const Item *item = &g_array_index(items, Item, i);
            const Piece *piece = &item->piece;
            if (piece->begin < series->from || piece->end > series->to)
                continue;
            if (track_has_values(item->key))
                add(series, item, piece->last);
            else if (track_kind(item->key) != TRACK_MARK)
                add(series, item, (double)(piece->end - piece->begin));
            else if (last_mark != INT64_MIN)
                add(series, item, (double)(piece->begin - last_mark));
            last_mark = piece->begin;
        }
    }
}

static void put_bins(const Request *request, const char *key, const Bin *bins, size_t count) {
    Output *output = request->output;
    output_printf(output, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        put_comma(output, i);
        if (!bins[i].count) {
            output_text(output, "null");
            continue;
        }
        output_char(output, '[');
        double figures[] = {(double)bins[i].count, bins[i].low, bins[i].high, bins[i].sum};
        for (size_t at = 0; at < G_N_ELEMENTS(figures); at++) {
            json_real(output, figures[at]);
            output_char(output, ',');
        }
        put_item(request, &bins[i].greatest);
        output_char(output, ']');
    }
    output_char(output, ']');
}

bool answer_series(const Request *request, GError **error) {
    g_autoptr(Family) family = request_family(request, error);
    if (!family)
        return false;
    g_autoptr(GArray) fine = g_array_new(false, true, sizeof(Bin));
    g_autofree Series *series = g_new0(Series, 1);
    series->from = request_time(request, "from", request->start);
    series->to = request_time(request, "to", request->end);
    series->fine = fine;
    gather(series, request, family);
    id_map_clear(&series->fine_places);

    double low = series->all.low;
    double high = series->all.high;
    bool is_logarithmic = low > 0 && high / low > LOGARITHMIC_RATIO;
    Bin bars[BARS] = {0};
    for (guint i = 0; i < fine->len; i++) {
        const Bin *bin = &g_array_index(fine, Bin, i);
        double share = is_logarithmic ? log(bin->high / low) / log(high / low)
                                      : (bin->high - low) / (high - low);
        merge(&bars[slot(share, BARS)], bin);
    }
    output_printf(request->output, "{\"logarithmic\":%s", is_logarithmic ? "true" : "false");
    put_bins(request, "all", &series->all, 1);
    put_bins(request, "bars", bars, BARS);
    put_bins(request, "columns", series->columns, COLUMNS);
    output_char(request->output, '}');
    return true;
}
