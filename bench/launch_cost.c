/* The cost of a checked launch beside a bare cuLaunchKernel of the same cubin, which it writes to
 * the path in its argument. Prints both, in nanoseconds, for each round. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

enum { ROUNDS = 101, LAUNCHES = 500 };

static const char source[] =
    "extern \"C\" __global__ void idle(const float *a, float *b, float scale, int n) {}";

static void must(int status)
{
    if (status != 0) {
        fprintf(stderr, "error %d: %s\n", status, ww_last_error());
        exit(EXIT_FAILURE);
    }
}

static double time_checked(ww_kernel *kernel, ww_array *array)
{
    int64_t start_ns = ww_host_time_ns();
    for (int i = 0; i < LAUNCHES; i++) {
        ww_launch_options options = {.size = sizeof options, .threads = 256};
        ww_argument arguments[] = {ww_argument_array(array), ww_argument_array(array),
                                   ww_argument_float(2), ww_argument_int(i)};
        must(ww_kernel_launch(kernel, &options, arguments, 4));
    }
    return (double)(ww_host_time_ns() - start_ns) / LAUNCHES;
}

static double time_bare(CUfunction function, void *pointer)
{
    int64_t start_ns = ww_host_time_ns();
    for (int i = 0; i < LAUNCHES; i++) {
        float scale = 2;
        void *arguments[] = {&pointer, &pointer, &scale, &i};
        must(cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));
    }
    return (double)(ww_host_time_ns() - start_ns) / LAUNCHES;
}

int main(int argument_count, char **arguments)
{
    ww_device *device;
    ww_kernel *kernel;
    ww_array *array;
    int64_t architecture;
    CUdevice gpu;
    CUcontext context;
    CUmodule module;
    CUfunction function;
    must(argument_count != 2);
    must(ww_device_open("cuda", &device));
    must(ww_device_property(device, WW_PROPERTY_ARCHITECTURE, &architecture));
    must(ww_kernel_export(source, NULL, NULL, (int)architecture, arguments[1]));
    must(ww_kernel_compile(device, source, NULL, NULL, &kernel));
    must(ww_array_create(device, WW_TYPE_FLOAT32, 256, &array));
    must(cuDeviceGet(&gpu, 0));
    must(cuDevicePrimaryCtxRetain(&context, gpu));
    must(cuCtxSetCurrent(context));
    must(cuModuleLoad(&module, arguments[1]));
    must(cuModuleGetFunction(&function, module, "idle"));
    for (int round = 0; round < ROUNDS; round++) {
        double checked_ns = time_checked(kernel, array);
        must(ww_device_synchronize(device));
        double bare_ns = time_bare(function, ww_array_pointer(array));
        must(ww_device_synchronize(device));
        printf("%f %f\n", checked_ns, bare_ns);
    }
    ww_array_free(array);
    ww_kernel_free(kernel);
    ww_device_close(device);
    return EXIT_SUCCESS;
}
