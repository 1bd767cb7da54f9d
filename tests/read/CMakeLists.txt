add_library(test-reading STATIC reading.c)
target_link_libraries(test-reading PUBLIC test-support)

foreach(name read_systemview read_btf read_chrome read_rusefi read_several read_damage
        corpus_systemview corpus_btf corpus_chrome)
    tickscope_test(${name} LIBRARIES test-reading)
endforeach()
