/* A stand-in for CUPTI, for testing the agent and benchmarks where there is no GPU. Its mock_
 * functions play the program's CUDA calls. Like CUPTI, it holds records until a buffer is full or
 * flushed. */
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the signatures are CUPTI's */
#define MOCK __attribute__((visibility("default")))

typedef union any_record {
    CUpti_Activity common;
    CUpti_ActivityAPI call;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 fill;
    CUpti_ActivityDevice4 device;
} any_record;

enum {
    LAUNCH = 1,
    UPLOAD,
    START,
    STOP,
    GRAPH,
    CONDITION,
    UPDATE,
    DOWNLOAD,
    WAIT,
    MANAGED,
    LOAD,
    QUERY,
    TOO_NEW
};
static const char *const call_names[] = {NULL,
                                         "cuLaunchKernel",
                                         "cuMemcpyHtoD_v2",
                                         "cuProfilerStart",
                                         "cuProfilerStop",
                                         "cuGraphLaunch",
                                         "cuGraphConditionalHandleCreate",
                                         "cuGraphExecKernelNodeSetParams_v2",
                                         "cuMemcpyDtoH_v2",
                                         "cuCtxSynchronize",
                                         "cuMemAllocManaged",
                                         "cuLibraryLoadData",
                                         "cuCtxGetCurrent",
                                         "cuCtxCreate_v9"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static CUpti_TimestampCallbackFunc read_clock;
static bool is_watched[QUERY + 1];
static bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static uint8_t *buffer;
static size_t buffer_bytes;
static size_t used_bytes;
static size_t dropped_count;
static uint32_t correlation;
static CUcontext calling_context;
static bool is_subscribed;
static bool are_unloads_watched;
static bool are_loads_watched;
static int launch_blocks = 128;
static int launch_threads = 128;
static const char *launched_name;
static const char *stale_name;

static void deliver(void)
{
    if (buffer)
        complete_buffer(NULL, 0, buffer, buffer_bytes, used_bytes);
    buffer = NULL;
    used_bytes = 0;
}

static void record(any_record made)
{
    pthread_mutex_lock(&lock);
    if (is_enabled[made.common.kind]) {
        if (used_bytes + sizeof made > buffer_bytes)
            deliver();
        if (!buffer)
            request_buffer(&buffer, &buffer_bytes, &(size_t){0});
        memcpy(buffer + used_bytes, &made, sizeof made);
        used_bytes += sizeof made;
    }
    pthread_mutex_unlock(&lock);
}

static uint64_t now_ns(void)
{
    return read_clock ? read_clock() : 1;
}

/* Returns its correlation: the agent may make calls of its own meanwhile. */
static uint32_t call(unsigned function, const void *parameters)
{
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData details = {.functionName = call_names[function],
                                  .context = calling_context,
                                  .symbolName = launched_name,
                                  .functionParams = parameters,
                                  .functionReturnValue = &result,
                                  .correlationData = &(uint64_t){0},
                                  .correlationId = ++correlation};
    uint64_t start_ns = now_ns();
    for (int site = CUPTI_API_ENTER; is_watched[function] && site <= CUPTI_API_EXIT; site++) {
        details.callbackSite = (CUpti_ApiCallbackSite)site;
        subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, function, &details);
    }
    record((any_record){.call = {CUPTI_ACTIVITY_KIND_DRIVER, function, start_ns, now_ns(), 0,
                                 (uint32_t)pthread_self(), details.correlationId, result}});
    return details.correlationId;
}

static uint64_t work_for(uint64_t duration_ns)
{
    uint64_t start_ns = now_ns();
    while (read_clock && now_ns() < start_ns + duration_ns)
        continue;
    return start_ns;
}

MOCK void mock_init(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *agent = path ? dlopen(path, RTLD_NOW) : NULL;
    void *address = agent ? dlsym(agent, "InitializeInjection") : NULL;
    int (*initialise)(void);
    memcpy(&initialise, &address, sizeof address);
    if (initialise && !initialise())
        abort();
    record((any_record){.device = {CUPTI_ACTIVITY_KIND_DEVICE, .numMultiprocessors = 100,
                                   .computeCapabilityMajor = 9, .name = "Mock GPU"}});
}

/* Of the launches from here on. */
MOCK void mock_set_shape(int blocks, int threads)
{
    launch_blocks = blocks;
    launch_threads = threads;
}

/* Each launch has three lesser calls beside it, as in CuPy. */
MOCK void mock_launch(const char *name, int count, int duration_ns)
{
    static char memory[4];
    void *array = memory;
    cuLaunchKernel_params parameters = {(CUfunction)memory,
                                        launch_blocks,
                                        1,
                                        1,
                                        launch_threads,
                                        1,
                                        1,
                                        .kernelParams = (void *[]){&array}};
    launched_name = strdup(name);
    for (int i = 0; i < count; i++) {
        for (int query = 0; query < 3; query++)
            call(QUERY, NULL);
        uint32_t launch = call(LAUNCH, &parameters);
        uint64_t start_ns = work_for((uint64_t)duration_ns);
        record((any_record){.kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .start = start_ns,
                                       .end = start_ns + duration_ns, .contextId = 1, .streamId = 7,
                                       .gridX = launch_blocks, .gridY = 1, .gridZ = 1,
                                       .blockX = launch_threads, .blockY = 1, .blockZ = 1,
                                       .correlationId = launch,
                                       .name = stale_name ? stale_name : launched_name}});
    }
}

