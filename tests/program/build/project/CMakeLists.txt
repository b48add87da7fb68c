cmake_minimum_required(VERSION 3.18)
project(scaling LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(kernels STATIC kernels.cu helpers.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
add_executable(scaling main.cpp)
target_link_libraries(scaling PRIVATE kernels CUDA::cudart)
