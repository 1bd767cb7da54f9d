include(${PROJECT_SOURCE_DIR}/examples/kernel/kernel.cmake)

tickscope_test(kernel_objects)
tickscope_test(heap_corpus)

tickscope_kernel_firmware(freertos-v11 SOURCES target/scenario.c)
tickscope_kernel_firmware(freertos-v10 SOURCES target/scenario.c DEFINES KERNEL_V10)
tickscope_kernel_firmware(freertos-tickless SOURCES target/scenario.c DEFINES KERNEL_TICKLESS)
tickscope_kernel_firmware(freertos-many-tasks SOURCES target/scenario.c
    DEFINES TKS_FREERTOS_TASKS=4 OPTIONS -Os)
tickscope_firmware(freertos-smp BOARD mps2-an521 SOURCES target/smp.c
    DEFINES TKS_CORES=2 TKS_CORE_ID=smp_core OPTIONS -include ${CMAKE_CURRENT_SOURCE_DIR}/target/smp.h)
tickscope_test(freertos DEPENDS firmware-freertos-v11 firmware-freertos-v10
    firmware-freertos-tickless firmware-freertos-many-tasks firmware-freertos-smp)
