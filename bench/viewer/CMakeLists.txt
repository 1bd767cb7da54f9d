tickscope_bench(viewer LIBRARIES sim)
