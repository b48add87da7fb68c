// Add and sum of 2^24 and 2^28 floats, beside CUB on the very same memory.
#include "race.cuh"

#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

enum { ROUNDS = 21, CHECK_BLOCKS = 1024, CHECK_THREADS = 256 };

__managed__ unsigned wrong_count;
__managed__ double exact_sum;

__global__ void check_elements(const float *a, const float *b, const float *c, int count)
{
    double sum = 0;
    unsigned wrong = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        sum += a[i];
        wrong += c[i] != a[i] + b[i];
    }
    atomicAdd(&exact_sum, sum);
    atomicAdd(&wrong_count, wrong);
}

static float *floats(const ww_array *array)
{
    return static_cast<float *>(ww_array_pointer(array));
}

struct vectors {
    ww_device *device;
    int count;
    ww_array *a, *b, *c, *total;

    void check() const
    {
        must(cudaDeviceSynchronize());
        wrong_count = 0;
        exact_sum = 0;
        check_elements<<<CHECK_BLOCKS, CHECK_THREADS>>>(floats(a), floats(b), floats(c), count);
        must(cudaGetLastError());
        must(cudaDeviceSynchronize());
        require(fabs(exact_sum / count - 0.5) < 0.01, "the input is not uniform from 0 to 1");
    }
};

static void race_adds(const vectors &data, const std::string &label, int calls)
{
    auto ours = [&] {
        ww_operand operands[] = {ww_vector("a", data.a), ww_vector("b", data.b),
                                 ww_vector("c", data.c)};
        must(ww_map(data.device, "c = a + b", operands, 3, nullptr, nullptr));
    };
    auto theirs = [&] {
        must(cub::DeviceTransform::Transform(cuda::std::make_tuple(floats(data.a), floats(data.b)),
                                             floats(data.c), data.count, cuda::std::plus<>{}));
    };
    auto is_right = [&](const work &call) {
        must(cudaMemset(floats(data.c), 0xff, data.count * sizeof(float)));
        call();
        data.check();
        return wrong_count == 0;
    };
    race({{"ours_add_" + label, ours, is_right}, {"cub_add_" + label, theirs, is_right}},
         device_microseconds, ROUNDS, calls);
}

static void race_sums(const vectors &data, const std::string &label, int calls)
{
    size_t storage_bytes = 0;
    void *storage = nullptr;
    auto ours = [&] {
        ww_operand a = ww_vector("a", data.a);
        must(ww_reduce_into(data.device, WW_REDUCE_SUM, "a", &a, 1, nullptr, data.total));
    };
    auto theirs = [&] {
        must(cub::DeviceReduce::Sum(storage, storage_bytes, floats(data.a), floats(data.total),
                                    data.count));
    };
    auto is_right = [&](const work &call) {
        must(cudaMemset(floats(data.total), 0xff, sizeof(float)));
        call();
        data.check();
        float total;
        must(cudaMemcpy(&total, floats(data.total), sizeof total, cudaMemcpyDeviceToHost));
        return fabs(total / exact_sum - 1) < 1e-5;
    };
    theirs(); // With no storage, this only asks how much is needed.
    must(cudaMalloc(&storage, storage_bytes));
    race({{"ours_sum_" + label, ours, is_right}, {"cub_sum_" + label, theirs, is_right}},
         device_microseconds, ROUNDS, calls);
    must(cudaFree(storage));
}

int main()
{
    ww_device *device;
    must(ww_device_open("cuda", &device));
    for (int power : {24, 28}) {
        vectors data = {device, 1 << power};
        for (ww_array **array : {&data.a, &data.b, &data.c})
            must(ww_array_create(device, WW_TYPE_FLOAT32, data.count, array));
        must(ww_array_create(device, WW_TYPE_FLOAT32, 1, &data.total));
        must(ww_array_uniform(data.a, ww_argument_float(0), ww_argument_float(1), 1));
        must(ww_array_uniform(data.b, ww_argument_float(0), ww_argument_float(1), 2));
        int calls = power == 24 ? 40 : 5;
        race_adds(data, std::to_string(power), calls);
        race_sums(data, std::to_string(power), calls);
        for (ww_array *array : {data.a, data.b, data.c, data.total})
            ww_array_free(array);
    }
    ww_device_close(device);
}
