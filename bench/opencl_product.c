/* Runs a 512 x 512 matrix product on the first OpenCL CPU device. Prints the median time, in ns. */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

enum { SIDE = 512, TILE = 16, SAMPLES = 9 };

static void check(cl_int result, const char *what)
{
    if (result == CL_SUCCESS)
        return;
    fprintf(stderr, "cannot %s: OpenCL error %d\n", what, result);
    exit(1);
}

static int compare_times(const void *first, const void *second)
{
    int64_t difference = *(const int64_t *)first - *(const int64_t *)second;
    return (difference > 0) - (difference < 0);
}

static cl_kernel build(cl_context context, const char *path)
{
    static char source[1 << 16];
    FILE *file = fopen(path, "r");
    check(!file || fread(source, 1, sizeof source - 1, file) == 0, "read the kernel");
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "build the kernel");
    return clCreateKernel(program, "multiply", NULL);
}

int main(int argument_count, char **arguments)
{
    static float matrix[SIDE * SIDE];
    cl_platform_id platform;
    cl_device_id device;
    check(argument_count != 2, "run without the kernel's file");
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find the CPU");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_kernel kernel = build(context, arguments[1]);

    for (int i = 0; i < SIDE * SIDE; i++)
        matrix[i] = 1;
    cl_mem array = NULL;
    for (cl_uint i = 0; i < 3; i++) {
        array = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof matrix, matrix, NULL);
        check(clSetKernelArg(kernel, i, sizeof array, &array), "set an array");
    }
    check(clSetKernelArg(kernel, 3, sizeof(int), &(int){SIDE}), "set the size");

    int64_t times_ns[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        int64_t start_ns = ww_host_time_ns();
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE},
                                     (size_t[]){TILE, TILE}, 0, NULL, NULL),
              "launch");
        check(clFinish(queue), "finish");
        times_ns[i] = ww_host_time_ns() - start_ns;
    }
    check(clEnqueueReadBuffer(queue, array, CL_TRUE, 0, sizeof matrix, matrix, 0, NULL, NULL),
          "read");
    qsort(times_ns, SAMPLES, sizeof *times_ns, compare_times);
    printf("%lld\n", (long long)times_ns[SAMPLES / 2]);
    return matrix[SIDE * SIDE - 1] != SIDE;
}
