/* The small parts, each against a plain or a library's way of doing the same. */
#include "analyse/histogram.h"
#include "base/id_map.h"
#include "base/text.h"
#include "base/units.h"
#include "support/script.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t any_size(GRand *random) {
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return (int64_t)(bits >> g_rand_int_range(random, 1, 64));
}

TEST(numbers_read_back) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        int64_t value = i == 0 ? INT64_MIN : any_size(random) * (i % 2 ? -1 : 1);
        char text[TEXT_NUMBER_SIZE + 1];
        g_autofree char *expected = g_strdup_printf("%" PRId64, value);
        *text_put_int(text, value) = 0;
        assert_string_equal(text, expected);
        double real = (double)value / (i % 3 ? 1000 : 7e5);
        *text_put_real(text, real) = 0;
        assert_true(strtod(text, NULL) == real);
    }
    char text[TEXT_NUMBER_SIZE + 1];
    *text_put_fixed(text, -5, 3) = 0;
    assert_string_equal(text, "-0.005");
}

static int smaller_first(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(percentiles_are_within_one_percent) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t count = 1; count < 6000; count += 1 + count / 3) {
        g_autofree int64_t *values = g_new(int64_t, count);
        Histogram halves[2] = {{0}};
        for (size_t i = 0; i < count; i++) {
            values[i] = any_size(random) >> (count % 2 ? 13 : 40);
            histogram_add(&halves[i % 2], values[i]);
        }
        histogram_merge(&halves[0], &halves[1]);
        qsort(values, count, sizeof *values, smaller_first);
        assert_int_equal(halves[0].count, count);
        assert_int_equal(halves[0].min, values[0]);
        assert_int_equal(halves[0].max, values[count - 1]);
        for (size_t percent = 1; percent <= 100; percent++) {
            int64_t truth = values[(percent * count + 99) / 100 - 1];
            assert_true(llabs(histogram_percentile(&halves[0], (double)percent / 100) - truth) <=
                        truth / 100);
        }
        double top_mean = 0;
        size_t top_count = (count + 9) / 10;
        for (size_t i = count - top_count; i < count; i++)
            top_mean += (double)values[i] / (double)top_count;
        assert_true(ABS(histogram_mean_of_top(&halves[0], 0.1) - top_mean) <= top_mean / 100);
        int64_t above = 0;
        for (size_t i = 0; i < count; i++)
            above += values[i] >= 4096;
        assert_int_equal(histogram_count_above(&halves[0], 4095), above);
        histogram_clear(&halves[0]);
        histogram_clear(&halves[1]);
    }
}

TEST(a_map_agrees_with_an_array) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint32_t truth[500] = {0};
    IdMap map = {0};
    for (int i = 0; i < 50000; i++) {
        uint64_t key = (uint64_t)g_rand_int_range(random, 0, G_N_ELEMENTS(truth));
        assert_int_equal(id_map_get(&map, key << 40), truth[key]);
        truth[key] = g_rand_boolean(random) ? 0 : g_rand_int(random);
        id_map_set(&map, key << 40, truth[key]);
    }
    id_map_clear(&map);
}

TEST(times_are_read_as_people_type_them) {
    int64_t ns = 0;
    for (const char *const *text =
             (const char *[]){"1.5ms", " 1.5 MS ", "1500us", "1500 µs", "1.5e6ns", NULL};
         *text; text++) {
        assert_true(units_parse_time(*text, &ns, NULL));
        assert_int_equal(ns, 1500000);
    }
    assert_true(units_parse_time("34560000.000000001s", &ns, NULL));
    assert_int_equal(ns, INT64_C(34560000000000001));
    for (const char *const *text =
             (const char *[]){"", "5", "1,5ms", "5 parsecs", "1e30s", "nan s", NULL};
         *text; text++)
        assert_false(units_parse_time(*text, &ns, NULL));
    assert_string_equal(units_time(999600).text, "1.00 ms");
    assert_string_equal(units_count(-1234567).text, "-1,234,567");
}

typedef struct {
    Source source;
    GArray *events;
    size_t given, at_a_time;
} ArraySource;

static size_t array_next(Source *source, Event **events) {
    ArraySource *array = (ArraySource *)source;
    size_t count = MIN(array->at_a_time, array->events->len - array->given);
    *events = count ? &g_array_index(array->events, Event, array->given) : NULL;
    array->given += count;
    return count;
}

static void array_close(Source *source) {
    g_array_unref(((ArraySource *)source)->events);
    g_free(source);
}

static int earlier_first(const void *a, const void *b) {
    return smaller_first(&((const Event *)a)->time, &((const Event *)b)->time);
}

TEST(merging_is_a_stable_sort) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t count = 0; count < 20; count++) {
        g_autoptr(GArray) all = g_array_new(false, false, sizeof(Event));
        Source *sources[20];
        for (size_t i = 0; i < count; i++) {
            ArraySource array = {{.next = array_next, .close = array_close},
                                 g_array_new(false, false, sizeof(Event)),
                                 0,
                                 (size_t)g_rand_int_range(random, 1, 900)};
            Event event = {.time = g_rand_int_range(random, -3000, 3000)};
            event.time -= count % 2 ? TIME_LIMIT / 2 : 0;
            for (int left = g_rand_int_range(random, -200, 1500); left > 0; left--) {
                /* Sometimes all but two are nearly silent. */
                event.time += g_rand_int_range(random, 0, count % 3 || i < 2 ? 4 : 2000);
                if (event.time < TIME_LIMIT / 2 && count % 2 && !g_rand_int_range(random, 0, 300))
                    event.time += TIME_LIMIT / 3;
                event.id = all->len;
                g_array_append_val(array.events, event);
                g_array_append_val(all, event);
            }
            sources[i] = g_memdup2(&array, sizeof array);
        }
        g_array_sort(all, earlier_first);
        Source *merged = source_merge(sources, count);
        size_t seen = 0;
        Event *events = NULL;
        for (size_t got; (got = merged->next(merged, &events));)
            for (size_t i = 0; i < got; i++)
                assert_int_equal(events[i].id, g_array_index(all, Event, seen++).id);
        assert_int_equal(seen, all->len);
        merged->close(merged);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_back),
        cmocka_unit_test(percentiles_are_within_one_percent),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(times_are_read_as_people_type_them),
        cmocka_unit_test(merging_is_a_stable_sort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
