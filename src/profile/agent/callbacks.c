/* Watching the few CUDA calls about which the activity records say too little. */
#include "profile/agent/callbacks.h"

#include "profile/agent/capture.h"
#include "profile/agent/cupti_faults.h"
#include "profile/agent/modules.h"
#include "profile/agent/sites.h"
#include "profile/agent/spool.h"
#include "profile/agent/tracing.h"
#include "profile/agent/unrecorded.h"
#include "profile/agent/uploads.h"

#include <fnmatch.h>

enum { MOST_FUNCTIONS = 2048, REAL_CONTEXT_NS = 1000000 };

typedef void (*call_handler)(const CUpti_CallbackData *call);

typedef struct watched_call {
    call_handler handler; /* may be NULL */
    bool has_site;
} watched_call;

static watched_call driver_calls[MOST_FUNCTIONS];
static watched_call runtime_calls[MOST_FUNCTIONS];
static int64_t driver_start_ns;
static __typeof__(cuPointerGetAttributes) *read_pointer_attributes;

static bool has_returned(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_EXIT && !agent_is_paused;
}

static bool has_succeeded(const CUpti_CallbackData *call)
{
    return has_returned(call) && *(const int *)call->functionReturnValue == 0;
}

/* The runtime makes its context inside whichever call comes first. */
static void on_context(const CUpti_CallbackData *call)
{
    int64_t now_ns = agent_time_ns();
    if (call->callbackSite == CUPTI_API_ENTER)
        *call->correlationData = (uint64_t)now_ns;
    else if (now_ns - (int64_t)*call->correlationData > REAL_CONTEXT_NS)
        spool_put_span(SPAN_STARTUP, (int64_t)*call->correlationData, now_ns);
}

static void on_launch(const CUpti_CallbackData *call)
{
    faults_on_launch(call);
    if (has_succeeded(call)) {
        tracing_expect(call->correlationId);
    } else if (has_returned(call) && call->symbolName) {
        int64_t values[] = {call->correlationId, 0};
        spool_put_named(RECORD_FAILED_LAUNCH, values, COUNT_OF(values), 1, call->symbolName, NULL);
    }
}

static void on_driver_launch(const CUpti_CallbackData *call)
{
    on_launch(call);
    capture_on_launch(call);
}

static void on_allocation(const CUpti_CallbackData *call)
{
    const cuMemAlloc_v2_params *parameters = call->functionParams;
    if (has_succeeded(call))
        SPOOL_PUT(RECORD_ALLOCATION, NULL, call->correlationId, (int64_t)parameters->bytesize);
}

/* Reading device memory would fault, and reading managed memory would move it. */
static bool is_host_memory(CUdeviceptr address)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type = 0;
    unsigned is_managed = 0;
    void *answers[] = {&type, &is_managed};
    return read_pointer_attributes &&
           read_pointer_attributes(COUNT_OF(asked), asked, answers, address) == CUDA_SUCCESS &&
           !is_managed && (type == 0 || type == CU_MEMORYTYPE_HOST);
}

/* Every call that comes here starts with the same three parameters. */
static void on_copy(const CUpti_CallbackData *call)
{
    enum { SMALLEST_ARRAY_BYTES = 2048 };
    const cuMemcpyHtoD_v2_params *copy = call->functionParams;
    if (has_succeeded(call) && copy->ByteCount >= SMALLEST_ARRAY_BYTES &&
        is_host_memory((CUdeviceptr)copy->srcHost))
        uploads_observe(copy->srcHost, copy->ByteCount, call->correlationId);
}

static void on_wait(const CUpti_CallbackData *call)
{
    CUresult result = has_returned(call) ? *(const CUresult *)call->functionReturnValue : 0;
    if (result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
        result == CUDA_ERROR_ASSERT ||
        (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED))
        tracing_after_fault();
}

static void on_profiler_start(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_EXIT)
        tracing_set_paused(false);
}

static void on_profiler_stop(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER && (agent.flags & AGENT_OBEYS_STOP))
        tracing_set_paused(true);
}

