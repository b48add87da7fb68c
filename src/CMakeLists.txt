# A folder uses only the folders before it in these lists.
set(library_folders base nvidia source backend/cpu backend/cuda runtime vector measure)
set(workflow_folders job trial check advice workflow report)

function(list_sources result)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

list_sources(library_sources ${library_folders})
list_sources(workflow_sources ${workflow_folders})
list_sources(profile_sources profile profile/nvprof)
list_sources(agent_sources profile/agent)
list_sources(command_sources cli)

# Only the workflows build results, so the library needs no Jansson.
list(REMOVE_ITEM library_sources base/result.c)
list(APPEND workflow_sources base/result.c)

if(HAS_CUDA)
    list(REMOVE_ITEM library_sources nvidia/absent.c backend/cuda/absent.c)
else()
    list(FILTER library_sources EXCLUDE REGEX "^backend/cuda/|^nvidia/(driver|nvrtc_library).c")
    list(APPEND library_sources backend/cuda/absent.c)
endif()
if(HAS_CUDA AND CUPTI_INCLUDE_DIR)
    list(REMOVE_ITEM library_sources nvidia/cupti_absent.c)
else()
    list(FILTER library_sources EXCLUDE REGEX "^nvidia/cupti_(library|records|timing).c")
endif()

# Adds to the list `sources` a C string for each file that matches one of the patterns.
function(embed_files sources)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${ARGN})
    foreach(input ${inputs})
        get_filename_component(name ${input} NAME_WE)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
        set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
        add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
            COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=${name} -DOUTPUT=${output} -P ${script})
        list(APPEND ${sources} ${output})
    endforeach()
    set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()

embed_files(library_sources *.cuh *.ptx launch_abi.h)
embed_files(profile_sources *.sql)

include(CudaNames)
write_cuda_names(${CMAKE_CURRENT_BINARY_DIR}/cuda_name_tables.c)
list(APPEND profile_sources ${CMAKE_CURRENT_BINARY_DIR}/cuda_name_tables.c)

set(system_libraries m ${CMAKE_DL_LIBS} pthread)

add_library(library_objects OBJECT ${library_sources})
target_include_directories(library_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(library_objects PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(library_objects PRIVATE dependency::xxhash PUBLIC ${system_libraries})
if(HAS_CUDA)
    target_include_directories(library_objects SYSTEM PRIVATE ${CUDA_INCLUDE_DIR}
                               $<$<BOOL:${CUPTI_INCLUDE_DIR}>:${CUPTI_INCLUDE_DIR}>)
endif()
# AddressSanitizer cannot follow a change of stacks.
set_source_files_properties(backend/cpu/fibers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)

# Everything but the command line, with its internal symbols: for the command and the tests.
add_library(internals STATIC ${workflow_sources} ${profile_sources})
target_link_libraries(internals PUBLIC library_objects dependency::jansson dependency::sqlite3)
set_target_properties(internals PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(warpwatch_command ${command_sources})
target_link_libraries(warpwatch_command PRIVATE internals)
set_target_properties(warpwatch_command PROPERTIES OUTPUT_NAME warpwatch)

# The command finds it at ../lib/warpwatch. It is never unloaded, because it has a thread.
if(HAS_AGENT)
    add_library(agent MODULE ${agent_sources} base/file.c base/host_time.c base/launcher.c
                base/list.c base/status.c base/text.c nvidia/cupti_library.c nvidia/cupti_records.c
                nvidia/library.c)
    target_include_directories(agent PRIVATE . ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(agent SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR}
                               ${NVTX_INCLUDE_DIR})
    target_compile_definitions(agent PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
    target_link_libraries(agent PRIVATE dependency::xxhash ${CMAKE_DL_LIBS} pthread)
    target_link_options(agent PRIVATE LINKER:-z,nodelete,-z,defs
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/profile/agent/exports.map)
    set_target_properties(agent PROPERTIES PREFIX ""
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpwatch)
endif()

add_library(warpwatch SHARED $<TARGET_OBJECTS:library_objects>)
target_link_libraries(warpwatch PRIVATE ${system_libraries})
set_target_properties(warpwatch PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# One object with its internal symbols made local, so that they cannot clash with a program's.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/warpwatch.o)
add_custom_command(OUTPUT ${merged} COMMAND_EXPAND_LISTS VERBATIM
    DEPENDS library_objects $<TARGET_OBJECTS:library_objects>
    COMMAND ${CMAKE_LINKER} -r -o ${merged} $<TARGET_OBJECTS:library_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged})
add_library(warpwatch_static STATIC ${merged})
target_link_libraries(warpwatch_static INTERFACE ${system_libraries})
set_target_properties(warpwatch_static PROPERTIES OUTPUT_NAME warpwatch EXPORT_NAME static
                      LINKER_LANGUAGE C)

foreach(library warpwatch warpwatch_static)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
