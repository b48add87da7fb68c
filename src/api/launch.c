/* A launch from a program, as a request. */
#include "api/job.h"
#include "api/workflow_thread.h"
#include "base/options_struct.h"
#include "job/bind/array_source.h"
#include "runtime/arguments.h"
#include "runtime/host_arrays.h"
#include "runtime/sizes/default_grid.h"

#include <string.h>

typedef struct launch_copy {
    const kernel_signature *signature;
    const ww_argument *arguments;
    parameter_block packed;
    memory_arguments made;
} launch_copy;

static ww_status add_extents(command_request *asked, option which, const uint32_t extents[3])
{
    bool is_given = extents[0] || extents[1] || extents[2];
    return is_given ? request_add_extents(asked, which, extents) : WW_OK;
}

static ww_status add_shape(launch_copy *copy, const ww_kernel *kernel,
                           const ww_launch_options *options)
{
    command_request *asked = &copy->made.options;
    WW_TRY(add_extents(asked, OPTION_BLOCK, options->block));
    WW_TRY(add_extents(asked, OPTION_GRID, options->grid));
    if (options->shared_bytes > 0)
        WW_TRY(request_add_number(asked, OPTION_SHARED, options->shared_bytes));
    /* Where the arguments imply no number of threads, the words of a run may still give a shape. */
    size_t implied;
    bool implies_none =
        arguments_count_threads(kernel, copy->arguments, copy->packed.bytes, &implied) == WW_OK &&
        implied == 0;
    /* Without a count, a negative size would be taken for one. */
    if (asked->launch.grid)
        return implies_none ? request_add_number(asked, OPTION_COUNT, 0) : WW_OK;
    if (options->threads == WW_THREADS_AUTO)
        return implies_none ? FAIL(WW_ERROR_ARGUMENT,
                                   "%s() would run no threads for these arguments: give it a grid",
                                   copy->signature->name)
                            : WW_OK;
    return request_add_number(asked, OPTION_COUNT, options->threads);
}

/* The text is for the screen. The launch gets the very bytes. */
static ww_status add_scalar(launch_copy *copy, const parameter *scalar)
{
    array_view value = {scalar->type, scalar->size_bytes / element_info(scalar->type)->size_bytes,
                        copy->packed.bytes + scalar->offset_bytes};
    WW_TRY(memory_arguments_copy(&copy->made, &value));
    text word = {0};
    text_printf(&word, "%s=", scalar->name);
    if (scalar->type == WW_TYPE_BYTES)
        text_add(&word, HELD_WORDS);
    else
        text_add_elements(&word, (array_view){scalar->type, scalar->lanes, value.data});
    setting added = {.which = OPTION_ARGUMENT, .held = value};
    return request_add_text(&copy->made.options, added, &word);
}

typedef struct extent {
    uintptr_t start;
    uintptr_t end;
} extent;

static extent extent_of(const ww_array *array)
{
    uintptr_t start = (uintptr_t)ww_array_pointer(array);
    size_t element_bytes = element_info(ww_array_type(array))->size_bytes;
    return (extent){start, start + ww_array_count(array) * element_bytes};
}

/* *twin is the first parameter that has the same array, or NULL. */
static ww_status find_twin(const launch_copy *copy, size_t index, const parameter **twin)
{
    const parameter *pointer = &copy->signature->parameters[index];
    extent own = extent_of(argument_array(copy->arguments[index]));
    *twin = NULL;
    for (size_t i = 0; i < index; i++) {
        const parameter *other = &copy->signature->parameters[i];
        if (!other->is_pointer)
            continue;
        extent theirs = extent_of(argument_array(copy->arguments[i]));
        if (larger(own.start, theirs.start) >= smaller(own.end, theirs.end))
            continue;
        bool is_same = own.start == theirs.start && own.end == theirs.end &&
                       pointer->type == other->type && pointer->struct_bytes == other->struct_bytes;
        if (!is_same && !(pointer->is_const && other->is_const))
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "`%s` and `%s` overlap, and a job keeps only whole arrays of one type "
                        "together\n  pass a copy of one, or one array and an offset",
                        other->name, pointer->name);
        if (is_same && !*twin)
            *twin = other;
    }
    return WW_OK;
}

