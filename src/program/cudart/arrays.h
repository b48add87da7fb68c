/* CUDA's arrays, which hold the texels of textures and surfaces. */
#pragma once

#include "program/cudart/records.h"

/* Its rows lie one after another, with no padding. */
typedef struct texel_array {
    allocation *memory;
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; /* as the program gave it, with 0 for an axis that it lacks */
    unsigned flags;
    size_t texel_bytes;
} texel_array;

/* Refuses a format that no texture has. */
cudaError_t format_texel_bytes(const struct cudaChannelFormatDesc *format, size_t *texel_bytes);

cudaError_t array_find(cudaArray_const_t handle, const texel_array **found);

/* Describes the same copy with pitched pointers in the place of any arrays, and widths in bytes. */
cudaError_t arrays_as_pointers(const struct cudaMemcpy3DParms *wanted,
                               struct cudaMemcpy3DParms *plain);
