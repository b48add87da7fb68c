// Cooperative groups: the block, the grid, tiles, and groups of lanes. What cannot run fails a
// static assertion, whose text features.c looks for.

// An image has this symbol only if its code needs a cooperative launch.
extern "C" {
WW_EXPORT_IF_USED inline char ww_needs_whole_grid;
}

namespace ww {

// These are templates so that only a kernel which calls them has them.
template <class = void> WW_UNSEEN static bool is_launch_cooperative()
{
    return launch->services.grid_barrier && !ww_needs_whole_grid;
}

// While one thread waits for the other blocks, the rest of its block stands still.
template <class = void> WW_UNSEEN static void meet_grid(int site)
{
    static __thread unsigned barriers_passed;
    if (!is_launch_cooperative())
        __builtin_trap();
    WW_NOTE_USE(fibers);
    uint3 own = threadIdx;
    unsigned passed = barriers_passed;
    launch->services.barrier(host, 0, site, WW_FRAME);
    if (barriers_passed == passed) {
        barriers_passed++;
        launch->services.grid_barrier(host);
    }
    threadIdx = own;
}

} // namespace ww

namespace cooperative_groups {

// A whole block, or some lanes of one warp.
class thread_group {
public:
    // For the prelude. No lanes stands for the block.
    unsigned ww_lanes, ww_meta_rank, ww_meta_size;

