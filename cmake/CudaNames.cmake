# Writes the tables that src/profile/store/cuda_names.h declares, from the enums in NVIDIA's headers.

function(append_name_table source table header prefix name_pattern)
    string(APPEND ${source} "const numbered_name ${table}[] = {\n")
    set(pattern "^ *${prefix}(${name_pattern}) *= *([0-9]+)")
    if(EXISTS "${header}")
        file(STRINGS "${header}" lines REGEX "${pattern}")
    endif()
    foreach(line ${lines})
        string(REGEX MATCH "${pattern}" match "${line}")
        string(APPEND ${source} "    {${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
    endforeach()
    set(${source} "${${source}}    {0, 0}};\n" PARENT_SCOPE)
endfunction()

function(write_cuda_names output)
    set(tables "#include \"profile/store/cuda_names.h\"\n")
    append_name_table(tables cuda_driver_calls "${CUPTI_INCLUDE_DIR}/cupti_driver_cbid.h"
                      CUPTI_DRIVER_TRACE_CBID_ "cu[A-Za-z0-9_]+")
    append_name_table(tables cuda_runtime_calls "${CUPTI_INCLUDE_DIR}/cupti_runtime_cbid.h"
                      CUPTI_RUNTIME_TRACE_CBID_ "_*cuda[A-Za-z0-9_]+")
    append_name_table(tables cuda_driver_errors "${CUDA_INCLUDE_DIR}/cuda.h" ""
                      "CUDA_ERROR_[A-Z0-9_]+")
    append_name_table(tables cuda_runtime_errors "${CUDA_INCLUDE_DIR}/driver_types.h" ""
                      "cudaError[A-Za-z0-9]+")
    file(CONFIGURE OUTPUT ${output} CONTENT "${tables}" @ONLY)
endfunction()
