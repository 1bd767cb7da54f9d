/* Every target on its seeds, on seeded changes to them, and on what the fuzzers once found. */
#include "target.h"

enum {
    ROUNDS = 150
};

static void change(GByteArray *input, GRand *random) {
    static const uint8_t edges[] = {0, 1, 0x7F, 0x80, 0xFF, '9', '-', '\n'};
    guint at = (guint)g_rand_int_range(random, 0, (gint32)input->len);
    guint from = (guint)g_rand_int_range(random, 0, (gint32)input->len);
    guint length = MIN(1 + (at + from) % 11, input->len - MAX(at, from));
    switch (g_rand_int_range(random, 0, 12)) {
    case 0:
        g_byte_array_set_size(input, at + 1);
        break;
    case 1:
    case 2:
        memmove(input->data + at, input->data + from, length);
        break;
    case 3:
    case 4:
        memset(input->data + at, edges[from % sizeof edges], length);
        break;
    default:
        input->data[at] ^= 1 << from % 8;
    }
}

static void run_all(const FuzzTarget *target, const GPtrArray *inputs) {
    for (guint i = 0; i < inputs->len; i++)
        fuzz_run(target, g_bytes_get_data(inputs->pdata[i], NULL),
                 g_bytes_get_size(inputs->pdata[i]));
}

static void withstands_bad_input(void **state) {
    const FuzzTarget *target = *state;
    g_autoptr(GPtrArray) seeds = fuzz_seeds(target);
    assert_true(seeds->len > 0);
    add_files(seeds, "findings", target);
    tries_every_use = true;
    run_all(target, seeds);
    tries_every_use = false;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(target->name));
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(GByteArray) input =
            g_bytes_unref_to_array(g_bytes_ref(seeds->pdata[round % seeds->len]));
        for (guint changes = 1 + round % 7; changes--;)
            change(input, random);
        fuzz_run(target, input->data, input->len);
    }
}

int main(void) {
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    int failures = 0;
    for (const FuzzTarget *const *target = fuzz_targets; *target; target++) {
        const struct CMUnitTest tests[] = {{.name = (*target)->name,
                                            .test_func = withstands_bad_input,
                                            .initial_state = (void *)*target}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
