add_library(bench-support STATIC support/bench.c)
target_include_directories(bench-support PUBLIC .)
target_compile_definitions(bench-support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(bench-support PUBLIC tickscope-host)

add_custom_target(benchmarks)

# tickscope_bench(NAME [SOURCES more.c...] [LIBRARIES...] [DEPENDS targets...])
# Builds bench_NAME.c in the current folder as bench/bench_NAME, which `make bench` runs.
function(tickscope_bench name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEPENDS")
    add_executable(bench_${name} bench_${name}.c ${arg_SOURCES})
    target_link_libraries(bench_${name} PRIVATE ${arg_LIBRARIES} bench-support)
    set_target_properties(bench_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    add_dependencies(bench_${name} tickscope-tool ${arg_DEPENDS})
    add_dependencies(benchmarks bench_${name})
endfunction()

tickscope_add_folders()
