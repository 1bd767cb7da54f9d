# tickscope::tickscope is the recorder: on Linux a static library, elsewhere the firmware drop-in,
# which each program compiles with its own options.
if(NOT PROJECT_IS_TOP_LEVEL)
    set(as_system SYSTEM) # as when installed, so that the user's warnings pass over our headers
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(drop_in ${CMAKE_CURRENT_BINARY_DIR}/dist)
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND}
        -DRECORDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUT=${drop_in}
        -P ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake)
    add_library(tickscope INTERFACE)
    target_sources(tickscope INTERFACE ${drop_in}/tickscope.c)
    target_include_directories(tickscope ${as_system} INTERFACE ${drop_in})
    add_library(tickscope::tickscope ALIAS tickscope)
    return()
endif()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ports/linux/*.c cost/*.c frames/*.c overlay/*.c timing/*.c)
add_library(tickscope STATIC ${sources})
add_library(tickscope-shared SHARED ${sources})
foreach(library tickscope tickscope-shared)
    target_include_directories(${library} ${as_system} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_definitions(${library} PRIVATE _GNU_SOURCE)
    # A probe costs the same in a debug build. See session.c on ThreadSanitizer.
    target_compile_options(${library} PRIVATE -O2 -fno-semantic-interposition -fno-sanitize=thread)
    target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME tickscope POSITION_INDEPENDENT_CODE ON
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
# Hidden, so that each shared object that links it keeps a whole copy to itself.
set_target_properties(tickscope PROPERTIES C_VISIBILITY_PRESET hidden)
set_target_properties(tickscope-shared PROPERTIES
    EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(tickscope::tickscope ALIAS tickscope)
add_library(tickscope::shared ALIAS tickscope-shared)

if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(tickscope-shared PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
endif()

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tickscope)
install(TARGETS tickscope tickscope-shared EXPORT tickscope-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT tickscope-targets NAMESPACE tickscope:: DESTINATION ${package})
configure_package_config_file(${PROJECT_SOURCE_DIR}/cmake/tickscope-config.cmake.in
    tickscope-config.cmake INSTALL_DESTINATION ${package} PATH_VARS TICKSCOPE_DROP_IN_DIR)
# Independent of the architecture, or 32-bit firmware would not find it.
write_basic_package_version_file(tickscope-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tickscope-config.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/tickscope-config-version.cmake DESTINATION ${package})

# Relative to the file itself, since `cmake --install --prefix` comes after this is written.
file(RELATIVE_PATH includes_from_libraries
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${PROJECT_SOURCE_DIR}/cmake/tickscope.pc.in tickscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tickscope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
