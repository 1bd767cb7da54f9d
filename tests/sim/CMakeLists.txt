add_library(sim STATIC build.c kernel.c sim.c)
target_include_directories(sim PUBLIC ..)
target_link_libraries(sim PUBLIC tickscope-host)

tickscope_test(schedules LIBRARIES sim)
