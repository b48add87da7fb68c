/* The names of CUDA's calls and errors, which the build reads from NVIDIA's headers. */
#pragma once

#include <stdbool.h>

typedef struct numbered_name {
    int number;
    const char *name;
} numbered_name;

/* Each ends with a NULL name, which is all that it has in a build without CUDA. */
extern const numbered_name cuda_driver_calls[];
extern const numbered_name cuda_runtime_calls[];
extern const numbered_name cuda_driver_errors[];
extern const numbered_name cuda_runtime_errors[];

typedef struct cuda_name {
    char text[96];
} cuda_name;

/* As a program writes it: cudaMemcpy for cudaMemcpy_ptds_v7000. */
cuda_name cuda_call_plain_name(const char *name);

/* As in cudaErrorInvalidValue, or else "error 1". */
cuda_name cuda_error_name(const char *call, int result);
