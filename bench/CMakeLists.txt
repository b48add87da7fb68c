find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
    add_executable(openmp_add openmp_add.c)
    target_compile_options(openmp_add PRIVATE -O3 -march=native)
    target_link_libraries(openmp_add PRIVATE warpwatch OpenMP::OpenMP_C)
    set_target_properties(openmp_add PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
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
