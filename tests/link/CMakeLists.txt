tickscope_mock_test(link_drain)
tickscope_mock_test(link_drain_cores SOURCE test_link_drain.c DEFINES TKS_CORES=2 TKS_ID_BITS=15)
