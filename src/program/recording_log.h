/* What a command that wants a launch from main() shares with the program and its device process.
 * It is a file that all three map, in a folder that also gets the saved launches. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The environment variable that names the folder. */
#define RECORDING_VARIABLE "WARPWATCH_RECORDING"
#define RECORDING_LOG_FILE "log"
#define RECORDING_LAUNCH_FILE "launch-%zu"

enum { MOST_LOGGED_KERNELS = 64, LOGGED_TEXT_BYTES = 1024 };

typedef struct logged_site {
    char file[PATH_MAX];
    int line; /* 0 if unknown */
} logged_site;

typedef struct logged_kernel {
    char symbol[LOGGED_TEXT_BYTES];
    uint64_t launch_count;
    uint64_t work;
    bool is_running;

    /* Of the launch that stands for it, which is about its largest. */
    uint64_t threads; /* 0 while there is none */
    logged_site site;
    uint64_t earlier_kernels; /* a bit for each that had run by then */
    bool is_saved;
    char obstacle[LOGGED_TEXT_BYTES]; /* why it is not; empty if only for want of room */
} logged_kernel;

typedef struct recording_log {
    /* The command asks. */
    char wanted[LOGGED_TEXT_BYTES]; /* as -k takes it; empty for any kernel */
    int wanted_line;                /* 0 for any */
    bool ranks_kernels;             /* several may be wanted, so their work is counted */

    /* The program says. */
    logged_site refused_site;
    char refusal[LOGGED_TEXT_BYTES]; /* why the first launch that was refused was */

    /* The device process says. */
    size_t kernel_count;
    logged_kernel kernels[MOST_LOGGED_KERNELS];
    bool has_unlogged_kernels;
    _Atomic bool has_seen_all;    /* each kernel that may be wanted has a launch */
    _Atomic bool is_enough;       /* it runs no more launches */
    _Atomic int64_t last_news_ns; /* by ww_host_time_ns(); 0 while it has work that must end */
} recording_log;
