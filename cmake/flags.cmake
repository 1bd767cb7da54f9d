# Language, warning and sanitizer flags for the project's own builds.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(TICKSCOPE_WARNINGS -Wall -Wextra -Wshadow -Wundef -Wvla)
if(TICKSCOPE_WERROR)
    list(APPEND TICKSCOPE_WARNINGS -Werror)
endif()
add_compile_options(${TICKSCOPE_WARNINGS}
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")

if(TICKSCOPE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1)
    add_link_options(-fsanitize=address,undefined)
endif()

# Undefined behaviour does not end a fuzzer, so one run can find it in many places.
if(TICKSCOPE_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -O1 -g1)
    add_link_options(-fsanitize=address,undefined)
endif()