    constexpr thread_group(unsigned lanes, unsigned meta_rank, unsigned meta_size)
        : ww_lanes(lanes), ww_meta_rank(meta_rank), ww_meta_size(meta_size)
    {
    }
    unsigned long long num_threads() const
    {
        return ww_lanes ? __popc(ww_lanes) : blockDim.x * blockDim.y * blockDim.z;
    }
    unsigned long long size() const { return num_threads(); }
    unsigned long long thread_rank() const
    {
        return ww_lanes ? __popc(ww_lanes & ((1u << ww::lane()) - 1)) : ww::thread_rank();
    }
    void sync(int site = __builtin_LINE()) const
    {
        if (ww_lanes)
            __syncwarp(ww_lanes);
        else
            ww::barrier(0, site);
    }
};

class thread_block : public thread_group {
public:
    constexpr thread_block() : thread_group(0, 0, 1) {}
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static unsigned thread_rank() { return ww::thread_rank(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
    static void sync(int site = __builtin_LINE()) { ww::barrier(0, site); }
};

class grid_group {
public:
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    static unsigned long long size() { return num_threads(); }
    static unsigned long long block_rank()
    {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long thread_rank()
    {
        return block_rank() * thread_block::size() + ww::thread_rank();
    }
    static bool is_valid() { return ww::is_launch_cooperative(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static void sync(int site = __builtin_LINE()) { ww::meet_grid(site); }
};

class coalesced_group : public thread_group {
public:
    using thread_group::thread_group;
    unsigned num_threads() const { return __popc(ww_lanes); }
    unsigned size() const { return num_threads(); }
    unsigned thread_rank() const { return thread_group::thread_rank(); }
    unsigned meta_group_rank() const { return ww_meta_rank; }
    unsigned meta_group_size() const { return ww_meta_size; }

    template <class T> T shfl(T value, unsigned rank) const
    {
        return ww::read_lane(ww_lanes, value, __fns(ww_lanes, 0, rank % size() + 1));
    }
    template <class T> T shfl_up(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> T shfl_down(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    int any(int predicate) const { return __any_sync(ww_lanes, predicate); }
    int all(int predicate) const { return __all_sync(ww_lanes, predicate); }
    unsigned ballot(int predicate) const { return by_rank(__ballot_sync(ww_lanes, predicate)); }
    template <class T> unsigned match_any(T value) const
    {
        return by_rank(__match_any_sync(ww_lanes, value));
    }
    template <class T> unsigned match_all(T value, int &is_uniform) const
    {
        return by_rank(__match_all_sync(ww_lanes, value, &is_uniform));
    }

private:
    unsigned by_rank(unsigned lanes) const
    {
        unsigned ranks = 0;
        for (unsigned rest = ww_lanes, rank = 0; rest; rest &= rest - 1, rank++)
            ranks |= (lanes >> __builtin_ctz(rest) & 1) << rank;
        return ranks;
    }
};

// A tile within a warp.
template <unsigned Size, bool IsWide = (Size > 32)> class ww_tile : public coalesced_group {
public:
    ww_tile(unsigned meta_rank, unsigned meta_size)
        : coalesced_group(~0u >> (32 - Size) << ww::lane_at(0, Size), meta_rank, meta_size)
    {
    }

    template <class T> T shfl(T value, int rank) const
    {
        return ww::read_lane(ww_lanes, value, ww::lane_at(rank, Size));
    }
    template <class T> T shfl_up(T value, unsigned delta) const
    {
        return ww::read_lane(ww_lanes, value, ww::lane_below(delta, Size));
    }
    template <class T> T shfl_down(T value, unsigned delta) const
    {
        return ww::read_lane(ww_lanes, value, ww::lane_above(delta, Size));
    }
    template <class T> T shfl_xor(T value, unsigned flipped) const
    {
        return ww::read_lane(ww_lanes, value, ww::lane_across(flipped, Size));
    }
};

// A tile of several warps.
template <unsigned Size> class ww_tile<Size, true> {
    unsigned meta_rank, meta_size;

public:
    ww_tile(unsigned meta_rank, unsigned meta_size) : meta_rank(meta_rank), meta_size(meta_size) {}
    unsigned meta_group_rank() const { return meta_rank; }
    unsigned meta_group_size() const { return meta_size; }

    void sync(int = 0) const
    {
        static_assert(ww::can_order_by_counters<ww_tile>, "ww_unchecked_waiting");
        ww::meet_tile<Size>(ww::thread_rank());
    }
    template <class T> T shfl(T value, unsigned rank) const
    {
        ww::read_thread<Size>(&value, ww::thread_rank(), rank);
        return value;
    }
    template <class T> T shfl_up(T value, unsigned delta) const
    {
        unsigned rank = ww::thread_rank() % Size;
        return shfl(value, delta <= rank ? rank - delta : rank);
    }
    template <class T> T shfl_xor(T value, unsigned flipped) const
    {
        return shfl(value, ww::thread_rank() ^ flipped);
    }
    int any(int predicate) const
    {
        int found = __any_sync(~0u, predicate);
        for (unsigned distance = 32; distance < Size; distance *= 2)
            found |= shfl_xor(found, distance);
        return found;
    }
    int all(int predicate) const { return !any(!predicate); }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public ww_tile<Size> {
    static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");

public:
    using ww_tile<Size>::ww_tile;
    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
    static unsigned thread_rank() { return ww::thread_rank() % Size; }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
    using thread_block_tile<Size>::thread_block_tile;
};

template <unsigned MostThreads = 1024> struct block_tile_memory {};

static inline thread_block this_thread_block() { return {}; }
template <unsigned Size> static inline thread_block this_thread_block(block_tile_memory<Size> &)
{
    return {};
}
static inline grid_group this_grid() { return {}; }
static inline thread_block_tile<1> this_thread() { return {0, 1}; }
static inline coalesced_group coalesced_threads(int site = __builtin_LINE())
{
    return {ww::converge(site), 0, 1};
}

template <unsigned Size, class Parent>
static inline thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
    return {unsigned(parent.thread_rank() / Size), unsigned((parent.size() + Size - 1) / Size)};
}

static inline coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
    assert(size > 0 && size <= 32 && (size & (size - 1)) == 0);
    unsigned rank = parent.thread_rank(), first = rank - rank % size, lanes = 0;
    for (unsigned member = first; member < first + size && member < parent.size(); member++)
        lanes |= 1u << (parent.ww_lanes ? __fns(parent.ww_lanes, 0, member + 1) : member % 32);
    return {lanes, rank / size, unsigned((parent.size() + size - 1) / size)};
}

static inline coalesced_group binary_partition(const coalesced_group &parent, bool side)
{
    unsigned lanes = ww::match_any(parent.ww_lanes, side);
    bool is_split = lanes != parent.ww_lanes;
    return {lanes, unsigned(is_split && side), 1u + is_split};
}

template <class T> constexpr bool ww_is_bool = false;
template <> constexpr bool ww_is_bool<bool> = true;

template <class Label>
static inline coalesced_group labeled_partition(const coalesced_group &parent, Label label)
{
    if constexpr (ww_is_bool<Label>)
        return binary_partition(parent, label);
    unsigned lanes = ww::match_any(parent.ww_lanes, label);
    unsigned leader = __builtin_ctz(lanes);
    unsigned leaders = __ballot_sync(parent.ww_lanes, leader == ww::lane());
    return {lanes, unsigned(__popc(leaders & ((1u << leader) - 1))), unsigned(__popc(leaders))};
}

template <class Group> static inline void sync(const Group &group, int site = __builtin_LINE())
{
    group.sync(site);
}
template <class Group> static inline auto thread_rank(const Group &group)
{
    return group.thread_rank();
}
template <class Group> static inline auto group_size(const Group &group) { return group.size(); }

} // namespace cooperative_groups
