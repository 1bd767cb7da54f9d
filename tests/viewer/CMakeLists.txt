tickscope_test(index LIBRARIES sim)

add_executable(viewer_game game.c)
target_link_libraries(viewer_game PRIVATE tickscope)
tickscope_firmware(viewer-device SOURCES target/device.c)

# Each is a file of node:test cases. `make test` installs what they need.
foreach(name timeline traces extremes safety html live)
    add_test(NAME viewer_${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
    set_tests_properties(viewer_${name} PROPERTIES TIMEOUT 1200 RESOURCE_LOCK browser
        ENVIRONMENT "TICKSCOPE_BUILD=${PROJECT_BINARY_DIR};G_SLICE=always-malloc")
endforeach()
add_dependencies(viewer_game tickscope-tool tickscope-demo simulate firmware-demo firmware-viewer-device)
