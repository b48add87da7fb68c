/* The public launch: choosing its shape, and bringing in any host arrays. */
#include "base/options_struct.h"
#include "runtime/arguments.h"
#include "runtime/host_arrays.h"
#include "runtime/kernel.h"
#include "runtime/sizes/default_grid.h"

enum { BRIEF_NS = 100000, BRIEF_THREADS = 65536, RETRY_COST_NS = 1000 };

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
