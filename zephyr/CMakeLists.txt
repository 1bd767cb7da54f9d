if(NOT CONFIG_TICKSCOPE)
    return()
endif()

set(root ${CMAKE_CURRENT_LIST_DIR}/..)
set(drop_in ${CMAKE_CURRENT_BINARY_DIR}/dist)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND}
    -DRECORDER=${root}/recorder -DOUT=${drop_in} -P ${root}/cmake/amalgamate.cmake)
zephyr_include_directories(${drop_in} include)
zephyr_library_named(tickscope)
zephyr_library_sources(${drop_in}/tickscope.c)
zephyr_linker_sources(SECTIONS sections.ld)
