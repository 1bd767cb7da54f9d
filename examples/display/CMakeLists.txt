tickscope_firmware(display SOURCES display.c DEFINES TKS_COUNTERS=6)

add_custom_target(demo-display
    COMMAND qemu-system-arm -M mps2-an385 -display none -monitor none -serial null -semihosting
            -icount shift=3,sleep=off -kernel display.elf
    COMMAND tickscope-tool explain display.bin --elf display.elf
    COMMAND "${CMAKE_COMMAND}" -E echo "The display: ${TICKSCOPE_FIRMWARE_DIR}/display.ppm"
    WORKING_DIRECTORY "${TICKSCOPE_FIRMWARE_DIR}" USES_TERMINAL VERBATIM)
add_dependencies(demo-display firmware-display)
