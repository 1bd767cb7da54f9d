add_library(test-decoded STATIC decoded.c)
target_link_libraries(test-decoded PUBLIC test-support)

# tickscope_mock_test(NAME [SOURCE file.c] [DEFINES option...])
# A test, from test_NAME.c, that runs the firmware recorder on the mock processor: see mock/mock.h.
function(tickscope_mock_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE" "DEFINES")
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
        return()
    endif()
    if(NOT arg_SOURCE)
        set(arg_SOURCE test_${name}.c)
    endif()
    file(GLOB core CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recorder/core/*.c
        ${PROJECT_SOURCE_DIR}/recorder/cost/*.c
        ${PROJECT_SOURCE_DIR}/recorder/frames/*.c
        ${PROJECT_SOURCE_DIR}/recorder/timing/*.c)
    add_executable(test_${name} ${arg_SOURCE} ${core} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/mock/mock.c)
    target_link_libraries(test_${name} PRIVATE test-decoded)
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/recorder/core)
    target_compile_definitions(test_${name} PRIVATE
        TKS_PROCESSOR_HEADER="firmware/mock/processor.h" ${arg_DEFINES})
    # As in firmware, addresses are fixed and fit in 32 bits.
    target_compile_options(test_${name} PRIVATE -fno-pie)
    target_link_options(test_${name} PRIVATE -no-pie)
    add_dependencies(test_${name} tickscope-tool)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT G_SLICE=always-malloc)
endfunction()

tickscope_mock_test(firmware_records)
tickscope_mock_test(firmware_loss)
tickscope_mock_test(firmware_names)
tickscope_mock_test(firmware_image)
tickscope_mock_test(firmware_cores DEFINES TKS_CORES=4 TKS_CACHE_CLEAN=mock_clean_cache)
foreach(bits 16 24 32)
    tickscope_mock_test(firmware_time_${bits}_up SOURCE test_firmware_time.c DEFINES TKS_CLOCK_BITS=${bits})
    tickscope_mock_test(firmware_time_${bits}_down SOURCE test_firmware_time.c
        DEFINES TKS_CLOCK_BITS=${bits} TKS_CLOCK_DOWN=1 TKS_ID_BITS=15)
endforeach()
tickscope_mock_test(firmware_time_sleeping SOURCE test_firmware_time.c DEFINES TKS_CLOCK_SLEEPS=1)

# Images for QEMU. The lists in test_firmware_qemu.c name them.
set(images "")
macro(test_image name)
    tickscope_firmware(${name} ${ARGN})
    list(APPEND images firmware-${name})
endmacro()

set(ports ${PROJECT_SOURCE_DIR}/recorder/ports)
set(program SOURCES target/ports.c ${ports}/self_test.c INCLUDES ${ports})
foreach(board mps2-an385 mps2-an386 mps2-an500 mps2-an521 microbit riscv-virt)
    test_image(port-${board} BOARD ${board} ${program})
endforeach()
test_image(port-systick ${program} OWN_CLOCK DEFINES TKS_CLOCK_SYSTICK=1)
test_image(port-template ${program} OWN_CLOCK DEFINES TKS_PROCESSOR_HEADER="template.h")
test_image(port-no-clock ${program} OWN_CLOCK)

set(program SOURCES target/sites.c target/sites_first.cpp target/sites_second.cpp)
test_image(sites-gcc-O0 ${program} OPTIONS -O0)
test_image(sites-gcc-lto ${program} OPTIONS -flto DEFINES TKS_INLINE=1)
test_image(sites-gcc-elf ${program} OPTIONS -Os -flto DEFINES TKS_NAMES_IN_FLASH=0)
test_image(sites-gcc-section ${program} DEFINES TKS_SITES_SECTION=1)
test_image(sites-clang ${program} CLANG DEFINES TKS_INLINE=1)
test_image(sites-clang-lto ${program} CLANG OPTIONS -flto)
test_image(sites-clang-elf ${program} CLANG OPTIONS -O0 DEFINES TKS_NAMES_IN_FLASH=0)
test_image(sites-m0 ${program} BOARD microbit OPTIONS -Os DEFINES TKS_INLINE=1)
test_image(sites-m0-clang ${program} BOARD microbit CLANG)
test_image(sites-rv32 ${program} BOARD riscv-virt OPTIONS -flto)
test_image(sites-rv32-elf ${program} BOARD riscv-virt DEFINES TKS_NAMES_IN_FLASH=0)
test_image(sites-rv32-clang ${program} BOARD riscv-virt CLANG OPTIONS -mno-relax)

test_image(preempt SOURCES target/preempt.c)
test_image(preempt-inline SOURCES target/preempt.c DEFINES TKS_INLINE=1)
test_image(preempt-m0 SOURCES target/preempt.c OPTIONS -mcpu=cortex-m0)
test_image(preempt-nmi SOURCES target/preempt.c DEFINES USE_NMI)
test_image(unsafe SOURCES target/unsafe.c OWN_CLOCK)
test_image(unsafe-mapped-clock SOURCES target/unsafe.c)
test_image(reentry SOURCES target/reentry.c BOARD riscv-virt
    INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/target/reentry)
test_image(asleep-rv32 SOURCES target/asleep.c BOARD riscv-virt)
test_image(asleep-systick SOURCES target/asleep.c BOARD microbit)
test_image(asleep-systick-kept SOURCES target/asleep.c BOARD microbit DEFINES KEEPS_TIME)
test_image(no-sites SOURCES target/no_sites.c)
test_image(no-sites-section SOURCES target/no_sites.c DEFINES MORE_CODE TKS_SITES_SECTION=1)
test_image(two-cores-m33 SOURCES target/two_cores.c BOARD mps2-an521 OWN_CLOCK
    INCLUDES ${CMAKE_CURRENT_SOURCE_DIR}/target/two_cores)
test_image(two-cores-rv32 SOURCES target/two_cores.c BOARD riscv-virt DEFINES TKS_CORES=2 TKS_SYNC_POINTS)

tickscope_test(firmware_qemu LIBRARIES test-decoded DEPENDS ${images})
tickscope_test(firmware_build DEPENDS tickscope-dist)

tickscope_mock_test(firmware_stopwatch DEFINES TKS_STOPWATCH=1 TKS_MIN_WEIGHT=150 TKS_COUNTERS=5)
