// One step of a stable radix sort: counting the keys' digits, or moving the keys by one digit.
//
// On a GPU this is the method known as Onesweep. The digits of all passes are counted once.
// In a pass, each block ranks a tile and learns from earlier tiles where each digit's keys go.
namespace ww_vectors {

// As in sort.c.
constexpr int digits = 256;
constexpr int most_passes = 8;
constexpr int resident_blocks = 3;

struct key_order {
    uint64_t magnitude; // the bits that are not a float's sign
    uint64_t infinity;  // a greater magnitude is a NaN's
    uint64_t flipped;   // the sign, and then every bit for a descending order
};

// Keys are moved as they are. Their digits are those of an unsigned integer in the wanted order.
template <class Key> struct digit_reader {
    Key magnitude, infinity, flipped;

    __device__ digit_reader(key_order order)
        : magnitude(Key(order.magnitude)), infinity(Key(order.infinity)),
          flipped(Key(order.flipped))
    {
    }

    __device__ unsigned operator()(Key key, int pass) const
    {
        Key size = key & magnitude;
        Key with_sign = size == key ? size : Key(0 - size);
        return unsigned(((size > infinity ? magnitude : with_sign) ^ flipped) >> 8 * pass) % digits;
    }
};

template <class Value> constexpr bool is_present = !__is_empty(Value);

#if WW_ON_HOST
// Each block has a run of the keys, and a row of counts in `scratch`.
template <class Key, class Value = nothing>
__device__ void sort_step(int64_t count, int pass, bool is_counting, key_order order, void *scratch,
                          void *moved_values, Key *moved_keys, const Key *keys,
                          const Value *values = nullptr)
{
    digit_reader<Key> digit_of(order);
    auto counts = (int64_t(*)[digits])scratch;
    int64_t run = (count + gridDim.x - 1) / gridDim.x;
    int64_t first = blockIdx.x * run;
    int64_t end = min(count, first + run);
    int64_t places[digits] = {};
    if (is_counting) {
        for (int64_t index = first; index < end; index++)
            places[digit_of(keys[index], pass)]++;
        for (int digit = 0; digit < digits; digit++)
            counts[blockIdx.x][digit] = places[digit];
        return;
    }
    int64_t total = 0;
    for (int digit = 0; digit < digits; digit++)
        for (unsigned block = 0; block < gridDim.x; block++) {
            if (block == blockIdx.x)
                places[digit] = total;
            total += counts[block][digit];
        }
    for (int64_t index = first; index < end; index++) {
        Key key = keys[index];
        int64_t place = places[digit_of(key, pass)]++;
        moved_keys[place] = key;
        if constexpr (is_present<Value>)
            ((Value *)moved_values)[place] = values[index];
    }
}
#else
static_assert(WW_BLOCK_THREADS == digits, "each thread looks after one digit");
constexpr int warps = digits / 32;
constexpr int items = WW_PACKS;
constexpr int tile_items = digits * items;

typedef unsigned long long word;

// Zeroed before each sort. After it comes a row of reports for each tile, one for each digit.
struct sort_head {
    word totals[most_passes][digits];
    word started_tiles[most_passes];
};

// A report is a count with a stage above it. They share a word, so no fence is needed, and stages
// rise from pass to pass, so what an earlier pass left reads as not yet there.
constexpr int stage_shift = 56;
constexpr word count_mask = (word(1) << stage_shift) - 1;

__device__ inline word of_own_tile(int pass)
{
    return word(2 * pass + 1) << stage_shift;
}

__device__ inline word of_all_so_far(int pass)
{
    return word(2 * pass + 2) << stage_shift;
}

__device__ inline int items_in_tile(int64_t count, int64_t tile)
{
    return int(min(count - tile * tile_items, int64_t(tile_items)));
}

template <class T> __device__ __forceinline__ void load(T (&own)[items], const T *first, int left)
{
#pragma unroll
    for (int item = 0; item < items; item++)
        own[item] = 32 * item < left ? first[32 * item] : T(0);
}

// A warp has a run of the tile, and its threads take turns within it.
__device__ inline int first_place()
{
    return threadIdx.x / 32 * 32 * items + threadIdx.x % 32;
}

template <class Key>
__device__ __forceinline__ void count_digits(int64_t count, digit_reader<Key> digit_of,
                                             const Key *keys, unsigned (*counts)[digits],
                                             sort_head *head)
{
    constexpr int passes = sizeof(Key);
    for (int pass = 0; pass < passes; pass++)
        counts[pass][threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 1
    for (int64_t tile = blockIdx.x; tile * tile_items < count; tile += gridDim.x) {
        int left = items_in_tile(count, tile) - first_place();
        Key own[items];
        load(own, keys + tile * tile_items + first_place(), left);
#pragma unroll
        for (int item = 0; item < items; item++)
#pragma unroll
            for (int pass = 0; pass < passes; pass++)
                if (32 * item < left)
                    atomicAdd(&counts[pass][digit_of(own[item], pass)], 1U);
    }
    __syncthreads();
    for (int pass = 0; pass < passes; pass++)
        if (unsigned own = counts[pass][threadIdx.x])
            atomicAdd(&head->totals[pass][threadIdx.x], word(own));
}

// The lanes that agree with this one in a bit. Written in C it takes twice the instructions.
__device__ __forceinline__ unsigned lanes_agreeing(unsigned digit, unsigned bit)
{
    unsigned agreeing;
    asm volatile("{ .reg .pred is_set; .reg .b32 masked;\n"
                 "and.b32 masked, %1, %2;\n"
                 "setp.ne.u32 is_set, masked, 0;\n"
                 "vote.sync.ballot.b32 %0, is_set, 0xffffffff;\n"
                 "@!is_set not.b32 %0, %0; }"
                 : "=r"(agreeing)
                 : "r"(digit), "r"(bit));
    return agreeing;
}

// The lanes that have this digit. __match_any_sync() takes a step for each distinct one.
__device__ __forceinline__ unsigned lanes_with(unsigned digit)
{
    unsigned peers = ~0U;
#pragma unroll
    for (int bit = 0; bit < 8; bit++)
        peers &= lanes_agreeing(digit, 1U << bit);
    return peers;
}

// How many earlier items of the warp have this digit. It also counts the warp's 32 new ones.
__device__ __forceinline__ unsigned rank_in_warp(unsigned digit, unsigned *warp_counts)
{
    unsigned peers = lanes_with(digit);
    unsigned rank = warp_counts[digit] + __popc(peers & ((1U << threadIdx.x % 32) - 1));
    __syncwarp();
    if (peers >> threadIdx.x % 32 == 1)
        warp_counts[digit] = rank + 1;
    __syncwarp();
    return rank;
}

// The sum over the threads before this one. A block may call it once for each type.
template <class T> __device__ __forceinline__ T sum_before(T own)
{
    __shared__ T of_warps[warps];
    T sum = own;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        T below = __shfl_up_sync(~0U, sum, distance);
        sum += threadIdx.x % 32 >= distance ? below : 0;
    }
    if (threadIdx.x % 32 == 31)
        of_warps[threadIdx.x / 32] = sum;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < warps - 1; warp++)
        sum += warp < threadIdx.x / 32 ? of_warps[warp] : 0;
    return sum - own;
}

