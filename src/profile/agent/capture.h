/* Shared by the files that capture launches. Capturing only reads the program's memory. */
#ifndef PROFILE_AGENT_CAPTURE_H
#define PROFILE_AGENT_CAPTURE_H

#include "profile/agent/agent.h"
#include "profile/record/capture_spool.h"

#include <cupti.h>

/* capture.c: which launches to capture. These take CUPTI's callbacks. */
ww_status capture_start(const char *spool_folder);
void capture_on_launch(const CUpti_CallbackData *call);
void capture_on_graph_begin(const CUpti_CallbackData *call);
void capture_on_graph_end(const CUpti_CallbackData *call);

/* Whether this thread is making CUDA calls of the agent's own. */
bool capture_is_working(void);

/* modules.c: the program's modules and textures. */
void modules_start(const char *folder);
void modules_on_image(const CUpti_ModuleResourceData *loaded);
void modules_on_load(const CUpti_CallbackData *call);
void modules_on_unload(const CUpti_CallbackData *call);
void modules_on_texture(const CUpti_CallbackData *call);
/* Fills in what is known of the launch's module and textures. `module` may be NULL. */
void modules_identify(CUmodule module, spooled_launch *captured);

/* snapshot.c: reading one launch through the driver. A failure's message is the obstacle. */
typedef struct launch_call {
    CUfunction function; /* or a CUkernel */
    CUstream stream;
    launch_shape shape;
    void **arguments;
    void **extra;
    const char *obstacle;
} launch_call;

ww_status snapshot_start(void);
launch_call snapshot_read_call(const CUpti_CallbackData *call);

/* Waits for a limited time: what is queued might itself be waiting for this launch. */
ww_status snapshot_wait(CUstream stream);

/* Reads the parameters, and finds what they point into. */
ww_status snapshot_describe(const launch_call *asked, spooled_launch *captured, CUmodule *module);

/* Copies the allocations one after another into *memory, which the caller frees. */
ww_status snapshot_copy(CUcontext context, const captured_launch *launch, char **memory);

/* Whether a stream, as CUPTI numbers them, carried those copies. */
bool snapshot_used_stream(uint32_t stream);

#endif
