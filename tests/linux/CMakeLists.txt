# The plugin has a copy of the static library to itself; the C++ program uses the shared one.
add_library(linux-plugin MODULE plugin.c)
target_link_libraries(linux-plugin PRIVATE tickscope)

add_executable(linux-subject subject.c)
target_compile_definitions(linux-subject PRIVATE
    _GNU_SOURCE PLUGIN_PATH="$<TARGET_FILE:linux-plugin>")
target_link_libraries(linux-subject PRIVATE tickscope ${CMAKE_DL_LIBS})
add_dependencies(linux-subject linux-plugin)

add_executable(linux-templates templates.cpp)
target_link_libraries(linux-templates PRIVATE tickscope::shared)
target_compile_options(linux-templates PRIVATE -flto -ffunction-sections -fdata-sections)
target_link_options(linux-templates PRIVATE -flto -Wl,--gc-sections)

add_executable(linux-waiter waiter.c)
target_compile_definitions(linux-waiter PRIVATE _GNU_SOURCE)
target_link_libraries(linux-waiter PRIVATE tickscope)

tickscope_test(locks DEPENDS linux-waiter)
tickscope_test(record SOURCES recorded.c DEPENDS linux-subject linux-templates)
tickscope_test(flight SOURCES recorded.c DEPENDS linux-subject)
