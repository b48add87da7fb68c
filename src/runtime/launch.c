/* Checking a launch against the kernel's signature and the device's limits. */
#include "base/options_struct.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <string.h>

/* opaque[0] holds the kind in its low byte and a size above it; opaque[1] holds the value. */
typedef enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_ARRAY,
    ARGUMENT_POINTER,
    ARGUMENT_INT,
    ARGUMENT_UINT,
    ARGUMENT_FLOAT,
    ARGUMENT_BYTES
} argument_kind;

typedef union argument_value {
    uint64_t bits;
    int64_t integer;
    double real;
    const void *pointer;
} argument_value;

static ww_argument make_argument(argument_kind kind, size_t size_bytes, argument_value value)
{
    return (ww_argument){{kind | (uint64_t)size_bytes << 8, value.bits}};
}

ww_argument ww_argument_array(const ww_array *array)
{
    return make_argument(ARGUMENT_ARRAY, 0, (argument_value){.pointer = array});
}

ww_argument ww_argument_pointer(const void *device_pointer)
{
    return make_argument(ARGUMENT_POINTER, 0, (argument_value){.pointer = device_pointer});
}

ww_argument ww_argument_int(int64_t value)
{
    return make_argument(ARGUMENT_INT, 0, (argument_value){.integer = value});
}

ww_argument ww_argument_uint(uint64_t value)
{
    return make_argument(ARGUMENT_UINT, 0, (argument_value){.bits = value});
}

ww_argument ww_argument_float(double value)
{
    return make_argument(ARGUMENT_FLOAT, 0, (argument_value){.real = value});
}

ww_argument ww_argument_bytes(const void *data, size_t size_bytes)
{
    return make_argument(ARGUMENT_BYTES, size_bytes, (argument_value){.pointer = data});
}

/* Completes the message, which says what was given, with what the kernel takes. */
static ww_status fail_argument(const ww_kernel *kernel, const parameter *wanted)
{
    text description = {0};
    parameter_describe(wanted, &description);
    set_error("%s() takes %s, but was given %s", kernel->signature.name, text_string(&description),
              ww_last_error());
    text_free(&description);
    return WW_ERROR_ARGUMENT;
}

static bool pack_pointer(const parameter *wanted, const void *pointer, void *slot)
{
    if (!wanted->is_pointer && !(wanted->is_untyped && wanted->size_bytes == sizeof pointer))
        return FAIL(false, "an array or a pointer");
    memcpy(slot, &pointer, sizeof pointer);
    return true;
}

static bool pack_array(const ww_kernel *kernel, const parameter *wanted, const ww_array *array,
                       void *slot)
{
    if (!array)
        return FAIL(false, "a NULL array");
    if (!device_is_same(array->device, kernel->device))
        return FAIL(false, "an array on another device");
    if (array->type != wanted->type && array->type != WW_TYPE_BYTES &&
        wanted->type != WW_TYPE_BYTES)
        return FAIL(false, "an array of %s", element_info(array->type)->name);
    return pack_pointer(wanted, array->pointer, slot);
}

/* Where only the size is known, the argument's own kind is trusted. */
static ww_type type_by_size(size_t size_bytes, number value, bool is_float)
{
    for (ww_type type = WW_TYPE_INT8; (int)type < ELEMENT_TYPE_COUNT; type++)
        if (element_info(type)->size_bytes == size_bytes &&
            element_info(type)->is_float == is_float && element_fits(type, value))
            return type;
    return WW_TYPE_BYTES;
}

static bool pack_number(const parameter *wanted, number value, bool is_float, void *slot)
{
    ww_type type = wanted->type;
    if (wanted->is_untyped)
        type = type_by_size(wanted->size_bytes, value, is_float);
    if (wanted->is_pointer || wanted->lanes > 1 || type == WW_TYPE_BYTES)
        return FAIL(false, "the number %.20Lg", value);
    if (is_float && !element_info(type)->is_float)
        return FAIL(false, "the floating-point value %Lg", value);
    if (!element_fits(type, value))
        return FAIL(false, "%.20Lg, which does not fit", value);
    element_set(type, slot, 0, value);
    return true;
}

/* The usual case, kept clear of long double, whose conversions would show in a launch's cost. */
static bool pack_int32(const parameter *wanted, int64_t value, void *slot)
{
    if (wanted->type != WW_TYPE_INT32 || !parameter_is_integer(wanted) || value != (int32_t)value)
        return false;
    memcpy(slot, &(int32_t){(int32_t)value}, sizeof(int32_t));
    return true;
}

