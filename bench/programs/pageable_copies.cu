// 64 MiB to and from ordinary host memory, beside cudaMemcpy on the very same memory.
#include "race.cuh"

#include <algorithm>
#include <random>

enum { COUNT = 8 << 20, SIZE_BYTES = COUNT * sizeof(uint64_t), ROUNDS = 15 };

int main()
{
    std::vector<uint64_t> source(COUNT), target(COUNT);
    std::generate(source.begin(), source.end(), std::mt19937_64(1));
    ww_device *device;
    ww_array *array;
    must(ww_device_open("cuda", &device));
    must(ww_array_create(device, WW_TYPE_UINT64, COUNT, &array));
    void *pointer = ww_array_pointer(array);

    // Either upload may return before its last bytes have arrived.
    auto our_upload = [&] {
        must(ww_array_write(array, source.data(), COUNT));
        must(cudaDeviceSynchronize());
    };
    auto their_upload = [&] {
        must(cudaMemcpy(pointer, source.data(), SIZE_BYTES, cudaMemcpyHostToDevice));
        must(cudaDeviceSynchronize());
    };
    auto our_download = [&] { must(ww_array_read(array, target.data(), COUNT)); };
    auto their_download = [&] {
        must(cudaMemcpy(target.data(), pointer, SIZE_BYTES, cudaMemcpyDeviceToHost));
    };
    auto is_downloaded = [&](const work &call) {
        std::fill(target.begin(), target.end(), 0);
        call();
        return target == source;
    };
    auto is_uploaded = [&](const work &call) {
        must(cudaMemset(pointer, 0, SIZE_BYTES));
        must(cudaDeviceSynchronize());
        call();
        return is_downloaded(their_download);
    };
    race({{"ours_upload", our_upload, is_uploaded}, {"cuda_upload", their_upload, is_uploaded}},
         host_microseconds, ROUNDS, 1);
    race({{"ours_download", our_download, is_downloaded},
          {"cuda_download", their_download, is_downloaded}},
         host_microseconds, ROUNDS, 1);
    ww_array_free(array);
    ww_device_close(device);
}
