// Warp operations: shuffles, votes, matches and reductions. Each is made of ww::exchange.
namespace ww {

static inline unsigned lane() { return thread_rank() % 32; }

// What a shuffle reads from a lane that takes no part is undefined, and often unused. This is NaN
// in every floating-point format and a huge integer, so that a result that does use it stands out.
constexpr uint64_t absent_value = 0x7ff97ff97ff97ff9;

template <class T> static inline warp_values share(unsigned mask, T value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return exchange(mask, bits);
}

template <class T> static inline T read_lane(unsigned mask, T value, unsigned source)
{
    uint64_t words[(sizeof value + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (uint64_t &word : words) {
        warp_values all = exchange(mask, word);
        #ifdef WW_CHECKED
        if ((mask & ~all.lanes) >> source & 1)
            note_exited_lane(source);
#endif
        word = all.lanes >> source & 1 ? all.values[source] : absent_value;
    }
    __builtin_memcpy(&value, words, sizeof value);
    return value;
}

// The source lanes of the four shuffles. As in the hardware, an operand has five bits, and a lane
// whose source lies outside its segment of `width` lanes reads itself.
static inline unsigned lane_at(unsigned index, unsigned width)
{
    return (lane() & ~(width - 1)) | (index & (width - 1) & 31);
}

static inline unsigned lane_below(unsigned delta, unsigned width)
{
    return (lane() & (width - 1)) >= delta % 32 ? lane() - delta % 32 : lane();
}

static inline unsigned unless_past_segment(unsigned source, unsigned width)
{
    return source <= ((lane() | (width - 1)) & 31) ? source : lane();
}

static inline unsigned lane_above(unsigned delta, unsigned width)
{
    return unless_past_segment(lane() + delta % 32, width);
}

static inline unsigned lane_across(unsigned flipped, unsigned width)
{
    return unless_past_segment(lane() ^ flipped % 32, width);
}

static inline unsigned lanes_holding(warp_values all, uint64_t bits)
{
    unsigned found = 0;
    for (unsigned other = 0; other < 32; other++)
        found |= unsigned(all.values[other] == bits) << other;
    return found & all.lanes;
}

template <class T> static inline unsigned match_any(unsigned mask, T value)
{
    warp_values all = share(mask, value);
    return lanes_holding(all, all.values[lane()]);
}

template <class T> static inline unsigned match_all(unsigned mask, T value, int *is_uniform)
{
    warp_values all = share(mask, value);
    *is_uniform = lanes_holding(all, all.values[lane()]) == all.lanes;
    return *is_uniform ? all.lanes : 0;
}

template <class T, class Operation>
static inline T reduce_lanes(unsigned mask, T value, Operation operation)
{
    warp_values all = share(mask, value);
    for (unsigned others = all.lanes & ~(1u << lane()); others; others &= others - 1)
        value = operation(value, T(all.values[__builtin_ctz(others)]));
    return value;
}

} // namespace ww

static inline void __syncwarp(unsigned mask = ~0u) { ww::exchange(mask, 0); }
static inline unsigned __activemask(int site = __builtin_LINE()) { return ww::converge(site); }

static inline unsigned __ballot_sync(unsigned mask, int predicate)
{
    return ww::lanes_holding(ww::exchange(mask, predicate != 0), 1);
}

static inline int __any_sync(unsigned mask, int predicate)
{
    return __ballot_sync(mask, predicate) != 0;
}

static inline int __all_sync(unsigned mask, int predicate) { return !__any_sync(mask, !predicate); }

static inline int __uni_sync(unsigned mask, int predicate)
{
    int is_uniform;
    ww::match_all(mask, predicate != 0, &is_uniform);
    return is_uniform;
}

// Overloads and no templates, so that small integers are promoted as they are on a GPU.
#define WW_SHUFFLE(name, T, source)                                                                \
    static inline T name(unsigned mask, T value, unsigned operand, int width = warpSize)           \
    {                                                                                              \
        return ww::read_lane(mask, value, ww::source(operand, width));                             \
    }
#define WW_SHUFFLES(T)                                                                             \
    WW_SHUFFLE(__shfl_sync, T, lane_at)                                                            \
    WW_SHUFFLE(__shfl_up_sync, T, lane_below)                                                      \
    WW_SHUFFLE(__shfl_down_sync, T, lane_above)                                                    \
    WW_SHUFFLE(__shfl_xor_sync, T, lane_across)
#define WW_WARP_FUNCTIONS(T)                                                                       \
    WW_SHUFFLES(T)                                                                                 \
    static inline unsigned __match_any_sync(unsigned mask, T value)                                \
    {                                                                                              \
        return ww::match_any(mask, value);                                                         \
    }                                                                                              \
    static inline unsigned __match_all_sync(unsigned mask, T value, int *is_uniform)               \
    {                                                                                              \
        return ww::match_all(mask, value, is_uniform);                                             \
    }
WW_WARP_FUNCTIONS(int)
WW_WARP_FUNCTIONS(unsigned)
WW_WARP_FUNCTIONS(long)
WW_WARP_FUNCTIONS(unsigned long)
WW_WARP_FUNCTIONS(long long)
WW_WARP_FUNCTIONS(unsigned long long)
WW_WARP_FUNCTIONS(float)
WW_WARP_FUNCTIONS(double)

#define WW_WARP_REDUCTION(name, T, result)                                                         \
    static inline T __reduce_##name##_sync(unsigned mask, T value)                                 \
    {                                                                                              \
        return ww::reduce_lanes(mask, value, [](T a, T b) { return result; });                     \
    }
WW_WARP_REDUCTION(add, int, a + b)
WW_WARP_REDUCTION(min, int, min(a, b))
WW_WARP_REDUCTION(max, int, max(a, b))
WW_WARP_REDUCTION(add, unsigned, a + b)
WW_WARP_REDUCTION(min, unsigned, min(a, b))
WW_WARP_REDUCTION(max, unsigned, max(a, b))
WW_WARP_REDUCTION(and, unsigned, (a & b))
WW_WARP_REDUCTION(or, unsigned, a | b)
WW_WARP_REDUCTION(xor, unsigned, a ^ b)
