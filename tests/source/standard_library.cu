// Uses each part of namespace std that the front end supplies.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

enum class Colour : short { red };

template <class T> __device__ std::enable_if_t<std::is_integral<T>::value, int> kind(T) { return 4; }
template <class T> __device__ std::enable_if_t<std::is_floating_point_v<T>, int> kind(T) { return 9; }

__global__ void use_library(double *reals, long long *integers)
{
    static_assert(std::is_same_v<std::decay_t<const int &>, int>);
    static_assert(std::is_same_v<std::remove_pointer_t<const float *>, const float>);
    static_assert(std::is_same_v<std::make_unsigned_t<const long>, const unsigned long>);
    static_assert(std::is_same_v<std::common_type_t<int, float>, float>);
    static_assert(std::is_same_v<std::underlying_type_t<Colour>, short>);
    static_assert(std::is_same_v<std::conditional_t<false, int, std::remove_reference_t<char &>>, char>);
    static_assert(std::is_signed_v<float> && std::is_unsigned_v<const bool> && std::is_enum_v<Colour>);
    static_assert(std::is_pointer_v<int *const> && !std::is_pointer_v<const int>);
    static_assert(!std::is_arithmetic_v<Colour> && !std::is_const_v<const int *>);
    static_assert(std::numeric_limits<int>::digits10 == 9 && std::numeric_limits<uint64_t>::digits == 64);

    using single = std::numeric_limits<float>;
    using wide = std::numeric_limits<double>;
    constexpr float lowest = -single::infinity();
    const double values[] = {single::max(), single::min(), single::epsilon(), lowest,
                             single::quiet_NaN(), wide::lowest(), wide::min(), wide::epsilon(),
                             std::max(wide::quiet_NaN(), 1.0), std::max(1.0, wide::quiet_NaN())};
    for (double value : values)
        *reals++ = value;

    int first = 1, second = 2;
    std::swap(first, second);
    std::array<int, std::max(2, 3)> row = {3, 4, 5};
    std::pair<int, int> both = std::make_pair(row[2], row[0] + row[1] + std::move(row[2]));
    const long long numbers[] = {std::numeric_limits<int8_t>::min(), std::numeric_limits<uint16_t>::max(),
                                 std::numeric_limits<unsigned>::min(), std::numeric_limits<int>::lowest(),
                                 std::numeric_limits<int64_t>::max(), first, second, both.first, both.second,
                                 kind(1), kind(1.0), std::clamp(std::min<int>(7.5, 8), 0, 3)};
    for (long long number : numbers)
        *integers++ = number;
}
