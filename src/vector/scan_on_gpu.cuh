// A scan on a GPU, which reads and writes each element once. A block holds a tile in registers.
// Each warp has some neighbouring lines of it, and a line has a pack for each thread. The operands
// decide how many lines are loaded at once, but not the order of operations.
#if !WW_ON_HOST
namespace ww_vectors
{

constexpr int line_elements = warp_threads * lanes;

// As in scan.c.
template <class Operation>
constexpr int lines = !has_runs && sizeof(result_of<Operation>) <= 4 ? 8 : 4;

template <class Operation>
constexpr int lines_at_once = packs < lines<Operation> ? packs : lines<Operation>;

// While some blocks look back, others must keep the memory busy. More would spill.
template <class Operation>
constexpr int resident_blocks = sizeof(stretch<Operation, int>) > 16           ? 2
                                : has_runs || sizeof(result_of<Operation>) < 4 ? 3
                                                                               : 4;

// A thread's share of a tile. Offsets count from the tile's first element.
template <class Operation> struct share {
    int64_t first;
    int offset; // of the thread's first pack
    int last;   // of the tile's last element
    stretch<Operation, int> items[lines<Operation>][lanes];
    unsigned tails; // a bit for each item that ends a run

    __device__ int offset_of(int line, int lane)
    {
        return offset + line * line_elements + lane;
    }
    __device__ int64_t index_of(int line, int lane)
    {
        return first + min(offset_of(line, lane), last);
    }
};

// A bit for each element of a pack that starts a run, and one for the element after them.
template <class Key, class Share, class... Held>
__device__ __forceinline__ unsigned find_heads(const scan_job &job, Share &own, int line, int each,
                                               Held &...operands)
{
    int64_t first = own.index_of(line, 0);
    unsigned heads = 0;
    if constexpr (variant == by_row) {
        int64_t column = uint64_t(first) % uint64_t(job.row_length);
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            heads |= unsigned(column == 0) << lane;
            column = column + 1 == job.row_length ? 0 : column + 1;
        }
    } else if constexpr (has_keys) {
        auto previous = value_at<Key>(first - (first > 0), operands...);
        heads = first == 0;
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            decltype(previous) key =
                evaluate<Key>(own.index_of(line, lane), lend<Held>(operands.item(each, lane))...);
            heads |= unsigned(keys_differ(previous, key)) << lane;
            previous = key;
        }
        if constexpr (variant == run_totals) {
            int64_t after = job.count - first;
            auto next = value_at<Key>(after > lanes ? first + lanes : job.count - 1, operands...);
            heads |= unsigned(keys_differ(previous, next)) << lanes;
            heads |= after <= lanes ? 1U << after : 0;
        }
    }
    return heads;
}

template <class Code, class Key, class Operation, class... Held>
__device__ __forceinline__ void load_lines(const scan_job &job, share<Operation> &own,
                                           int first_line, bool takes_packs, Held... operands)
{
    constexpr int batch = lines_at_once<Operation>;
    int offset = own.offset_of(first_line, 0);
    if (takes_packs)
        (operands.load_packs(own.first + offset, line_elements), ...);
    else
        (load_up_to<batch>(operands, own.first, offset, line_elements, own.last), ...);
#pragma unroll
    for (int each = 0; each < batch; each++) {
        int line = first_line + each;
        unsigned heads = find_heads<Key>(job, own, line, each, operands...);
        own.tails |= heads >> 1 << line * lanes;
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            int64_t index = own.index_of(line, lane);
            auto value = evaluate<Code>(index, lend<Held>(operands.item(each, lane))...);
            own.items[line][lane] = stretch_of<Operation>(computed_as<decltype(value)>(value),
                                                          index, heads >> lane & 1);
        }
    }
}

// Scans the warp's lines in place, and gives their total.
template <class Operation>
__device__ __forceinline__ auto scan_lines(share<Operation> &own, bool is_exclusive)
{
    auto of_warp = empty_stretch<Operation, int>();
#pragma unroll
    for (int line = 0; line < lines<Operation>; line++) {
        auto of_pack = own.items[line][0];
#pragma unroll
        for (int lane = 1; lane < lanes; lane++)
            of_pack = join(of_pack, own.items[line][lane]);
        auto through = join(of_warp, scan_warp(of_pack));
        auto running = from_thread_below(through, 1);
        if (threadIdx.x % warp_threads == 0)
            running = of_warp;
        of_warp = from_thread(through, warp_threads - 1);
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            own.items[line][lane] = advance(running, own.items[line][lane], is_exclusive);
    }
    return of_warp;
}

template <class Operation>
__device__ __forceinline__ void store_lines(const scan_job &job, share<Operation> &own,
                                            stretch<Operation, int64_t> before, bool is_full,
                                            result_of<Operation> *result)
{
#pragma unroll
    for (int line = 0; line < lines<Operation>; line++) {
        pack<result_of<Operation>> finished;
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            auto total = join(before, own.items[line][lane]);
            finished.items[lane] = Operation::finish(total.state);
            if (variant == run_totals && own.offset_of(line, lane) <= own.last &&
                (own.tails >> (line * lanes + lane) & 1))
                store_run(job, total, result);
        }
        if (variant == run_totals)
            continue;
        if (line == 0 && job.is_exclusive && own.first + own.offset == 0)
            finished.items[0] = Operation::finish(Operation::identity());
        result_of<Operation> *target = result + own.first + own.offset + line * line_elements;
        if (is_full) {
            *(pack<result_of<Operation>> *)target = finished;
            continue;
        }
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            if (own.offset_of(line, lane) <= own.last)
                target[lane] = finished.items[lane];
    }
}

template <class Operation, class Code, class Key, class... Parameter>
__device__ __forceinline__ void scan(scan_job job, int64_t, bool is_aligned,
                                     result_of<Operation> *result, Parameter... operands)
{
    constexpr int warp_elements = lines<Operation> * line_elements;
    constexpr int elements = block_threads / warp_threads * warp_elements;
    unsigned tile = take_tile(job.scratch);
    share<Operation> own;
    own.first = int64_t(tile) * elements;
    own.offset = threadIdx.x / warp_threads * warp_elements + threadIdx.x % warp_threads * lanes;
    own.last = int(min(job.count - own.first, int64_t(elements))) - 1;
    own.tails = 0;
    bool is_full = own.last == elements - 1;
    if constexpr (constexpr int batch = lines_at_once<Operation>; batch > 1) {
#pragma unroll
        for (int line = 0; line < lines<Operation>; line += batch)
            load_lines<Code, Key>(job, own, line, is_aligned && is_full, hold<batch>(operands)...);
    } else {
        // Heavy code is compiled for one line only, and its values pass through local memory.
        share<Operation> loaded = own;
#pragma unroll 1
        for (int line = 0; line < lines<Operation>; line++)
            load_lines<Code, Key>(job, loaded, line, is_aligned && is_full, hold<1>(operands)...);
        own = loaded;
    }
    auto before = look_back(job.scratch, tile, scan_lines(own, job.is_exclusive));
    store_lines(job, own, before, is_full, result);
}

} // namespace ww_vectors
#endif
