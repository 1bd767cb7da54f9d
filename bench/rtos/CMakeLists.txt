tickscope_firmware(hooks-freertos SOURCES target/hooks.c
    INCLUDES ${PROJECT_SOURCE_DIR}/examples/kernel)
tickscope_firmware(hooks-systemview SOURCES target/systemview.c DEFINES TKS_SYSTEMVIEW)
tickscope_bench(rtos LIBRARIES test-support DEPENDS firmware-hooks-freertos firmware-hooks-systemview)

add_test(NAME rtos_cost COMMAND bench_rtos)
set_tests_properties(rtos_cost PROPERTIES SKIP_RETURN_CODE 77)
