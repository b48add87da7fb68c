/* Choosing a launch's shape, checking it against the device's limits, and launching. */
#include "base/options_struct.h"
#include "runtime/host_arrays.h"
#include "runtime/sizes/default_grid.h"
#include "source/signature/sizes.h"

enum { BRIEF_NS = 100000, BRIEF_THREADS = 65536, RETRY_COST_NS = 1000 };

ww_status shape_check(const launch_shape *shape, const device_info *info,
                      const kernel_signature *signature, const kernel_resources *resources)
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
    if (signature->max_block_threads > 0 && threads > signature->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a block of %d threads is too large for this kernel: its __launch_bounds__ "
                    "limit it to %d",
                    threads, signature->max_block_threads);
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
    WW_TRY(shape_check(request->shape, &device->info, &kernel->signature, &kernel->resources));
    return device->backend->launch(device->state, kernel->function, request);
}

static uint32_t or_default(uint32_t value, uint32_t fallback)
{
    return value ? value : fallback;
}

static bool has_grid(const ww_launch_options *options)
{
    return options->grid[0] || options->grid[1] || options->grid[2];
}

static void read_shape(const ww_kernel *kernel, const ww_launch_options *options,
                       launch_shape *shape)
{
    bool has_block = options->block[0] || options->block[1] || options->block[2];
    for (int axis = 0; axis < 3; axis++) {
        shape->block[axis] = or_default(options->block[axis], 1);
        shape->grid[axis] = or_default(options->grid[axis], 1);
    }
    shape->shared_bytes = options->shared_bytes;
    if (!has_block)
        shape->block[0] = default_block_threads(&kernel->signature);
}

/* A grid.x of 0 means that there is nothing to run. */
static ww_status guess_grid(ww_kernel *kernel, size_t threads, const ww_argument *arguments,
                            const unsigned char *packed, launch_shape *shape)
{
    if (threads == WW_THREADS_AUTO)
        WW_TRY(default_grid_threads(kernel, arguments, packed, shape, &threads));
    WW_TRY(size_check_block(shape->block, kernel->signature.name, &kernel->signature.traits));
    size_t blocks = divide_up(threads, larger(shape_block_threads(shape), 1));
    if (blocks > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "%zu threads need more blocks than a grid holds", threads);
    shape->grid[0] = (uint32_t)blocks;
    return WW_OK;
}

/* Using a tiny host array in place saves its copies, but a kernel that goes back to it often would
 * crawl. So a kernel first has to prove brief with copies. If it is slow twice running without
 * them, it keeps to copies for long enough that trying again costs little. */
static void note_duration(ww_kernel *kernel, int64_t elapsed_ns)
{
    if (elapsed_ns < BRIEF_NS) {
        kernel->slow_launches = 0;
        if (!kernel->is_brief)
            kernel->is_brief = --kernel->launches_before_retry <= 0;
    } else if (kernel->is_brief && ++kernel->slow_launches >= 2) {
        kernel->is_brief = false;
        kernel->launches_before_retry = elapsed_ns / RETRY_COST_NS;
    }
}

/* On the CPU one memory can be given as a host array and as a device's. A copy would part them. */
static bool is_also_on_device(const ww_kernel *kernel, const ww_argument *arguments,
                              const ww_array *array)
{
    for (size_t i = 0; kernel->device->info.is_host && i < kernel->signature.parameter_count; i++) {
        const ww_array *other = argument_array(arguments[i]);
        if (other && !other->is_on_host && arrays_overlap(array, other))
            return true;
    }
    return false;
}

__attribute__((noinline)) static ww_status
launch_with_host_arrays(ww_kernel *kernel, const ww_argument *arguments, const launch_shape *shape,
                        unsigned char *packed, const ww_stream *stream)
{
    const kernel_signature *signature = &kernel->signature;
    bool is_brief =
        kernel->is_brief && shape_blocks(shape) * shape_block_threads(shape) <= BRIEF_THREADS;
    host_visit visit;
    host_visit_begin(&visit, true);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const parameter *wanted = &signature->parameters[i];
        const ww_array *array = argument_array(arguments[i]);
        bool may_be_mapped = is_brief && (wanted->is_const || !signature->traits.uses_atomics);
        if (array && !is_also_on_device(kernel, arguments, array))
            host_visit_add(&visit, array, wanted, may_be_mapped);
    }
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(host_visit_launch(&visit, kernel, shape, packed, stream));
    note_duration(kernel, ww_host_time_ns() - start_ns);
    return WW_OK;
}

ww_status ww_kernel_launch(ww_kernel *kernel, const ww_launch_options *options,
                           const ww_argument *arguments, size_t argument_count)
{
    REQUIRE(kernel);
    REQUIRE(options);
    ww_launch_options known;
    launch_shape shape;
    /* A whole parameter_block is eight pages, each of which a hardened build would touch. */
    _Alignas(parameter_block) unsigned char packed[kernel->signature.parameter_bytes + 1];
    WW_TRY(options_struct_read(options, "ww_launch_options", &known, sizeof known));
    WW_TRY(stream_check(known.stream, kernel->device));
    WW_TRY(arguments_pack(kernel, arguments, argument_count, packed));
    read_shape(kernel, &known, &shape);
    if (!has_grid(&known))
        WW_TRY(guess_grid(kernel, known.threads, arguments, packed, &shape));
    if (shape.grid[0] == 0)
        return WW_OK;
    bool has_host_array = false;
    for (size_t i = 0; i < argument_count; i++) {
        const parameter *wanted = &kernel->signature.parameters[i];
        const ww_array *array = argument_array(arguments[i]);
        if (array)
            WW_TRY(array_check_use(array, wanted, wanted->name));
        has_host_array |= array && array->is_on_host;
    }
    if (has_host_array)
        return launch_with_host_arrays(kernel, arguments, &shape, packed, known.stream);
    launch_request request = {
        .shape = &shape, .parameters = packed, .stream = ww_stream_handle(known.stream)};
    return kernel_launch(kernel, &request);
}
