/* Asking for the last error, and for an error's name and description. */
#include "program/cudart/call.h"

typedef struct error_row {
    cudaError_t error;
    const char *name;
    const char *description;
} error_row;

#define ERROR_ROW(name, number, description) {name, #name, description},
static const error_row errors[] = {WW_CUDA_ERRORS(ERROR_ROW)};

static const error_row *row_of(cudaError_t error)
{
    static const error_row unknown = {cudaErrorUnknown, "unrecognized error code",
                                      "unrecognized error code"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].error == error)
            return &errors[i];
    return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return row_of(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return row_of(error)->description;
}

/* The call itself succeeds, whatever it tells of. */
static cudaError_t tell_last_error(call_site site, bool clears)
{
    runtime_call call;
    cudaError_t refusal = call_begin_query(&call, site);
    cudaError_t error = call_last_error(clears);
    call_end(&call, cudaSuccess);
    return refusal ? refusal : error;
}

cudaError_t cudaGetLastError(void)
{
    return tell_last_error(
        (call_site){.name = __func__, .return_address = __builtin_return_address(0)}, true);
}

cudaError_t cudaPeekAtLastError(void)
{
    return tell_last_error(
        (call_site){.name = __func__, .return_address = __builtin_return_address(0)}, false);
}
