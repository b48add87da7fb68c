// The kernels that warpwatch measures with.

__global__ void ww_probe_empty() {}

// Reads a buffer larger than the last-level cache. Writing it would leave dirty lines, which the
// timed kernel would pay to evict. The buffer is all ones, so the store never happens.
__global__ void ww_probe_flush(uint4 *buffer)
{
    uint4 value = buffer[(size_t)blockIdx.x * blockDim.x + threadIdx.x];
    if ((value.x & value.y & value.z & value.w) == 0)
        buffer->x = 0;
}

__global__ void ww_probe_fill(uint4 *buffer)
{
    buffer[(size_t)blockIdx.x * blockDim.x + threadIdx.x] = make_uint4(~0u, ~0u, ~0u, ~0u);
}

// Varied bits, since zeros can move faster than real data.
__global__ void ww_probe_scramble(uint4 *buffer)
{
    size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bits = (unsigned)index * 2654435761u;
    buffer[index] = make_uint4(bits, bits * 40503u, ~bits * 69069u, bits ^ (bits >> 13));
}

__global__ void ww_probe_copy(uint4 *__restrict__ target, const uint4 *__restrict__ source)
{
    size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    target[index] = source[index];
}

// Enough independent multiply-adds to fill a GPU's pipelines or a CPU's vector units.
template <class T, int CHAINS>
__global__ void ww_probe_arithmetic(T *result, T factor, T offset, int rounds)
{
    T values[CHAINS];
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        values[chain] = T(threadIdx.x + chain);
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int chain = 0; chain < CHAINS; chain++)
            values[chain] = values[chain] * factor + offset;
    }
    T total = 0;
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        total += values[chain];
    if (total < 0)
        *result = total;
}

__device__ inline unsigned long long ww_nanoseconds()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Holds the stream until the host has queued what follows, so that no host time is measured. It
// gives up by itself, since the host may be waiting for it.
__global__ void ww_probe_gate(volatile unsigned *is_open, volatile unsigned *timed_out,
                              unsigned long long patience_ns)
{
    unsigned long long start = ww_nanoseconds();
    while (!*is_open) {
        if (ww_nanoseconds() - start > patience_ns) {
            *timed_out = 1;
            return;
        }
    }
}

// Counts cycles between two ticks of the global timer, which may be a microsecond apart.
__global__ void ww_probe_clock(double *megahertz, unsigned long long span_ns)
{
    unsigned long long before = ww_nanoseconds(), start, now;
    while ((start = ww_nanoseconds()) == before) {}
    long long first_cycle = clock64();
    while ((now = ww_nanoseconds()) - start < span_ns) {}
    *megahertz = 1000.0 * double(clock64() - first_cycle) / double(now - start);
}
