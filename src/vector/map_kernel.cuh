// A map. The first threads take a pack each, and the others one of the remaining elements.
namespace ww_vectors {

template <class Code, class Result, class... Held>
__device__ __forceinline__ void map_pack(int64_t first, Result result, Held... operands)
{
    (operands.load_packs(first, 0), ...);
    WW_EACH_LANE
    for (int lane = 0; lane < lanes; lane++)
        result.item(0, lane) = evaluate<Code>(first + lane, lend<Held>(operands.item(0, lane))...);
    (operands.store_packs(first, 0), ...);
    result.store_packs(first, 0);
}

template <class T> __device__ held_vector<T, true, 1> hold_result(T *result)
{
    return hold<1>(result);
}

__device__ inline held_scalar<nothing> hold_result(nothing *)
{
    return {};
}

template <template <int> class Code, class Value, class... Parameter>
__device__ __forceinline__ void map(int64_t count, int64_t pack_count, Value *result,
                                    Parameter... operands)
{
    int64_t thread = thread_number();
    int64_t index = pack_count * lanes + (thread - pack_count);
    if (thread < pack_count)
        map_pack<Code<unrolled_in_pack>>(thread * lanes, hold_result(result), hold<1>(operands)...);
    else if (index < count)
        hold_result(result).element(index) =
            evaluate_element<Code<unrolled_alone>>(index, hold<1>(operands)...);
}

} // namespace ww_vectors
