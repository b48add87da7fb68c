# A folder uses only the folders before it in these lists.
set(library_folders base nvidia source source/preprocess source/slice source/signature
    backend/cpu backend/cpu/compile backend/cuda backend/reach runtime runtime/sizes vector measure)
set(workflow_folders options data job job/bind job/import trial load check check/counting
    check/observers verify syntax rewrite advice program/build program/check program/run program/capture
    commands commands/page commands/run commands/compare commands/explain commands/tune
    report report/text api)

function(list_sources result)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

list_sources(library_sources ${library_folders})
list_sources(workflow_sources ${workflow_folders})
list_sources(profile_sources profile/record profile/store profile/analyse profile/export
             profile/nvprof profile/replay)
list_sources(agent_sources profile/agent)
list_sources(device_sources program program/device)
list_sources(command_sources cli)

# Only the workflows build results, so only they need Jansson.
list(REMOVE_ITEM library_sources base/findings.c base/result.c)
list(APPEND workflow_sources base/findings.c base/result.c)

if(HAS_CUDA)
    list(REMOVE_ITEM library_sources nvidia/absent.c backend/cuda/absent.c)
else()
    list(FILTER library_sources EXCLUDE REGEX "^backend/cuda/|^nvidia/(driver|nvidia|nvrtc_library).c")
    list(APPEND library_sources backend/cuda/absent.c)
endif()
if(HAS_CUDA AND CUPTI_INCLUDE_DIR)
    list(REMOVE_ITEM library_sources nvidia/cupti_absent.c)
else()
    list(FILTER library_sources EXCLUDE REGEX "^nvidia/cupti_(library|records|timing).c")
endif()

# Adds to the list `sources` a C string for each file that matches one of the patterns, and declares
# them in <embedded.h> of the folder named after that list.
function(embed_files sources)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${ARGN})
    foreach(input ${inputs})
        get_filename_component(name ${input} NAME_WE)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
        set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
        add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
            COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DNAME=${name} -DOUTPUT=${output} -P ${script})
        list(APPEND ${sources} ${output})
        string(APPEND declarations "extern const char embedded_${name}[];\n")
    endforeach()
    file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${sources}/embedded.h CONTENT "${declarations}")
    set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()

embed_files(library_sources *.cuh *.ptx *.ld launch_abi.h module_abi.h module_work.h)
embed_files(workflow_sources *.html *.css *.js *.template)
embed_files(profile_sources *.sql)

include(CudaNames)
write_cuda_names(${CMAKE_CURRENT_BINARY_DIR}/cuda_name_tables.c)
list(APPEND profile_sources ${CMAKE_CURRENT_BINARY_DIR}/cuda_name_tables.c)

set(system_libraries m ${CMAKE_DL_LIBS} pthread)

add_library(library_objects OBJECT ${library_sources})
target_include_directories(library_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(library_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/library_sources)
target_compile_definitions(library_objects PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(library_objects PRIVATE dependency::xxhash PUBLIC ${system_libraries})
if(HAS_CUDA)
    target_include_directories(library_objects SYSTEM PRIVATE ${CUDA_INCLUDE_DIR}
                               $<$<BOOL:${CUPTI_INCLUDE_DIR}>:${CUPTI_INCLUDE_DIR}>)
endif()
# AddressSanitizer cannot follow a change of stacks.
set_source_files_properties(backend/cpu/fibers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)

add_library(workflow_objects OBJECT ${workflow_sources})
target_include_directories(workflow_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(workflow_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/workflow_sources
                           ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(workflow_objects PUBLIC dependency::jansson)
file(RELATIVE_PATH commands ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(api/workflow_thread.c PROPERTIES
                            COMPILE_DEFINITIONS COMMANDS_FROM_LIBRARY="${commands}")

# Everything but the command line, with its internal symbols: for the command and the tests.
add_library(internals STATIC ${profile_sources} ${device_sources})
target_link_libraries(internals PUBLIC library_objects workflow_objects dependency::sqlite3)
set_target_properties(internals PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

list(REMOVE_ITEM command_sources cli/main.c)
add_library(command_objects OBJECT ${command_sources})
target_link_libraries(command_objects PUBLIC internals)
add_executable(warpwatch_command cli/main.c)
target_link_libraries(warpwatch_command PRIVATE command_objects)
set_target_properties(warpwatch_command PROPERTIES OUTPUT_NAME warpwatch)
add_subdirectory(cli/pages)
add_subdirectory(program)

if(SKBUILD OR WARPWATCH_TESTS)
    add_executable(wheel_launcher cli/wheel/launcher.c base/file.c base/host_time.c base/list.c
                   base/own_folder.c base/status.c base/text.c)
    target_include_directories(wheel_launcher PRIVATE . ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(wheel_launcher PRIVATE WARPWATCH_VERSION="${PROJECT_VERSION}")
    target_link_libraries(wheel_launcher PRIVATE ${system_libraries})
    set_target_properties(wheel_launcher PROPERTIES OUTPUT_NAME warpwatch
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/wheel)
endif()

# The command finds it at ../lib/warpwatch. It is never unloaded, because it has a thread.
if(HAS_AGENT)
    add_library(agent MODULE ${agent_sources} base/elf_image.c base/file.c base/host_time.c base/launcher.c
                base/list.c base/own_folder.c base/secrets.c base/status.c base/text.c
                nvidia/cupti_library.c nvidia/cupti_records.c nvidia/library.c)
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

set(core $<TARGET_OBJECTS:library_objects>)
set(workflows $<TARGET_OBJECTS:workflow_objects>)
add_library(warpwatch SHARED ${core} ${workflows})
target_link_libraries(warpwatch PRIVATE dependency::jansson ${system_libraries})
set_target_properties(warpwatch PROPERTIES SOVERSION 0)
# A wheel holds no links, so there the file has the one name that the loader asks for.
if(NOT SKBUILD)
    set_target_properties(warpwatch PROPERTIES VERSION ${PROJECT_VERSION})
endif()

set(core_member ${CMAKE_CURRENT_BINARY_DIR}/warpwatch.o)
set(workflows_member ${CMAKE_CURRENT_BINARY_DIR}/warpwatch_jobs.o)
set(script ${PROJECT_SOURCE_DIR}/cmake/MergeObjects.cmake)
add_custom_command(OUTPUT ${core_member} ${workflows_member} VERBATIM
    DEPENDS library_objects workflow_objects ${core} ${workflows} ${script}
    COMMAND ${CMAKE_COMMAND} -DLINKER=${CMAKE_LINKER} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
            "-DCORE=${core}" -DCORE_OUTPUT=${core_member}
            "-DWORKFLOWS=${workflows}" -DWORKFLOWS_OUTPUT=${workflows_member} -P ${script})
add_library(warpwatch_static STATIC ${core_member} ${workflows_member})
target_link_libraries(warpwatch_static INTERFACE $<BUILD_INTERFACE:${jansson_LIBRARY}>
                      $<INSTALL_INTERFACE:-l:libjansson.so.4> ${system_libraries})
set_target_properties(warpwatch_static PROPERTIES OUTPUT_NAME warpwatch EXPORT_NAME static
                      LINKER_LANGUAGE C)

foreach(library warpwatch warpwatch_static)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
