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
    file(GLOB core CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/recorder/core/*.c)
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
        SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT G_SLICE=always-malloc)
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
