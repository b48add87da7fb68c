// A scan on the CPU, where a block is one thread and has a chunk of the elements. A first launch,
// with no `result`, leaves each chunk's total in the scratch memory, and a second one scans. So no
// block waits for another, which may have faulted.
#if WW_ON_HOST
namespace ww_vectors
{

template <class Operation> constexpr int resident_blocks = 1;

// Calls visit(index, item) for each element, in order.
template <class Operation, class Code, class Key, class Visit, class... Held>
__device__ __forceinline__ void walk(const scan_job &job, int64_t first, int64_t end, Visit visit,
                                     Held... operands)
{
    int64_t next_row = 0;
    if constexpr (variant == by_row)
        next_row = (first + job.row_length - 1) / job.row_length * job.row_length;
    decltype(value_at<Key>(0, operands...)) previous{};
    if (has_keys && first > 0)
        previous = value_at<Key>(first - 1, operands...);
    for (int64_t index = first; index < end; index++) {
        bool is_head = false;
        if constexpr (has_keys) {
            auto key = value_at<Key>(index, operands...);
            is_head = (index == 0) | keys_differ(previous, key);
            previous = key;
        } else if (variant == by_row && index == next_row) {
            is_head = true;
            next_row += job.row_length;
        }
        visit(index, stretch_of<Operation>(value_at<Code>(index, operands...), index, is_head));
    }
}

template <class Operation, class Code, class Key, class... Parameter>
__device__ __forceinline__ void scan(scan_job job, int64_t chunk_elements, bool,
                                     result_of<Operation> *result, Parameter... operands)
{
    auto *totals = (stretch<Operation, int64_t> *)job.scratch;
    int64_t first = blockIdx.x * chunk_elements;
    int64_t end = min(job.count, first + chunk_elements);
    auto running = empty_stretch<Operation, int64_t>();
    if (!result) {
        auto add = [&](int64_t, auto item) { running = join(running, item); };
        walk<Operation, Code, Key>(job, first, end, add, hold<1>(operands)...);
        totals[blockIdx.x] = running;
        return;
    }
    auto before = empty_stretch<Operation, int64_t>();
    for (unsigned chunk = 0; chunk < blockIdx.x; chunk++)
        before = join(before, totals[chunk]);
    auto store = [&](int64_t index, auto item) {
        if (variant == run_totals && item.heads)
            store_run(job, join(before, running), result);
        auto own = advance(running, item, job.is_exclusive);
        if (variant != run_totals)
            result[index] = Operation::finish(join(before, own).state);
    };
    walk<Operation, Code, Key>(job, first, end, store, hold<1>(operands)...);
    if (variant == run_totals && end == job.count)
        store_run(job, join(before, running), result);
    if (job.is_exclusive && first == 0)
        result[0] = Operation::finish(Operation::identity());
}

} // namespace ww_vectors
#endif
