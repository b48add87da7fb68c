// Cooperative groups' reductions, scans and copies. Operands meet in the order in which they do on
// a GPU, so that floating-point results are the same, but for scans over several warps.
namespace cooperative_groups {

#define WW_GROUP_OPERATION(name, result)                                                           \
    template <class T> struct name {                                                               \
        T operator()(T a, T b) const { return result; }                                            \
    };
WW_GROUP_OPERATION(plus, a + b)
WW_GROUP_OPERATION(less, b < a ? b : a)
WW_GROUP_OPERATION(greater, a < b ? b : a)
WW_GROUP_OPERATION(bit_and, (a & b))
WW_GROUP_OPERATION(bit_or, a | b)
WW_GROUP_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Operation = plus<T>>
static inline auto inclusive_scan(const Group &group, T value, Operation operation = {})
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = operation(value, earlier);
    }
    return decltype(operation(value, value))(value);
}

template <class Group, class T, class Operation = plus<T>>
static inline auto exclusive_scan(const Group &group, T value, Operation operation = {})
{
    auto earlier = group.shfl_up(cooperative_groups::inclusive_scan(group, value, operation), 1);
    return group.thread_rank() > 0 ? earlier : decltype(earlier){};
}

template <unsigned Size, class Parent, class T, class Operation>
static inline auto reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation operation)
{
    thread_block_tile<min(Size, 32u)> within_warp(0, 1);
    for (unsigned distance = within_warp.size() / 2; distance > 0; distance /= 2)
        value = operation(value, within_warp.shfl_xor(value, distance));
    for (unsigned distance = Size / 2; distance >= 32; distance /= 2)
        value = operation(value, tile.shfl_xor(value, distance));
    return decltype(operation(value, value))(value);
}

template <class T, class Operation>
static inline auto reduce(const coalesced_group &group, T value, Operation operation)
{
    if (group.size() == 32)
        return cooperative_groups::reduce(thread_block_tile<32>(0, 1), value, operation);
    return group.shfl(cooperative_groups::inclusive_scan(group, value, operation), group.size() - 1);
}

template <class Group, class Function, class... T>
static inline void invoke_one(const Group &group, Function &&function, T &&...arguments)
{
    if (group.thread_rank() == 0)
        function(static_cast<T &&>(arguments)...);
}

template <class Group, class Function, class... T>
static inline auto invoke_one_broadcast(const Group &group, Function &&function, T &&...arguments)
{
    decltype(function(static_cast<T &&>(arguments)...)) result{};
    if (group.thread_rank() == 0)
        result = function(static_cast<T &&>(arguments)...);
    return group.shfl(result, 0);
}

// Each thread copies its share at once, so waiting is only a barrier.
template <class Group>
static inline void memcpy_async(const Group &group, void *target, const void *source,
                                size_t size_bytes)
{
    ww::copy_share(group, target, source, size_bytes);
}

template <class Group, class T>
static inline void memcpy_async(const Group &group, T *target, size_t target_count, const T *source,
                                size_t source_count)
{
    memcpy_async(group, target, source, min(target_count, source_count) * sizeof(T));
}

template <class Group> static inline void wait(const Group &group, int site = __builtin_LINE())
{
    group.sync(site);
}

template <unsigned Stages, class Group>
static inline void wait_prior(const Group &group, int site = __builtin_LINE())
{
    group.sync(site);
}

} // namespace cooperative_groups