static bool pack_argument(const ww_kernel *kernel, const parameter *wanted, ww_argument argument,
                          void *slot)
{
    argument_value value = {.bits = argument.opaque[1]};
    size_t size_bytes = argument.opaque[0] >> 8;
    switch (argument.opaque[0] & 0xff) {
    case ARGUMENT_ARRAY:
        return pack_array(kernel, wanted, value.pointer, slot);
    case ARGUMENT_POINTER:
        return pack_pointer(wanted, value.pointer, slot);
    case ARGUMENT_INT:
        return pack_int32(wanted, value.integer, slot) ||
               pack_number(wanted, value.integer, false, slot);
    case ARGUMENT_UINT:
        return pack_number(wanted, value.bits, false, slot);
    case ARGUMENT_FLOAT:
        return pack_number(wanted, value.real, true, slot);
    case ARGUMENT_BYTES:
        if (size_bytes != wanted->size_bytes || !value.pointer)
            return FAIL(false, "%zu bytes instead of %zu", value.pointer ? size_bytes : 0,
                        wanted->size_bytes);
        memcpy(slot, value.pointer, size_bytes);
        return true;
    default:
        return FAIL(false, "a value that no ww_argument_ function made");
    }
}

static ww_status pack_arguments(const ww_kernel *kernel, const ww_argument *arguments, size_t count,
                                parameter_block *packed)
{
    const kernel_signature *signature = &kernel->signature;
    if (count != signature->parameter_count || (count > 0 && !arguments)) {
        text description = {0};
        signature_describe(signature, &description);
        set_error("%s takes %zu arguments, but was given %zu", text_string(&description),
                  signature->parameter_count, arguments ? count : 0);
        text_free(&description);
        return WW_ERROR_ARGUMENT;
    }
    for (size_t i = 0; i < count; i++) {
        const parameter *wanted = &signature->parameters[i];
        if (!pack_argument(kernel, wanted, arguments[i], packed->bytes + wanted->offset_bytes))
            return fail_argument(kernel, wanted);
    }
    return WW_OK;
}

ww_status shape_check(const launch_shape *shape, const device_info *info,
                      const kernel_resources *resources)
{
    for (int axis = 0; axis < 3; axis++) {
        if (shape->block[axis] < 1 || shape->block[axis] > (uint32_t)info->max_block[axis])
            return FAIL(WW_ERROR_ARGUMENT, "the block has %u threads in %c; the limit is 1 to %d",
                        shape->block[axis], "xyz"[axis], info -> max_block[axis]);
        if (shape->grid[axis] < 1 || shape->grid[axis] > (uint32_t)info->max_grid[axis])
            return FAIL(WW_ERROR_ARGUMENT, "the grid has %u blocks in %c; the limit is 1 to %d",
                        shape->grid[axis], "xyz"[axis], info -> max_grid[axis]);
    }
    int threads = (int)shape_block_threads(shape);
    if (threads > info->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT, "a block of %d threads is too large; the limit is %d",
                    threads, info->max_block_threads);
    if (resources && resources->max_block_threads > 0 && threads > resources->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a block of %d threads is too large for this kernel: its %d registers a thread "
                    "or its __launch_bounds__ limit it to %d",
                    threads, resources->registers, resources->max_block_threads);
    int static_bytes = 0;
    if (resources && resources->static_shared_bytes > 0)
        static_bytes = resources->static_shared_bytes;
    if (shape->shared_bytes > (size_t)(info->max_shared_bytes - static_bytes))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%zu bytes of dynamic shared memory are too many; the limit is %d",
                    shape->shared_bytes, info->max_shared_bytes - static_bytes);
    return WW_OK;
}

ww_status kernel_launch(ww_kernel *kernel, const launch_request *request)
{
    ww_device *device = kernel->device;
    WW_TRY(shape_check(request->shape, &device->info, &kernel->resources));
    return device->backend->launch(device->state, kernel->function, request);
}

static uint32_t or_default(uint32_t value, uint32_t fallback)
{
    return value ? value : fallback;
}

/* A grid.x of 0 means that there is nothing to run. */
static ww_status choose_shape(const ww_launch_options *options, launch_shape *shape)
{
    bool has_block = options->block[0] || options->block[1] || options->block[2];
    bool has_grid = options->grid[0] || options->grid[1] || options->grid[2];
    for (int axis = 0; axis < 3; axis++) {
        shape->block[axis] = or_default(options->block[axis], 1);
        shape->grid[axis] = or_default(options->grid[axis], 1);
    }
    shape->shared_bytes = options->shared_bytes;
    if (!has_block)
        shape->block[0] = DEFAULT_BLOCK_THREADS;
    if (has_grid)
        return WW_OK;
    size_t blocks = divide_up(options->threads, larger(shape_block_threads(shape), 1));
    if (blocks > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "%zu threads need more blocks than a grid holds",
                    options->threads);
    shape->grid[0] = (uint32_t)blocks;
    return WW_OK;
}

ww_status ww_kernel_launch(ww_kernel *kernel, const ww_launch_options *options,
                           const ww_argument *arguments, size_t argument_count)
{
    REQUIRE(kernel);
    REQUIRE(options);
    ww_launch_options known;
    launch_shape shape;
    parameter_block packed;
    WW_TRY(options_struct_read(options, "ww_launch_options", &known, sizeof known));
    WW_TRY(stream_check(known.stream, kernel->device));
    WW_TRY(choose_shape(&known, &shape));
    WW_TRY(pack_arguments(kernel, arguments, argument_count, &packed));
    if (shape.grid[0] == 0)
        return WW_OK;
    launch_request request = {&shape, packed.bytes, ww_stream_handle(known.stream), NULL};
    return kernel_launch(kernel, &request);
}