/* Later kernels' records bear the name of the last one, as they can in an older CUPTI. */
MOCK void mock_unload(void)
{
    stale_name = launched_name;
    if (are_unloads_watched)
        subscriber(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                   &(CUpti_ResourceData){0});
}

/* A call that queues no work. */
MOCK void mock_call(const char *name)
{
    for (unsigned function = LAUNCH; function <= QUERY; function++)
        if (strcmp(call_names[function], name) == 0)
            call(function, NULL);
}

MOCK void mock_upload(const void *source, int size_bytes)
{
    enum { DURATION_NS = 200000 };
    call(UPLOAD, &(cuMemcpyHtoD_v2_params){0, source, (size_t)size_bytes});
    uint64_t start_ns = work_for(DURATION_NS);
    record((any_record){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                 CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
                                 CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, .bytes = (uint64_t)size_bytes,
                                 .start = start_ns, .end = start_ns + DURATION_NS, .contextId = 1,
                                 .streamId = 7, .correlationId = correlation}});
}

/* A few bytes, into pageable memory. */
MOCK void mock_read_result(void)
{
    call(DOWNLOAD, NULL);
    uint64_t start_ns = work_for(1000);
    record((any_record){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                                 CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                 CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, .bytes = 4, .start = start_ns,
                                 .end = start_ns + 1000, .contextId = 1, .streamId = 7,
                                 .correlationId = correlation}});
}

MOCK void mock_load_module(const char *cubin, int size_bytes)
{
    CUpti_ModuleResourceData module = {.cubinSize = (size_t)size_bytes, .pCubin = cubin};
    if (are_loads_watched)
        subscriber(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                   &(CUpti_ResourceData){.resourceDescriptor = &module});
}

/* Work at given times, queued in a context of the mock driver. */
MOCK void mock_queue(const char *what, CUcontext context, int device, int start_ns, int end_ns)
{
    calling_context = context;
    call(strcmp(what, "kernel") == 0 ? LAUNCH : UPLOAD, NULL);
    if (strcmp(what, "kernel") == 0)
        record((any_record){.kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .start = start_ns,
                                       .end = end_ns, .deviceId = device}});
    else if (strcmp(what, "copy") == 0)
        record((any_record){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, .start = start_ns, .end = end_ns,
                                     .deviceId = device}});
    else
        record((any_record){.fill = {CUPTI_ACTIVITY_KIND_MEMSET, .start = start_ns, .end = end_ns,
                                     .deviceId = device}});
}

MOCK void mock_end_context(CUcontext context)
{
    if (is_subscribed)
        subscriber(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                   &(CUpti_ResourceData){.context = context});
}

MOCK int mock_is_subscribed(void)
{
    return is_subscribed;
}

MOCK void mock_set_profiling(int is_on)
{
    call(is_on ? START : STOP, NULL);
}

MOCK void mock_drop(int count)
{
    dropped_count += (size_t)count;
}

/* As when another profiler registers its own buffers. */
MOCK void mock_take_over(void)
{
    memset(is_enabled, 0, sizeof is_enabled);
}

MOCK CUptiResult cuptiGetVersion(uint32_t *version)
{
    const char *chosen = getenv("MOCK_VERSION");
    *version = chosen ? (uint32_t)strtol(chosen, NULL, 10) : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : "another error";
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || cbid > TOO_NEW)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = call_names[cbid];
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityGetNextRecord(uint8_t *records, size_t size, CUpti_Activity **next)
{
    uint8_t *position = *next ? (uint8_t *)*next + sizeof(any_record) : records;
    *next = (CUpti_Activity *)position;
    return position < records + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

/* NOLINTBEGIN(misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

MOCK CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                                void *userdata)
{
    const char *refusal = getenv("MOCK_SUBSCRIBE_RESULT");
    subscriber = callback;
    is_subscribed = !refusal;
    return refusal ? (CUptiResult)strtol(refusal, NULL, 10) : CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    is_subscribed = false;
    memset(is_watched, 0, sizeof is_watched);
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                                   CUpti_CallbackDomain domain)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        memset(is_watched, enable != 0, sizeof is_watched);
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                     CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    /* As CUPTI 13.5 does under the driver of 13.0. */
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid == TOO_NEW)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        is_watched[cbid] = enable;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        are_unloads_watched = enable;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && cbid == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        are_loads_watched = enable;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                                CUpti_BuffersCallbackCompleteFunc complete)
{
    request_buffer = request;
    complete_buffer = complete;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock)
{
    read_clock = clock;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size,
                                           void *value)
{
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    is_enabled[kind] = true;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    is_enabled[kind] = false;
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    pthread_mutex_lock(&lock);
    deliver();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

MOCK CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream,
                                                   size_t *dropped)
{
    *dropped = dropped_count;
    dropped_count = 0;
    return CUPTI_SUCCESS;
}
/* NOLINTEND(misc-unused-parameters) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
