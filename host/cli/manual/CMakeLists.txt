# The man page and the shells' completions, from the table of commands.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    return()
endif()

add_executable(tickscope-describe describe.c completion.c man_page.c)
target_link_libraries(tickscope-describe PRIVATE tickscope-commands)

set(files tickscope.1 tickscope.bash tickscope.zsh)
list(TRANSFORM files PREPEND ${PROJECT_BINARY_DIR}/manual/)
add_custom_command(OUTPUT ${files}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/manual
    COMMAND tickscope-describe ${files}
    DEPENDS tickscope-describe VERBATIM)
add_custom_target(tickscope-manual ALL DEPENDS ${files})

install(FILES ${PROJECT_BINARY_DIR}/manual/tickscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/manual/tickscope.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tickscope)
# zsh looks in the first under /usr/local, and on Debian in the second under /usr.
foreach(folder site-functions vendor-completions)
    install(FILES ${PROJECT_BINARY_DIR}/manual/tickscope.zsh
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder} RENAME _tickscope)
endforeach()