/* By name, because each version of CUDA adds variants. The runtime calls the driver's. */
static const struct {
    const char *pattern;
    call_handler handler;
    int64_t flags; /* if any, it is watched only under one of them */
} watched[] = {
    {"cuDevicePrimaryCtxRetain", on_context, 0},
    {"cuCtxCreate*", on_context, 0},
    {"cuLaunch@(Kernel|KernelEx|CooperativeKernel)?(_ptsz)", on_launch, 0},
    {"?(__)cudaLaunch@(Kernel|KernelExC|CooperativeKernel)?(_*)", on_launch, 0},
    {"cuLaunch?(Grid|GridAsync)", faults_on_launch, 0},
    {"cuGraphLaunch?(_ptsz)", faults_on_graph_launch, 0},
    {"cuGraphConditionalHandleCreate*", faults_on_graph_condition, 0},
    {"cuGraphExecKernelNodeSetParams*", faults_on_graph_update, 0},
    {"cuMemAlloc_v2", on_allocation, 0},
    {"cuMemcpy?(HtoD?(Async)_v2|Async)?(_ptds|_ptsz)", on_copy, 0},
    {"cu@(@(Ctx|Stream|Event)Synchronize|MemcpyDtoH)*", on_wait, 0},
    {"cuMemAllocManaged", unrecorded_on_managed_allocation, 0},
    {"cuProfilerStart", on_profiler_start, 0},
    {"cuProfilerStop", on_profiler_stop, 0},
    {"cuLaunch@(Kernel|KernelEx|CooperativeKernel)?(_ptsz)", on_driver_launch, AGENT_CAPTURES},
    {"cuStreamBeginCapture*", capture_on_graph_begin, AGENT_CAPTURES},
    {"cuStreamEndCapture*", capture_on_graph_end, AGENT_CAPTURES},
    {"cuModuleLoad?(Data|DataEx|FatBinary)", modules_on_load, AGENT_CAPTURES},
    {"cuModuleUnload", modules_on_unload, AGENT_CAPTURES},
    {"cu@(Tex|Surf)ObjectCreate", modules_on_texture, AGENT_CAPTURES},
};

/* CUPTI reports its own troubles in a domain that CUDA 12.0's header lacks. */
enum { STATE_DOMAIN = 6, STATE_FATAL = 1, STATE_WARNING = 3, MOST_TROUBLES = 5 };

typedef struct trouble {
    CUptiResult result;
    const char *message;
} trouble;

static void on_trouble(CUpti_CallbackId severity, const trouble *report)
{
    static atomic_int count;
    if (count++ < MOST_TROUBLES && cupti_check(report->result) != WW_OK)
        spool_note(severity == STATE_FATAL, "%s: %s", ww_last_error(),
                   report->message ? report->message : "it gave no details");
}

static void on_image(const CUpti_ModuleResourceData *loaded)
{
    unrecorded_on_image(loaded);
    modules_on_image(loaded);
}

static void on_call(const watched_call *watched_as, const CUpti_CallbackData *call)
{
    if (watched_as->has_site && call->callbackSite == CUPTI_API_ENTER && !agent_is_paused)
        sites_record(call->correlationId);
    if (watched_as->handler)
        watched_as->handler(call);
}

static void on_resource(CUpti_CallbackId event, const CUpti_ResourceData *resource)
{
    if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        on_image(resource->resourceDescriptor);
    else if (event == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        faults_on_unload();
    else if (event == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED)
        spool_put_span(SPAN_STARTUP, driver_start_ns, agent_time_ns());
}

static void CUPTIAPI dispatch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                              const void *details)
{
    (void)unused;
    if (agent_is_stale_copy)
        return;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(function, details);
    else if ((unsigned)domain == STATE_DOMAIN)
        on_trouble(function, details);
    else if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !capture_is_working())
        on_call(&driver_calls[function], details);
    else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        on_call(&runtime_calls[function], details);
}

static void watch_domain(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                         watched_call *calls)
{
    for (uint32_t function = 1; function < MOST_FUNCTIONS; function++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(domain, function, &name) != CUPTI_SUCCESS || !name)
            break;
        for (size_t i = 0; i < COUNT_OF(watched); i++)
            if ((!watched[i].flags || (agent.flags & watched[i].flags)) &&
                fnmatch(watched[i].pattern, name, FNM_EXTMATCH) == 0)
                calls[function].handler = watched[i].handler;
        calls[function].has_site = (agent.flags & AGENT_TAKES_SITES) && sites_are_for(name);
        /* A newer CUPTI names calls that it refuses to watch under an older driver. */
        if (calls[function].handler || calls[function].has_site)
            cupti.cuptiEnableCallback(1, subscriber, domain, function);
    }
}

ww_status callbacks_start(void)
{
    driver_start_ns = agent_time_ns();
    library_bind_driver_function("cuPointerGetAttributes", &read_pointer_attributes);
    CUpti_SubscriberHandle subscriber;
    WW_TRY(CUPTI_CALL(cuptiSubscribe, &subscriber, dispatch, NULL));
    for (CUpti_CallbackId severity = STATE_FATAL; severity <= STATE_WARNING; severity++)
        cupti.cuptiEnableCallback(1, subscriber, (CUpti_CallbackDomain)STATE_DOMAIN, severity);
    WW_TRY(CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_MODULE_LOADED));
    WW_TRY(faults_watch_unloads(subscriber));
    watch_domain(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, driver_calls);
    watch_domain(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, runtime_calls);
    return CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
}
