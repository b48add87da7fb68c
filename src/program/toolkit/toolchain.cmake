# Makes a CMake project build its CUDA code for the CPU:
#   cmake -B build -DCMAKE_TOOLCHAIN_FILE="$(warpwatch nvcc --toolkit)/toolchain.cmake"
set(CMAKE_CUDA_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/nvcc")

# For find_package(CUDAToolkit), and for the older find_package(CUDA).
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION 12.9.0)
set(CUDAToolkit_ROOT "${CMAKE_CURRENT_LIST_DIR}")
set(CUDA_TOOLKIT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The CUDA toolkit")

# CMake links with the host compiler, and takes the runtime for a static library.
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "\"-Wl,-rpath,${CMAKE_CURRENT_LIST_DIR}/lib64\"")
endforeach()
