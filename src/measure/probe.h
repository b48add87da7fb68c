/* Compiling and launching the kernels of probes.cuh. */
#pragma once

#include "runtime/kernel.h"

/* Threads that each move one uint4. */
enum { PROBE_THREAD_BYTES = 16, PROBE_BLOCK_BYTES = PROBE_THREAD_BYTES * DEFAULT_BLOCK_THREADS };

/* `name` is without ww_probe_. The caller frees *kernel. */
ww_status probe_load(ww_device *device, const char *name, ww_kernel **kernel);

/* One thread alone, or else blocks of the default size. */
ww_status probe_launch(ww_kernel *kernel, size_t threads, ww_stream *stream,
                       const ww_argument *arguments, size_t argument_count);

/* A buffer of whole probe blocks, written by the probe `writer`. The caller frees *buffer. */
ww_status probe_create_buffer(ww_device *device, size_t size_bytes, const char *writer,
                              ww_array **buffer);
