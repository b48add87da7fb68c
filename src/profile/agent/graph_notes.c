/* What CUPTI is known to get wrong about graphs. None of it can be mended here, so it is noted. */
#include "profile/agent/graph_notes.h"

#include "profile/agent/reloads.h"

#include <stdatomic.h>

/* As cuptiGetVersion() numbers them. */
enum { CUPTI_12_8 = 26, CUPTI_13_0 = 130000 };

static void note_once(atomic_bool *is_noted, bool is_loss, const char *sentence)
{
    if (!atomic_exchange(is_noted, true))
        spool_note(is_loss, "%s", sentence);
}

void graph_notes_on_launch(const CUpti_CallbackData *call)
{
    static atomic_bool is_unload_noted;
    static atomic_bool is_serial_noted;
    if (reloads_affect(call))
        note_once(&is_unload_noted, false,
                  "it launched a graph after it had unloaded a module, so a kernel of that graph "
                  "may bear the name of an unloaded one. CUPTI has this fault before 13.4 Update 1 "
                  "(CUDA_HOME chooses another)");
    if ((agent.flags & AGENT_SERIALISES_KERNELS) && !agent_is_paused())
        note_once(&is_serial_noted, true,
                  "it launched a graph, whose kernels CUPTI cannot time with "
                  "--concurrent-kernels off");
}

void graph_notes_on_condition(const CUpti_CallbackData *call)
{
    (void)call;
    static atomic_bool is_noted;
    if (cupti.version < CUPTI_12_8)
        note_once(&is_noted, true,
                  "it made a graph with a conditional node, whose kernels CUPTI can miss before "
                  "12.8 (CUDA_HOME chooses another)");
}

void graph_notes_on_update(const CUpti_CallbackData *call)
{
    (void)call;
    static atomic_bool is_noted;
    if (cupti.version < CUPTI_13_0)
        note_once(&is_noted, false,
                  "it changed a kernel in a finished graph. Before 13.0, CUPTI can go on reporting "
                  "that kernel as it was (CUDA_HOME chooses another)");
}
