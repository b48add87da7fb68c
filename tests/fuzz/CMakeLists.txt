# One libFuzzer program, with a target for each parser. It needs clang and its runtime. Each target
# is a short test with a fixed seed, and `make fuzz` gives it a long run from a new one.
#
# An input that fails is left in this folder of the build. To read it again:
#
#     build-fuzz/bin/fuzz --target=slicer build-fuzz/tests/fuzz/slicer-crash-*
set(WARPWATCH_FUZZ_SECONDS "" CACHE STRING "How long each fuzz target runs; empty for the short run")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets PUBLIC command_objects)
target_compile_definitions(fuzz_targets PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
# Other builds only compile the targets, so that the linters see them.
if(NOT WARPWATCH_FUZZ)
    return()
endif()

add_executable(fuzz)
target_link_libraries(fuzz PRIVATE fuzz_targets command_objects)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

# The remaining arguments are patterns of its seeds, under tests/.
function(add_fuzz_test name short_runs)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/tests/)
    file(GLOB seeds CONFIGURE_DEPENDS ${ARGN})
    list(JOIN seeds , seeds)
    set(length -seed=1 -runs=${short_runs})
    if(WARPWATCH_FUZZ_SECONDS)
        set(length -max_total_time=${WARPWATCH_FUZZ_SECONDS})
    endif()
    add_test(NAME fuzz_${name}
             COMMAND fuzz --target=${name} ${length} -seed_inputs=${seeds} -timeout=60
                     -close_fd_mask=3 -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}-)
endfunction()

add_fuzz_test(options 200 fuzz/seeds/options-*)
add_fuzz_test(values 1000 fuzz/seeds/values-*)
add_fuzz_test(nvprof_options 2000 fuzz/seeds/nvprof-*)
add_fuzz_test(npy 10000 fuzz/seeds/*.npy)
add_fuzz_test(text_data 3000 fuzz/seeds/*.csv)
add_fuzz_test(repairs 200 fuzz/seeds/pasted-* forms/bom_* forms/gbk_* forms/pasted_*)
add_fuzz_test(slicer 200 forms/*.cu ../examples/*.cu)
add_fuzz_test(rewrites 200 ../bench/kernels/ladder/*.cu)
add_fuzz_test(compiler_log 30 fuzz/seeds/*.log)
add_fuzz_test(ptx 300 fuzz/seeds/*.ptx)
add_fuzz_test(cubin 2000 fixtures/capture-1/*.cubin)
add_fuzz_test(names 1000 fuzz/seeds/names-*)
add_fuzz_test(capture 1000 fixtures/capture-1/*.json)
add_fuzz_test(saved_result 40 fixtures/run-1.json)
add_fuzz_test(tuning_folder 70 fixtures/tuning-1*/*/*.json fuzz/seeds/trial-*)
add_fuzz_test(saved_profile 15 fixtures/profile-1/vector_add.* fixtures/profile-1/failed_launch.db
              fuzz/seeds/sites.db)
add_fuzz_test(spool 40 fuzz/seeds/*.spool)
