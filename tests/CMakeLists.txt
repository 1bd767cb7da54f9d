find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support_sources})
target_include_directories(test-support PUBLIC .)
target_compile_definitions(test-support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
    IS_SANITIZED=$<BOOL:${TICKSCOPE_SANITIZE}>)
target_link_libraries(test-support PUBLIC tickscope-host PkgConfig::CMOCKA)

# tickscope_test(NAME [SOURCES more.c...] [LIBRARIES...] [DEPENDS targets...])
# Builds test_NAME.c in the current folder as the target test_NAME, and runs it as the test NAME.
function(tickscope_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(test_${name} test_${name}.c ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} test-support)
    add_dependencies(test_${name} tickscope-tool ${arg_DEPENDS})
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT G_SLICE=always-malloc)
endfunction()

tickscope_add_folders()
