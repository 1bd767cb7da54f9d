tickscope_test(limits LIBRARIES sim)
