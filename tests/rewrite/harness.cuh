// Runs two kernels on arrays of exactly the right lengths, and compares their bytes. The values are
// small whole numbers of both signs, with many ties, so every sum is exact in any order.
#include <cstdio>
#include <cstring>
#include <vector>

static int compared, differing;

static unsigned blocks(long long extent, int items, int most)
{
    long long count = extent > items ? (extent + items - 1) / items : 1;
    return most && count > most ? most : count;
}

// Every third comparison has arrays that are not aligned to 16 bytes.
template <typename T> struct device_array {
    T *allocation, *data;
    size_t count;

    device_array(size_t length, unsigned seed) : count(length)
    {
        std::vector<T> values(count);
        for (T &value : values) {
            seed = seed * 1664525 + 1013904223;
            value = (T)((int)(seed >> 24) % 9 - 4);
        }
        size_t offset = compared % 3 == 2;
        cudaMalloc(&allocation, (offset + count) * sizeof(T));
        data = allocation + offset;
        cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    }
    ~device_array() { cudaFree(allocation); }

    std::vector<T> values() const
    {
        std::vector<T> copy(count);
        cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
        return copy;
    }
};

template <typename T>
using kernel_pointer = void (*)(const T *, const T *, T *, int *, int, int, int);

struct shape {
    dim3 grid, block;
};

template <typename T>
static void compare(const char *name, std::vector<int> lengths, kernel_pointer<T> given,
                    shape old_shape, kernel_pointer<T> rewritten, shape new_shape, int rows, int cols,
                    int depth)
{
    device_array<T> a(lengths[0], 1), b(lengths[1], 2), out(lengths[2], 3), new_out(lengths[2], 3);
    device_array<int> places(lengths[3], 4), new_places(lengths[3], 4);
    given<<<old_shape.grid, old_shape.block>>>(a.data, b.data, out.data, places.data, rows, cols, depth);
    rewritten<<<new_shape.grid, new_shape.block>>>(a.data, b.data, new_out.data, new_places.data, rows,
                                                   cols, depth);
    bool has_run = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
    compared++;
    if (!has_run || out.values() != new_out.values() || places.values() != new_places.values()) {
        printf("%s differs for %d, %d, %d\n", name, rows, cols, depth);
        differing++;
    }
}

static int finish()
{
    printf("%d compared\n", compared);
    return differing > 0;
}

#define OPEN(...) __VA_ARGS__
#define COMPARE(name, T, lengths, given, old_shape, rewritten, new_shape)                          \
    compare<T>(name, {OPEN lengths}, OPEN given, {OPEN old_shape}, OPEN rewritten,                 \
               {OPEN new_shape}, rows, cols, depth)
