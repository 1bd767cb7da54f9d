find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(HOST_LIBRARIES REQUIRED IMPORTED_TARGET
    glib-2.0>=2.68
    inih
    libdw
    libelf
    libmicrohttpd
    libzstd
    sqlite3
    yajl
    zlib)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.c)
list(FILTER library_sources EXCLUDE REGEX "/host/cli/")
file(GLOB page_files CONFIGURE_DEPENDS ../viewer/*.js ../viewer/*.css ../viewer/*.html ../viewer/*.svg)
add_custom_command(OUTPUT assets_table.c
    COMMAND ${CMAKE_COMMAND} -D OUTPUT=assets_table.c -D "FILES=${page_files}"
        -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
add_library(tickscope-host STATIC ${library_sources} assets_table.c)
target_include_directories(tickscope-host PUBLIC . ${PROJECT_SOURCE_DIR}/recorder/include)
target_compile_definitions(tickscope-host PUBLIC _GNU_SOURCE TICKSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tickscope-host PUBLIC PkgConfig::HOST_LIBRARIES Threads::Threads m stdc++)
# Loading fields as a vector just after storing them one by one stalls the loops over events.
target_compile_options(tickscope-host PRIVATE -fno-tree-slp-vectorize)
# So does clearing a struct with `rep stos`.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(tickscope-host PRIVATE -mstringop-strategy=libcall)
endif()
# Without this, a prefetch for writing is one for reading.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(tickscope-host PRIVATE -mprfchw)
endif()

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cli/main.c$")
add_library(tickscope-commands OBJECT ${command_sources})
target_link_libraries(tickscope-commands PUBLIC tickscope-host)
add_executable(tickscope-tool cli/main.c)
target_link_libraries(tickscope-tool PRIVATE tickscope-commands)
set_target_properties(tickscope-tool PROPERTIES
    OUTPUT_NAME tickscope RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS tickscope-tool)

add_subdirectory(cli/manual)

# Inlining across files makes the readers and analyses about 5% quicker. Only the tool gets it: an
# installed recorder must link with any compiler.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT TICKSCOPE_SANITIZE)
    set_target_properties(tickscope-host tickscope-tool PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    target_link_options(tickscope-host INTERFACE -flto=auto)
endif()
