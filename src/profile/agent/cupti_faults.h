/* Keeping kernels' names right in a program that unloads modules. */
#ifndef PROFILE_AGENT_RELOADS_H
#define PROFILE_AGENT_RELOADS_H

#include "nvidia/cupti_library.h"
#include "profile/agent/agent.h"

/* Asks to hear of unloads, if this CUPTI needs the help. */
ww_status reloads_watch(CUpti_SubscriberHandle subscriber);

void reloads_on_unload(void);
void reloads_on_launch(const CUpti_CallbackData *call);

/* Whether this is the start of a launch whose records may have stale names. */
bool reloads_affect(const CUpti_CallbackData *call);

#endif
