/* Chrome JSON: ties, phases, sloppy syntax, and files too large to sort in memory. */
#include "reading.h"

/* The text has single quotes for double ones. */
static const char *json_file(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return scratch_file("trace.json", json, -1);
}

static void assert_json(const char *text, const char *story) {
    assert_story(json_file(text), NULL, story);
}

TEST(slices_that_tie_nest_by_their_length) {
    assert_json(
        "[{'ph':'X','ts':0,'dur':1,'name':'inner'},{'ph':'B','ts':0,'name':'middle'},"
        "{'ph':'X','ts':1,'dur':1,'name':'last'},{'ph':'E','ts':2},"
        "{'ph':'X','ts':2,'dur':1,'name':'next'},{'ph':'X','ts':0,'dur':2.5,'name':'outer'}]",
        "0 begin outer\n0 begin middle\n0 begin inner\n1000 end inner *\n1000 begin last\n"
        "2000 end last *\n2000 end middle\n2000 begin next\n2500 end outer *\n3000 end next *\n");
}

TEST(slices_of_one_name_that_overlap_keep_their_own_lengths) {
    assert_json("[{'ph':'X','ts':0,'dur':2,'name':'a'},{'ph':'X','ts':1,'dur':5,'name':'a'}]",
                "0 begin a\n1000 async_begin a\n2000 end a *\n6000 async_end a *\n");
}

TEST(times_are_exact_in_any_notation) {
    assert_json(
        "[{'ph':'i','name':'a','ts':1695835542481129.0015},{'ph':'i','name':'b','ts':'-1.5'},"
        "{'ph':'i','name':'c','ts':1.25e+3},{'ph':'i','name':'d','ts':5E-4}]",
        "-1500 instant b\n1 instant d\n1250000 instant c\n1695835542481129002 instant a\n");
}

TEST(each_phase_becomes_its_event) {
    assert_json(
        "[{'ph':'C','ts':1,'name':'heap','args':{'value':3,'share':0.5,'label':'x'}},"
        "{'ph':'C','ts':1,'pid':7,'name':'heap','args':{'value':4.0}},"
        "{'ph':'I','ts':2,'s':'g','name':'go','args':{'a':{'b':[1,null,{'c':true}]},'d':'e'}},"
        "{'ph':'b','ts':3,'name':'load','cat':'c','id2':{'local':1}},"
        "{'ph':'e','ts':4,'tid':2,'cat':'c','id2':{'local':1}},"
        "{'ph':'X','ts':5,'dur':0,'name':'send','bind_id':1,'flow_out':true},"
        "{'ph':'f','ts':6,'name':'hop','id':1},{'ph':'P','ts':7,'name':'hot'},{'ph':'N','ts':8}]",
        "1000 counter heap 3\n1000 gauge heap share 0.5 *\n1000 counter heap (7) 4\n"
        "2000 instant go (global) a.b[0]=1 a.b[2].c=true d=e\n3000 async_begin load\n"
        "4000 async_end\n5000 begin send\n5000 flow send *\n5000 end send *\n"
        "6000 flow hop (end)\n7000 sample hot\n");
}

TEST(metadata_names_threads_wherever_it_stands) {
    g_autoptr(Trace) trace =
        OPEN(NULL,
             json_file("{'traceEvents':[{'ph':'i','ts':1,'pid':1,'tid':2},{'ph':'i','ts':1,'pid':'"
                       "GPU','tid':'stream 7'},"
                       "{'ph':'M','pid':1,'tid':'2','name':'thread_name','args':{'name':'render'}},"
                       "{'ph':'M','pid':1,'name':'process_name','args':{'name':'game'}}]}"));
    const Context *contexts = trace->catalog->contexts;
    assert_int_equal(trace->catalog->counts[LIST_CONTEXTS], 3);
    assert_string_equal(contexts[1].name, "render");
    assert_string_equal(contexts[1].process_name, "game");
    assert_string_equal(contexts[2].name, "stream 7");
    assert_string_equal(contexts[2].process_name, "GPU");
}

#define FIRST "{'ph':'i','ts':1,'name':'a'}"
#define SECOND "{'ph':'i','ts':2,'name':'b'}"

TEST(sloppy_files_read_as_clean_ones) {
    const char *const forms[] = {"[" FIRST "," SECOND, "[" FIRST ",\r\n" SECOND ",\r\n",
                                 "[" FIRST "\n" SECOND ",]", "[{}," FIRST ",," SECOND "]\n\n",
                                 "\xEF\xBB\xBF\n { 'other':{'traceEvents':[" FIRST
                                 "]}, 'TraceEvents' : [" FIRST
                                 ", {'PH':'i','Ts':' 2 ','NAME':'b'},], 'more':[" SECOND "]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(Trace) trace = OPEN(NULL, json_file(forms[i]));
        g_autofree char *story = story_of(trace);
        assert_string_equal(story, "1000 instant a\n2000 instant b\n");
        assert_int_equal(trace->catalog->problem_count, 0);
    }
}