// Adds up one digit's reports, backwards from the tile before. Those tiles have all started, and
// report their own count without waiting. Tile 0 reports only its count of all so far.
__device__ __forceinline__ word look_back(const volatile word *reports, int tile, int pass)
{
    constexpr int window = 4; // reports loaded together
    word sum = 0;
    for (int next = tile - 1;;) {
        word seen[window];
#pragma unroll
        for (int each = 0; each < window; each++)
            seen[each] = reports[int64_t(max(next - each, 0)) * digits];
#pragma unroll
        for (int each = 0; each < window; each++) {
            if (seen[each] < of_own_tile(pass))
                break;
            sum += seen[each] & count_mask;
            if (seen[each] >= of_all_so_far(pass))
                return sum;
            next--;
        }
    }
}

template <class Key, class Value> struct tile_memory {
    unsigned counts[warps][digits]; // then each warp's first place in the tile for each digit
    int64_t shifts[digits];         // from a place in the sorted tile to one in the output
    union {
        Key keys[tile_items];
        Value values[tile_items];
    };
    int tile;
};

// Turns the warps' counts of this thread's digit into places, and gives the first of them.
__device__ __forceinline__ unsigned place_warps(unsigned (*counts)[digits], unsigned digit_count)
{
    unsigned first = sum_before(digit_count);
    unsigned place = first;
#pragma unroll
    for (int warp = 0; warp < warps; warp++) {
        unsigned own = counts[warp][threadIdx.x];
        counts[warp][threadIdx.x] = place;
        place += own;
    }
    return first;
}

