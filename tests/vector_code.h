/* Compiling the code of a vector algorithm for a GPU, which needs only NVRTC. */
#pragma once

#include "nvidia/nvidia.h"
#include "runtime/kernel.h"
#include "support.h"
#include "vector/programs.h"

/* Gives the type of the result. `division` is NULL for the algorithm's own. */
static inline ww_type compile_call_for_gpu(vector_call *call, const work_division *division)
{
    library_report nvrtc;
    nvrtc_report(0, 90, &nvrtc);
    if (!nvrtc.path[0])
        skip();
    static ww_device gpu = {.info = {.kind = "cuda", .architecture = 90}};
    call->device = &gpu;
    code_traits traits = {0};
    assert_ok(code_read(call, &traits));
    text source = {0};
    program_write(call, &traits, division ? *division : call->algorithm->divide(call, &traits),
                  &source);
    compile_request request = {.source = {.path = "the code", .contents = text_span(&source)}};
    kernel_image *image;
    assert_ok(image_compile(&gpu.info, &request, &image));
    ww_type type = image->signature.parameters[call->algorithm->own_parameter_count - 1].type;
    image_free(image);
    text_free(&source);
    return type;
}
