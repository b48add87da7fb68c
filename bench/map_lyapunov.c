/* The work of openmp_lyapunov.c as one map on the CPU. Prints the best of three times, in ns. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

enum { CHECK_STRIDE = 101 };

static void must(int status)
{
    if (status != 0) {
        fprintf(stderr, "error %d: %s\n", status, ww_last_error());
        exit(EXIT_FAILURE);
    }
}

/* A float64 sum over the same orbit. */
static double exact_exponent(float r, float x, int steps)
{
    double sum = 0;
    for (int step = 0; step < steps; step++) {
        sum += log(fabs(r - 2.0 * r * x));
        x = (float)(r * x * (1.0 - x));
    }
    return sum / steps;
}

static double best_time_ns(ww_device *device, const char *body, ww_array *const arrays[3],
                           int steps)
{
    double best_ns = INFINITY;
    /* The first try compiles. */
    for (int try = 0; try < 4; try++) {
        int64_t start_ns = ww_host_time_ns();
        must(ww_map(device, body,
                    WW_OPERANDS(ww_vector("start", arrays[0]), ww_vector("r", arrays[1]),
                                ww_vector("exponent", arrays[2]),
                                ww_scalar("steps", WW_TYPE_INT32, ww_argument_int(steps))),
                    NULL, NULL));
        must(ww_device_synchronize(device));
        best_ns = fmin(best_ns, (double)(ww_host_time_ns() - start_ns));
    }
    return best_ns;
}

/* The arguments are the count, the steps and the map's body. */
int main(int argument_count, char **arguments)
{
    int count = argument_count == 4 ? (int)strtol(arguments[1], NULL, 10) : 0;
    float *x = count > 1 ? calloc(3 * (size_t)count, sizeof *x) : NULL;
    if (!x)
        return 2;
    int steps = (int)strtol(arguments[2], NULL, 10);
    float *r = x + count;
    float *exponents = r + count;
    for (int i = 0; i < count; i++) {
        x[i] = 0.1F + 0.8F * (float)(i % 997) / 997;
        r[i] = 2.5F + 1.5F * (float)i / (float)(count - 1);
    }
    ww_device *device;
    ww_array *arrays[3];
    must(ww_device_open("cpu", &device));
    for (size_t i = 0; i < 3; i++)
        must(ww_array_from_host(device, WW_TYPE_FLOAT32, x + i * count, count, &arrays[i]));
    printf("%.0f\n", best_time_ns(device, arguments[3], arrays, steps));
    must(ww_array_read(arrays[2], exponents, count));

    int wrong_count = 0;
    for (int i = 0; i < count; i += CHECK_STRIDE) {
        double exact = exact_exponent(r[i], x[i], steps);
        wrong_count += exponents[i] != exact && !(fabs(exponents[i] - exact) <= 1e-3);
    }
    if (wrong_count)
        fprintf(stderr, "%d of the exponents that were checked are wrong\n", wrong_count);
    for (size_t i = 0; i < 3; i++)
        ww_array_free(arrays[i]);
    ww_device_close(device);
    free(x);
    return wrong_count != 0;
}
