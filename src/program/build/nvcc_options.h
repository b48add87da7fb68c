/* Reading nvcc's command line. */
#pragma once

#include "program/build/plan.h"

typedef enum nvcc_question {
    NVCC_BUILDS,
    NVCC_ASKS_HELP,
    NVCC_ASKS_VERSION,
    NVCC_ASKS_TOOLKIT
} nvcc_question;

typedef struct nvcc_request {
    build_plan plan;
    nvcc_question question;
    bool runs;
    string_list run_arguments;
    string_list kept; /* what the plan borrows */
} nvcc_request;

/* The caller frees *request, also after a failure. */
ww_status nvcc_parse(const char *const *words, nvcc_request *request);
void nvcc_request_free(nvcc_request *request);
