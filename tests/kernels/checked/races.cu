// Threads that share memory. A comment marks each bug, and the other kernels are right.
// warpwatch: -n 1024 --block 128
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__device__ unsigned tickets;
__device__ int lock;
__device__ float running_total;

__global__ void plain_sum(const float *in, float *out)
{
    out[0] += in[INDEX]; // global-race out
}

__global__ void plain_sum_of_blocks(const float *in, float *out)
{
    if (threadIdx.x == 0)
        out[0] += in[blockIdx.x]; // global-race out
}

__global__ void plain_sum_in_a_variable(const float *in)
{
    running_total += in[INDEX]; // global-race running_total
}

__global__ void volatile_sum(const float *in, volatile float *out)
{
    if (threadIdx.x == 0)
        out[0] = out[0] + in[blockIdx.x]; // global-race out
}

__global__ void last_writer_wins(int *out)
{
    if (threadIdx.x == 0)
        out[0] = blockIdx.x; // global-race out
}

__global__ void last_struct_wins(const float4 *in, float4 *out)
{
    out[0] = in[INDEX]; // global-race out
}

__global__ void stencil_in_place(float *x, int n)
{
    int i = INDEX;
    float left = i > 0 ? x[i - 1] : 0;
    float right = i < n - 1 ? x[i + 1] : 0;
    x[i] = left + right; // global-race x
}

__global__ void halo_of_the_next_block(float *x, float *out, int n)
{
    x[INDEX] *= 2; // global-race x
    __syncthreads();
    out[INDEX] = x[min((int)INDEX + 1, n - 1)];
}

__global__ void divided_by_the_last(float *x, int n)
{
    x[INDEX] /= x[n - 1]; // global-race x
}

__global__ void zeroed_while_others_add(const float *in, float *out)
{
    if (INDEX == 0)
        out[0] = 0; // global-race out
    __syncthreads();
    atomicAdd(out, in[INDEX]);
}

__global__ void mean_taken_too_early(const float *in, float *out, int n)
{
    atomicAdd(out, in[INDEX]);
    if (INDEX == n - 1)
        out[1] = out[0] / n; // global-race out
}

// With: count=zeros@1 out=zeros@1024
__global__ void slot_read_before_it_is_taken(int *count, int *out)
{
    int slot = *count; // global-race count
    atomicAdd(count, 1);
    out[INDEX] = slot;
}

__global__ void a_word_over_another_threads_byte(int *x)
{
    if (INDEX == 0)
        x[0] = 1; // global-race x
    if (INDEX == 700)
        ((char *)x)[2] = 5;
}

__global__ void written_through_const(const float *in)
{
    ((float *)in)[0] += 1; // global-race in
}

template <bool HasFence, class Partial>
__device__ void finish_in_last_block(Partial *partial, float *out)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        if (HasFence)
            __threadfence();
        is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x)
        atomicAdd(out, partial[threadIdx.x]);
    if (is_last && threadIdx.x == 5)
        tickets = 0;
}

__global__ void last_block_done(const float *in, float *partial, float *out)
{
    if (threadIdx.x == 0)
        partial[blockIdx.x] = in[INDEX];
    finish_in_last_block<true>(partial, out);
}

__global__ void last_block_done_through_volatile(const float *in, volatile float *partial, float *out)
{
    if (threadIdx.x == 77)
        partial[blockIdx.x] = in[INDEX];
    __syncthreads();
    finish_in_last_block<true>(partial, out);
}

__global__ void each_thread_fences_before_the_barrier(const float *in, float *partial, float *out)
{
    if (threadIdx.x == 77)
        partial[blockIdx.x] = in[INDEX];
    __threadfence();
    __syncthreads();
    finish_in_last_block<false>(partial, out);
}

__global__ void last_block_with_no_fence(const float *in, volatile float *partial, float *out)
{
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = in[INDEX]; // global-race partial
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) {
        out[0] = partial[0] + partial[1];
        tickets = 0;
    }
}

__global__ void last_block_with_a_blocks_fence(const float *in, float *partial, float *out)
{
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = in[INDEX]; // global-race partial
    __threadfence_block();
    if (atomicAdd(&tickets, 1) == gridDim.x - 1)
        out[0] = partial[0] + partial[1];
}

__global__ void fence_before_the_write(const float *in, float *partial, float *out)
{
    if (threadIdx.x != 0)
        return;
    __threadfence();
    partial[blockIdx.x] = in[INDEX]; // global-race partial
    if (atomicAdd(&tickets, 1) == gridDim.x - 1)
        out[0] = partial[0] + partial[1];
}

