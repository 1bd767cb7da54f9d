# Generates the firmware drop-in from the recorder's sources:
#   cmake -DRECORDER=recorder -DOUT=build/dist -P cmake/amalgamate.cmake
#
# tickscope.h is the umbrella header with everything it includes. tickscope.c is core/*.c,
# timing/*.c and adapters/*/*.c, with their private headers; an adapter's source guards itself with #if. Headers
# in adapters/*/include are copied beside the two.
cmake_minimum_required(VERSION 3.20)

# Sets `text` to the file with the recorder's headers put in place of their #include lines, each
# once: `seen` lists those already placed.
function(expand file)
    file(READ "${file}" rest)
    get_filename_component(folder "${file}" DIRECTORY)
    set(done "")
    while(rest MATCHES "#include [\"<]([A-Za-z0-9_./]+)[\">]\n")
        set(line "${CMAKE_MATCH_0}")
        set(name "${CMAKE_MATCH_1}")
        string(FIND "${rest}" "${line}" at)
        string(LENGTH "${line}" length)
        string(SUBSTRING "${rest}" 0 ${at} before)
        math(EXPR at "${at} + ${length}")
        string(SUBSTRING "${rest}" ${at} -1 rest)

        set(text "${line}")
        foreach(base "${folder}" "${RECORDER}/include" "${RECORDER}/core")
            get_filename_component(header "${name}" ABSOLUTE BASE_DIR "${base}")
            if(header IN_LIST seen)
                set(text "")
                break()
            elseif(EXISTS "${header}" AND NOT header MATCHES "/adapters/[^/]+/include/")
                set(seen_outside "${seen}")
                list(APPEND seen "${header}")
                expand("${header}")
                # Only one back end is compiled, so each needs its own copy of a shared header.
                if(file MATCHES "/port\\.h$" AND name MATCHES "^ports/")
                    set(seen "${seen_outside}")
                endif()
                break()
            endif()
        endforeach()
        string(APPEND done "${before}${text}")
    endwhile()
    set(text "${done}${rest}" PARENT_SCOPE)
    set(seen "${seen}" PARENT_SCOPE)
endfunction()

get_filename_component(RECORDER "${RECORDER}" ABSOLUTE)
set(notice "/* Generated from tickscope's recorder/ folder: change that, not this. MIT licence. */\n")

set(seen "${RECORDER}/include/tickscope.h")
expand("${RECORDER}/include/tickscope.h")
file(WRITE "${OUT}/tickscope.h" "${notice}${text}")

set(always_optimised [[
/* In a debug build too, the recorder must be quick and take little of a task's stack. */
#if !defined(__OPTIMIZE__) && defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("Os")
#endif

]])
set(source "${notice}${always_optimised}#include \"tickscope.h\"\n\n#ifdef TKS_FIRMWARE_\n")
file(GLOB core "${RECORDER}/core/*.c" "${RECORDER}/cost/*.c" "${RECORDER}/timing/*.c"
    "${RECORDER}/frames/*.c" "${RECORDER}/overlay/*.c")
foreach(file IN LISTS core)
    expand("${file}")
    string(APPEND source "\n${text}")
endforeach()
# What an adapter includes inside its own #if is not there for the next.
set(seen_by_core "${seen}")
file(GLOB adapters "${RECORDER}/adapters/*/*.c")
foreach(file IN LISTS adapters)
    set(seen "${seen_by_core}")
    expand("${file}")
    string(APPEND source "\n${text}")
endforeach()
file(WRITE "${OUT}/tickscope.c" "${source}\n#endif\n")

file(GLOB adapter_headers "${RECORDER}/adapters/*/include/*.h")
file(COPY ${adapter_headers} DESTINATION "${OUT}")
