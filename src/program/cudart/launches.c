/* Launching kernels, and refusing the launches that an H100 refuses. */
#include "program/cudart/launches.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/connection.h"
#include "program/cudart/functions.h"
#include "program/cudart/queue.h"
#include "program/cudart/registry.h"

#include <warpwatch/warpwatch.h>

static uint64_t product(const unsigned sizes[3])
{
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

static cudaError_t check_sizes(const unsigned sizes[3], const int limits[3], const char *role,
                               const char *units)
{
    for (int axis = 0; axis < 3; axis++) {
        if (sizes[axis] == 0)
            return REFUSE(cudaErrorInvalidConfiguration, "the %s has 0 %s along %c", role, units,
                          "xyz"[axis]);
        if (sizes[axis] > (unsigned)limits[axis])
            return REFUSE(cudaErrorInvalidConfiguration,
                          "the %s has %u %s along %c, and the limit is %d", role, sizes[axis],
                          units, "xyz"[axis], limits[axis]);
    }
    return cudaSuccess;
}

static cudaError_t check_launch(const kernel_launch *wanted)
{
    const program_kernel *kernel = wanted->kernel;
    CUDA_TRY(check_sizes(wanted->block, card.maxThreadsDim, "block", "threads"));
    CUDA_TRY(check_sizes(wanted->grid, card.maxGridSize, "grid", "blocks"));
    int threads = (int)product(wanted->block);
    if (threads > card.maxThreadsPerBlock)
        return REFUSE(cudaErrorInvalidConfiguration,
                      "the block has %d threads, and the limit is %d", threads,
                      card.maxThreadsPerBlock);
    if (threads > function_max_threads(kernel))
        return REFUSE(cudaErrorInvalidValue,
                      "the block has %d threads, and the __launch_bounds__ of %s() allow %d",
                      threads, kernel->host->name, function_max_threads(kernel));
    int shared_limit = function_max_dynamic_shared_bytes(kernel);
    if (wanted->shared_bytes > (size_t)shared_limit)
        return REFUSE(cudaErrorInvalidValue,
                      "it asks for %zu bytes of dynamic shared memory, and %s() may have %d unless "
                      "cudaFuncSetAttribute allows more",
                      wanted->shared_bytes, kernel->host->name, shared_limit);
    if (!wanted->is_cooperative)
        return cudaSuccess;
    int most_blocks =
        card.multiProcessorCount * function_resident_blocks(kernel, threads, wanted->shared_bytes);
    if (product(wanted->grid) > (uint64_t)most_blocks)
        return REFUSE(cudaErrorCooperativeLaunchTooLarge,
                      "its %llu blocks must all run at once, and an H100 holds %d of them",
                      (unsigned long long)product(wanted->grid), most_blocks);
    return cudaSuccess;
}

static parameter_place place_after(const host_parameter *next, size_t end_bytes)
{
    return (parameter_place){(uint32_t)round_up(end_bytes, next->alignment_bytes), next->size_bytes,
                             next->is_pointer};
}

/* On a GPU, registered memory has the same address on both sides. Here kernels reach its copy. */
static void map_registered(unsigned char *parameters, size_t size_bytes)
{
    for (size_t offset = 0; offset + sizeof(void *) <= size_bytes; offset += sizeof(void *)) {
        void *word;
        memcpy((void *)&word, parameters + offset, sizeof word);
        allocation *owner = allocation_at(word);
        if (owner && owner->registered) {
            word = allocation_map(owner, word);
            memcpy(parameters + offset, (void *)&word, sizeof word);
        }
    }
}

static void copy_registered_in(void)
{
    const allocation *each;
    for (size_t i = 0; (each = allocation_registered(i)); i++)
        if (each->is_mapped)
            memcpy(each->bytes, each->registered, each->size_bytes);
}

/* Only what changed, since the memory may be read-only. */
static void copy_registered_out(void)
{
    enum { PART_BYTES = 256 };
    const allocation *each;
    for (size_t i = 0; (each = allocation_registered(i)); i++)
        for (size_t at = 0; each->is_mapped && at < each->size_bytes; at += PART_BYTES) {
            size_t size_bytes = smaller(PART_BYTES, each->size_bytes - at);
            if (memcmp(each->registered + at, each->bytes + at, size_bytes) != 0)
                memcpy(each->registered + at, each->bytes + at, size_bytes);
        }
}

static cudaError_t run_launch(operation *self)
{
    const kernel_launch *launch = &self->launch;
    const host_kernel *host = launch->kernel->host;
    const char *file = self->site.file ? self->site.file : "";
    launch_message message = {.serial = self->serial,
                              .stream = self->stream->number,
                              .position = self->position,
                              .shared_bytes = launch->shared_bytes,
                              .kernel = launch->kernel->loaded.number,
                              .is_cooperative = launch->is_cooperative,
                              .parameter_count = host->parameter_count,
                              .parameter_bytes = (uint32_t)self->payload_bytes,
                              .line = (uint32_t)self->site.line};
    memcpy(message.grid, launch->grid, sizeof message.grid);
    memcpy(message.block, launch->block, sizeof message.block);
    static text head;
    text_clear(&head);
    text_append(&head, &message, sizeof message);
    parameter_place place = {0};
    for (size_t i = 0; i < host->parameter_count; i++) {
        place = place_after(&host->parameters[i], place.offset_bytes + place.size_bytes);
        text_append(&head, &place, sizeof place);
    }
    if (text_status(&head) != WW_OK)
        return cudaErrorMemoryAllocation;

    byte_span parts[] = {
        text_span(&head), {self->payload, self->payload_bytes}, {file, strlen(file) + 1}};
    launch_reply reply;
    copy_registered_in();
    CUDA_TRY(connection_ask(MESSAGE_LAUNCH, parts, COUNT_OF(parts), &reply, sizeof reply));
    self->end_ns = ww_host_time_ns();
    self->start_ns = self->end_ns - reply.duration_ns;
    copy_registered_out();
    return (cudaError_t)reply.error;
}

cudaError_t launch_prepare(kernel_launch wanted, void **arguments, operation *next)
{
    static unsigned char parameters[MOST_PARAMETER_BYTES];
    const host_kernel *host = wanted.kernel->host;
    CUDA_TRY(check_launch(&wanted));
    size_t end_bytes = 0;
    for (size_t i = 0; i < host->parameter_count; i++) {
        parameter_place place = place_after(&host->parameters[i], end_bytes);
        if (!arguments || !arguments[i])
            return REFUSE(cudaErrorInvalidValue, "argument %zu of %s() is missing", i + 1,
                          host->name);
        if ((size_t)place.offset_bytes + place.size_bytes > sizeof parameters)
            return REFUSE(cudaErrorInvalidValue, "the parameters of %s() have more than %zu bytes",
                          host->name, sizeof parameters);
        memset(parameters + end_bytes, 0, place.offset_bytes - end_bytes);
        memcpy(parameters + place.offset_bytes, arguments[i], place.size_bytes);
        end_bytes = place.offset_bytes + place.size_bytes;
    }
    if (allocation_registered(0))
        map_registered(parameters, end_bytes);
    *next = (operation){.kind = OPERATION_LAUNCH,
                        .run = run_launch,
                        .launch = wanted,
                        .payload = parameters,
                        .payload_bytes = end_bytes};
    return cudaSuccess;
}

kernel_launch launch_of(program_kernel *kernel, dim3 grid, dim3 block, size_t shared_bytes)
{
    return (kernel_launch){.kernel = kernel,
                           .grid = {grid.x, grid.y, grid.z},
                           .block = {block.x, block.y, block.z},
                           .shared_bytes = shared_bytes};
}

static bool launches_block(void)
{
    static int is_asked = -1;
    if (is_asked < 0) {
        const char *value = getenv("CUDA_LAUNCH_BLOCKING");
        is_asked = value && string_equal(value, "1");
    }
    return is_asked;
}

static cudaError_t submit(kernel_launch wanted, void **arguments, cudaStream_t handle)
{
    call_current()->launch = wanted;
    stream *target;
    operation next;
    CUDA_TRY(stream_find(handle, &target));
    CUDA_TRY(launch_prepare(wanted, arguments, &next));
    CUDA_TRY(queue_submit(target, &next));
    if (!launches_block() || target->capture)
        return cudaSuccess;
    queue_run_all();
    return queue_wait_stream(target);
}

static cudaError_t launch_function(const void *function, kernel_launch wanted, bool is_cooperative,
                                   void **arguments, cudaStream_t handle)
{
    CUDA_TRY(registry_kernel(function, &wanted.kernel));
    wanted.is_cooperative = is_cooperative;
    return submit(wanted, arguments, handle);
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t handle)
{
    RUNTIME_CALL(launch_function(function, launch_of(NULL, grid, block, shared_bytes), false,
                                 arguments, handle));
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                        void **arguments, size_t shared_bytes, cudaStream_t handle)
{
    RUNTIME_CALL(launch_function(function, launch_of(NULL, grid, block, shared_bytes), true,
                                 arguments, handle));
}

static cudaError_t launch_with_attributes(const cudaLaunchConfig_t *asked, const void *function,
                                          void **arguments)
{
    CUDA_REQUIRE(asked);
    bool is_cooperative = false;
    for (unsigned i = 0; i < asked->numAttrs; i++)
        if (asked->attrs[i].id == cudaLaunchAttributeCooperative)
            is_cooperative = asked->attrs[i].val.cooperative;
    kernel_launch wanted =
        launch_of(NULL, asked->gridDim, asked->blockDim, asked->dynamicSmemBytes);
    return launch_function(function, wanted, is_cooperative, arguments, asked->stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *function,
                                void **arguments)
{
    RUNTIME_CALL(launch_with_attributes(configuration, function, arguments));
}

/* What stands between <<< and >>>. */
typedef struct configuration {
    kernel_launch wanted;
    cudaStream_t handle;
    call_site site;
} configuration;

/* A ring, since an exception among the arguments leaves a configuration behind. */
enum { MOST_NESTED = 16 };
static _Thread_local configuration configurations[MOST_NESTED];
static _Thread_local size_t configuration_count;

EXPORTED void ww_push_configuration(const unsigned grid[3], const unsigned block[3],
                                    unsigned long shared_bytes, void *queue, const char *file,
                                    int line)
{
    configuration *pushed = &configurations[configuration_count++ % MOST_NESTED];
    *pushed =
        (configuration){.wanted.shared_bytes = shared_bytes,
                        .handle = queue,
                        .site = {"cudaLaunchKernel", __builtin_return_address(0), file, line}};
    memcpy(pushed->wanted.grid, grid, sizeof pushed->wanted.grid);
    memcpy(pushed->wanted.block, block, sizeof pushed->wanted.block);
}

static cudaError_t launch_popped(const host_kernel *host, configuration *popped, void **arguments)
{
    if (!popped)
        return REFUSE(cudaErrorMissingConfiguration,
                      "%s() is a kernel, and was called without <<< >>>", host->name);
    CUDA_TRY(registry_launched_kernel(host, &popped->wanted.kernel));
    return submit(popped->wanted, arguments, popped->handle);
}

EXPORTED void ww_launch_configured(const host_kernel *kernel, void **arguments)
{
    configuration *popped =
        configuration_count > 0 ? &configurations[--configuration_count % MOST_NESTED] : NULL;
    call_site unconfigured = {.name = "cudaLaunchKernel",
                              .return_address = __builtin_return_address(0)};
    runtime_call call;
    cudaError_t refusal = call_begin(&call, popped ? popped->site : unconfigured);
    call_end(&call, refusal ? refusal : launch_popped(kernel, popped, arguments));
}
