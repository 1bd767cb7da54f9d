# The firmware drop-in, and images for QEMU built from it with the cross compilers.
include_guard(GLOBAL)

set(TICKSCOPE_DIST "${PROJECT_BINARY_DIR}/dist")
set(TICKSCOPE_FIRMWARE_DIR "${PROJECT_BINARY_DIR}/firmware")

file(GLOB_RECURSE recorder_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/recorder/*.[ch]")
list(FILTER recorder_files EXCLUDE REGEX "/recorder/ports/")
add_custom_command(
    OUTPUT "${TICKSCOPE_DIST}/tickscope.h" "${TICKSCOPE_DIST}/tickscope.c"
    COMMAND "${CMAKE_COMMAND}" "-DRECORDER=${PROJECT_SOURCE_DIR}/recorder" "-DOUT=${TICKSCOPE_DIST}"
            -P "${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake"
    DEPENDS ${recorder_files} "${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake"
    COMMENT "Generating the firmware drop-in"
    VERBATIM)
add_custom_target(tickscope-dist ALL
    DEPENDS "${TICKSCOPE_DIST}/tickscope.h" "${TICKSCOPE_DIST}/tickscope.c")

find_program(TICKSCOPE_ARM_GCC arm-none-eabi-gcc)
find_program(TICKSCOPE_RISCV_GCC riscv64-unknown-elf-gcc)
find_program(TICKSCOPE_CLANG clang)
find_program(TICKSCOPE_LLD ld.lld)

# Sets gcc, triple, cpu (flags), family (start-up code), files, memory and clock for a board.
macro(tickscope_describe_board board)
    set(gcc "${TICKSCOPE_ARM_GCC}")
    set(triple arm-none-eabi)
    set(family cortex_m)
    set(files mps2)
    set(memory 0x0 0x400000 0x20000000 0x400000) # flash and RAM: origin and length
    set(clock TKS_CLOCK_ADDRESS=0x40028018)
    if("${board}" STREQUAL "mps2-an385")
        set(cpu -mthumb -mcpu=cortex-m3)
    elseif("${board}" STREQUAL "mps2-an386")
        set(cpu -mthumb -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard)
    elseif("${board}" STREQUAL "mps2-an500")
        set(cpu -mthumb -mcpu=cortex-m7)
    elseif("${board}" STREQUAL "mps2-an521")
        set(cpu -mthumb -mcpu=cortex-m33+nofp+nodsp)
        set(files an521)
        set(memory 0x10000000 0x400000 0x38000000 0x200000)
        set(clock TKS_CLOCK_ADDRESS=0x50302018)
    elseif("${board}" STREQUAL "microbit")
        set(cpu -mthumb -mcpu=cortex-m0)
        set(files "")
        set(memory 0x0 0x40000 0x20000000 0x4000)
        set(clock "")
    elseif("${board}" STREQUAL "riscv-virt")
        set(gcc "${TICKSCOPE_RISCV_GCC}")
        set(triple riscv32-unknown-elf)
        set(cpu -march=rv32imac -mabi=ilp32)
        set(family riscv)
        set(files "")
        set(memory 0x80000000 0x400000 0x80400000 0x400000)
        set(clock "")
    else()
        message(FATAL_ERROR "Unknown board '${board}'")
    endif()
endmacro()

# tickscope_firmware(NAME SOURCES file... [BOARD name] [DEFINES d...] [OPTIONS flag...]
#                    [INCLUDES folder...] [LINK_OPTIONS flag...] [CLANG] [OWN_CLOCK] [NO_RECORDER]
#                    [DEPENDS generated...] [EXCLUDE_FROM_ALL])
#
# Builds ${TICKSCOPE_FIRMWARE_DIR}/NAME.elf, as the target firmware-NAME, from the sources (C, C++
# or assembly), the drop-in and examples/boards. BOARD defaults to mps2-an385 and OPTIONS follow
# -O2. The recorder uses the board's counter unless OWN_CLOCK is given. Without the cross compiler
# the target is empty, and tests that need the image skip.
function(tickscope_firmware name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "CLANG;OWN_CLOCK;NO_RECORDER;EXCLUDE_FROM_ALL" "BOARD"
                          "SOURCES;DEFINES;OPTIONS;INCLUDES;LINK_OPTIONS;DEPENDS")
    if(NOT arg_BOARD)
        set(arg_BOARD mps2-an385)
    endif()
    tickscope_describe_board(${arg_BOARD})
    if(NOT gcc OR (arg_CLANG AND NOT (TICKSCOPE_CLANG AND TICKSCOPE_LLD)))
        add_custom_target(firmware-${name})
        return()
    endif()

    set(boards "${PROJECT_SOURCE_DIR}/examples/boards")
    set(sources ${arg_SOURCES})
    foreach(file ${family} ${files} semihosting runtime)
        list(APPEND sources "${boards}/${file}.c")
    endforeach()
    if(NOT arg_NO_RECORDER)
        list(APPEND sources "${TICKSCOPE_DIST}/tickscope.c")
    endif()
    if(NOT arg_OWN_CLOCK)
        list(APPEND arg_DEFINES ${clock})
    endif()
    string(MAKE_C_IDENTIFIER "BOARD_${arg_BOARD}" board_macro)
    string(TOUPPER ${board_macro} board_macro)
    list(TRANSFORM arg_DEFINES PREPEND -D)
    list(TRANSFORM arg_INCLUDES PREPEND -I)
    set(flags ${cpu} -O2 -g -ffreestanding -ffunction-sections -fdata-sections -Wall -Wextra
              "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" ${arg_OPTIONS})
    if(TICKSCOPE_WERROR)
        list(APPEND flags -Werror)
    endif()
    set(compiler "${gcc}")
    set(libraries -lgcc)
    if(arg_CLANG)
        set(compiler "${TICKSCOPE_CLANG}" --target=${triple})
        execute_process(COMMAND "${gcc}" ${cpu} -print-libgcc-file-name OUTPUT_VARIABLE libraries
                        OUTPUT_STRIP_TRAILING_WHITESPACE)
        list(APPEND libraries -fuse-ld=lld)
    endif()

    set(objects "")
    file(MAKE_DIRECTORY "${TICKSCOPE_FIRMWARE_DIR}/${name}")
    foreach(source IN LISTS sources)
        get_filename_component(source "${source}" ABSOLUTE)
        get_filename_component(base "${source}" NAME)
        set(object "${TICKSCOPE_FIRMWARE_DIR}/${name}/${base}.o")
        set(language -std=c11)
        if(source MATCHES "\\.cpp$")
            set(language -std=c++17 -fno-exceptions -fno-rtti)
        endif()
        if(base STREQUAL "runtime.c") # the compiler calls these after link-time optimisation
            list(APPEND language -fno-lto)
        endif()
        add_custom_command(
            OUTPUT "${object}"
            COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${compiler} ${flags} ${language} -D${board_macro}
                    ${arg_DEFINES} ${arg_INCLUDES} "-I${TICKSCOPE_DIST}" "-I${boards}"
                    -MD -MF "${object}.d" -c "${source}" -o "${object}"
            DEPENDS "${source}" tickscope-dist "${TICKSCOPE_DIST}/tickscope.h" ${arg_DEPENDS}
            DEPFILE "${object}.d"
            COMMENT "Compiling ${base} for ${name}"
            VERBATIM)
        list(APPEND objects "${object}")
    endforeach()

    set(regions flash_origin flash_length ram_origin ram_length)
    foreach(region value IN ZIP_LISTS regions memory)
        list(APPEND arg_LINK_OPTIONS -Wl,--defsym=${region}=${value})
    endforeach()
    set(image "${TICKSCOPE_FIRMWARE_DIR}/${name}.elf")
    add_custom_command(
        OUTPUT "${image}"
        COMMAND ${compiler} ${flags} -nostdlib -Wl,--gc-sections ${arg_LINK_OPTIONS}
                "-Wl,-T,${boards}/board.ld" ${objects} ${libraries} -o "${image}"
        DEPENDS ${objects} "${boards}/board.ld"
        COMMENT "Linking ${name}.elf"
        VERBATIM)
    if(arg_EXCLUDE_FROM_ALL)
        add_custom_target(firmware-${name} DEPENDS "${image}")
    else()
        add_custom_target(firmware-${name} ALL DEPENDS "${image}")
    endif()
endfunction()
