tickscope_test(accounts LIBRARIES sim)
