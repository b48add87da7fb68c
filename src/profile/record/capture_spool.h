/* How the agent leaves captured launches for the command. Both are of one build.
 *
 * In the folder CAPTURES_FOLDER among the spools, MODULE_FILE is each module that a process loaded.
 * Each launch has a LAUNCH_FOLDER, with its allocations under the names that a capture has, and
 * last of all a LAUNCH_FILE, which is a spooled_launch. So is OBSTACLE_FILE, for a like launch that
 * could not be captured. */
#pragma once

#include "job/import/captured_launch.h"
#include "profile/record/spool_format.h"

#define MODULE_FILE "module-%d-%u" /* the process, and a number that counts its modules */
#define LAUNCH_FOLDER "launch-%d-%zu"
#define LAUNCH_FILE "launch"
#define OBSTACLE_FILE "obstacle"

enum { MOST_KEPT = 8, UUID_BYTES = 16 };

typedef struct spooled_launch {
    captured_launch launch;
    char obstacle[256]; /* why it was not captured; empty if it was */
    int process;
    unsigned char device_uuid[UUID_BYTES]; /* a process may number its GPUs in its own way */
    unsigned module;                       /* 0 if that is not known */
    unsigned newest_module;
    bool passes_texture;
    double duration_ns; /* by the host's clock */
    double cost_ns;     /* of all such launches until this was written */
} spooled_launch;
