/* The public functions that compile, load, export and describe kernels. */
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

const char *ww_kernel_warnings(const ww_kernel *kernel)
{
    return text_string(&kernel->warnings);
}

const char *ww_kernel_name(const ww_kernel *kernel)
{
    return kernel->signature.name;
}

size_t ww_kernel_parameter_count(const ww_kernel *kernel)
{
    return kernel->signature.parameter_count;
}

const char *ww_kernel_parameter_name(const ww_kernel *kernel, size_t index)
{
    const kernel_signature *signature = &kernel->signature;
    return index < signature->parameter_count ? signature->parameters[index].name : NULL;
}

ww_type ww_kernel_parameter_type(const ww_kernel *kernel, size_t index)
{
    const kernel_signature *signature = &kernel->signature;
    return index < signature->parameter_count ? signature->parameters[index].type : WW_TYPE_BYTES;
}

size_t ww_kernel_parameter_size(const ww_kernel *kernel, size_t index)
{
    if (index >= kernel->signature.parameter_count)
        return 0;
    const parameter *asked = &kernel->signature.parameters[index];
    if (asked->is_untyped)
        return 0;
    if (!asked->is_pointer)
        return asked->size_bytes;
    /* A pointer to void has one lane of one byte. */
    if (asked->type == WW_TYPE_BYTES && asked->lanes == 1)
        return asked->struct_bytes;
    return asked->lanes * element_info(asked->type)->size_bytes;
}

static ww_type type_among(const parameter *members, size_t count, size_t offset_bytes)
{
    for (const parameter *member = members; member < members + count; member++)
        if (!member->is_pointer && offset_bytes - member->offset_bytes < member->size_bytes)
            return member->type;
    return WW_TYPE_BYTES;
}

ww_type ww_kernel_parameter_type_at(const ww_kernel *kernel, size_t index, size_t offset_bytes)
{
    if (offset_bytes >= ww_kernel_parameter_size(kernel, index))
        return WW_TYPE_BYTES;
    const kernel_signature *signature = &kernel->signature;
    const parameter *asked = &signature->parameters[index];
    if (asked->type != WW_TYPE_BYTES)
        return asked->type;
    if (!asked->is_pointer)
        return type_among(signature->slots, signature->slot_count,
                          asked->offset_bytes + offset_bytes);
    if (asked->struct_bytes == 0)
        return WW_TYPE_BYTES;
    return type_among(signature->fields + asked->first_field, asked->field_count,
                      offset_bytes % asked->struct_bytes);
}