// A full tile has a copy without branches, so that its loads overlap.
template <class T, class DigitOf>
__device__ __forceinline__ void store_tile(const T *sorted, const int64_t *shifts, int tile_count,
                                           T *moved, DigitOf digit_of)
{
    auto store = [&](int item) {
        T own = sorted[digits * item + threadIdx.x];
        (moved + threadIdx.x + shifts[digit_of(item, own)])[digits * item] = own;
    };
    if (tile_count == tile_items) {
#pragma unroll
        for (int item = 0; item < items; item++)
            store(item);
    } else {
#pragma unroll
        for (int item = 0; item < items; item++)
            if (digits * item + int(threadIdx.x) < tile_count)
                store(item);
    }
}

// Sorts the tile in shared memory, so that keys with one digit are stored together. The last tile
// is filled up with the highest digit: those items come last, and nobody reads its reports.
template <class Key, class Value>
__device__ __forceinline__ void move_tile(int64_t count, int pass, digit_reader<Key> digit_of,
                                          tile_memory<Key, Value> &shared, sort_head *head,
                                          const Key *keys, const Value *values, Key *moved_keys,
                                          Value *moved_values)
{
    // Tiles are numbered as they start, so none waits for a block that has no room to run.
    if (threadIdx.x == 0)
        shared.tile = int(atomicAdd(&head->started_tiles[pass], word(1)));
#pragma unroll
    for (int warp = 0; warp < warps; warp++)
        shared.counts[warp][threadIdx.x] = 0;
    __syncthreads();
    int tile = shared.tile;
    int64_t first = int64_t(tile) * tile_items + first_place();
    int tile_count = items_in_tile(count, tile);
    int left = tile_count - first_place();
    unsigned *warp_counts = shared.counts[threadIdx.x / 32];

    Key own_keys[items];
    unsigned places[items]; // at first a rank, above its digit
    load(own_keys, keys + first, left);
#pragma unroll
    for (int item = 0; item < items; item++) {
        int if_beyond = (left - 1 - 32 * item) >> 31; // all ones, without a branch
        unsigned digit = (digit_of(own_keys[item], pass) | if_beyond) % digits;
        // rank * digits + digit, in a form that the compiler does not undo into two registers.
        places[item] = __byte_perm(digit, rank_in_warp(digit, warp_counts), 0x6540);
    }
    __syncthreads();

    unsigned digit_count = 0;
#pragma unroll
    for (int warp = 0; warp < warps; warp++)
        digit_count += shared.counts[warp][threadIdx.x];
    volatile word *reports = (word *)(head + 1) + threadIdx.x;
    if (tile > 0)
        reports[int64_t(tile) * digits] = of_own_tile(pass) | digit_count;
    unsigned digit_place = place_warps(shared.counts, digit_count);
    __syncthreads();

#pragma unroll
    for (int item = 0; item < items; item++) {
        places[item] = warp_counts[places[item] % digits] + places[item] / digits;
        shared.keys[places[item]] = own_keys[item];
    }
    Value own_values[items];
    if constexpr (is_present<Value>)
        load(own_values, values + first, left);
    word before =
        tile > 0 ? look_back(reports, tile, pass) : sum_before(head->totals[pass][threadIdx.x]);
    reports[int64_t(tile) * digits] = of_all_so_far(pass) | (before + digit_count);
    shared.shifts[threadIdx.x] = int64_t(before) - digit_place;
    __syncthreads();

    if constexpr (is_present<Value>) {
        unsigned moved_digits[items];
        store_tile(shared.keys, shared.shifts, tile_count, moved_keys,
                   [&](int item, Key key) { return moved_digits[item] = digit_of(key, pass); });
        __syncthreads();
#pragma unroll
        for (int item = 0; item < items; item++)
            shared.values[places[item]] = own_values[item];
        __syncthreads();
        store_tile(shared.values, shared.shifts, tile_count, moved_values,
                   [&](int item, Value) { return moved_digits[item]; });
    } else {
        store_tile(shared.keys, shared.shifts, tile_count, moved_keys,
                   [&](int, Key key) { return digit_of(key, pass); });
    }
}

template <class Key, class Value = nothing>
__device__ __forceinline__ void sort_step(int64_t count, int pass, bool is_counting,
                                          key_order order, void *scratch, void *moved_values,
                                          Key *moved_keys, const Key *keys,
                                          const Value *values = nullptr)
{
    static_assert(warps >= most_passes, "counting borrows the warps' rows");
    __shared__ tile_memory<Key, Value> shared;
    digit_reader<Key> digit_of(order);
    if (is_counting)
        count_digits(count, digit_of, keys, shared.counts, (sort_head *)scratch);
    else
        move_tile(count, pass, digit_of, shared, (sort_head *)scratch, keys, values, moved_keys,
                  (Value *)moved_values);
}
#endif

} // namespace ww_vectors
