/* Once a module has been unloaded, an older CUPTI can give a new kernel the name of a kernel that
 * has gone. From then on the names come from the launch calls, which have them right. */
#include "profile/agent/reloads.h"

#include <stdatomic.h>

enum { FIRST_MENDED_CUPTI = 130401 };

static atomic_bool has_unloaded;

ww_status reloads_watch(CUpti_SubscriberHandle subscriber)
{
    uint32_t version;
    WW_TRY(CUPTI_CALL(cuptiGetVersion, &version));
    if (version >= FIRST_MENDED_CUPTI || !(agent.flags & AGENT_TRACES_GPU))
        return WW_OK;
    return CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

void reloads_on_unload(void)
{
    has_unloaded = true;
}

/* At the call's start, so that the name is in the spool before the kernel's record. */
static bool needs_name(const CUpti_CallbackData *call)
{
    return has_unloaded && call->callbackSite == CUPTI_API_ENTER && !agent_is_paused();
}

void reloads_on_launch(const CUpti_CallbackData *call)
{
    if (!needs_name(call) || !call->symbolName)
        return;
    int64_t values[] = {call->correlationId, 0};
    spool_put_named(RECORD_LAUNCH_NAME, values, COUNT_OF(values), 1, call->symbolName, NULL);
}

void reloads_on_graph_launch(const CUpti_CallbackData *call)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    if (needs_name(call) && !atomic_flag_test_and_set(&is_noted))
        spool_note(false, "it launched a graph after it had unloaded a module, so a kernel of that "
                          "graph may bear the name of an unloaded one. CUPTI has this fault before "
                          "13.4 Update 1 (CUDA_HOME chooses another)");
}
