/* Compiles a kernel, runs it on the GPU or else the CPU, and reads the result back.
 * Build it with: cc saxpy.c $(pkg-config --cflags --libs warpwatch) */
#include <stdio.h>
#include <warpwatch/warpwatch.h>

static const char source[] = "__global__ void saxpy(int n, float a, const float *x, float *y) {"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;"
                             "    if (i < n) y[i] += a * x[i];"
                             "}";

int main(void)
{
    float x[] = {1, 2, 3, 4};
    float y[] = {10, 20, 30, 40};
    ww_device *device = NULL;
    ww_kernel *kernel = NULL;
    ww_array *device_x = NULL;
    ww_array *device_y = NULL;
    ww_launch_options launch = {.size = sizeof launch}; /* enough threads for n */

    /* WW_OK is 0, so the first failure ends the chain. */
    int failed = ww_device_open(NULL, &device) ||
                 ww_kernel_compile(device, source, "saxpy", NULL, &kernel) ||
                 ww_array_create(device, WW_TYPE_FLOAT32, 4, &device_x) ||
                 ww_array_create(device, WW_TYPE_FLOAT32, 4, &device_y) ||
                 ww_array_write(device_x, x, 4) || ww_array_write(device_y, y, 4);
    ww_argument arguments[] = {ww_argument_int(4), ww_argument_float(0.5),
                               ww_argument_array(device_x), ww_argument_array(device_y)};
    if (failed || ww_kernel_launch(kernel, &launch, arguments, 4) || ww_array_read(device_y, y, 4))
        return fprintf(stderr, "error: %s\n", ww_last_error()) != 0;
    printf("%s: %g %g %g %g\n", ww_device_name(device), y[0], y[1], y[2], y[3]);

    ww_array_free(device_x);
    ww_array_free(device_y);
    ww_kernel_free(kernel);
    ww_device_close(device);
    return 0;
}