__global__ void fence_by_another_thread(const float *in, float *partial, float *out)
{
    if (threadIdx.x == 77)
        partial[blockIdx.x] = in[INDEX]; // global-race partial
    finish_in_last_block<true>(partial, out);
}

__global__ void global_lock(const float *in, float *out)
{
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    __threadfence();
    out[0] += in[INDEX];
    __threadfence();
    atomicExch(&lock, 0);
}

// With: locks=zeros@4
__global__ void a_lock_for_each_bin(int *locks, float *bins)
{
    int bin = INDEX % 4;
    for (bool is_done = false; !is_done;) {
        if (atomicExch(&locks[bin], 1) == 0) {
            bins[bin] += 1;
            __threadfence();
            locks[bin] = 0;
            is_done = true;
        }
    }
}

__global__ void global_lock_with_no_fence(const float *in, float *out)
{
    if (threadIdx.x != 0)
        return;
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    out[0] += in[INDEX]; // global-race out
    atomicExch(&lock, 0);
}

__global__ void written_after_the_unlock(const float *in, float *out)
{
    if (threadIdx.x != 0)
        return;
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    float sum = out[0] + in[INDEX];
    __threadfence();
    atomicExch(&lock, 0);
    out[0] = sum; // global-race out
}

template <bool HasFence> __device__ void count_under_a_shared_lock(int *out)
{
    __shared__ int mutex, count;
    if (threadIdx.x == 0)
        mutex = count = 0;
    __syncthreads();
    while (atomicCAS(&mutex, 0, 1) != 0) {
    }
    count++;
    if (HasFence)
        __threadfence_block();
    atomicExch(&mutex, 0);
    __syncthreads();
    out[INDEX] = count;
}

__global__ void shared_lock(int *out)
{
    count_under_a_shared_lock<true>(out);
}

__global__ void shared_lock_with_no_fence(int *out)
{
    count_under_a_shared_lock<false>(out);
}

// With: ready=zeros@8
__global__ void chained_by_volatile_flags(volatile int *ready, float *sums, const float *in)
{
    if (threadIdx.x != 0)
        return;
    float before = 0;
    if (blockIdx.x > 0) {
        while (ready[blockIdx.x - 1] == 0) {
        }
        before = sums[blockIdx.x - 1] + sums[0];
        ready[blockIdx.x - 1] = 0;
    }
    sums[blockIdx.x] = before + in[INDEX];
    __threadfence();
    ready[blockIdx.x] = 1;
}

// With: ready=zeros@8
__global__ void chained_by_atomic_flags(int *ready, float *sums, const float *in)
{
    if (threadIdx.x == 0 && blockIdx.x > 0)
        while (atomicAdd(&ready[blockIdx.x - 1], 0) == 0) {
        }
    __syncthreads();
    sums[INDEX] = in[INDEX] + (blockIdx.x > 0 ? sums[blockIdx.x * blockDim.x - 1] : 0);
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(&ready[blockIdx.x], 1);
    }
}

// With: status=zeros@8
__global__ void a_flag_that_is_its_own_value(volatile int *status)
{
    if (threadIdx.x != 0)
        return;
    int before = 0;
    if (blockIdx.x > 0)
        do {
            before = status[blockIdx.x - 1];
        } while (before == 0);
    status[blockIdx.x] = before + 1;
}

// With: ready=zeros@8
__global__ void flag_with_no_fence(volatile int *ready, float *sums, const float *in)
{
    if (threadIdx.x != 0)
        return;
    while (blockIdx.x > 0 && ready[blockIdx.x - 1] == 0) {
    }
    sums[blockIdx.x] = in[INDEX] + (blockIdx.x > 0 ? sums[blockIdx.x - 1] : 0); // global-race sums
    ready[blockIdx.x] = 1;
}

__global__ void many_write_one_value(const float *in, int *found)
{
    if (in[INDEX] > 0.5f)
        found[0] = 1;
}

__global__ void each_block_writes_the_same_table(float *table, float *out)
{
    table[threadIdx.x] = threadIdx.x * 0.5f;
    __syncthreads();
    out[INDEX] = table[blockDim.x - 1 - threadIdx.x];
}

__global__ void neighbouring_bytes(unsigned char *bytes, short *halves)
{
    bytes[INDEX] += 1;
    halves[INDEX] += bytes[INDEX];
}

__global__ void scratch_between_barriers(float *x)
{
    float *own = x + blockIdx.x * blockDim.x;
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            own[threadIdx.x] += own[threadIdx.x + stride];
        __syncthreads();
    }
}

