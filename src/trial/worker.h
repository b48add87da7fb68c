/* The process in which trials run. A GPU fault ruins a context and a CPU fault ends a process, so
 * neither may be the command's own; and ending it frees the GPU from an endless kernel. */
#pragma once

#include "trial/protocol.h"

#include <sys/types.h>

enum { DEFAULT_TIMEOUT_S = 30 };

/* Zeroed is stopped. */
typedef struct worker {
    const char *program;
    device_info device;
    char why_not_gpu[WHY_NOT_GPU_BYTES]; /* if "auto" chose the CPU */
    double timeout_s;                    /* for one launch */
    int rounding_mode; /* of <fenv.h>, for first launches on a host; 0 is to nearest */
    double startup_ns; /* of the driver and the context; known after the first request */
    double ceilings[CEILING_COUNT]; /* 0 until asked for; asking detaches the clock of samples */
    pid_t process;
    int channel;
    bool is_open;
    unsigned generation; /* counts the processes, since a new one has none of the old trials */
} worker;

/* Returns once the device is chosen, while the worker goes on to open it. `device_name` may be
 * NULL. The caller stops *started, also on failure. */
ww_status worker_start(const char *program, const char *device_name, worker *started);
void worker_stop(worker *stopped);

/* Call before each request: replaces a worker that has ended, and waits for its device. */
ww_status worker_make_ready(worker *asked);

/* Call after sending a request: reads the answer's first bytes. After a fault the process ends. */
ww_status worker_receive(worker *asked, bool was_sent, void *answer, size_t size_bytes);

/* For a channel that broke: ends the process and says why it was lost. */
ww_status worker_fail_lost(worker *lost);

ww_status worker_get_ceiling(worker *asked, ceiling which, bool is_fresh, double *value);
