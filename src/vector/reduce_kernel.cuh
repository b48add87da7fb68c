// A reduction in one kernel. Each block reduces a fixed run of tiles, and the last block to finish
// reduces the blocks' results in their order. So the order of operations depends on the length and
// the device alone: not on timing, and not on alignment.
namespace ww_vectors {

constexpr int packs = WW_PACKS;
constexpr int block_threads = WW_BLOCK_THREADS;
constexpr int64_t tile_elements = int64_t(block_threads) * packs * lanes;

// Several, so that operations overlap and a float sum's error grows more slowly.
constexpr int accumulators = WW_ON_HOST || lanes < 4 ? lanes : 4;

template <class T> struct limits {
    enum { is_float = T(0.5) != T(0) && T(0.5) != T(1), is_signed = T(-1) < T(0) };

    static __device__ T highest()
    {
        if constexpr (is_float)
            return T(INFINITY);
        else
            return T(~0ULL >> (64 - 8 * sizeof(T) + is_signed));
    }

    static __device__ T lowest() { return is_signed ? T(-highest() - !is_float) : T(0); }
};

template <class T, bool IsFloat = limits<T>::is_float> struct summed {
    typedef decltype(T() + int64_t()) type;
};
template <class T> struct summed<T, true> {
    typedef T type;
};
template <> struct summed<uint8_t, false> : summed<uint64_t> {};
template <> struct summed<uint16_t, false> : summed<uint64_t> {};
template <> struct summed<uint32_t, false> : summed<uint64_t> {};

// An operation has a state, which for most is the result itself.
template <class T> struct plain {
    typedef T state;
    typedef T result;
    static __device__ T lift(T value, int64_t) { return value; }
    static __device__ T finish(T total) { return total; }
};

template <class Operation> using result_of = typename Operation::result;

template <class Value, class T = typename summed<Value>::type> struct sum : plain<T> {
    static __device__ T identity() { return 0; }
    static __device__ T combine(T left, T right) { return left + right; }
};

template <class T, bool IsLeast> struct extreme : plain<T> {
    static __device__ T identity() { return IsLeast ? limits<T>::highest() : limits<T>::lowest(); }
    static __device__ bool beats(T first, T second)
    {
        return (IsLeast ? first < second : first > second) | ((first != first) & (second == second));
    }
    static __device__ T combine(T left, T right) { return beats(right, left) ? right : left; }
};

template <class T> struct placed {
    int64_t index;
    T value;
};

template <class T, bool IsLeast> struct place_of_extreme {
    typedef extreme<T, IsLeast> order;
    typedef placed<T> state;
    typedef int64_t result;

    static __device__ state identity() { return {limits<int64_t>::highest(), order::identity()}; }
    static __device__ state lift(T value, int64_t index) { return {index, value}; }
    static __device__ int64_t finish(state best) { return best.index; }
    static __device__ state combine(state left, state right)
    {
        bool is_right = order::beats(right.value, left.value) |
                        (!order::beats(left.value, right.value) & (right.index < left.index));
        return {is_right ? right.index : left.index, is_right ? right.value : left.value};
    }
};

template <class T> using least = extreme<T, true>;
template <class T> using greatest = extreme<T, false>;
template <class T> using place_of_least = place_of_extreme<T, true>;
template <class T> using place_of_greatest = place_of_extreme<T, false>;

#if WW_ON_HOST
template <class Operation, class State> __device__ State reduce_block(State own)
{
    return own;
}

__device__ inline bool is_last_block(unsigned *finished_blocks)
{
    __threadfence();
    return atomicInc(finished_blocks, gridDim.x - 1) == gridDim.x - 1;
}

template <class State> __device__ State read_partial(const State *partial)
{
    return *partial;
}
#else
template <class T> __device__ T from_lane_above(T own, int distance)
{
    return T(__shfl_down_sync(~0U, +own, distance));
}

template <class T> __device__ placed<T> from_lane_above(placed<T> own, int distance)
{
    return {from_lane_above(own.index, distance), from_lane_above(own.value, distance)};
}

template <class Operation, class State> __device__ State reduce_warp(State own, int width)
{
#pragma unroll
    for (int distance = 1; distance < width; distance *= 2)
        own = Operation::combine(own, from_lane_above(own, distance));
    return own;
}

// The result is thread 0's.
template <class Operation, class State> __device__ State reduce_block(State own)
{
    constexpr int warps = block_threads / 32;
    __shared__ State of_warps[warps];
    own = reduce_warp<Operation>(own, 32);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    return threadIdx.x < 32 ? reduce_warp<Operation>(of_warps[threadIdx.x % warps], warps) : own;
}

// The counter comes round to 0, ready for the next launch.
__device__ inline bool is_last_block(unsigned *finished_blocks)
{
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    return __syncthreads_or(is_last);
}

// From L2, where the other blocks' writes are.
template <class T> __device__ T read_partial(const T *partial)
{
    return __ldcg(partial);
}

__device__ inline bool read_partial(const bool *partial)
{
    return __ldcg((const uint8_t *)partial);
}

template <class T> __device__ placed<T> read_partial(const placed<T> *partial)
{
    return {read_partial(&partial->index), read_partial(&partial->value)};
}
#endif

template <class Operation> struct totals {
    typename Operation::state states[accumulators];

    __device__ totals()
    {
#pragma unroll
        for (int each = 0; each < accumulators; each++)
            states[each] = Operation::identity();
    }

    __device__ void add(int each, typename Operation::state more)
    {
        states[each] = Operation::combine(states[each], more);
    }

    __device__ typename Operation::state of_block()
    {
#pragma unroll
        for (int width = accumulators / 2; width > 0; width /= 2)
#pragma unroll
            for (int each = 0; each < width; each++)
                add(each, states[each + width]);
        return reduce_block<Operation>(states[0]);
    }
};

// Alignment changes only the loads and stores, so both cases run the same arithmetic.
template <class Operation, class Code, class... Held>
__device__ __forceinline__ void add_tile(totals<Operation> &own, int64_t first, bool is_aligned,
                                         Held... operands)
{
    constexpr int64_t stride = block_threads * lanes;
    if (is_aligned)
        (operands.load_packs(first, stride), ...);
    else
        (operands.load_items(first, stride), ...);
#pragma unroll
    for (int each = 0; each < packs; each++) {
        WW_EACH_LANE
        for (int lane = 0; lane < lanes; lane++) {
            int64_t index = first + each * stride + lane;
            auto value = evaluate<Code>(index, lend<Held>(operands.item(each, lane))...);
            own.add(lane % accumulators, Operation::lift(value, index));
        }
    }
    if (is_aligned)
        (operands.store_packs(first, stride), ...);
    else
        (operands.store_items(first, stride), ...);
}

// `scratch` has a counter, and from its second slot on, each block's result.
struct alignas(16) slot {
    unsigned words[4];
};

template <class Operation> __device__ auto reduce_partials(const slot *partials)
{
    __threadfence();
    totals<Operation> all;
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < gridDim.x; first += block_threads * accumulators)
#pragma unroll
        for (int each = 0; each < accumulators; each++)
            if (unsigned block = first + each * block_threads; block < gridDim.x)
                all.add(each, read_partial((const typename Operation::state *)(partials + block)));
    return all.of_block();
}

