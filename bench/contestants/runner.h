/* What a compiled contestant of bench/comparison.py defines, and the loop that times it. */
#ifndef CONTESTANTS_RUNNER_H
#define CONTESTANTS_RUNNER_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The condition of the timed loop. It is true at least once. */
bool again(void);

/* All pointers are to host memory. */
void run_lyapunov(int n, int steps, float *r, float *start, float *exponent);
void run_add(int n, float *a, float *b, float *c);
float run_sum(int n, float *values);
void wait_for_device(void);

#ifdef __cplusplus
}
#endif

#endif
