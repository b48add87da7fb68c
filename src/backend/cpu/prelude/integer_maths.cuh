// The integer intrinsics.

// clang-format off
static inline int __popc(unsigned x) { return __builtin_popcount(x); }
static inline int __popcll(uint64_t x) { return __builtin_popcountll(x); }
static inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
static inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
static inline int __ffs(int x) { return __builtin_ffs(x); }
static inline int __ffsll(long long x) { return __builtin_ffsll(x); }
static inline int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
static inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
static inline int __mulhi(int x, int y) { return int((long long)x * y >> 32); }
static inline unsigned __umulhi(unsigned x, unsigned y) { return unsigned(1ULL * x * y >> 32); }
static inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
static inline uint64_t __umul64hi(uint64_t x, uint64_t y) { return (unsigned __int128)x * y >> 64; }
static inline int __hadd(int x, int y) { return (long(x) + y) >> 1; }
static inline int __rhadd(int x, int y) { return (long(x) + y + 1) >> 1; }
static inline unsigned __uhadd(unsigned x, unsigned y) { return (long(x) + y) >> 1; }
static inline unsigned __urhadd(unsigned x, unsigned y) { return (long(x) + y + 1) >> 1; }
static inline unsigned __sad(int x, int y, unsigned z) { return abs(long(x) - y) + z; }
static inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return abs(long(x) - y) + z; }
// clang-format on

static inline uint64_t __brevll(uint64_t x)
{
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed |= (x >> bit & 1) << (63 - bit);
    return reversed;
}

static inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }

static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    uint64_t bytes = uint64_t(high) << 32 | low;
    unsigned result = 0;
    for (int place = 0; place < 4; place++)
        result |= (bytes >> 8 * (selector >> 4 * place & 7) & 0xff) << 8 * place;
    return result;
}

static inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift)
{
    return (uint64_t(high) << 32 | low) << min(shift, 32u) >> 32;
}

static inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift)
{
    return (uint64_t(high) << 32 | low) >> min(shift, 32u);
}

static inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return __funnelshift_lc(low, high, shift % 32);
}

static inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return __funnelshift_rc(low, high, shift % 32);
}

// The place of the `offset`th set bit, counting up or down from `base`.
static inline unsigned __fns(unsigned mask, unsigned base, int offset)
{
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : ~0u;
    int step = offset > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step)
        if (mask >> place & 1 && (offset -= step) == 0)
            return place;
    return ~0u;
}
