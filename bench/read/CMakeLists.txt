tickscope_bench(read LIBRARIES sim)