TEST(samples_find_their_stacks_and_threads_in_any_order) {
    g_autoptr(Trace) trace =
        OPEN(NULL, json_file("{'samples':[{'ts':2,'tid':7,'name':'cycles','sf':3},{'ts':4,'tid':7,'"
                             "name':'cycles','sf':8}],"
                             "'traceEvents':[{'ph':'P','ts':3,'pid':1,'tid':7,'sf':'1'},],"
                             "'stackFrames':{'3':{'name':'leaf','parent':'1'},'1':{'name':'main'},"
                             "'8':{'name':'loop','parent':8}}}"));
    g_autofree char *story = story_of(trace);
    const Catalog *catalog = trace->catalog;
    assert_string_equal(story, "2000 sample leaf\n3000 sample main\n4000 sample loop\n");
    assert_int_equal(catalog->counts[LIST_LANES], 2);
    assert_string_equal(catalog_name(catalog, LIST_CALLS, 2), "leaf");
    assert_string_equal(catalog_name(catalog, LIST_CALLS, catalog->calls[2].caller), "main");
    assert_int_equal(catalog->problem_count, 0);
}

TEST(what_is_left_out_is_named) {
    assert_problem(json_file("{'traceEvents':[" FIRST "],\n'systemTraceEvents':'# tracer: nop'}"),
                   NULL, "line 2, byte 82: \"systemTraceEvents\"");
    assert_problem(json_file("{'samples':[{'ts':2,'sf':3}]}"), NULL, "\"stackFrames\" lacks");
}

/* The second of two like events goes past the library if it is plain, and must come out the same.
 */
TEST(plain_events_read_as_the_library_reads_them) {
    const char *const values[] = {
        "0",    "-0.50", "123456789012345678",          "1e3",      "007",    "1.",
        "-",    "''",    "'seventeen letters'",         "'a\\nb'",  "'a\tb'", "'\u00B5s'",
        "true", "{}",    "{ 'a' : { 'b': 1 } , 'c':2}", "{'a':1,}", "[1]",    "1 2",
        "1}"};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        char *stories[2];
        uint64_t problems[2];
        for (int is_plain = 0; is_plain < 2; is_plain++) {
            g_autofree char *text = g_strdup_printf(
                "[%8s" FIRST ",\n{'%s':'i', 'ts':2,'args':{'v':%s}},\n" SECOND "%200s]", "",
                is_plain ? "ph" : "p\\u0068", values[i], "");
            g_autoptr(Trace) trace = OPEN(NULL, json_file(text));
            stories[is_plain] = story_of(trace);
            problems[is_plain] = trace->catalog->problem_count;
        }
        assert_string_equal(stories[0], stories[1]);
        assert_int_equal(problems[0], problems[1]);
        g_free(stories[0]);
        g_free(stories[1]);
    }
}

TEST(a_bad_event_is_named_and_the_rest_is_read) {
    const char *path =
        json_file("[" FIRST ",\n{'ph':'i','ts':1x5},\n" SECOND ",\n{'ph':'x','ts':3},\n{'ph':'i',");
    assert_story(path, NULL, "1000 instant a\n2000 instant b\n");
    assert_problem(path, NULL, "line 2, byte 47: ");
    assert_problem(path, NULL, "line 4, byte 99: an event of unknown phase");
    assert_problem(path, NULL, "line 5, byte 111: the last event is cut short");
    assert_refused(json_file("{'name':'package'}"), NULL, "no \"traceEvents\" array");
}

TEST(a_large_shuffled_file_is_sorted_with_its_arguments) {
    enum {
        COUNT = 600011, /* a prime, and more than two runs of the sorter */
        STRIDE = 7919
    };
    g_autoptr(GString) text = g_string_new("[");
    for (int64_t i = 0; i < COUNT; i++) {
        int time = (int)(i * STRIDE % COUNT);
        g_string_append_printf(
            text, time % 3 ? "{'ph':'i','ts':%d}," : "{'ph':'i','ts':%d,'args':{'n':%d}},", time,
            time);
    }
    g_autoptr(Trace) trace = OPEN(NULL, json_file(text->str));
    const Event *events = NULL;
    int64_t seen = 0;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (size_t i = 0; i < count; i++, seen++) {
            Arg arg = {.value = seen};
            assert_int_equal(events[i].time, seen * 1000);
            assert_int_equal(args_find(events[i].args, "n", &arg), seen % 3 == 0);
            assert_int_equal(arg.value, seen);
        }
    }
    assert_int_equal(seen, COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_that_tie_nest_by_their_length),
        cmocka_unit_test(slices_of_one_name_that_overlap_keep_their_own_lengths),
        cmocka_unit_test(times_are_exact_in_any_notation),
        cmocka_unit_test(each_phase_becomes_its_event),
        cmocka_unit_test(metadata_names_threads_wherever_it_stands),
        cmocka_unit_test(sloppy_files_read_as_clean_ones),
        cmocka_unit_test(samples_find_their_stacks_and_threads_in_any_order),
        cmocka_unit_test(what_is_left_out_is_named),
        cmocka_unit_test(plain_events_read_as_the_library_reads_them),
        cmocka_unit_test(a_bad_event_is_named_and_the_rest_is_read),
        cmocka_unit_test(a_large_shuffled_file_is_sorted_with_its_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
