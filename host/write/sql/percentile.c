#include "write/sql/percentile.h"

#include <math.h>

typedef struct {
    GArray *values; /* double */
    double percent;
} Ranking;

static void rank_value(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **values) {
    Ranking *ranking = sqlite3_aggregate_context(call, sizeof *ranking);
    double value = sqlite3_value_double(values[0]);
    if (!ranking || sqlite3_value_type(values[0]) == SQLITE_NULL)
        return;
    ranking->percent = sqlite3_value_double(values[1]);
    if (ranking->percent < 0 || ranking->percent > 100)
        sqlite3_result_error(call, "percentile() takes a percentage from 0 to 100", -1);
    if (!ranking->values)
        ranking->values = g_array_new(false, false, sizeof value);
    g_array_append_val(ranking->values, value);
}

/* The one that sorting would put at `place`, by Hoare's selection. */
static double select_value(double *values, int64_t count, int64_t place) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        double pivot = values[low + g_random_int() % (high - low + 1)];
        int64_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left > right)
                break;
            double moved = values[left];
            values[left++] = values[right];
            values[right--] = moved;
        }
        low = place > right ? left : low;
        high = place < left ? right : high;
    }
    return values[place];
}

/* By nearest rank, so that the result is one of the values. */
static void give_percentile(sqlite3_context *call) {
    const Ranking *ranking = sqlite3_aggregate_context(call, 0);
    if (!ranking || !ranking->values)
        return;
    g_autoptr(GArray) values = ranking->values;
    double rank = ceil(CLAMP(ranking->percent, 0, 100) * values->len / 100);
    double value = select_value((double *)values->data, values->len, (int64_t)MAX(rank, 1) - 1);
    if (fabs(value) < (double)TIME_LIMIT && value == floor(value))
        sqlite3_result_int64(call, (int64_t)value);
    else
        sqlite3_result_double(call, value);
}

void percentile_add_to(Database *database) {
    sqlite3_create_function(database, "percentile", 2, SQLITE_UTF8, NULL, NULL, rank_value,
                            give_percentile);
}
