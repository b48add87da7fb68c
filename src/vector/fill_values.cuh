// The elements of fills. Products are rounded before they are added, so that every device, and
// NumPy, gives the same bits.
__device__ inline double ww_step(double start, double step, double steps)
{
    return __dadd_rn(start, __dmul_rn(step, steps));
}

// As in base/random.h.
__device__ inline uint64_t ww_random_bits(uint64_t seed, uint64_t position)
{
    uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31);
}

__device__ inline double ww_random_fraction(uint64_t seed, uint64_t position)
{
    return double(int64_t(ww_random_bits(seed, position) >> 11)) * 0x1p-53;
}

// A span of 0 stands for 2^64.
__device__ inline uint64_t ww_random_below(uint64_t seed, uint64_t position, uint64_t span)
{
    uint64_t bits = ww_random_bits(seed, position);
    return span == 0 ? bits : bits % span;
}

__device__ inline double ww_random_normal(uint64_t seed, uint64_t position)
{
    double radius = sqrt(-2 * log(1 - ww_random_fraction(seed, 2 * position)));
    return radius * cospi(2 * ww_random_fraction(seed, 2 * position + 1));
}
