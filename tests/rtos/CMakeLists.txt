include(${PROJECT_SOURCE_DIR}/examples/kernel/kernel.cmake)

tickscope_test(kernel_objects)
tickscope_test(heap_corpus)

tickscope_kernel_firmware(freertos-v11 SOURCES target/scenario.c)
tickscope_kernel_firmware(freertos-v10 SOURCES target/scenario.c DEFINES KERNEL_V10)
tickscope_kernel_firmware(freertos-tickless SOURCES target/scenario.c DEFINES KERNEL_TICKLESS)
tickscope_kernel_firmware(freertos-many-tasks SOURCES target/scenario.c
    DEFINES TKS_FREERTOS_TASKS=4 OPTIONS -Os)
tickscope_kernel_firmware(freertos-ring SOURCES target/scenario.c
    DEFINES DRAINED_MODE=TKS_RING DRAINED_WORDS=2048)
tickscope_kernel_firmware(freertos-debug SOURCES target/scenario.c OPTIONS -O0)
tickscope_firmware(freertos-stopped-clock SOURCES target/stopped_clock.c DEFINES TKS_CLOCK_SLEEPS=1)
tickscope_firmware(freertos-idle-sleep SOURCES target/idle_sleep.c DEFINES TKS_CLOCK_SLEEPS=1)
tickscope_firmware(freertos-smp BOARD mps2-an521 SOURCES target/smp/smp.c
    INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/target/smp)
tickscope_test(freertos DEPENDS firmware-freertos-v11 firmware-freertos-v10
    firmware-freertos-tickless firmware-freertos-many-tasks firmware-freertos-smp
    firmware-freertos-ring firmware-freertos-debug firmware-freertos-stopped-clock
    firmware-freertos-idle-sleep)

set(mocks ${CMAKE_CURRENT_SOURCE_DIR}/target)
tickscope_firmware(threadx SOURCES target/threadx/threadx.c INCLUDES ${mocks}/threadx
    DEFINES TX_INCLUDE_USER_DEFINE_FILE)
tickscope_firmware(chibios SOURCES target/chibios.c)
tickscope_firmware(zephyr OWN_CLOCK SOURCES target/zephyr/zephyr.c
    INCLUDES ${mocks}/zephyr ${PROJECT_SOURCE_DIR}/zephyr/include
    DEFINES CONFIG_TICKSCOPE CONFIG_TICKSCOPE_STREAM=1 CONFIG_TICKSCOPE_BUFFER_BYTES=8192
            CONFIG_TICKSCOPE_CLOCK_ADDRESS=0 CONFIG_TICKSCOPE_CLOCK_HZ=0 CONFIG_CPU_CORTEX_M
            CONFIG_CORTEX_M_SYSTICK CONFIG_SWAP_NONATOMIC=1
    OPTIONS -Os LINK_OPTIONS -Wl,--sort-section=alignment)
tickscope_test(other_kernels DEPENDS firmware-threadx firmware-chibios firmware-zephyr)

tickscope_firmware(systemview-api SOURCES target/systemview.c
    DEFINES TKS_SYSTEMVIEW TKS_SYSTEMVIEW_BYTES=8192)
tickscope_test(systemview_api DEPENDS firmware-systemview-api)
