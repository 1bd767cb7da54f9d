set(root ${CMAKE_CURRENT_LIST_DIR}/..)
set(drop_in ${CMAKE_CURRENT_BINARY_DIR}/dist)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND}
    -DRECORDER=${root}/recorder -DOUT=${drop_in} -P ${root}/cmake/amalgamate.cmake)
file(GLOB_RECURSE recorder ${root}/recorder/*.[ch])
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recorder})

# Even when it is off, so that the application's calls still compile.
zephyr_include_directories(${drop_in} include)

if(CONFIG_TICKSCOPE)
    zephyr_library_named(tickscope)
    zephyr_library_sources(${drop_in}/tickscope.c)
    zephyr_linker_sources(SECTIONS sections.ld)
endif()
