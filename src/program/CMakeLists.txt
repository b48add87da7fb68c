# The toolkit that programs are built against: CUDA's headers and the runtime library.
set(toolkit ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpwatch/cuda)

function(add_to_toolkit source target)
    configure_file(${source} ${toolkit}/${target} COPYONLY)
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
foreach(header ${headers})
    add_to_toolkit(${header} ${header})
endforeach()
# Files that are not CUDA get the number types from these parts of the prelude.
foreach(part bfloat16 complex_maths constants float16 maths_tools rounding short_float)
    add_to_toolkit(../backend/cpu/prelude/${part}.cuh include/warpwatch/prelude/${part}.cuh)
endforeach()
add_to_toolkit(toolkit/bin/nvcc bin/nvcc)
add_to_toolkit(toolkit/toolchain.cmake toolchain.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/ThrustHeaders.cmake)
write_thrust_headers(${toolkit}/include)

set(base_units elf_image file host_time list own_folder shared_memory status text thread_pool
    process)
list(TRANSFORM base_units REPLACE "(.+)" "../base/\\1.c")
file(GLOB runtime_sources CONFIGURE_DEPENDS cudart/*.c cudart/checks/*.c)
add_library(cudart SHARED ${runtime_sources} arena.c channel.c ${base_units}
            check/program_log.c ../check/address_index.c ../check/allocations.c
            ../check/stream_history.c)
target_include_directories(cudart PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cudart PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(cudart PRIVATE ${system_libraries})
# What it records for `profile`, with the parts of the agent that need no CUPTI.
target_sources(cudart PRIVATE ../profile/cpu/runtime_records.c ../profile/agent/recorded_process.c
               ../profile/agent/spool.c ../profile/agent/state.c ../profile/agent/uploads.c
               ../profile/agent/libraries.c ../profile/agent/native_frames.c
               ../profile/agent/python_frames.c ../profile/agent/sites.c ../base/launcher.c
               ../base/secrets.c)
target_link_libraries(cudart PRIVATE dependency::xxhash)
# It is never unloaded, because it has a thread.
target_link_options(cudart PRIVATE LINKER:-z,nodelete)
set_target_properties(cudart PROPERTIES OUTPUT_NAME warpwatch_cudart
                      LIBRARY_OUTPUT_DIRECTORY ${toolkit}/lib64)
# The linker finds these scripts under the names of CUDA's libraries. A wheel holds no links.
foreach(name cudart.so cudart_static.a cudadevrt.a culibos.a cublas.so cublasLt.so curand.so
        nvToolsExt.so)
    file(GENERATE OUTPUT ${toolkit}/lib64/lib${name} CONTENT "INPUT(libwarpwatch_cudart.so)\n")
endforeach()

add_dependencies(warpwatch_command cudart)
