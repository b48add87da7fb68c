// Atomics of each type and scope, in an order that cannot matter.
// warpwatch: --block 96 --grid 3 -n 288 results=zeros@9*288
#include "record.h"
#include <cuda_fp16.h>
#include <cuda_bf16.h>

__global__ void atomics(const int *as, const long long *ws, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    long long w = ws[rank_in_grid()];
    __shared__ int sum, bits, winners, owner;
    __shared__ unsigned wrapped;
    __shared__ long long lowest;
    __shared__ double total;
    __shared__ half halves[2];
    __shared__ half2 pair;
    __shared__ nv_bfloat162 short_pair;
    if (threadIdx.x == 0) {
        sum = bits = winners = owner = wrapped = lowest = total = 0;
        halves[0] = halves[1] = __float2half(0);
        pair = __float2half2_rn(0);
        short_pair = __float2bfloat162_rn(0);
    }
    __syncthreads();
    atomicAdd_block(&sum, a);
    atomicXor(&bits, a);
    atomicInc_block(&wrapped, 6);
    atomicMin(&lowest, w);
    atomicAdd(&total, double(a));
    atomicAdd(&winners, atomicCAS_block(&owner, 0, threadIdx.x + 1) == 0);
    atomicAdd(&halves[a & 1], __float2half(0.5f));
    atomicAdd(&pair, __floats2half2_rn(1, a & 7));
    atomicAdd(&short_pair, __floats2bfloat162_rn(a & 1, 1));
    __syncthreads();
    out << sum; // signed(block_fold(add, a))
    out << bits; // block_fold(bitwise_xor, a)
    out << wrapped; // 96 % 7
    out << lowest; // minimum(block_fold(minimum, w), 0)
    out << total; // f64(block_fold(add, a))
    out << winners; // 1
    out << float(halves[1]); // block_fold(add, a & 1) / 2
    out << __high2float(pair); // f64(block_fold(add, a & 7))
    out << __low2float(short_pair); // f64(block_fold(add, a & 1))
}
