/* What every part of the agent knows of its process. */
#include "profile/agent/state.h"

agent_settings agent;
atomic_bool agent_is_paused;
bool agent_is_stale_copy;
