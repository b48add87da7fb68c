/* Loading a compiled kernel into this process, and spreading its blocks over the cores. */
#include "backend/cpu/function.h"

#include "backend/cpu/cooperative.h"
#include "backend/cpu/fault_trap.h"
#include "backend/cpu/undefined.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Enough to even out unequal blocks, while each core still streams through memory. */
enum { CHUNKS_PER_THREAD = 16, SAMPLING_CHUNKS = 16384 };

ww_status cpu_load(void *device, byte_span binary, const kernel_signature *signature,
                   void **function, kernel_resources *resources)
{
    int descriptor;
    WW_TRY(memory_file_create(binary, &descriptor));
    cpu_function *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        close(descriptor);
        return FAIL_MEMORY();
    }
    /* The serial number keeps the path new, should the loader hold on to an old library. */
    static atomic_uint serial;
    char path[PATH_MAX] = "/proc/self/fd/";
    for (unsigned bits = atomic_fetch_add(&serial, 1); bits > 0; bits >>= 1)
        string_format(path + strlen(path), 4, "%s", bits & 1 ? "./" : ".//");
    string_format(path + strlen(path), 16, "%d", descriptor);

    *loaded = (cpu_function){.descriptor = descriptor, .signature = signature};
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *entry = loaded->library ? dlsym(loaded->library, "ww_run_blocks") : NULL;
    if (!entry) {
        set_error("cannot load the compiled kernel: %s", dlerror());
        cpu_unload(device, loaded);
        return WW_ERROR_COMPILE;
    }
    memcpy(&loaded->entry, &entry, sizeof entry);
    loaded->undefined = dlsym(loaded->library, "ww_undefined");
    __typeof__(cpu_describe_undefined) **describe = dlsym(loaded->library, "ww_describe_undefined");
    *describe = cpu_describe_undefined;
    loaded->uses_fibers = dlsym(loaded->library, CPU_FIBER_MARK) != NULL;
    loaded->is_lock_step = dlsym(loaded->library, CPU_LOCK_STEP_MARK) != NULL;
    loaded->is_cooperative = dlsym(loaded->library, CPU_COOPERATIVE_MARK) != NULL;
    *resources = (kernel_resources){-1, -1, -1, -1};
    *function = loaded;
    return WW_OK;
}

void cpu_unload(void *device, void *function)
{
    (void)device;
    cpu_function *loaded = function;
    if (loaded->library)
        dlclose(loaded->library);
    close(loaded->descriptor);
    free(loaded);
}

ww_status cpu_find_variable(void *device, void *function, const char *symbol, void **pointer)
{
    (void)device;
    void **address = dlsym(((cpu_function *)function)->library, symbol);
    if (!address)
        return FAIL(WW_ERROR_ARGUMENT, "the kernel's image has no %s", symbol);
    *pointer = *address;
    return WW_OK;
}

typedef struct grid_run {
    cpu_device *device;
    cpu_entry entry;
    cpu_launch launch;
    uint64_t block_count;
    uint64_t chunk_blocks;
    uint64_t chunk_count;
    uint64_t stride; /* between the chunks of a sample; 0 to run them in order */
    int64_t deadline_ns;
    fault_trap *trap; /* NULL if a fault ends the process */
    bool is_cooperative;
    _Atomic cpu_outcome outcome;
} grid_run;

static uint64_t common_divisor(uint64_t first, uint64_t second)
{
    return second == 0 ? first : common_divisor(second, first % second);
}

/* The golden ratio. */
uint64_t spreading_stride(uint64_t count)
{
    uint64_t stride = (uint64_t)((double)count * 0.618) + 1;
    while (count > 1 && common_divisor(stride, count) != 1)
        stride++;
    return stride;
}

static uint64_t first_block(const grid_run *run, uint64_t task)
{
    uint64_t chunk = task;
    if (run->stride > 0)
        chunk =
            task == 0 ? run->chunk_count - 1 : (task - 1) * run->stride % (run->chunk_count - 1);
    return chunk * run->chunk_blocks;
}

static uint64_t blocks_of(const grid_run *run, uint64_t task)
{
    return smaller(run->chunk_blocks, run->block_count - first_block(run, task));
}

typedef struct chunk_run {
    const grid_run *run;
    size_t task;
    size_t thread;
    cpu_outcome outcome;
} chunk_run;

static void run_blocks(void *context)
{
    chunk_run *chunk = context;
    const grid_run *run = chunk->run;
    uint64_t first = first_block(run, chunk->task);
    chunk->outcome = run->entry(&run->launch, run->device->fibers[chunk->thread], first,
                                first + blocks_of(run, chunk->task));
}

static bool run_chunk(void *context, size_t task, size_t thread)
{
    grid_run *run = context;
    chunk_run chunk = {.run = run, .task = task, .thread = thread};
    if (!run->trap)
        run_blocks(&chunk);
    else if (!fault_trap_run(run->trap, run_blocks, &chunk))
        return false;
    if (chunk.outcome != CPU_DONE) {
        run->outcome = chunk.outcome;
        return false;
    }
    return run->deadline_ns == 0 || task == 0 || ww_host_time_ns() < run->deadline_ns;
}

/* No block can end before all have begun, so there is no sample. */
static ww_status run_grid_at_once(grid_run *run, block_sampling *sampling)
{
    cpu_outcome outcome;
    WW_TRY(cooperative_launch(run->entry, &run->launch, &run->device->cooperating, run->trap,
                              &outcome));
    run->outcome = outcome;
    if (sampling)
        sampling->blocks_run = run->block_count;
    return WW_OK;
}

