add_library(fuzz-targets STATIC soundness.c targets.c native.c imported.c requests.c events.c
    viewer.c)
target_link_libraries(fuzz-targets PUBLIC test-support sim)
# The GDB client talks to a file of replies: see requests.c.
target_link_options(fuzz-targets INTERFACE -Wl,--wrap=system_connect,--wrap=system_write)
tickscope_firmware(fuzz-costs SOURCES target/costs.c)
add_dependencies(fuzz-targets
    firmware-fuzz-costs firmware-freertos-v11 firmware-link-rtt firmware-tour-ram firmware-tour-stream)

tickscope_test(fuzz LIBRARIES fuzz-targets)

# Every build compiles it, so that it stays in step.
add_library(fuzzer-entry OBJECT fuzzer.c)
target_link_libraries(fuzzer-entry PUBLIC fuzz-targets)
if(TICKSCOPE_FUZZ)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer-entry -fsanitize=fuzzer)
    # Tracing comparisons finds a parser's magic numbers. Behind the parsers it only takes time.
    set(host ${PROJECT_SOURCE_DIR}/host)
    file(GLOB_RECURSE behind ${host}/*.c)
    list(FILTER behind EXCLUDE REGEX "/host/(read|link|analyse/check|serve/(answers|http|request))")
    set_source_files_properties(${behind} TARGET_DIRECTORY tickscope-host
        PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()
