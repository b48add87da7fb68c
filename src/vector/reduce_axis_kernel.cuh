// One stage of a reduction along the middle axis of (outer, length, inner).
//
// The axis is cut into chunks and the columns into strips, and a team reduces one chunk of one
// strip. It has a slot for each column of `fold` rows, and steps down the chunk `fold` rows at a
// time. Then a tree folds the slots' rows into one. So neighbouring slots read neighbouring
// elements whatever the shape, and the plan alone decides the order of operations.
namespace ww_vectors {

// As in reduce_axis.c.
struct axis_plan {
    int64_t length;
    int64_t inner;
    int64_t columns; // of a strip: all of them, or else a multiple of 4
    int64_t fold;    // a power of two
    int64_t strip_count;
    int64_t chunk_length;
    int64_t chunk_count;
    int64_t block_teams;
};

constexpr int most_slots = 1024;

struct axis_team {
    int64_t first;     // element
    int64_t end;       // of the chunk's last row
    int64_t first_row; // along the axis
    int64_t first_result;
    int columns;

    __device__ axis_team(const axis_plan &plan, int64_t number)
    {
        int64_t run = plan.strip_count > 1 ? number / plan.strip_count : number;
        int64_t outer = plan.chunk_count > 1 ? run / plan.chunk_count : run;
        int64_t column = (number - run * plan.strip_count) * plan.columns;
        first_row = (run - outer * plan.chunk_count) * plan.chunk_length;
        first = (outer * plan.length + first_row) * plan.inner + column;
        end = (outer * plan.length + min(plan.length, first_row + plan.chunk_length)) * plan.inner;
        first_result = run * plan.inner + column;
        columns = int(min(plan.columns, plan.inner - column));
    }
};

// The first stage has no `earlier` states, and the last no `partials`.
template <class Operation> struct axis_stage {
    typedef typename Operation::state state;
    const void *earlier;
    void *partials;
    result_of<Operation> *result;

    __device__ state read(int64_t index) const { return ((const state *)earlier)[index]; }

    __device__ void write(int64_t index, state total) const
    {
        if (partials)
            ((state *)partials)[index] = total;
        else
            result[index] = Operation::finish(total);
    }
};

#if WW_ON_HOST
// One thread does a whole team's work. A team of several strips has a fold of 1, so a step's
// elements are always neighbours.
template <class Operation, class Read>
__device__ __forceinline__ void reduce_team(const axis_plan &plan, const axis_team &team,
                                            axis_stage<Operation> stage, Read read)
{
    int width = int(plan.fold) * team.columns;
    int64_t step = plan.fold * plan.inner;
    int64_t row = team.first_row;
    if (width == 1) {
        auto total = Operation::identity();
        for (int64_t index = team.first; index < team.end; index += step)
            total = Operation::combine(total, read(index, row++));
        return stage.write(team.first_result, total);
    }
    typename Operation::state slots[most_slots];
    for (int slot = 0; slot < width; slot++)
        slots[slot] = Operation::identity();
    for (int64_t index = team.first; index < team.end; index += step, row += plan.fold) {
        int count = int(min(int64_t(width), team.end - index));
        WW_EACH_LANE
        for (int slot = 0; slot < count; slot++)
            slots[slot] =
                Operation::combine(slots[slot], read(index + slot, row + slot / team.columns));
    }
    for (int reach = width / 2; reach >= team.columns; reach /= 2)
        for (int slot = 0; slot < reach; slot++)
            slots[slot] = Operation::combine(slots[slot], slots[slot + reach]);
    for (int slot = 0; slot < team.columns; slot++)
        stage.write(team.first_result + slot, slots[slot]);
}

template <class Operation, class Code, class... Parameter>
__device__ __forceinline__ void reduce_axis(int64_t team_count, const axis_plan plan, bool,
                                            axis_stage<Operation> stage, Parameter... operands)
{
    int64_t first = blockIdx.x * plan.block_teams;
    for (int64_t number = first; number < min(team_count, first + plan.block_teams); number++) {
        axis_team team(plan, number);
        if (stage.earlier)
            reduce_team(plan, team, stage,
                        [&](int64_t index, int64_t) { return stage.read(index); });
        else
            reduce_team(plan, team, stage, [&](int64_t index, int64_t row) {
                return Operation::lift(evaluate_element<Code>(index, hold<1>(operands)...), row);
            });
    }
}
#else
// A thread's slots, one for each lane, as they step down a chunk.
template <class Operation> struct axis_walk {
    typename Operation::state states[lanes];
    int lane_rows[lanes]; // within the fold
    int lane_count;       // that are within the strip
    int64_t index;
    int64_t row;
    int64_t end;
    int64_t step;
    int64_t fold;

    __device__ axis_walk(const axis_plan &plan, const axis_team &team, unsigned place)
    {
        unsigned columns = unsigned(plan.columns);
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            states[lane] = Operation::identity();
            lane_rows[lane] = (place + lane) / columns;
        }
        lane_count = plan.strip_count > 1 ? team.columns - int(place % columns) : lanes;
        index = team.first + place / columns * plan.inner + place % columns;
        row = team.first_row;
        end = team.end;
        step = plan.fold * plan.inner;
        fold = plan.fold;
    }

