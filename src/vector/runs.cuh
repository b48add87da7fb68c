// What scans and selections share. It follows reduce_kernel.cuh.
namespace ww_vectors
{

constexpr int warp_threads = 32;
constexpr unsigned whole_warp = ~0U;

// As for numpy.unique, NaNs make one run.
template <class T> __device__ bool keys_differ(T first, T second)
{
    return (first != second) & ((first == first) | (second == second));
}

template <class Code, class... Held>
__device__ __forceinline__ auto value_at(int64_t index, Held... operands)
{
    auto value = evaluate_element<Code>(index, operands...);
    return computed_as<decltype(value)>(value);
}

// Loads the packs at `offset` from `first`, `stride` apart. Beyond the offset `last` it repeats
// that element, so that the same instructions serve the end of the vectors and make the same bits.
template <int Packs, class Held>
__device__ __forceinline__ void load_up_to(Held &operand, int64_t first, int offset, int stride,
                                           int last)
{
#pragma unroll
    for (int each = 0; each < Packs; each++)
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            operand.item(each, lane) =
                operand.element(first + min(offset + each * stride + lane, last));
}

} // namespace ww_vectors
