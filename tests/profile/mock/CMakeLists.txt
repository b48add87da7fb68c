# Libraries with the names of NVIDIA's, which a test's program loads by their paths.
function(add_mock sources name version)
    add_library(mock_${name} SHARED ${sources})
    target_include_directories(mock_${name} SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${CUPTI_INCLUDE_DIR}
                               ${NVTX_INCLUDE_DIR})
    target_link_libraries(mock_${name} PRIVATE ${CMAKE_DL_LIBS} pthread)
    set_target_properties(mock_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_mock(cupti.c cupti 13)
add_mock("driver.c;contexts.c;capturing.c" cuda 1)
