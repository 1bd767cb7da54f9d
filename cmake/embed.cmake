# cmake -D OUTPUT=assets.c -D "FILES=a;b" -P embed.cmake: text files as the table in serve/assets.h.
set(arrays "")
set(entries "")
foreach(file ${FILES})
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} array)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${name}\", (const char *)${array}},\n")
endforeach()
file(WRITE ${OUTPUT}
    "#include \"serve/assets.h\"\n${arrays}const Asset assets[] = {\n${entries}    {0}};\n")
