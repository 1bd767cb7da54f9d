# A sanitized library needs the sanitizers' own, in a program that links it.
if(TICKSCOPE_SANITIZE)
    set(user_flags -fsanitize=address,undefined)
endif()
tickscope_test(install DEPENDS tickscope-shared tickscope-manual tickscope-dist)
target_compile_definitions(test_install PRIVATE
    USER_COMPILER="${CMAKE_C_COMPILER}" USER_FLAGS="${user_flags}")
