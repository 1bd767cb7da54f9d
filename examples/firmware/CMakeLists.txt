include(../kernel/kernel.cmake)
set(TICKSCOPE_DEMO_SECONDS 30 CACHE STRING "Emulated seconds for which the firmware demo runs")
tickscope_kernel_firmware(demo SOURCES demo.c DEFINES RUN_SECONDS=${TICKSCOPE_DEMO_SECONDS})

add_custom_target(demo-firmware
    COMMAND qemu-system-arm -M mps2-an385 -display none -monitor none -serial null -semihosting
            -icount shift=5,sleep=off -kernel demo.elf
    COMMAND tickscope-tool report demo.bin --elf demo.elf
    COMMAND "${CMAKE_COMMAND}" -E echo
    COMMAND tickscope-tool explain demo.bin --elf demo.elf
    COMMAND "${CMAKE_COMMAND}" -E echo "Next: build/tickscope view ${TICKSCOPE_FIRMWARE_DIR}/demo.bin"
            "--elf ${TICKSCOPE_FIRMWARE_DIR}/demo.elf"
    WORKING_DIRECTORY "${TICKSCOPE_FIRMWARE_DIR}"
    COMMENT "Running the firmware demo on QEMU"
    USES_TERMINAL VERBATIM)
add_dependencies(demo-firmware firmware-demo)
