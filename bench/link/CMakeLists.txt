tickscope_firmware(link-periodic SOURCES target/traffic.c DEFINES IRREGULAR=0)
tickscope_firmware(link-irregular SOURCES target/traffic.c DEFINES IRREGULAR=1)
tickscope_firmware(link-small-calls SOURCES target/traffic.c DEFINES IRREGULAR=1 CALL_BYTES=256)
tickscope_bench(link LIBRARIES test-support
    DEPENDS firmware-link-periodic firmware-link-irregular firmware-link-small-calls)

# Instructions and bytes repeat exactly, so they are gated.
add_test(NAME link_figures COMMAND bench_link --counts)
set_tests_properties(link_figures PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT G_SLICE=always-malloc)
