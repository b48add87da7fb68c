// CUB's scan, sort and sums of rows, for array_code.py.
#include "race.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

enum { ROUNDS = 7, CALLS = 5, SIDE = 1 << 14, SCANNED = SIDE * SIDE, SORTED = 1 << 24 };

// With no storage, a call only asks how much it needs.
static void report(const char *name, const std::function<cudaError_t(void *, size_t &)> &algorithm)
{
    void *storage = nullptr;
    size_t storage_bytes = 0;
    must(algorithm(storage, storage_bytes));
    must(cudaMalloc(&storage, storage_bytes));
    auto call = [&] { must(algorithm(storage, storage_bytes)); };
    for (int round = 0; round < ROUNDS; round++)
        printf("%s %f\n", name, device_microseconds(call, CALLS));
    must(cudaFree(storage));
}

int main()
{
    ww_device *device;
    ww_array *input, *output, *row_starts;
    must(ww_device_open("cuda", &device));
    must(ww_array_create(device, WW_TYPE_FLOAT32, SCANNED, &input));
    must(ww_array_create(device, WW_TYPE_FLOAT32, SCANNED, &output));
    must(ww_array_create(device, WW_TYPE_INT32, SIDE + 1, &row_starts));
    must(ww_array_uniform(input, ww_argument_float(0), ww_argument_float(1), 1));
    must(ww_array_sequence(row_starts, ww_argument_int(0), ww_argument_int(SIDE)));
    auto in = static_cast<const float *>(ww_array_pointer(input));
    auto out = static_cast<float *>(ww_array_pointer(output));
    auto starts = static_cast<const int *>(ww_array_pointer(row_starts));
    report("scan", [&](void *storage, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, int(SCANNED));
    });
    report("sort", [&](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, in, out, int(SORTED));
    });
    report("rows", [&](void *storage, size_t &bytes) {
        return cub::DeviceSegmentedReduce::Sum(storage, bytes, in, out, SIDE, starts, starts + 1);
    });
    for (ww_array *array : {input, output, row_starts})
        ww_array_free(array);
    ww_device_close(device);
}
