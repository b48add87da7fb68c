# libFuzzer targets. They need clang and its runtime (libclang-rt-dev on Debian):
#
#     cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DWARPWATCH_FUZZ=ON -DWARPWATCH_CUDA=OFF
#     cmake --build build-fuzz --target fuzzers
#     mkdir corpus && build-fuzz/bin/fuzz_slicer -max_total_time=90 corpus examples tests/forms
#
# New inputs go to the first folder; the others are seeds. Each target's first line says what it
# reads. With the tests alone they are compiled but not linked, so that the linters see them.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
if(NOT WARPWATCH_FUZZ)
    add_library(fuzzers OBJECT ${sources})
    target_link_libraries(fuzzers PRIVATE internals)
    return()
endif()

add_custom_target(fuzzers)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE internals)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
endforeach()
