add_library(sim STATIC build.c kernel.c save.c shapes.c sim.c trials.c)
target_include_directories(sim PUBLIC ..)
target_link_libraries(sim PUBLIC tickscope-host)

add_executable(simulate simulate.c)
target_link_libraries(simulate PRIVATE sim)

tickscope_test(schedules LIBRARIES sim)
