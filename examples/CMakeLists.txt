add_executable(example_saxpy saxpy.c)
target_link_libraries(example_saxpy PRIVATE warpwatch)
set_target_properties(example_saxpy PROPERTIES OUTPUT_NAME saxpy
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
