// A selection, in two launches, between which the result is allocated at its exact size. The
// elements are cut into parts, each for a warp, or on the CPU for a thread. The first launch has no
// `result`, and counts what each part keeps. Nothing waits for anything.
namespace ww_vectors
{

// As in select.c.
enum select_variant { by_predicate, first_of_runs };
constexpr bool keeps_heads = WW_VARIANT == first_of_runs;
constexpr int group_parts = 128;
constexpr int most_groups = 256;

constexpr int part_threads = WW_ON_HOST ? 1 : warp_threads;

// It is zeroed, up to `of_parts`, before the first launch.
struct tallies {
    unsigned long long total;
    unsigned long long of_groups[most_groups];
    unsigned long long of_parts[group_parts * most_groups];
};

__device__ inline int64_t sum_over_part(int64_t own)
{
#pragma unroll
    for (int distance = 1; distance < part_threads; distance *= 2)
        own += __shfl_xor_sync(whole_warp, own, distance);
    return own;
}

__device__ inline int64_t kept_before(const tallies *kept, int part)
{
    int thread = threadIdx.x % part_threads;
    int64_t own = 0;
    for (int group = thread; group < part / group_parts; group += part_threads)
        own += kept->of_groups[group];
    for (int other = part - part % group_parts + thread; other < part; other += part_threads)
        own += kept->of_parts[other];
    return sum_over_part(own);
}

// Unless select_part() writes, it gives the calling thread's share of the count. It writes no more
// than the `room` that was counted, even if the selector has changed its mind.
#if WW_ON_HOST
template <bool Writes, class Code, class Selector, class Value, class... Held>
__device__ __forceinline__ int64_t select_part(int64_t first, int64_t end, Value *result,
                                               int64_t room, Held... operands)
{
    constexpr int batch = 256;
    int64_t count = 0;
    decltype(value_at<Selector>(0, operands...)) previous{};
    if (keeps_heads && first > 0)
        previous = value_at<Selector>(first - 1, operands...);
    for (; first < end; first += batch) {
        // Listing the offsets first avoids a branch that cannot be predicted.
        int offsets[batch];
        int found = 0;
        int length = int(min(end - first, int64_t(batch)));
        for (int offset = 0; offset < length; offset++) {
            auto key = value_at<Selector>(first + offset, operands...);
            if constexpr (Writes)
                offsets[found] = offset;
            found += keeps_heads ? (first + offset == 0) | keys_differ(previous, key) : bool(key);
            previous = key;
        }
        if constexpr (Writes)
            for (int each = 0; each < found && count + each < room; each++)
                result[count + each] = evaluate_element<Code>(first + offsets[each], operands...);
        count += found;
    }
    return count;
}
#else
// Takes `Lines` lines of a warp's width, which are loaded, up to the offset `last`. Neighbouring
// threads have neighbouring elements, so a vote gives the places and the stores coalesce.
template <bool Writes, int Lines, class Code, class Selector, class Key, class Value, class... Held>
__device__ __forceinline__ int select_lines(int64_t first, int last, Key &previous, Value *result,
                                            int64_t room, Held &...operands)
{
    int thread = threadIdx.x % warp_threads;
    int places = int(min(room, int64_t(Lines * warp_threads)));
    int found = 0;
#pragma unroll
    for (int line = 0; line < Lines; line++) {
        int offset = line * warp_threads + thread;
        int64_t index = first + min(offset, last);
        Key key = evaluate<Selector>(index, lend<Held>(operands.item(line, 0))...);
        bool is_kept = bool(key);
        if constexpr (keeps_heads) {
            // The last thread hands the first its key of the line before.
            Key handed = thread == warp_threads - 1 ? previous : key;
            handed = __shfl_sync(whole_warp, +handed, (thread - 1) & (warp_threads - 1));
            is_kept = (line == 0 && index == 0) | keys_differ(handed, key);
            previous = key;
        }
        is_kept &= offset <= last;
        if constexpr (Writes) {
            unsigned votes = __ballot_sync(whole_warp, is_kept);
            int place = found + __popc(votes & ((1U << thread) - 1));
            if (is_kept && place < places)
                result[place] = evaluate<Code>(index, lend<Held>(operands.item(line, 0))...);
            found += __popc(votes);
        } else {
            found += is_kept;
        }
    }
    return found;
}

template <bool Writes, class Code, class Selector, class Value, class... Held>
__device__ __forceinline__ int64_t select_part(int64_t first, int64_t end, Value *result,
                                               int64_t room, Held... operands)
{
    constexpr int batch = packs * warp_threads;
    int thread = threadIdx.x % warp_threads;
    int64_t count = 0;
    decltype(value_at<Selector>(0, operands...)) previous{};
    if (keeps_heads && first > 0)
        previous = value_at<Selector>(first - 1, operands...);
#pragma unroll 1
    for (; packs > 1 && first + batch <= end; first += batch) {
        (operands.load_packs(first + thread, warp_threads), ...);
        count += select_lines<Writes, packs, Code, Selector>(first, batch - 1, previous,
                                                             Writes ? result + count : result,
                                                             room - count, operands...);
    }
#pragma unroll 1
    for (; first < end; first += warp_threads) {
        int last = int(min(end - first, int64_t(warp_threads))) - 1;
        (load_up_to<1>(operands, first, thread, warp_threads, last), ...);
        count += select_lines<Writes, 1, Code, Selector>(
            first, last, previous, Writes ? result + count : result, room - count, operands...);
    }
    return count;
}
#endif

template <class Code, class Selector, class Value, class... Parameter>
__device__ __forceinline__ void select(int64_t count, int64_t part_elements, tallies *kept,
                                       Value *result, Parameter... operands)
{
    int part = int(thread_number() / part_threads);
    int64_t first = part * part_elements;
    int64_t end = min(count, first + part_elements);
    if (first >= count)
        return;
    if (result) {
        int64_t room = kept->of_parts[part];
        result += kept_before(kept, part);
        if (room > 0)
            select_part<true, Code, Selector>(first, end, result, room, hold<packs>(operands)...);
        return;
    }
    unsigned long long found = sum_over_part(
        select_part<false, Code, Selector>(first, end, result, 0, hold<packs>(operands)...));
    if (threadIdx.x % part_threads == 0) {
        kept->of_parts[part] = found;
        atomicAdd(&kept->of_groups[part / group_parts], found);
        atomicAdd(&kept->total, found);
    }
}

} // namespace ww_vectors
