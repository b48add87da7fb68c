/* Launching kernels. */
#ifndef WARPWATCH_LAUNCH_H
#define WARPWATCH_LAUNCH_H

#include <warpwatch/array.h>
#include <warpwatch/kernel.h>

/* The default `threads`: the value of the integer parameter called n, N, size, count or len, or
 * else the length of the longest array that grows with the threads. If that is zero, nothing runs.
 * A launch is refused if it has neither, or if those threads may leave work undone, as in an array
 * of n*n elements. To tell, a few blocks run on the CPU in a forked process, once for each size. */
#define WW_THREADS_AUTO 0

/* Set `size` to sizeof(ww_launch_options). Zero means default. */
typedef struct ww_launch_options {
    size_t size;
    uint32_t grid[3];    /* default: enough blocks for `threads`, and 1 in y and z */
    uint32_t block[3];   /* default: 256 x 1 x 1, or the __launch_bounds__ if those are less */
    size_t threads;      /* used when `grid` is all zero; default: WW_THREADS_AUTO */
    size_t shared_bytes; /* dynamic shared memory; amounts above 48 KiB opt in by themselves */
    ww_stream *stream;
} ww_launch_options;

/* One argument of a launch. Make it with a ww_argument_ function: the fields are private. */
typedef struct ww_argument {
    uint64_t opaque[2];
} ww_argument;

/* For a pointer to the array's type, or to vectors of it such as float4. */
WW_API ww_argument ww_argument_array(const ww_array *array);

/* For any pointer parameter. The address is not checked. */
WW_API ww_argument ww_argument_pointer(const void *device_pointer);

/* For an integer or floating-point parameter that can hold the value. */
WW_API ww_argument ww_argument_int(int64_t value);
WW_API ww_argument ww_argument_uint(uint64_t value);

/* For a floating-point parameter, rounded to its precision. */
WW_API ww_argument ww_argument_float(double value);

/* For a struct or any other value of this size, but not for a pointer. The launch copies the bytes.
 */
WW_API ww_argument ww_argument_bytes(const void *data, size_t size_bytes);

/* Checks the arguments against the kernel's signature and the shape against the device's limits,
 * then queues the launch. On the CPU it runs in this process, which a faulting kernel ends, unless
 * it was given a host array. A launch that overruns a host array fails with WW_ERROR_FAULT, and
 * copies nothing back. */
WW_API ww_status ww_kernel_launch(ww_kernel *kernel, const ww_launch_options *options,
                                  const ww_argument *arguments, size_t argument_count);

#endif
