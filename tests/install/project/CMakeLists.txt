# A user's project. test_install.c copies it out of the checkout, and picks how it gets tickscope.
cmake_minimum_required(VERSION 3.21)
project(user C)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(tickscope GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(tickscope)
elseif(FOLDER)
    add_subdirectory(${FOLDER} tickscope)
else()
    find_package(tickscope 0.1 REQUIRED)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_executable(program program.c)
else()
    file(GLOB start_up boards/cortex_m.c boards/mps2.c boards/runtime.c boards/semihosting.c)
    add_executable(program target/firmware.c ${start_up})
    target_include_directories(program PRIVATE boards)
    target_compile_definitions(program PRIVATE BOARD_MPS2_AN385 TKS_CLOCK_ADDRESS=0x40028018)
    target_link_options(program PRIVATE -nostdlib
        LINKER:--defsym=flash_origin=0,--defsym=flash_length=0x400000
        LINKER:--defsym=ram_origin=0x20000000,--defsym=ram_length=0x400000
        LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/boards/board.ld)
endif()
target_link_libraries(program PRIVATE tickscope::tickscope)