template <class Operation, class Code, class... Parameter>
__device__ __forceinline__ void reduce(int64_t count, int64_t block_tiles, bool is_aligned,
                                       void *scratch, typename Operation::result *result,
                                       Parameter... operands)
{
    int64_t first = blockIdx.x * block_tiles * tile_elements;
    int64_t end = min(count, first + block_tiles * tile_elements);
    totals<Operation> own;
#pragma unroll 1
    for (; first + tile_elements <= end; first += tile_elements)
        add_tile<Operation, Code>(own, first + threadIdx.x * lanes, is_aligned,
                                  hold<packs>(operands)...);
    WW_EACH_REMAINING
    for (int64_t index = first + threadIdx.x; index < end; index += block_threads)
        own.add(0, Operation::lift(evaluate_element<Code>(index, hold<1>(operands)...), index));

    typename Operation::state total = own.of_block();
    if (gridDim.x > 1) {
        slot *slots = (slot *)scratch;
        if (threadIdx.x == 0)
            *(typename Operation::state *)(slots + 1 + blockIdx.x) = total;
        if (!is_last_block(slots->words))
            return;
        total = reduce_partials<Operation>(slots + 1);
    }
    if (threadIdx.x == 0)
        *result = Operation::finish(total);
}

} // namespace ww_vectors
