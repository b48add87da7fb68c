/* Once a module has been unloaded, an older CUPTI can give a new kernel the name of a kernel that
 * has gone. From then on the names come from the launch calls, which have them right. */
#include "profile/agent/reloads.h"

#include <stdatomic.h>

enum { FIRST_MENDED_CUPTI = 130401 };

static atomic_bool has_unloaded;

ww_status reloads_watch(CUpti_SubscriberHandle subscriber)
{
    if (cupti.version >= FIRST_MENDED_CUPTI || !(agent.flags & AGENT_TRACES_GPU))
        return WW_OK;
    return CUPTI_CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

void reloads_on_unload(void)
{
    has_unloaded = true;
}

/* At the call's start, so that the name is in the spool before the kernel's record. */
bool reloads_affect(const CUpti_CallbackData *call)
{
    return has_unloaded && call->callbackSite == CUPTI_API_ENTER && !agent_is_paused();
}

void reloads_on_launch(const CUpti_CallbackData *call)
{
    if (!reloads_affect(call) || !call->symbolName)
        return;
    int64_t values[] = {call->correlationId, 0};
    spool_put_named(RECORD_LAUNCH_NAME, values, COUNT_OF(values), 1, call->symbolName, NULL);
}
