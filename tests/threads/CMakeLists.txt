# The programs are built by the test, since this build may have another sanitizer.
get_target_property(recorder_sources tickscope SOURCES)
list(JOIN recorder_sources " " recorder_sources)
tickscope_test(threads)
target_compile_definitions(test_threads PRIVATE RECORDER_SOURCES="${recorder_sources}")

add_executable(crowd crowd.c)
target_link_libraries(crowd PRIVATE tickscope)
