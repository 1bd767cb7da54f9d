tickscope_bench(timing LIBRARIES sim)
tickscope_bench(shapes LIBRARIES sim)
