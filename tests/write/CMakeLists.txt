add_library(write-support STATIC exports.c)
target_link_libraries(write-support PUBLIC test-support sim)

tickscope_test(window LIBRARIES write-support)
tickscope_test(round_trip LIBRARIES write-support)
tickscope_test(btf_rules LIBRARIES write-support)
tickscope_test(export LIBRARIES write-support)
tickscope_test(sql LIBRARIES write-support)
tickscope_test(perfetto LIBRARIES write-support DEPENDS firmware-demo tickscope-demo)
