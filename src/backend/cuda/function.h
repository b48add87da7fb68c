/* The entries of the CUDA back end's table that import, load and launch kernels. */
#pragma once

#include "backend/backend.h"

ww_status cuda_import(void *device, byte_span foreign, const char *name, kernel_image *image);

ww_status cuda_load(void *device, byte_span binary, const kernel_signature *signature,
                    void **function, kernel_resources *resources);
void cuda_unload(void *device, void *function);
ww_status cuda_find_variable(void *device, void *function, const char *symbol, void **pointer);
ww_status cuda_launch(void *device, void *function, const launch_request *request);
ww_status cuda_resident_blocks(void *device, void *function, const launch_shape *shape,
                               int *blocks);
ww_status cuda_graph_create(void *device, void *function, const launch_request *request, int count,
                            void **graph);
