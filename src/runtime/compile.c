/* The public functions that compile, load and export kernels. */
#include "base/options_struct.h"
#include "runtime/kernel.h"
#include "runtime/sizes/default_grid.h"
#include "source/preprocess/diagnostics.h"
#include "source/spaces.h"

enum { IMAGE_LIMIT_BYTES = 1 << 30 };

/* The name that a source given as a string has in messages. */
#define STRING_SOURCE_PATH "source.cu"

void ww_kernel_free(ww_kernel *kernel)
{
    if (!kernel)
        return;
    kernel->device->backend->unload(kernel->device->state, kernel->function);
    ww_device_close(kernel->device);
    grid_memory_free(kernel->grid_memory);
    text_free(&kernel->warnings);
    free(kernel);
}

/* With `source` NULL, the file at `path` is read. `memory` may be NULL; the caller frees *memory,
 * also on failure. */
static ww_status compile_source(const device_info *info, const char *path, const char *source,
                                const char *name, const ww_compile_options *given,
                                kernel_image **image, struct grid_memory **memory)
{
    ww_compile_options options;
    WW_TRY(options_struct_read(given, "ww_compile_options", &options, sizeof options));
    text contents = {0};
    ww_status status = source ? WW_OK : file_read(path, SOURCE_LIMIT_BYTES, &contents);
    compile_request request = {
        .source = {.path = path,
                   .contents = source ? string_span(source) : text_span(&contents),
                   .name = name,
                   .defines = options.defines,
                   .include_folders = options.include_folders},
        .nvrtc_options = options.nvrtc_options,
        .architecture = info->architecture,
        .fast_math = options.fast_math != 0,
    };
    if (status == WW_OK && memory)
        status = grid_memory_create(&request, memory);
    if (status == WW_OK)
        status = image_compile(info, &request, image);
    text_free(&contents);
    return status;
}

static void keep_warnings(byte_span remarks, ww_kernel *kernel)
{
    for (byte_span line = {0}; span_next_line(remarks, &line);) {
        source_warning warning;
        if (diagnostics_read_warning(line, &warning))
            text_printf(&kernel->warnings, "%s:%d: %.*s\n", warning.file, warning.line,
                        (int)warning.message.size, (const char *)warning.message.data);
    }
}

/* Frees the image, and the memory too unless the kernel takes it. `status` is that of making them.
 */
static ww_status load_for_calls(ww_device *device, ww_status status, kernel_image *image,
                                struct grid_memory *memory, ww_kernel **kernel)
{
    if (status == WW_OK)
        status = kernel_load(device, text_span(&image->binary), &image->signature, kernel);
    if (status == WW_OK) {
        (*kernel)->grid_memory = memory;
        keep_warnings(text_span(&image->notes), *kernel);
    } else {
        grid_memory_free(memory);
    }
    image_free(image);
    return status;
}

static ww_status compile_and_load(ww_device *device, const char *path, const char *source,
                                  const char *name, const ww_compile_options *options,
                                  ww_kernel **kernel)
{
    kernel_image *image = NULL;
    struct grid_memory *memory = NULL;
    ww_status status = compile_source(&device->info, path, source, name, options, &image, &memory);
    return load_for_calls(device, status, image, memory, kernel);
}

ww_status ww_kernel_compile(ww_device *device, const char *source, const char *name,
                            const ww_compile_options *options, ww_kernel **kernel)
{
    REQUIRE(device);
    REQUIRE(source);
    REQUIRE(kernel);
    return compile_and_load(device, STRING_SOURCE_PATH, source, name, options, kernel);
}

ww_status ww_kernel_compile_file(ww_device *device, const char *path, const char *name,
                                 const ww_compile_options *options, ww_kernel **kernel)
{
    REQUIRE(device);
    REQUIRE(path);
    REQUIRE(kernel);
    return compile_and_load(device, path, NULL, name, options, kernel);
}

ww_status ww_kernel_load(ww_device *device, const void *image, size_t size_bytes, const char *name,
                         ww_kernel **kernel)
{
    REQUIRE(device);
    REQUIRE(image);
    REQUIRE(kernel);
    if (!device->backend->import)
        return FAIL(WW_ERROR_UNSUPPORTED, "PTX and cubins need a GPU: the CPU runs source only");
    kernel_image *imported = calloc(1, sizeof *imported);
    if (!imported)
        return FAIL_MEMORY();
    ww_status status =
        device->backend->import(device->state, (byte_span){image, size_bytes}, name, imported);
    struct grid_memory *memory = NULL;
    if (status == WW_OK)
        status = grid_memory_create(NULL, &memory);
    return load_for_calls(device, status, imported, memory, kernel);
}

ww_status ww_kernel_load_file(ww_device *device, const char *path, const char *name,
                              ww_kernel **kernel)
{
    REQUIRE(path);
    text contents = {0};
    ww_status status = file_read(path, IMAGE_LIMIT_BYTES, &contents);
    if (status == WW_OK)
        status = ww_kernel_load(device, text_string(&contents), contents.size, name, kernel);
    text_free(&contents);
    return status;
}

static ww_status export_source(const char *path, const char *source, const char *name,
                               const ww_compile_options *options, int architecture,
                               const char *output_path)
{
    REQUIRE(output_path);
    bool wants_ptx = string_ends(output_path, ".ptx");
    if (!wants_ptx && !string_ends(output_path, ".cubin"))
        return FAIL(WW_ERROR_ARGUMENT, "%s must end in .ptx or .cubin", output_path);
    if (architecture <= 0)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not an architecture: use 90 for sm_90", architecture);
    device_info absent_gpu = {.kind = "cuda", .architecture = architecture};
    kernel_image *image;
    WW_TRY(compile_source(&absent_gpu, path, source, name, options, &image, NULL));
    ww_status status = file_write_text(output_path, wants_ptx ? &image->ptx : &image->binary);
    image_free(image);
    return status;
}

ww_status ww_kernel_export(const char *source, const char *name, const ww_compile_options *options,
                           int architecture, const char *output_path)
{
    REQUIRE(source);
    return export_source(STRING_SOURCE_PATH, source, name, options, architecture, output_path);
}

ww_status ww_kernel_export_file(const char *path, const char *name,
                                const ww_compile_options *options, int architecture,
                                const char *output_path)
{
    REQUIRE(path);
    return export_source(path, NULL, name, options, architecture, output_path);
}
