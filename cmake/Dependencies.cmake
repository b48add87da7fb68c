# Finds the small libraries and NVIDIA's headers. The system's copy of a library is preferred. On
# Debian and Ubuntu a missing one is unpacked from its package into the build folder, without root.

find_program(APT_GET apt-get)
find_program(DPKG_DEB dpkg-deb)

function(unpack_packages)
    set(folder ${UNPACKED}/downloads)
    file(REMOVE_RECURSE ${folder})
    file(MAKE_DIRECTORY ${folder}/lists/partial ${folder}/cache)
    message(STATUS "Unpacking ${ARGN} into ${UNPACKED}")
    execute_process(COMMAND ${APT_GET} download ${ARGN} WORKING_DIRECTORY ${folder}
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
        # The system's package lists are missing or stale, and only root may update them.
        set(private -o Dir::State::Lists=${folder}/lists -o Dir::Cache=${folder}/cache)
        execute_process(COMMAND ${APT_GET} ${private} update OUTPUT_QUIET ERROR_QUIET)
        execute_process(COMMAND ${APT_GET} ${private} download ${ARGN} WORKING_DIRECTORY ${folder}
                        OUTPUT_QUIET)
    endif()
    file(GLOB packages ${folder}/*.deb)
    foreach(package ${packages})
        execute_process(COMMAND ${DPKG_DEB} --extract ${package} ${UNPACKED})
    endforeach()
    file(REMOVE_RECURSE ${folder})
endfunction()

macro(search_dependency name header library)
    find_path(${name}_INCLUDE_DIR ${header} PATHS ${UNPACKED}/usr/include)
    if("${library}" STREQUAL "")
        set(${name}_LIBRARY "")
    else()
        # By its versioned name too: the system often has the library without its -dev package.
        find_library(${name}_LIBRARY NAMES ${library} ${name}
                     PATHS ${UNPACKED}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
    endif()
endmacro()

# Makes the target dependency::<name>. The remaining arguments are Debian's packages.
function(require_dependency name header library)
    # A folder each, so that one on a run path hides no library of the system's.
    set(UNPACKED ${PROJECT_BINARY_DIR}/unpacked/${name})
    search_dependency(${name} ${header} "${library}")
    if("${${name}_INCLUDE_DIR};${${name}_LIBRARY}" MATCHES "NOTFOUND" AND APT_GET AND DPKG_DEB)
        unpack_packages(${ARGN})
        search_dependency(${name} ${header} "${library}")
    endif()
    if("${${name}_INCLUDE_DIR};${${name}_LIBRARY}" MATCHES "NOTFOUND")
        message(FATAL_ERROR "${name} was not found. Install its development package: ${ARGV3} on "
                            "Debian and Ubuntu, or ${name}-devel on Fedora and its relatives.")
    endif()
    add_library(dependency::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(dependency::${name} INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(dependency::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

find_package(Threads REQUIRED)
require_dependency(jansson jansson.h libjansson.so.4 libjansson-dev libjansson4)
require_dependency(xxhash xxhash.h "" libxxhash-dev)
require_dependency(sqlite3 sqlite3.h libsqlite3.so.0 libsqlite3-dev libsqlite3-0)
if(WARPWATCH_TESTS)
    require_dependency(cmocka cmocka.h libcmocka.so.0 libcmocka-dev libcmocka0)
endif()

# The headers that pip installs as build requirements, if the set is whole. PyTorch brings a part.
function(find_header_wheels result)
    foreach(packages ${CMAKE_PREFIX_PATH})
        set(folder ${packages}/nvidia/cu13/include)
        if(EXISTS ${folder}/nvrtc.h AND EXISTS ${folder}/cudaTypedefs.h AND EXISTS ${folder}/crt
           AND EXISTS ${folder}/cupti_activity.h AND EXISTS ${folder}/nvtx3)
            set(${result} ${folder} PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

if(WARPWATCH_CUDA)
    find_header_wheels(header_wheels)
    find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ${header_wheels} ENV CUDA_HOME ENV CUDA_PATH
              PATHS /usr/local/cuda PATH_SUFFIXES include)
endif()
if(WARPWATCH_CUDA AND CUDA_INCLUDE_DIR AND EXISTS ${CUDA_INCLUDE_DIR}/cudaTypedefs.h)
    set(HAS_CUDA TRUE)
    find_path(CUPTI_INCLUDE_DIR cupti_activity.h
              HINTS ${CUDA_INCLUDE_DIR} ${CUDA_INCLUDE_DIR}/../extras/CUPTI/include)
    if(NOT CUPTI_INCLUDE_DIR)
        message(STATUS "CUPTI's headers were not found: kernels will be timed with events")
    endif()
    find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDA_INCLUDE_DIR})
    if(WARPWATCH_SANITIZE OR WARPWATCH_FUZZ)
        message(STATUS "Other programs cannot load a sanitized agent, so none is built")
    elseif(CUPTI_INCLUDE_DIR AND NVTX_INCLUDE_DIR)
        set(HAS_AGENT TRUE)
    else()
        message(STATUS "Without the headers of CUPTI and NVTX: `profile` will only read saved files")
    endif()
else()
    set(HAS_CUDA FALSE)
    message(STATUS "Without CUDA's headers (see CUDA_HOME): building the CPU back end alone")
endif()
