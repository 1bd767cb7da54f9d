# What the tool brings with it, and finds through host/link/companion.c.
set(companions ${CMAKE_INSTALL_LIBDIR}/tickscope)
file(RELATIVE_PATH from_tool ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tickscope)
set_property(SOURCE host/link/companion.c TARGET_DIRECTORY tickscope-host
    PROPERTY COMPILE_DEFINITIONS COMPANIONS_FROM_TOOL="${from_tool}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(DEMO_LIBRARIES REQUIRED IMPORTED_TARGET libzstd sqlite3)
file(GLOB demo_sources CONFIGURE_DEPENDS examples/linux/*.c)
add_executable(tickscope-demo ${demo_sources})
target_link_libraries(tickscope-demo PRIVATE tickscope PkgConfig::DEMO_LIBRARIES m)

file(GLOB preload_sources CONFIGURE_DEPENDS recorder/preload/*.c)
add_library(tickscope-locks MODULE ${preload_sources})
target_link_libraries(tickscope-locks PRIVATE tickscope)

foreach(companion tickscope-demo tickscope-locks)
    target_compile_definitions(${companion} PRIVATE _GNU_SOURCE)
    set_target_properties(${companion} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/companions
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/companions)
    add_dependencies(tickscope-tool ${companion})
    install(TARGETS ${companion} DESTINATION ${companions})
endforeach()
