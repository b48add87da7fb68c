// How a block on a GPU learns the total of all tiles before its own.
//
// The tiles' totals are the leaves of a tree with 32 children to a node, and the last tile under a
// node publishes its total. What precedes a tile is then at most 31 nodes of each level, as the
// digits of its number in base 32 say. Unlike the usual look-back, which takes whatever is ready,
// this groups the operations in one way only. No chain of waits is longer than the tree is deep.
//
// Each word of a node has 32 bits of data and a mark, and is written at once. So it needs no fence.
// The scratch memory is zeroed before each launch.
#if !WW_ON_HOST
namespace ww_vectors
{

constexpr int digit_bits = 5;
constexpr int tree_levels = 7; // for any grid
constexpr uint64_t written_mark = 1ULL << 32;
constexpr unsigned poll_pause_ns = 100;

// As in scan.c. Each node has a cache line to itself, or its write would queue behind the polls of
// its neighbours. The first line is the counter of tiles.
constexpr int node_words = 16;

template <class T, class Visit> __device__ void each_number(T &number, Visit visit)
{
    visit(number);
}

template <class T, class Visit> __device__ void each_number(placed<T> &best, Visit visit)
{
    visit(best.index);
    visit(best.value);
}

template <class Operation, class Count, class Visit>
__device__ void each_number(stretch<Operation, Count> &whole, Visit visit)
{
    if constexpr (has_runs)
        visit(whole.heads);
    each_number(whole.state, visit);
}

template <class Stretch> __device__ Stretch from_thread(Stretch own, int thread)
{
    each_number(own, [&](auto &number) { number = __shfl_sync(whole_warp, +number, thread); });
    return own;
}

template <class Stretch> __device__ Stretch from_thread_below(Stretch own, int distance)
{
    each_number(own, [&](auto &number) { number = __shfl_up_sync(whole_warp, +number, distance); });
    return own;
}

// Inclusive.
template <class Stretch> __device__ __forceinline__ Stretch scan_warp(Stretch own)
{
#pragma unroll
    for (int distance = 1; distance < warp_threads; distance *= 2) {
        Stretch below = from_thread_below(own, distance);
        if (int(threadIdx.x % warp_threads) >= distance)
            own = join(below, own);
    }
    return own;
}

// Numbers are handed out as blocks start, so a block waits only for those that are running.
__device__ inline unsigned take_tile(void *scratch)
{
    __shared__ unsigned tile;
    if (threadIdx.x == 0)
        tile = gridDim.x > 1 ? atomicAdd((unsigned *)scratch, 1U) : 0;
    __syncthreads();
    return tile;
}

__device__ inline unsigned digit_of(unsigned tile, int level)
{
    return (tile >> digit_bits * level) % warp_threads;
}

__device__ inline volatile uint64_t *node_at(void *scratch, int level, unsigned number)
{
#pragma unroll 1
    for (int lower = 0; lower < level; lower++)
        number += gridDim.x >> digit_bits * lower;
    return (uint64_t *)scratch + (1 + uint64_t(number)) * node_words;
}

template <class Stretch> __device__ void write_node(volatile uint64_t *word, Stretch total)
{
    each_number(total, [&](auto number) {
        uint64_t bits = 0;
        memcpy(&bits, &number, sizeof number);
        *word++ = written_mark | uint32_t(bits);
        if (sizeof number > 4)
            *word++ = written_mark | bits >> 32;
    });
}

template <class Stretch> __device__ bool read_node(volatile uint64_t *word, Stretch &total)
{
    uint64_t marks = written_mark;
    each_number(total, [&](auto &number) {
        uint64_t low = *word++;
        uint64_t high = sizeof number > 4 ? *word++ : written_mark;
        uint64_t bits = uint32_t(low) | high << 32;
        memcpy(&number, &bits, sizeof number);
        marks &= low & high;
    });
    return marks != 0;
}

// A whole warp gets the total of the elder siblings of the tile's ancestor. There must be some.
template <class Operation>
__device__ __forceinline__ auto gather_level(void *scratch, unsigned tile, int level)
{
    unsigned siblings = digit_of(tile, level);
    unsigned own = threadIdx.x % warp_threads;
    auto total = empty_stretch<Operation, int64_t>();
    if (own < siblings) {
        unsigned eldest = (tile >> digit_bits * level) - siblings;
        volatile uint64_t *node = node_at(scratch, level, eldest + own);
        while (!read_node(node, total)) {
#if __CUDA_ARCH__ >= 700
            __nanosleep(poll_pause_ns);
#endif
        }
    }
    __syncwarp();
    return from_thread(scan_warp(total), siblings - 1);
}

// A whole warp publishes the tile's total, and that of each node which the tile completes.
template <class Operation>
__device__ __forceinline__ void publish(void *scratch, unsigned tile,
                                        stretch<Operation, int64_t> total)
{
#pragma unroll 1
    for (int level = 0;; level++) {
        if (threadIdx.x % warp_threads == 0)
            write_node(node_at(scratch, level, tile >> digit_bits * level), total);
        __syncwarp();
        if (digit_of(tile, level) != warp_threads - 1)
            return;
        total = join(gather_level<Operation>(scratch, tile, level), total);
    }
}

// Given each warp's total, the total of everything before the calling warp. The last warp
// publishes, and each of the others gathers a level.
template <class Operation>
__device__ __forceinline__ auto look_back(void *scratch, unsigned tile,
                                          stretch<Operation, int> of_warp)
{
    constexpr int warps = block_threads / warp_threads;
    static_assert(warps > tree_levels, "each level needs a warp");
    __shared__ stretch<Operation, int> of_warps[warps];
    __shared__ stretch<Operation, int64_t> of_levels[warps];
    int warp = threadIdx.x / warp_threads;
    bool is_leader = threadIdx.x % warp_threads == 0;
    if (is_leader)
        of_warps[warp] = of_warp;
    __syncthreads();

    if (warp == warps - 1 && tile + 1 < gridDim.x) {
        auto total = empty_stretch<Operation, int64_t>();
#pragma unroll
        for (int each = 0; each < warps; each++)
            total = join(total, of_warps[each]);
        publish(scratch, tile, total);
    } else if (warp < tree_levels && digit_of(tile, warp) > 0) {
        auto total = gather_level<Operation>(scratch, tile, warp);
        if (is_leader)
            of_levels[warp] = total;
    }
    __syncthreads();

    auto before = empty_stretch<Operation, int64_t>();
#pragma unroll
    for (int level = tree_levels - 1; level >= 0; level--)
        if (digit_of(tile, level) > 0)
            before = join(before, of_levels[level]);
#pragma unroll
    for (int each = 0; each < warps - 1; each++)
        if (each < warp)
            before = join(before, of_warps[each]);
    return before;
}

} // namespace ww_vectors
#endif
