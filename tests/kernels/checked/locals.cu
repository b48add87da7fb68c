// Local variables and rows. A comment marks each bug, and the other kernels are right.
// warpwatch: -n 256 --block 64
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void sum_never_zeroed(const float *in, float *out)
{
    float sum;
    for (int j = 0; j < 4; j++)
        sum += in[INDEX] * j; // uninitialised-local sum
    out[INDEX] = sum;
}

__global__ void maximum_never_started(const float *in, float *out)
{
    float scale = 2, *unused, largest;
    for (int j = 0; j < 4; j++)
        largest = fmaxf(largest, in[j] * scale); // uninitialised-local largest
    out[INDEX] = largest;
}

__global__ void set_on_one_branch(const float *in, float *out)
{
    bool is_large;
    if (in[INDEX] > 0.5f)
        is_large = true;
    out[INDEX] = is_large ? 1 : 0; // uninitialised-local is_large
}

__global__ void counter_never_started(const float *in, float *out)
{
    for (int j; j < 4; j++) // uninitialised-local j
        out[INDEX] += in[j];
}

__global__ void half_of_an_array_set(const float *in, float *out)
{
    float parts[2][2];
    parts[0][0] = parts[0][1] = in[INDEX];
    for (int j = 0; j < 4; j++)
        out[INDEX] += parts[j / 2][j % 2]; // uninitialised-local parts
}

__global__ void unset_in_a_generic_lambda(const int *in, int *out)
{
    auto add_up = [](auto first) {
        struct {
            decltype(first) value;
            int count;
        } term = {first, 3};
        long total;
        for (int j = 0; j < term.count; j++)
            total = total + term.value; // uninitialised-local total
        return total;
    };
    out[INDEX] = add_up(in[INDEX]);
}

__global__ void only_lane_zero_sets_what_all_shuffle(const float *in, float *out)
{
    float value;
    if (threadIdx.x % 32 == 0)
        value = in[INDEX];
    out[INDEX] = __shfl_sync(~0u, value, 0);
}

struct Counter {
    int count = 3;
    float weight;
};

__global__ void set_in_other_ways(const float *in, float *out)
{
    float sine, cosine;
    sincosf(in[INDEX], &sine, &cosine);
    float whole, fraction = modff(in[INDEX] * 10, &whole);
    Counter counter;
    float4 vector;
    vector.x = sine;
    union {
        float value;
        int bits;
    } pun;
    pun.value = cosine;
    unsigned char byte;
    byte = 0xfe;
    switch (threadIdx.x % 2) {
    case 0:
        out[INDEX] = 0;
        float chosen;
        chosen = 1;
    default:
        chosen = whole + fraction;
        out[INDEX] = chosen + vector.x + pun.bits + counter.count + byte;
    }
}

__global__ void one_past_a_local_array(const float *in, float *out)
{
    float terms[4];
    for (int j = 0; j <= 4; j++)
        terms[j] = in[INDEX] * j; // out-of-bounds terms
    out[INDEX] = terms[0] + terms[3];
}

__global__ void before_a_local_array(const float *in, float *out)
{
    float weights[3] = {1, 2, 1};
    for (int j = -1; j <= 1; j++)
        out[INDEX] += in[INDEX] * weights[j]; // out-of-bounds weights
}

__global__ void into_the_next_shared_row(const float *in, float *out)
{
    __shared__ float tile[8][8];
    int x = threadIdx.x % 8, y = threadIdx.x / 8;
    tile[y][x] = in[INDEX];
    __syncthreads();
    out[INDEX] = tile[y][x + 1]; // out-of-bounds tile
}

__constant__ float filter[3][3];

__global__ void into_the_next_constant_row(float *out)
{
    out[INDEX] = filter[1][threadIdx.x % 4]; // out-of-bounds filter
}

__global__ void rows_taken_as_one_array(const float *in, float *out)
{
    __shared__ float tile[8][8];
    tile[0][threadIdx.x] = in[INDEX];
    __syncthreads();
    const float *above = &tile[(int)threadIdx.x / 8 - 1][0];
    out[INDEX] = (&tile[0][0])[63 - threadIdx.x] + (threadIdx.x >= 8 ? above[0] : 0);
}

// With: in=uniform@1024 width=77
__global__ void misaligned_before_a_reduction(const float *in, float *out, int width)
{
    __shared__ float of_warp[2];
    float4 loaded = {};
    if (threadIdx.x < 9)
        loaded = *(const float4 *)(in + blockIdx.x * width); // misaligned in
    float total = __shfl_xor_sync(~0u, loaded.x + loaded.w, 1);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = total;
    __syncthreads();
    out[INDEX] = of_warp[0] + of_warp[1];
}

// With: -n 250
__global__ void one_guard_missing_for_three_lines(float *x)
{
    x[INDEX] += 1; // out-of-bounds x
    __syncthreads();
    x[INDEX] *= 2;
    __syncthreads();
    x[INDEX] -= 3;
}

__global__ void two_barriers_in_one_branch(float *x)
{
    if (threadIdx.x < 32) {
        __syncthreads(); // barrier-divergence
        x[INDEX] = 1;
        __syncthreads();
    }
}
