/* The OpenGL and Vulkan examples on Mesa's software drivers: their GPU spans against the work that
 * they are known to submit. No length of time is asserted, only order. */
#include "firmware/decoded.h"
#include "frames/picture.h"

#define OPENGL (BUILD_DIR "/examples/frames-opengl")
#define VULKAN (BUILD_DIR "/examples/frames-vulkan")
#define CLOCK_ERROR_NS 5000000 /* far more than the recording clock is ever steered by */
#define FRAMES 64
#define FRAMES_OPTION ("--frames=" G_STRINGIFY(FRAMES))

static const struct {
    const char *name;
    int64_t vertices;
} passes[] = {{"sky", 3}, {"columns", 20736}, {"sparks", 9000}, {"copy", 0}};

static int64_t statistic(const Event *event, const char *key) {
    Arg arg;
    assert_true(args_find(event->args, key, &arg));
    return arg.value;
}

static void assert_spans_as_submitted(const char *path, size_t pass_count, size_t frames) {
    g_autoptr(Decoded) decoded = decode_file(path, NULL, NULL);
    const Catalog *catalog = decoded->catalog;
    size_t edges = 0;
    g_autoptr(GArray) asked = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) begun = g_array_new(false, false, sizeof(int64_t));
    for (const Event *at = decoded->all.events; at < decoded->all.events + decoded->all.count;
         at++) {
        if (at->kind == EVENT_FLOW)
            g_array_append_val(at->detail == FLOW_BEGIN ? asked : begun, at->time);
        if (catalog->contexts[catalog->lanes[at->lane].context].kind != CONTEXT_GPU ||
            at->kind == EVENT_FLOW)
            continue;
        size_t pass = edges / 2 % pass_count;
        assert_int_equal(at->kind, edges++ % 2 ? EVENT_SPAN_END : EVENT_SPAN_BEGIN);
        if (at->kind == EVENT_SPAN_END)
            continue;
        g_autofree char *name = g_strconcat(passes[pass].name, " (GPU)", NULL);
        assert_string_equal(decoded_name(decoded, at), name);
        assert_int_equal(statistic(at, "vertices"), passes[pass].vertices);
        assert_int_equal(statistic(at, "primitives"), passes[pass].vertices / 3);
    }
    assert_int_equal(edges, 2 * pass_count * frames);
    assert_int_equal(asked->len, 3 * frames);
    assert_int_equal(begun->len, 3 * frames);
    for (guint i = 0; i < begun->len; i++)
        assert_true(g_array_index(begun, int64_t, i) >
                    g_array_index(asked, int64_t, i) - CLOCK_ERROR_NS);
}

static void assert_recorded(const char *program, size_t pass_count) {
    const char *trace = scratch_path("run.tks");
    const char *picture = scratch_path("run.ppm");
    g_auto(Run) run = RUN_TOOL("record", "-o", trace, "--", program, "--headless", FRAMES_OPTION,
                               "--picture", picture);
    assert_int_equal(run.status, 0);
    assert_spans_as_submitted(trace, pass_count, FRAMES);
    assert_true(picture_longest_run(picture, "\x9A\xA4\xB2") >= 8); /* a stroke of a title */
    g_autoptr(Json) report = TOOL_JSON("report", trace);
    assert_int_equal(json_int(json_member(report, "frames"), "count"), FRAMES - 4);
    json_named(report, "frame_limits", "frame");
    json_named(report, "sampled_counts", "load terrain");
    g_autoptr(Json) explained = TOOL_JSON("explain", trace, "--frame", "--instance", "57");
    bool has_hitch = false;
    for (size_t i = 0; i < json_length(explained, "parts"); i++)
        has_hitch |= g_str_equal(json_text(json_item(explained, "parts", i), "by"), "load terrain");
    assert_true(has_hitch);
}

TEST(opengl_with_no_window) {
    assert_recorded(OPENGL, 3);
}

TEST(vulkan) {
    assert_recorded(VULKAN, 4);
}

TEST(opengl_in_a_window_with_a_flight_recorder) {
    g_autofree char *found = g_find_program_in_path("xvfb-run");
    if (!found)
        skip();
    g_autofree char *setting = g_strconcat("TICKSCOPE_FLIGHT=", scratch_path("flight"), NULL);
    g_auto(Run) run = RUN("xvfb-run", "--auto-servernum", "env", setting, OPENGL, "--frames=8");
    assert_int_equal(run.status, 0);
    assert_spans_as_submitted(scratch_path("flight"), 3, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opengl_with_no_window),
        cmocka_unit_test(vulkan),
        cmocka_unit_test(opengl_in_a_window_with_a_flight_recorder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
