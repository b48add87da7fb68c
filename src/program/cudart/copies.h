/* Copies and fills of memory, as operations. */
#pragma once

#include "program/cudart/records.h"

/* The ranges need only their addresses and shapes, and have one width, height and depth. */
cudaError_t copy_prepare(memory_range target, memory_range source, enum cudaMemcpyKind kind,
                         operation *copy);

/* Submits a prepared copy, and waits where CUDA's function would. */
cudaError_t copy_submit(operation *copy, cudaStream_t handle, bool is_async);

/* Both of those. */
cudaError_t copy_ranges(memory_range target, memory_range source, enum cudaMemcpyKind kind,
                        cudaStream_t handle, bool is_async);

cudaError_t copy_prepare_3d(const struct cudaMemcpy3DParms *wanted, operation *copy);

/* A box of pitched memory, whose `corner.x` and `extent.width` are in bytes. */
cudaError_t range_of_box(struct cudaPitchedPtr memory, struct cudaPos corner,
                         struct cudaExtent extent, memory_range *range);

/* Each element, of 1, 2 or 4 bytes, gets the low bytes of `value`. */
cudaError_t fill_prepare(memory_range target, const uint32_t *value, size_t element_bytes,
                         operation *fill);
