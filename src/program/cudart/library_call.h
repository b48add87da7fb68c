/* The way into and out of the functions of libraries, which have their own statuses. */
#pragma once

#include "program/cudart/call.h"

/* The whole body of a public function. `work` is a cudaError_t, and `translate` makes the library's
 * status of it. As on a GPU, the failure does not become the runtime's last error. */
#define LIBRARY_CALL(translate, work)                                                              \
    runtime_call this_call;                                                                        \
    cudaError_t refusal = call_begin(                                                              \
        &this_call, (call_site){.name = __func__, .return_address = __builtin_return_address(0)}); \
    this_call.is_of_library = true;                                                                \
    return translate(call_end(&this_call, refusal ? refusal : (work)))