__global__ void scratch_within_a_warp(float *x, float *out)
{
    x[INDEX] *= 2;
    __syncwarp();
    out[INDEX] = x[INDEX ^ 1];
}

__global__ void maximum_by_compare_and_swap(const float *in, int *out)
{
    int old = *out;
    while (in[INDEX] > __int_as_float(old)) {
        int guess = old;
        old = atomicCAS(out, guess, __float_as_int(in[INDEX]));
        if (old == guess)
            break;
    }
}

__global__ void minimum_tested_first(const int *in, int *out)
{
    if (in[INDEX] - 500 < *out) // global-race out
        atomicMin(out, in[INDEX] - 500);
}

__global__ void one_barrier_missing_for_two_tiles(const float *in, float *out)
{
    __shared__ float left[128], right[128];
    left[threadIdx.x] = in[INDEX];
    right[threadIdx.x] = 2 * in[INDEX];
    out[INDEX] = left[127 - threadIdx.x] * right[127 - threadIdx.x]; // shared-race
}

// With: status=zeros@8
__global__ void look_back_through_packed_words(volatile unsigned long long *status, int *out)
{
    if (threadIdx.x != 0)
        return;
    unsigned before = 0;
    status[blockIdx.x] = 1ull << 32 | 7;
    for (int tile = blockIdx.x - 1; tile >= 0;) {
        unsigned long long word = status[tile];
        unsigned flag = word >> 32;
        if (flag == 0)
            continue;
        before += (unsigned)word;
        tile = flag == 2 ? -1 : tile - 1;
    }
    status[blockIdx.x] = 2ull << 32 | (before + 7);
    out[blockIdx.x] = before;
}

__device__ int load_afresh(const int *address)
{
    return *(const volatile int *)address;
}

// With: status=zeros@8
__global__ void a_flag_polled_through_a_function(int *status)
{
    if (threadIdx.x != 0)
        return;
    int before = blockIdx.x > 0 ? load_afresh(status + blockIdx.x - 1) : 1;
    while (before == 0)
        before = load_afresh(status + blockIdx.x - 1);
    atomicExch(status + blockIdx.x, before + 1);
}

__global__ void volatile_sum_in_a_loop(const float *in, volatile float *out, int n)
{
    for (int i = INDEX; i < n; i = i + 1024)
        out[0] = out[0] + in[i]; // global-race out
}

__global__ void maximum_read_too_early(const int *in, int *largest, int *out)
{
    atomicMax(largest, in[INDEX]);
    __syncthreads();
    out[INDEX] = *largest - in[INDEX]; // global-race largest
}

__global__ void atomic_only_within_blocks(const float *in, float *out)
{
    atomicAdd_block(out, in[INDEX]); // global-race out
}

__global__ void an_atomic_sum_for_each_block(const float *in, float *out)
{
    atomicAdd_block(out + blockIdx.x, in[INDEX]);
}

__global__ void counted_in_a_static_variable(int *out)
{
    static int next;
    out[INDEX] = next++; // global-race next
}

template <class T> __device__ T total_of;

__global__ void summed_in_a_template_variable(const float *in)
{
    total_of<float> += in[INDEX]; // global-race total_of
}

struct Body {
    float place, mass, speed;
};

__global__ void copies_whose_changed_field_is_unused(Body *bodies, int n)
{
    Body next = bodies[(INDEX + 200) % n];
    bodies[INDEX].speed += next.place * next.mass;
}

__global__ void copies_whose_changed_field_is_used(Body *bodies, int n)
{
    Body next = bodies[(INDEX + 200) % n];
    bodies[INDEX].place += next.place * next.mass; // global-race bodies
}

__global__ void one_barrier_missing_for_four_lines(const float *in, float *out)
{
    __shared__ float left[128], right[128];
    left[threadIdx.x] = in[INDEX];
    right[threadIdx.x] = 2 * in[INDEX];
    float first = left[127 - threadIdx.x]; // shared-race
    float second = right[127 - threadIdx.x];
    out[INDEX] = first * second;
}

// With: count=zeros@1 --grid 1
__global__ void reset_by_the_highest_thread(int *count, int *slots)
{
    slots[INDEX] = atomicAdd(count, 1);
    if (threadIdx.x == blockDim.x - 1)
        *count = 0; // global-race count
}

// With: count=zeros@1
__global__ void reset_by_the_holder_of_the_last_ticket(int *count, int *slots, int n)
{
    slots[INDEX] = atomicAdd(count, 1);
    if (slots[INDEX] == n - 1)
        *count = 0;
}
