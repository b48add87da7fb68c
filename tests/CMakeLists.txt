file(GLOB_RECURSE sources CONFIGURE_DEPENDS test_*.c)
add_library(test_support STATIC support.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC internals dependency::cmocka)
set_target_properties(test_support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A CPU kernel's thread-local block comes from malloc. Where it starts 16 bytes into a page, the
# leak checker of GCC 13 and earlier takes the bytes before it for its bounds, and crashes.
set(test_environment WARPWATCH_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
                     ASAN_OPTIONS=intercept_tls_get_addr=0)

function(add_program_test name program)
    add_test(NAME ${name} COMMAND ${program} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300
                         ENVIRONMENT "${test_environment}")
endfunction()

# A test in runtime/, stress/ or vector/ runs once on each back end.
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    if(source MATCHES "/(runtime|stress|vector)/[^/]*$")
        add_program_test(${name}_on_cpu ${name} cpu)
        add_program_test(${name}_on_cuda ${name} cuda)
    else()
        add_program_test(${name} ${name})
    endif()
endforeach()

if(WARPWATCH_SANITIZE OR WARPWATCH_FUZZ)
    target_compile_definitions(test_launches PRIVATE WARPWATCH_SANITIZED)
endif()

# The longest starts first, so that the others run beside it.
set_tests_properties(test_map_and_reduce_on_cpu PROPERTIES COST 30)

# The command, with the CPU and supplied times in place of a GPU.
add_executable(stand_in_gpu commands/explain/stand_in_gpu.c ${PROJECT_SOURCE_DIR}/src/cli/main.c)
target_link_libraries(stand_in_gpu PRIVATE command_objects)
foreach(function device_find device_open image_compile ceiling_get trial_sample rewrite_apply)
    target_link_options(stand_in_gpu PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(stand_in_gpu PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(rewrite_files rewrite/rewrite_files.c)
target_link_libraries(rewrite_files PRIVATE internals)
set_target_properties(rewrite_files PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(HAS_AGENT)
    add_subdirectory(profile/mock)
endif()
