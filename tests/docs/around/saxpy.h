/* The names that the manual's fragments of C take for granted. */
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

static const char source[] = "__global__ void saxpy(int n, float a, const float *x, float *y) {"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;"
                             "    if (i < n) y[i] += a * x[i];"
                             "}";
static ww_device *device;
static ww_kernel *kernel;
static ww_array *a, *b, *c;
static ww_argument arguments[4];

static void must(ww_status status)
{
    if (status != WW_OK) {
        fprintf(stderr, "%s\n", ww_last_error());
        exit(EXIT_FAILURE);
    }
}

static void set_up(void)
{
    const float values[] = {1, 2, 3};
    must(ww_device_open(NULL, &device));
    must(ww_kernel_compile(device, source, NULL, NULL, &kernel));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, values, 3, &a));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, values, 3, &b));
    must(ww_array_from_host(device, WW_TYPE_FLOAT32, values, 3, &c));
    arguments[0] = ww_argument_int(3);
    arguments[1] = ww_argument_float(2);
    arguments[2] = ww_argument_array(a);
    arguments[3] = ww_argument_array(b);
}
