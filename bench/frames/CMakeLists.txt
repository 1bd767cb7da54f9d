tickscope_bench(frames LIBRARIES tickscope)
if(TARGET headless AND TARGET device)
    tickscope_bench(gpu LIBRARIES headless device)
endif()
