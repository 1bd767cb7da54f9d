function(spans_program name)
    add_executable(${name} spans.c)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    target_link_libraries(${name} PRIVATE tickscope)
endfunction()

spans_program(spans)

spans_program(spans-uftrace)
target_compile_definitions(spans-uftrace PRIVATE WITH_UFTRACE)
target_compile_options(spans-uftrace PRIVATE -pg)

add_executable(calls calls.c)
target_compile_definitions(calls PRIVATE _GNU_SOURCE)
target_link_libraries(calls PRIVATE tickscope)
tickscope_bench(calls DEPENDS calls)

tickscope_bench(linux DEPENDS spans spans-uftrace)

# Only `make bench` installs LTTng, and the tests must configure without it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LTTNG QUIET IMPORTED_TARGET lttng-ust)
if(LTTNG_FOUND)
    spans_program(spans-lttng)
    target_compile_definitions(spans-lttng PRIVATE WITH_LTTNG)
    target_include_directories(spans-lttng PRIVATE .)
    target_link_libraries(spans-lttng PRIVATE PkgConfig::LTTNG)
    add_dependencies(bench_linux spans-lttng)
endif()