/* Whether a launch on a GPU would bring none of the array's values, under any of its names. */
static bool is_only_output(const launch_copy *copy, const ww_array *array)
{
    extent own = extent_of(array);
    for (size_t i = 0; i < copy->signature->parameter_count; i++) {
        const ww_array *other = argument_array(copy->arguments[i]);
        if (other && extent_of(other).start == own.start && other->transfer != WW_TRANSFER_OUT)
            return false;
    }
    return true;
}

static ww_status add_array(launch_copy *copy, size_t index)
{
    const parameter *pointer = &copy->signature->parameters[index];
    const ww_array *array = argument_array(copy->arguments[index]);
    if (!array)
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is a bare or null pointer, whose length a job cannot know: give an array",
                    pointer->name);
    if (array->transfer == WW_TRANSFER_OUT)
        WW_TRY(array_check_use(array, pointer, pointer->name));
    const parameter *twin;
    WW_TRY(find_twin(copy, index, &twin));
    if (twin)
        return request_add_format(&copy->made.options, OPTION_ARGUMENT, "%s=" ALIAS_PREFIX "%s",
                                  pointer->name, twin->name);
    return memory_arguments_add_array(&copy->made, OPTION_ARGUMENT, pointer->name, array,
                                      is_only_output(copy, array));
}

static ww_status add_slot(launch_copy *copy, const parameter *slot)
{
    if (slot->is_untyped)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "the image of %s does not say what type `%s` is\n  give the arguments as "
                    "words, such as arg0:f32=uniform",
                    copy->signature->name, slot->name);
    if (!slot->is_pointer)
        return add_scalar(copy, slot);
    for (size_t i = 0; i < copy->signature->parameter_count; i++)
        if (string_equal(copy->signature->parameters[i].name, slot->name))
            return add_array(copy, i);
    return FAIL(WW_ERROR_UNSUPPORTED,
                "`%s` is a pointer inside a struct, whose array a job cannot copy\n  make it a "
                "parameter, or give all the arguments as words",
                slot->name);
}

static ww_status copy_launch(launch_copy *copy, const ww_kernel *kernel,
                             const ww_launch_options *options, size_t argument_count)
{
    command_request *asked = &copy->made.options;
    const device_info *device = &kernel->device->info;
    WW_TRY(stream_check(options->stream, kernel->device));
    WW_TRY(arguments_pack(kernel, copy->arguments, argument_count, copy->packed.bytes));
    WW_TRY(add_shape(copy, kernel, options));
    WW_TRY(request_add(asked, OPTION_WHOLE_LAUNCH, ""));
    WW_TRY(request_add(asked, OPTION_KERNEL, copy->signature->name));
    WW_TRY(device->is_host
               ? request_add(asked, OPTION_DEVICE, device->kind)
               : request_add_format(asked, OPTION_DEVICE, "%s:%d", device->kind, device->index));
    WW_TRY(stream_wait(kernel->device, options->stream));
    for (size_t i = 0; i < copy->signature->slot_count; i++)
        WW_TRY(add_slot(copy, &copy->signature->slots[i]));
    return WW_OK;
}

ww_status ww_job_set_launch(ww_job *job, const ww_kernel *kernel, const ww_launch_options *options,
                            const ww_argument *arguments, size_t argument_count)
{
    REQUIRE(job);
    REQUIRE(kernel);
    ww_launch_options known;
    WW_TRY(options_struct_read(options, "ww_launch_options", &known, sizeof known));
    launch_copy copy = {.signature = &kernel->signature, .arguments = arguments};
    locale_t earlier = use_plain_locale();
    ww_status status = copy_launch(&copy, kernel, &known, argument_count);
    uselocale(earlier);
    memory_arguments_free(status == WW_OK ? &job->launch : &copy.made);
    if (status == WW_OK)
        job->launch = copy.made;
    return status;
}
