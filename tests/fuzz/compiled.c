/* Fuzz targets for compiled code: PTX, cubins, and the names in them. */
#include "job/import/compiled.h"
#include "advice/ptx.h"
#include "base/demangle.h"
#include "base/secrets.h"
#include "fuzz.h"
#include "profile/nvprof/names.h"
#include "runtime/kernel.h"
#include "source/signature/from_image.h"

/* NULL if the file is refused. */
static kernel_image *read_image(const char *path, byte_span contents)
{
    kernel_image *image = NULL;
    if (succeeded(compiled_read(&(source_input){.path = path, .contents = contents}, &image))) {
        MUST_HOLD(image->signature.parameter_count <= MOST_PARAMETERS);
        MUST_HOLD(image->signature.parameter_bytes <= PARAMETER_LIMIT_BYTES);
    }
    return image;
}

static void follow_instructions(const ptx_kernel *kernel, const kernel_signature *signature)
{
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        const ptx_instruction *each = &kernel->instructions.items[i];
        MUST_HOLD(each->loop_first <= each->loop_last);
        MUST_HOLD(each->loop_last < kernel->instructions.count);
        token address = ptx_address(each);
        if (address.length == 0)
            continue;
        char path[PATH_MAX];
        ptx_file_name(kernel, each->file, path);
        ptx_trace_pointer(kernel, signature, &address);
        ptx_loop_writes(kernel, each, &address);
        ptx_is_conditional(kernel, each);
    }
}

void fuzz_ptx(byte_span input)
{
    kernel_image *image = read_image("fuzz.ptx", input);
    if (!image)
        return;
    ptx_kernel kernel = {0};
    if (succeeded(ptx_read(input.data, image->signature.symbol, &kernel)))
        follow_instructions(&kernel, &image->signature);
    ptx_free(&kernel);
    image_free(image);
}

void fuzz_cubin(byte_span input)
{
    kernel_image *image = read_image("fuzz.cubin", input);
    if (!image)
        return;
    succeeded(compiled_read_variables(input, &image->signature));
    if (signature_is_in(input))
        succeeded(signature_read_table(input, &image->signature));
    image_free(image);
}

/* What a profile shows of a program: its symbols, and its command without secrets. */
void fuzz_names(byte_span input)
{
    text shown = {0};
    demangle_shorten(input.data, &shown);
    demangle_function_name(input.data, &shown);
    secrets_mask_text(input.data, &shown);
    text_free(&shown);
    nvprof_report report = {.options = &(nvprof_options){0}, .kernel_names = json_object()};
    MUST_HOLD(nvprof_kernel_name(&report, input.data));
    json_decref(report.kernel_names);
}
