# A folder uses only the folders before it in these lists.
set(library_folders base nvidia source backend/cpu backend/cuda runtime measure)
set(workflow_folders job trial advice workflow report)

function(list_sources result)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

list_sources(library_sources ${library_folders})
list_sources(workflow_sources ${workflow_folders})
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
    list(REMOVE_ITEM library_sources nvidia/cupti.c)
endif()

file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS *.cuh *.ptx)
foreach(input ${embedded_files} ${CMAKE_CURRENT_SOURCE_DIR}/backend/cpu/launch_abi.h)
    get_filename_component(name ${input} NAME_WE)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=${name} -DOUTPUT=${output} -P ${script})
    list(APPEND library_sources ${output})
endforeach()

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
add_library(internals STATIC ${workflow_sources})
target_link_libraries(internals PUBLIC library_objects dependency::jansson)
set_target_properties(internals PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(warpwatch_command ${command_sources})
target_link_libraries(warpwatch_command PRIVATE internals)
set_target_properties(warpwatch_command PROPERTIES OUTPUT_NAME warpwatch)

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