static ww_status run_grid(grid_run *run, block_sampling *sampling)
{
    if (run->is_cooperative)
        return run_grid_at_once(run, sampling);
    uint64_t wanted_chunks = sampling ? SAMPLING_CHUNKS : CHUNKS_PER_THREAD * host_thread_count();
    run->chunk_blocks = divide_up(run->block_count, wanted_chunks);
    run->chunk_count = divide_up(run->block_count, run->chunk_blocks);
    if (!sampling) {
        thread_pool_run(run->device->pool, run->chunk_count, run_chunk, run);
        return WW_OK;
    }
    run->stride = spreading_stride(run->chunk_count - 1);
    run->deadline_ns = sampling->budget_ns ? ww_host_time_ns() + sampling->budget_ns : 0;
    uint64_t task_count = run->chunk_count;
    if (sampling->block_limit > 0)
        task_count = smaller(task_count, divide_up(sampling->block_limit, run->chunk_blocks));
    task_count = thread_pool_run(run->device->pool, task_count, run_chunk, run);
    sampling->blocks_run = 0;
    for (uint64_t task = 0; task < task_count; task++)
        sampling->blocks_run += blocks_of(run, task);
    return WW_OK;
}

static ww_status run_grid_trapped(cpu_device *host, grid_run *run, const launch_request *request)
{
    fault_trap trap;
    fault_trap_open(&trap);
    run->trap = &trap;
    ww_status status = run_grid(run, request->sampling);
    run->trap = NULL;
    fault_trap_close(&trap);
    if (!trap.has_fault)
        return status;
    /* Some were left half way. */
    grid_fibers_free(&host->cooperating);
    for (size_t i = 0; i < host_thread_count(); i++) {
        fibers_free(host->fibers[i]);
        host->fibers[i] = NULL;
    }
    *request->fault_address = trap.address;
    return FAIL(WW_ERROR_FAULT, "the kernel faulted: it accessed memory outside its arrays, or at "
                                "a misaligned address");
}

cpu_launch cpu_launch_of(const launch_shape *shape, void *const *arguments,
                         const cpu_services *services)
{
    cpu_launch launch = {
        .shared_bytes = shape->shared_bytes, .arguments = arguments, .services = *services};
    memcpy(launch.grid, shape->grid, sizeof shape->grid);
    memcpy(launch.block, shape->block, sizeof shape->block);
    return launch;
}

ww_status cpu_check_cooperative(const launch_shape *shape, const kernel_signature *signature)
{
    /* The last four are of one multiprocessor. */
    enum {
        MULTIPROCESSORS = 132,
        MOST_BLOCKS = 32,
        MOST_WARPS = 64,
        SHARED_BYTES = 228 << 10,
        RESERVED_BYTES_A_BLOCK = 1 << 10
    };
    size_t by_warps = MOST_WARPS / divide_up(shape_block_threads(shape), WARP_THREADS);
    size_t by_shared = SHARED_BYTES / (shape->shared_bytes + signature->static_shared_bytes +
                                       RESERVED_BYTES_A_BLOCK);
    return shape_check_cooperative(
        shape, MULTIPROCESSORS * smaller(MOST_BLOCKS, smaller(by_warps, by_shared)), "an H100");
}

ww_status cpu_launch_with(cpu_device *host, const cpu_function *loaded,
                          const launch_request *request, void *const *arguments)
{
    const launch_shape *shape = request->shape;
    grid_run run = {.device = host,
                    .entry = loaded->entry,
                    .block_count = shape_blocks(shape),
                    .is_cooperative = loaded->is_cooperative || request->is_cooperative,
                    .launch = cpu_launch_of(shape, arguments, &fiber_services)};

    char unasked[UNDEFINED_BYTES];
    unasked[0] = '\0';

    pthread_mutex_lock(&host->launch_lock);
    *loaded->undefined = request->undefined ? request->undefined : unasked;
    ww_status status = WW_OK;
    for (size_t i = 0; loaded->uses_fibers && status == WW_OK && i < host_thread_count(); i++)
        status = fibers_reserve(&host->fibers[i], (unsigned)shape_block_threads(shape));
    if (status == WW_OK && request->fault_address)
        status = run_grid_trapped(host, &run, request);
    else if (status == WW_OK)
        status = run_grid(&run, request->sampling);
    *loaded->undefined = NULL;
    pthread_mutex_unlock(&host->launch_lock);
    if (unasked[0])
        return FAIL(WW_ERROR_UNSUPPORTED, "%s", unasked);
    if (run.outcome == CPU_STUCK)
        return FAIL(WW_ERROR_FAULT,
                    "the kernel deadlocked: a warp operation waits for lanes that its "
                    "mask names, and they wait elsewhere");
    if (run.outcome == CPU_STUCK_AT_GRID)
        return FAIL(WW_ERROR_FAULT,
                    "the kernel deadlocked: some blocks wait at the grid's barrier, "
                    "and others have ended without reaching it");
    if (run.outcome == CPU_DIVIDED_BY_ZERO)
        return FAIL(WW_ERROR_FAULT, "the code divided an integer by zero, or the least one by -1");
    if (run.outcome == CPU_OVERRAN_SHARED)
        return FAIL(WW_ERROR_FAULT,
                    "the kernel faulted: it wrote past its %zu bytes of dynamic shared memory",
                    shape->shared_bytes);
    return status;
}

ww_status cpu_launch_grid(void *device, void *function, const launch_request *request)
{
    const cpu_function *loaded = function;
    if (loaded->is_cooperative)
        WW_TRY(cpu_check_cooperative(request->shape, loaded->signature));
    void *arguments[MOST_PARAMETERS];
    signature_locate_parameters(loaded->signature, request->parameters, arguments);
    return cpu_launch_with(device, loaded, request, arguments);
}
