# tickscope_kernel_firmware(NAME ...) is tickscope_firmware() with the stand-in kernel added.
include_guard(GLOBAL)

function(tickscope_kernel_firmware name)
    set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    file(GLOB kernel_sources CONFIGURE_DEPENDS "${folder}/*.c")
    tickscope_firmware(${name} ${ARGN} SOURCES ${kernel_sources} INCLUDES "${folder}")
endfunction()
