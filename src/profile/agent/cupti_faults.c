/* What CUPTI is known to get wrong. Once a module has been unloaded, an older CUPTI can give a new
 * kernel the name of one that has gone, so from then on the names come from the launch calls. Its
 * faults with graphs cannot be mended here, and are noted. */
#include "profile/agent/cupti_faults.h"

#include "profile/agent/spool.h"

/* As cuptiGetVersion() numbers them. */
enum { CUPTI_12_8 = 26, CUPTI_13_0 = 130000, FIRST_MENDED_CUPTI = 130401 };

static atomic_bool has_unloaded;

ww_status faults_watch_unloads(CUpti_SubscriberHandle subscriber)
{
    if (cupti.version >= FIRST_MENDED_CUPTI || !(agent.flags & AGENT_TRACES_GPU))
        return WW_OK;
    return CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

void faults_on_unload(void)
{
    has_unloaded = true;
}

/* At the call's start, so that the name is in the spool before the kernel's record. */
static bool has_stale_name(const CUpti_CallbackData *call)
{
    return has_unloaded && call->callbackSite == CUPTI_API_ENTER && !agent_is_paused;
}

void faults_on_launch(const CUpti_CallbackData *call)
{
    if (!has_stale_name(call) || !call->symbolName)
        return;
    int64_t values[] = {call->correlationId, 0};
    spool_put_named(RECORD_LAUNCH_NAME, values, COUNT_OF(values), 1, call->symbolName, NULL);
}

static void note_once(atomic_bool *is_noted, bool is_loss, const char *sentence)
{
    if (!atomic_exchange(is_noted, true))
        spool_note(is_loss, "%s", sentence);
}

void faults_on_graph_launch(const CUpti_CallbackData *call)
{
    static atomic_bool is_unload_noted;
    static atomic_bool is_serial_noted;
    if (has_stale_name(call))
        note_once(&is_unload_noted, false,
                  "it launched a graph after it had unloaded a module, so a kernel of that graph "
                  "may bear the name of an unloaded one. CUPTI has this fault before 13.4 Update 1 "
                  "(CUDA_HOME chooses another)");
    if ((agent.flags & AGENT_SERIALISES_KERNELS) && !agent_is_paused)
        note_once(&is_serial_noted, true,
                  "it launched a graph, whose kernels CUPTI cannot time with "
                  "--concurrent-kernels off");
}

void faults_on_graph_condition(const CUpti_CallbackData *call)
{
    (void)call;
    static atomic_bool is_noted;
    if (cupti.version < CUPTI_12_8)
        note_once(&is_noted, true,
                  "it made a graph with a conditional node, whose kernels CUPTI can miss before "
                  "12.8 (CUDA_HOME chooses another)");
}

void faults_on_graph_update(const CUpti_CallbackData *call)
{
    (void)call;
    static atomic_bool is_noted;
    if (cupti.version < CUPTI_13_0)
        note_once(&is_noted, false,
                  "it changed a kernel in a finished graph. Before 13.0, CUPTI can go on reporting "
                  "that kernel as it was (CUDA_HOME chooses another)");
}
