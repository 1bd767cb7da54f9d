tickscope_bench(frames LIBRARIES tickscope)
