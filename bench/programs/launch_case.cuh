// Launches one of the checker's test kernels as their recipe does: arrays of 1000 elements, n = 1000
// and 16 blocks of 64 threads.
#include <cstring>
#include <tuple>
#include <type_traits>
#include <vector>

constexpr int count = 1000;

template <class T> T make_argument()
{
    if constexpr (std::is_pointer_v<T>) {
        using element = std::remove_const_t<std::remove_pointer_t<T>>;
        std::vector<element> values(count);
        if constexpr (std::is_arithmetic_v<element>)
            for (int i = 0; i < count; i++)
                values[i] = std::is_integral_v<element> ? i * 7 % count : i * 7 % 100 / 100.0;
        element *array;
        cudaMalloc(&array, count * sizeof(element));
        cudaMemcpy(array, values.data(), count * sizeof(element), cudaMemcpyHostToDevice);
        return array;
    } else {
        return count;
    }
}

template <class... T> void launch(void (*kernel)(T...), int shared_bytes)
{
    kernel<<<16, 64, shared_bytes>>>(make_argument<T>()...);
    cudaDeviceSynchronize();
}
