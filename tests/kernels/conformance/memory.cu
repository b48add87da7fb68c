// Loads and stores with cache hints, and asynchronous copies.
// warpwatch: --block 64 --grid 2 -n 128 results=zeros@8*128
#include "record.h"
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

__global__ void memory(const int *as, const half *hs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    half h = hs[rank_in_grid()];
    __shared__ int4 staged[64];
    const int *own = as + rank_in_grid();
    const int4 *quad = reinterpret_cast<const int4 *>(as) + rank_in_grid() / 4;
    out << __ldg(own); // a
    out << __ldca(own) / 2 + __ldcg(own) / 2; // 2 * trunc(a / 2).astype(int)
    out << __ldcs(quad).w; // a[i | 3]
    out << __ldcv(quad).x; // a[i & ~3]
    out << float(__ldcs(hs + (rank_in_grid() ^ 1))); // h[i ^ 1]
    __stcs(out.next, a);
    __stwt(out.next, __ldcv(out.next) + 1);
    out << __ldcv(out.next); // a + 1

    __pipeline_memcpy_async(&staged[threadIdx.x], quad, 16, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out << staged[threadIdx.x ^ 4].y; // a[(i ^ 4) & ~3 | 1]
    out << staged[threadIdx.x ^ 4].z; // 0
}