    __device__ bool has(int lane) const { return lane < lane_count && index + lane < end; }

    __device__ void advance()
    {
        index += step;
        row += fold;
    }

    template <class Value> __device__ void add(int lane, Value value)
    {
        states[lane] =
            Operation::combine(states[lane], Operation::lift(value, row + lane_rows[lane]));
    }
};

// Alignment changes only the loads, and the packs only how many steps are loaded together.
template <class Code, class Operation, class... Held>
__device__ __forceinline__ void add_values(axis_walk<Operation> &walk, bool is_aligned,
                                           Held... operands)
{
#pragma unroll 1
    while (walk.lane_count >= lanes && walk.index + (packs - 1) * walk.step + lanes <= walk.end) {
        if (is_aligned)
            (operands.load_packs(walk.index, walk.step), ...);
        else
            (operands.load_items(walk.index, walk.step), ...);
#pragma unroll
        for (int each = 0; each < packs; each++, walk.advance())
#pragma unroll
            for (int lane = 0; lane < lanes; lane++)
                walk.add(lane, evaluate<Code>(walk.index + lane,
                                              lend<Held>(operands.item(each, lane))...));
    }
#pragma unroll 1
    for (; walk.has(0); walk.advance()) {
        // A lane without an element loads the first's, so that no load waits for a branch.
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            ((operands.item(0, lane) = operands.element(walk.index + walk.has(lane) * lane)), ...);
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            if (walk.has(lane))
                walk.add(lane,
                         evaluate<Code>(walk.index + lane, lend<Held>(operands.item(0, lane))...));
    }
}

template <class Operation>
__device__ __forceinline__ void add_earlier(axis_walk<Operation> &walk, axis_stage<Operation> stage)
{
#pragma unroll 1
    for (; walk.has(0); walk.advance()) {
        typename Operation::state loaded[lanes];
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            loaded[lane] = stage.read(walk.index + walk.has(lane) * lane);
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            if (walk.has(lane))
                walk.states[lane] = Operation::combine(walk.states[lane], loaded[lane]);
    }
}

// Each round reads a team's upper half and writes its lower. A thread with no team has a `place`
// beyond both.
template <class Operation, class State>
__device__ __forceinline__ void fold_rows(State (&own)[lanes], unsigned place, unsigned width,
                                          unsigned columns)
{
    __shared__ State slots[lanes][block_threads];
#pragma unroll
    for (int lane = 0; lane < lanes; lane++)
        slots[lane][threadIdx.x] = own[lane];
#pragma unroll 1
    for (unsigned reach = width / 2; reach >= columns; reach /= 2) {
        __syncthreads();
        if (place >= reach)
            continue;
#pragma unroll
        for (int lane = 0; lane < lanes; lane++) {
            unsigned other = threadIdx.x * lanes + lane + reach;
            if (place + lane < reach)
                slots[lane][threadIdx.x] = own[lane] =
                    Operation::combine(own[lane], slots[other % lanes][other / lanes]);
        }
    }
}

template <class Operation, class Code, class... Parameter>
__device__ __forceinline__ void reduce_axis(int64_t team_count, const axis_plan plan,
                                            bool is_aligned, axis_stage<Operation> stage,
                                            Parameter... operands)
{
    unsigned width = unsigned(plan.fold * plan.columns);
    unsigned team_in_block = threadIdx.x * lanes / width;
    int64_t number = blockIdx.x * plan.block_teams + team_in_block;
    bool has_team = team_in_block < plan.block_teams && number < team_count;
    unsigned place = has_team ? threadIdx.x * lanes % width : width;
    axis_team team(plan, has_team ? number : 0);
    axis_walk<Operation> walk(plan, team, place);
    if (has_team && stage.earlier)
        add_earlier(walk, stage);
    else if (has_team)
        add_values<Code>(walk, is_aligned, hold<packs>(operands)...);
    fold_rows<Operation>(walk.states, place, width, unsigned(plan.columns));
#pragma unroll
    for (int lane = 0; lane < lanes; lane++)
        if (int(place) + lane < team.columns)
            stage.write(team.first_result + place + lane, walk.states[lane]);
}
#endif

} // namespace ww_vectors
