# Each example is left out if its libraries are missing. `make demo-frames` installs them.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GAME_OPENGL QUIET IMPORTED_TARGET GLOBAL opengl egl glfw3)
pkg_check_modules(GAME_VULKAN QUIET IMPORTED_TARGET vulkan)
find_program(GLSLANG glslangValidator)

add_library(game STATIC game.c)
target_compile_definitions(game PUBLIC _GNU_SOURCE GL_GLEXT_PROTOTYPES)
target_include_directories(game PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(game PUBLIC tickscope m)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

if(GAME_OPENGL_FOUND)
    foreach(stage vert frag)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scene.${stage})
        file(READ scene.${stage} text)
        string(REPLACE "\n" "\\n" ${stage} "${text}")
    endforeach()
    file(CONFIGURE OUTPUT scene_text.h CONTENT
        "static const char *const scene_vert = \"@vert@\", *const scene_frag = \"@frag@\";\n" @ONLY)
    add_library(headless STATIC headless.c)
    target_link_libraries(headless PUBLIC game PkgConfig::GAME_OPENGL)
    add_executable(frames-opengl opengl.c)
    target_link_libraries(frames-opengl PRIVATE headless)
endif()

if(GAME_VULKAN_FOUND AND GLSLANG)
    foreach(stage vert frag)
        add_custom_command(OUTPUT scene.${stage}.h DEPENDS scene.${stage} VERBATIM
            COMMAND ${GLSLANG} -V --quiet --vn scene_${stage} -o scene.${stage}.h
                    ${CMAKE_CURRENT_SOURCE_DIR}/scene.${stage})
    endforeach()
    add_library(device STATIC device.c scene.vert.h scene.frag.h)
    target_link_libraries(device PUBLIC game PkgConfig::GAME_VULKAN)
    add_executable(frames-vulkan vulkan.c)
    target_link_libraries(frames-vulkan PRIVATE device)
endif()
