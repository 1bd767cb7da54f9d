tickscope_bench(timing LIBRARIES sim)
