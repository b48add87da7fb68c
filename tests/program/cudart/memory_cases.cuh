// Each kind of memory, and copies between them.
__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int total = 7;

__global__ void scale_counters()
{
    counters[threadIdx.x] *= factor;
    atomicAdd(&total, counters[threadIdx.x]);
}

CASE(copies_go_both_ways_and_within_the_device)
{
    int host[3] = {1, 2, 3}, *a, *b;
    OK(cudaMalloc(&a, sizeof host));
    OK(cudaMalloc(&b, sizeof host));
    OK(cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice));
    append<<<1, 3>>>(a, 5);
    OK(cudaMemcpy(b, a, sizeof host, cudaMemcpyDefault));
    OK(cudaMemset(b + 1, 0xff, sizeof(int)));
    OK(cudaMemcpy(host, b, sizeof host, cudaMemcpyDeviceToHost));
    EXPECT(host[0] == 15 && host[1] == -1 && host[2] == 35);
}

CASE(pitched_copies_keep_rows_and_slices_apart)
{
    char host[2][3][5], back[2][2][2];
    for (int i = 0; i < 30; i++) host[i / 15][i / 5 % 3][i % 5] = char(i);
    cudaPitchedPtr device;
    OK(cudaMalloc3D(&device, make_cudaExtent(5, 3, 2)));
    EXPECT(device.pitch == 512);
    OK(cudaMemcpy2D(device.ptr, device.pitch, host, 5, 5, 6, cudaMemcpyHostToDevice));
    OK(cudaMemset2D((char *)device.ptr + 4, device.pitch, 99, 1, 2));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = device;
    copy.srcPos = make_cudaPos(3, 1, 0);
    copy.dstPtr = make_cudaPitchedPtr(back, 2, 2, 2);
    copy.extent = make_cudaExtent(2, 2, 2);
    copy.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&copy));
    const char wanted[] = {8, 99, 13, 14, 23, 24, 28, 29};
    EXPECT(memcmp(back, wanted, sizeof back) == 0);
    GIVES(cudaErrorInvalidPitchValue, cudaMemcpy2D(device.ptr, 4, host, 5, 5, 2, cudaMemcpyHostToDevice));
}

CASE(variables_are_reached_by_symbol_and_start_again_after_a_reset)
{
    int three = 3, got[4], *address;
    OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    scale_counters<<<1, 4>>>();
    OK(cudaGetSymbolAddress((void **)&address, counters));
    append<<<1, 1>>>(address + 1, 1);
    OK(cudaMemcpyFromSymbol(got, counters, sizeof got));
    EXPECT(got[0] == 3 && got[1] == 61 && got[3] == 12 && total == 37);
    GIVES(cudaErrorInvalidValue, cudaMemcpyFromSymbol(got, counters, sizeof got, 4));
    GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("factor", &three, sizeof three));
    OK(cudaDeviceReset());
    total = 0;
    OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
    scale_counters<<<1, 4>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(total == 30);
}

CASE(kernels_reach_managed_and_registered_memory)
{
    int *managed, own[2] = {1, 2}, *mapped;
    OK(cudaMallocManaged(&managed, sizeof(int)));
    *managed = 4;
    OK(cudaMemPrefetchAsync(managed, sizeof(int), 0));
    OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own + 1, 4, 0));
    OK(cudaHostGetDevicePointer(&mapped, own, 0));
    append<<<1, 1>>>(managed, 2);
    append<<<1, 2>>>(mapped, 3);
    append<<<1, 1>>>(own + 1, 4);
    OK(cudaDeviceSynchronize());
    EXPECT(*managed == 42 && own[0] == 13 && own[1] == 234);
    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, managed));
    EXPECT(attributes.type == cudaMemoryTypeManaged);
    OK(cudaHostUnregister(own));
    OK(cudaPointerGetAttributes(&attributes, own));
    EXPECT(attributes.type == cudaMemoryTypeUnregistered);
}

CASE(a_pageable_source_may_change_once_the_call_returns)
{
    int value = 6, *x;
    cudaStream_t stream = new_stream();
    OK(cudaMallocAsync(&x, sizeof value, stream));
    OK(cudaMemcpyAsync(x, &value, sizeof value, cudaMemcpyHostToDevice, stream));
    value = 0;
    append<<<1, 1, 0, stream>>>(x, 1);
    OK(cudaMemcpyAsync(&value, x, sizeof value, cudaMemcpyDeviceToHost, stream));
    EXPECT(value == 61);
    OK(cudaFreeAsync(x, stream));
    GIVES(cudaErrorInvalidValue, cudaFree(x));
}

CASE(more_allocations_may_live_than_a_process_may_have_mappings)
{
    static int *all[40000];
    for (int *&each : all) OK(cudaMalloc(&each, sizeof(int)));
    int got = 0;
    OK(cudaMemset(all[39999], 0, sizeof got));
    append<<<1, 1>>>(all[39999], 8);
    OK(cudaMemcpy(&got, all[39999], sizeof got, cudaMemcpyDeviceToHost));
    EXPECT(got == 8);
}

CASE(addresses_last_for_any_number_of_allocations)
{
    size_t free_bytes, total_bytes;
    OK(cudaMemGetInfo(&free_bytes, &total_bytes));
    int *kept = pinned_zero();
    for (size_t used = 0; used < size_t(1) << 45; used += free_bytes) {
        void *large;
        OK(cudaMalloc(&large, free_bytes));
        OK(cudaFree(large));
    }
    append<<<1, 1>>>(kept, 3);
    OK(cudaDeviceSynchronize());
    EXPECT(*kept == 3);
}

CASE(crashes_on_touching_device_memory)
{
    volatile int *x;
    OK(cudaMalloc(&x, sizeof(int)));
    *x = 1;
}
