/* The parts of BTF that the corpus lacks, and files as people save them. */
#include "reading.h"

#define HEADER "#version 2.3.0\n#timeScale ns\n"

static void assert_lines(const char *text, const char *story) {
    assert_story(scratch_file("trace.btf", text, -1), NULL, story);
}

TEST(an_instance_is_a_job) {
    g_autoptr(Json) report = report_of(scratch_file(
        "job.btf",
        "#version 2.3.0\n#timescale us\n"
        "10,S,0,T,A,0,activate\n14,C,0,T,A,0,start\n20,C,0,T,A,0,preempt\n22,S,1,T,A,1,activate\n"
        "27,C,0,T,A,0,resume\n31,C,0,T,A,0,terminate\n31,C,0,T,A,1,start\n33,C,0,T,A,1,terminate\n",
        -1));
    Json *job = json_named(report, "jobs", "A");
    assert_int_equal(json_int(job, "count"), 2);
    assert_int_equal(json_int(job, "response_max_ns"), 21000);
    assert_int_equal(json_int(job, "response_min_ns"), 11000);
    assert_int_equal(json_int(json_named(report, "contexts", "A"), "run_ns"), 12000);
    assert_int_equal(json_int(json_named(report, "contexts", "idle"), "run_ns"), 7000);
    assert_int_equal(json_int(report, "events"), 8);
}

TEST(interrupts_nest_on_top_of_the_task) {
    assert_lines(HEADER "0,C,0,T,A,0,resume\n5,C,0,T,A,0,preempt\n5,C,0,I,X,0,start\n"
                        "6,C,0,I,X,0,preempt\n6,C,0,ISR,Y,3,start\n7,C,0,ISR,Y,3,terminate\n"
                        "7,C,0,I,X,0,resume\n8,C,0,I,X,0,terminate\n8,C,0,T,A,0,resume\n",
                 "0 switch A\n5 isr_enter X\n5 job_begin X 1 <X> *\n6 isr_enter Y\n"
                 "6 job_begin Y 4 <Y> *\n7 job_end Y 4\n7 isr_exit *\n8 job_end X 1\n8 isr_exit *\n"
                 "8 switch A\n");
}

TEST(waits_name_what_they_wait_for) {
    assert_lines(
        HEADER "0,C,0,T,A,0,resume\n0,D,0,T,B,0,resume\n1,B,0,SEM,L,0,assigned\n"
               "2,A,0,SEM,L,0,requestsemaphore\n2,C,0,T,A,0,poll\n3,C,0,T,A,0,park\n"
               "4,C,0,T,A,0,poll_parking\n5,B,0,SEM,L,0,released\n5,A,0,SEM,L,0,assigned\n"
               "5,C,0,T,A,0,run\n6,A,0,EVENT,E,0,wait_event\n6,C,0,T,A,0,wait\n"
               "7,B,0,EVENT,E,0,set_event,A\n7,C,0,T,A,0,release\n8,B,0,SIG,V,0,write,-4\n"
               "9,B,0,SIG,V,0,read,1.5\n9,S,0,T,B,1,mtalimitexceeded\n",
        "0 switch A\n0 switch B\n1 get L <B>\n2 block A (spin) <L>\n3 block A (object) <L>\n"
        "3 switch idle *\n4 switch A\n4 block A (spin) <L> *\n5 put L <B>\n5 get L <A>\n"
        "5 switch A\n6 block A (object) <E>\n6 switch idle *\n7 put E <B>\n7 ready A <B>\n"
        "8 put V -4 <B>\n9 get V <B> note=1.5\n9 instant B: activation refused (global)\n");
}

TEST(numbers_stand_for_names_in_both_styles) {
    const char *story = "70 switch Pump\n70 job_begin Pump 3 <Pump> *\n";
    assert_lines(HEADER "#typeTable\n#-0 T\n#entityTable\n#-4 Pump\n#-9 Core_0\n#entityTypeTable\n"
                        "#-0 4\n70,9,0,0,4,2,start\n",
                 story);
    assert_lines(HEADER "#typeMapping 0 T\n#entityMapping 4 Pump\n70,Core_0,0,0,4,2,start\n",
                 story);
}

TEST(every_time_scale_is_known) {
    const char *const units[] = {"ps", "ns", "US", "ms", "s"};
    int64_t ns = 5;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++, ns *= 1000) {
        g_autofree char *text = g_strdup_printf("#timeScale %s\n5000,C,,T,A,,resume\n", units[i]);
        g_autofree char *story = g_strdup_printf("%" G_GINT64_FORMAT " switch A\n", ns);
        assert_lines(text, story);
    }
    assert_refused(
        scratch_file("bad.btf", "#version 2.3.0\n#timeScale ticks\n1,C,0,T,A,0,start\n", -1), NULL,
        "line 2: the time scale 'ticks'");
}

