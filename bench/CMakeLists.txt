function(add_peer name)
    add_executable(${name} ${name}.c)
    target_compile_options(${name} PRIVATE -O3 -march=native -ffp-contract=fast)
    target_link_libraries(${name} PRIVATE warpwatch m ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_peer(map_lyapunov)

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
    add_peer(openmp_add OpenMP::OpenMP_C)
    add_peer(openmp_lyapunov OpenMP::OpenMP_C)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    add_peer(opencl_product OpenCL::OpenCL)
endif()

if(HAS_CUDA)
    find_library(CUDA_DRIVER_LIBRARY cuda HINTS ${CUDA_INCLUDE_DIR}/../lib64/stubs)
endif()
if(CUDA_DRIVER_LIBRARY)
    add_executable(launch_cost launch_cost.c)
    target_include_directories(launch_cost SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(launch_cost PRIVATE warpwatch ${CUDA_DRIVER_LIBRARY})
    # The usual run path would hold the folder of the driver's stub.
    set_target_properties(launch_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                          BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib)
endif()
