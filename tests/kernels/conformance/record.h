// How a conformance kernel reports. Each `out << VALUE;` fills one row of `results`, with a column
// for each thread. The comment after it is the expected row, in NumPy (see conformance_model.py).
#pragma once

__device__ inline unsigned rank_in_block()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline unsigned rank_in_grid()
{
    return (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y * blockDim.z +
           rank_in_block();
}

// Integers are stored as they are, and floating-point values as the bits of a double.
struct recorder {
    long long *next;

    __device__ recorder(long long *results) : next(results + rank_in_grid())
    {
    }
    template <class Integer> __device__ void operator<<(Integer value)
    {
        *next = value;
        next += gridDim.x * gridDim.y * blockDim.x * blockDim.y * blockDim.z;
    }
    __device__ void operator<<(double value)
    {
        *this << __double_as_longlong(value);
    }
    __device__ void operator<<(float value)
    {
        *this << double(value);
    }
};
