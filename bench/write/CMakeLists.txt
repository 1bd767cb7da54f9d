tickscope_bench(write LIBRARIES sim)
