tickscope_bench(write LIBRARIES sim)
tickscope_bench(small LIBRARIES sim)
