/* The naive Lyapunov kernel as plain C with OpenMP. Prints the best of three times, in ns. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

static void sweep(int count, int steps, float *x, const float *r, float *sum)
{
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        for (int step = 0; step < steps; step++) {
            sum[i] += logf(fabsf(r[i] - 2 * r[i] * x[i]));
            x[i] = (float)(r[i] * x[i] * (1.0 - x[i]));
        }
        sum[i] /= (float)steps;
    }
}

int main(int argument_count, char **arguments)
{
    int count = argument_count == 3 ? (int)strtol(arguments[1], NULL, 10) : 0;
    float *x = count > 1 ? calloc(3 * (size_t)count, sizeof *x) : NULL;
    if (!x)
        return 2;
    float *r = x + count;
    float *sum = r + count;
    double best_ns = INFINITY;
    for (int try = 0; try < 3; try++) {
        for (int i = 0; i < count; i++) {
            x[i] = 0.1F + 0.8F * (float)(i % 997) / 997;
            r[i] = 2.5F + 1.5F * (float)i / (float)(count - 1);
        }
        int64_t start_ns = ww_host_time_ns();
        sweep(count, (int)strtol(arguments[2], NULL, 10), x, r, sum);
        best_ns = fmin(best_ns, (double)(ww_host_time_ns() - start_ns));
    }
    int has_result = sum[0] < 0;
    printf("%.0f\n", best_ns);
    free(x);
    return !has_result;
}
