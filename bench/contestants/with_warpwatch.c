/* warpwatch from C: maps and reductions. */
#include "runner.h"

// count: all
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

static ww_device *device;

static void must(ww_status status)
{
    if (status != WW_OK) {
        fprintf(stderr, "%s\n", ww_last_error());
        exit(EXIT_FAILURE);
    }
}

// count: lyapunov
static const char orbit[] = "float x = start, sum = 0;"
                            "for (int step = 0; step < steps; step++) {"
                            "    x = r * x * (1 - x);"
                            "    sum += logf(fabsf(r - 2 * r * x));"
                            "}"
                            "exponent = sum / steps;";

void run_lyapunov(int n, int steps, float *r, float *start, float *exponent)
{
    ww_array *arrays[3];
    must(ww_device_open(NULL, &device));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, r, n, &arrays[0]));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, start, n, &arrays[1]));
    must(ww_array_create(device, WW_TYPE_FLOAT32, n, &arrays[2]));
    ww_operand operands[] = {ww_vector("r", arrays[0]), ww_vector("start", arrays[1]),
                             ww_vector("exponent", arrays[2]),
                             ww_scalar("steps", WW_TYPE_INT32, ww_argument_int(steps))};
    ww_vector_options options = {.size = sizeof options, .fast_math = 1};
    while (again())
        must(ww_map(device, orbit, operands, 4, &options, NULL));
    must(ww_array_read(arrays[2], exponent, n));
    for (int i = 0; i < 3; i++)
        ww_array_free(arrays[i]);
    ww_device_close(device);
}

// count: add
void run_add(int n, float *a, float *b, float *c)
{
    ww_array *arrays[3];
    must(ww_device_open(NULL, &device));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, a, n, &arrays[0]));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, b, n, &arrays[1]));
    must(ww_array_create(device, WW_TYPE_FLOAT32, n, &arrays[2]));
    ww_operand operands[] = {ww_vector("a", arrays[0]), ww_vector("b", arrays[1]),
                             ww_vector("c", arrays[2])};
    while (again())
        must(ww_map(device, "c = a + b", operands, 3, NULL, NULL));
    must(ww_array_read(arrays[2], c, n));
    for (int i = 0; i < 3; i++)
        ww_array_free(arrays[i]);
    ww_device_close(device);
}

// count: sum
float run_sum(int n, float *values)
{
    ww_array *x;
    ww_number total = {0};
    must(ww_device_open(NULL, &device));
    must(ww_array_wrap_host(device, WW_TYPE_FLOAT32, n, values, WW_TRANSFER_IN, &x));
    while (again())
        must(ww_reduce(device, WW_REDUCE_SUM, "x", WW_OPERANDS(ww_vector("x", x)), NULL, &total));
    ww_array_free(x);
    ww_device_close(device);
    return (float)ww_number_float(total);
}

// count: none
void wait_for_device(void)
{
    must(ww_device_synchronize(device));
}
