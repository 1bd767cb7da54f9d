tickscope_test(accounts LIBRARIES sim)
tickscope_test(diff LIBRARIES sim)