TEST(lines_out_of_order_or_past_32_bits_are_put_right) {
    assert_lines(HEADER "9,C,0,T,B,0,resume\n2,D,0,T,A,0,resume\n9,C,0,T,E,0,resume\n",
                 "2 switch A\n9 switch B\n9 switch E\n");
    assert_lines(HEADER "2147000000,C,0,T,A,0,resume\n-2146967296,C,0,T,B,0,resume\n",
                 "2147000000 switch A\n2148000000 switch B\n");
}

TEST(freertos_inheritance_is_a_wait_for_the_holders_mutex) {
    assert_lines(
        HEADER "1,Core_0,0,T,[0/0001]Low,0,preempt,create pri:1\n"
               "2,[0/0000],0,T,[0/0001]Low,0,resume,\n3,Core_0,0,STI,mutex,0,trigger,take 0x80\n"
               "4,Core_0,0,T,[0/0001]Low,0,preempt,\n5,[0/0001]Low,0,T,[0/0002]High,0,resume,\n"
               "6,Core_0,0,STI,task,0,trigger,priority_inherit Low[1] pri:4\n"
               "7,Core_0,0,T,[0/0002]High,0,preempt,\n8,[0/0002]High,0,T,[1/0001]Low,0,resume,\n"
               "9,Core_1,0,STI,mutex,0,trigger,give 0x80\n9,Core_1,0,STI,tag0_event,0,trigger,7\n",
        "1 create Low[1]\n2 switch Low[1]\n3 get 0x80\n4 switch\n5 switch High[2]\n"
        "6 priority Low[1] (inherited) 4\n7 block High[2] (object) <0x80>\n8 switch Low[1]\n"
        "9 put 0x80\n9 ready High[2] *\n9 counter tag0_event 7\n");
}

TEST(saved_in_any_way_it_reads_the_same) {
    const char *const forms[] = {
        "#version 2.3.0\n#timeScale us\n1,C,0,T,A,0,resume\n2,A,0,SIG,V,0,write,3\n",
        "\xEF\xBB\xBF#VERSION 2.3.0\r\n#TIMESCALE "
        "US\r\n\r\n1,C,0,t,A,0,Resume\r\n2,A,0,sig,V,0,WRITE,3",
        "#version 2.3.0\r#timeScale us\r 1 , C , 0 , T , A , 0 , resume \r2,\tA,0,SIG,V,0,write, 3 "
        "\r",
        "My trace;;;\n#timeScale us;;;;;;;\n;;;;;;;\n1;C;0;T;A;0;resume;\n2;A;0;SIG;V;0;write;3\n",
        "\"#timeScale us\",\"\"\n\"1\",\"C\",\"0\",\"T\",\"A\",\"0\",\"resume\",\"\"\n"
        "\"2\",\"A\",\"0\",\"SIG\",\"V\",\"0\",\"write\",\"3\"\n",
        "#timeScale us\t\t\n1.0\tC\t0\tT\tA\t0\tresume\t\n2\tA\t0\tSIG\tV\t0\twrite\t3,0\n"};
    const char *story = "1000 switch A\n2000 put V 3 <A>\n";
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_lines(forms[i], story);
    gsize size = 0;
    g_autofree char *wide = g_convert(forms[0], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_story(scratch_file("wide.btf", wide, (gssize)size), NULL, story);
}

TEST(a_bad_line_is_named_and_the_rest_is_read) {
    const char *path = scratch_file("bad.btf",
                                    HEADER "1,C,0,T,A,0,resume\n1.01E+06,C,0,T,B,0,resume\n"
                                           "3,C,0,T,D,0,resume\n4,C,0",
                                    -1);
    assert_story(path, NULL, "1 switch A\n3 switch D\n");
    assert_problem(path, NULL, "line 4: the time '1.01E+06' is not a whole number");
    assert_problem(path, NULL, "line 6: an event has 7 or 8 columns, and this has 3");
    assert_problem(scratch_file("typo.btf", HEADER "1,C,0,T,A,0,strat\n", -1), NULL,
                   "line 3: the event 'strat' is not understood");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_is_a_job),
        cmocka_unit_test(interrupts_nest_on_top_of_the_task),
        cmocka_unit_test(waits_name_what_they_wait_for),
        cmocka_unit_test(numbers_stand_for_names_in_both_styles),
        cmocka_unit_test(every_time_scale_is_known),
        cmocka_unit_test(lines_out_of_order_or_past_32_bits_are_put_right),
        cmocka_unit_test(freertos_inheritance_is_a_wait_for_the_holders_mutex),
        cmocka_unit_test(saved_in_any_way_it_reads_the_same),
        cmocka_unit_test(a_bad_line_is_named_and_the_rest_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
