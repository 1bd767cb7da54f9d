tickscope_test(tks)
