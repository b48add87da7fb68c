/* nvprof's command line and exit codes, so that what was written for it keeps working. */
#pragma once

#include "profile/record/spool_format.h"

#define NVPROF_GENERAL "======== "

typedef enum nvprof_exit {
    NVPROF_OK = 0,
    NVPROF_NO_APPLICATION = 3,
    NVPROF_INTERNAL_ERROR = 4,
    NVPROF_BAD_OPTION = 5,
    NVPROF_MISSING_VALUE = 6,
    NVPROF_APPLICATION_FAILED = 9,
    NVPROF_NOT_FOUND = 13,
    NVPROF_SIGNALLED = 15,
    NVPROF_BAD_IMPORT = 20
} nvprof_exit;

enum {
    NVPROF_GPU_SUMMARY = 1 << 0,
    NVPROF_API_SUMMARY = 1 << 1,
    NVPROF_PER_GPU = 1 << 2,
    NVPROF_GPU_TRACE = 1 << 3,
    NVPROF_API_TRACE = 1 << 4,
    NVPROF_SUMMARIES = NVPROF_GPU_SUMMARY | NVPROF_API_SUMMARY | NVPROF_PER_GPU,
    NVPROF_TRACES = NVPROF_GPU_TRACE | NVPROF_API_TRACE,
    NVPROF_CSV = 1 << 5,
    NVPROF_QUIET = 1 << 6,
    NVPROF_OVERWRITE = 1 << 7,
    NVPROF_CHILDREN = 1 << 8,
    NVPROF_HELP = 1 << 9,
    NVPROF_VERSION = 1 << 10
};

/* Strings point into the words that were parsed, or are NULL. */
typedef struct nvprof_options {
    unsigned switches;
    const char *unit;
    const char *demangling;
    const char *log_file;
    const char *export_file;
    const char *import_file;
    const char *process_name;
    const char *context_name;
    const char *stream_name;
    const char *from_start;
    const char *api_trace;
    const char *trace;
    const char *concurrent_kernels;
    const char *timeout;
    const char *const *arguments; /* of the application */
} nvprof_options;

/* On failure ww_last_error() holds what follows "Error: ". */
nvprof_exit nvprof_parse(const char *const *words, nvprof_options *options);
agent_settings nvprof_agent_settings(const nvprof_options *options);
void nvprof_show_help(void);
