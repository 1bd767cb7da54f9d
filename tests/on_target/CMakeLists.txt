tickscope_mock_test(job_marks)
tickscope_mock_test(windows)

add_executable(flight-loop flight_loop.c)
target_link_libraries(flight-loop PRIVATE tickscope)
set_target_properties(flight-loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
tickscope_test(flight_windows DEPENDS flight-loop)
tickscope_test(firmware_demo DEPENDS firmware-demo)
