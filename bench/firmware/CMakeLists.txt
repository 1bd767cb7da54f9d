if(NOT TICKSCOPE_ARM_GCC)
    return()
endif()

# tickscope_port_images(PORT arguments...): the three programs, for one build of the recorder.
set(images "")
function(tickscope_port_images port)
    tickscope_firmware(cost-${port} SOURCES target/cost.c ${ARGN})
    tickscope_firmware(paths-${port} SOURCES target/paths.c ${ARGN})
    tickscope_firmware(size-${port} SOURCES target/size.c ${ARGN} OPTIONS -Os)
    set(images ${images} firmware-cost-${port} firmware-paths-${port} firmware-size-${port} PARENT_SCOPE)
endfunction()

tickscope_port_images(m3)
tickscope_port_images(m3-cycles OWN_CLOCK)
tickscope_port_images(m0 OPTIONS -mcpu=cortex-m0)
tickscope_port_images(m0-systick OWN_CLOCK OPTIONS -mcpu=cortex-m0)
tickscope_port_images(rv32 BOARD riscv-virt)
tickscope_firmware(cost-m3-inline SOURCES target/cost.c DEFINES TKS_INLINE=1)
tickscope_firmware(cost-m3-unguarded SOURCES target/cost.c DEFINES TKS_GUARDED=0)
tickscope_firmware(cost-m3-inline-unguarded SOURCES target/cost.c DEFINES TKS_INLINE=1 TKS_GUARDED=0)
list(APPEND images firmware-cost-m3-inline firmware-cost-m3-unguarded firmware-cost-m3-inline-unguarded)

find_program(BARECTF barectf)
if(BARECTF)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/barectf.c)
    add_custom_command(OUTPUT ${generated}
        COMMAND ${BARECTF} generate ${CMAKE_CURRENT_SOURCE_DIR}/barectf.yaml
        DEPENDS barectf.yaml)
    tickscope_firmware(cost-barectf NO_RECORDER SOURCES target/peer_barectf.c ${generated}
        DEPENDS ${generated} INCLUDES ${CMAKE_CURRENT_BINARY_DIR} DEFINES NDEBUG OPTIONS -w -fbuiltin)
    list(APPEND images firmware-cost-barectf)
endif()

tickscope_bench(firmware SOURCES masked.c LIBRARIES test-support DEPENDS ${images})

# Instruction counts and sizes repeat exactly, so a test may gate on them.
add_test(NAME firmware_cost COMMAND bench_firmware)
set_tests_properties(firmware_cost PROPERTIES SKIP_RETURN_CODE 77)
