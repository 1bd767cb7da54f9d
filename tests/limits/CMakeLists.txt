tickscope_test(limits LIBRARIES sim)
target_compile_definitions(test_limits PRIVATE IS_SANITIZED=$<BOOL:${TICKSCOPE_SANITIZE}>)
