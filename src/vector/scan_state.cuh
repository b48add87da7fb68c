// What a scan carries along. Operands are never swapped, and an identity is only ever on the left.
namespace ww_vectors
{

// As in scan.c.
enum scan_variant { whole_vector, by_row, by_key, run_totals };
constexpr scan_variant variant = scan_variant(WW_VARIANT);
constexpr bool has_runs = variant != whole_vector;
constexpr bool has_keys = variant == by_key || variant == run_totals;

struct scan_job {
    int64_t count;
    int64_t row_length;
    uint64_t result_count;
    bool is_exclusive;
    void *scratch;
};

// Of some neighbouring elements: how many start a run, and the total since the last that does.
template <class Operation, class Count> struct stretch {
    Count heads;
    typename Operation::state state;
};

template <class Operation> __device__ auto neutral(Operation)
{
    return Operation::identity();
}

// Adding 0.0 would change -0.0.
template <class Value, class T> __device__ T neutral(sum<Value, T>)
{
    return T(-0.0);
}

template <class Operation, class Count> __device__ stretch<Operation, Count> empty_stretch()
{
    return {0, neutral(Operation())};
}

template <class Operation, class Value>
__device__ stretch<Operation, int> stretch_of(Value value, int64_t index, bool is_head)
{
    typename Operation::state state = Operation::lift(value, index);
    return {is_head, is_head ? Operation::combine(neutral(Operation()), state) : state};
}

template <class Operation, class Count, class RightCount>
__device__ stretch<Operation, Count> join(stretch<Operation, Count> left,
                                          stretch<Operation, RightCount> right)
{
    if constexpr (has_runs)
        return {Count(left.heads + right.heads),
                right.heads ? right.state : Operation::combine(left.state, right.state)};
    else
        return {0, Operation::combine(left.state, right.state)};
}

// Adds `item` to `running`, and gives the stretch whose total is that element's result.
template <class Operation, class Count>
__device__ stretch<Operation, Count> advance(stretch<Operation, Count> &running,
                                             stretch<Operation, int> item, bool is_exclusive)
{
    stretch<Operation, Count> before = running;
    running = join(running, item);
    if (variant == run_totals || !is_exclusive)
        return running;
    return {running.heads, has_runs && item.heads ? Operation::identity() : before.state};
}

// The runs were counted by an earlier kernel, and keys that changed since must do no harm.
template <class Operation>
__device__ void store_run(const scan_job &job, stretch<Operation, int64_t> total,
                          result_of<Operation> *result)
{
    if (uint64_t(total.heads - 1) < job.result_count)
        result[total.heads - 1] = Operation::finish(total.state);
}

} // namespace ww_vectors
