// The small parts of <algorithm>, <array> and <utility> that kernels use, for both back ends. The
// front end defines WW_STD_name for each name that is used, so the rest clash with nothing.
namespace std {

// The front end writes these for std::min and std::max. Unlike CUDA's, they are constexpr and keep
// a NaN that comes first. Mixed types are taken because int64_t is not `long` here.
template <class T> constexpr T ww_min(T first, T second) { return second < first ? second : first; }
template <class T> constexpr T ww_max(T first, T second) { return first < second ? second : first; }
template <int = 0, class A, class B> constexpr auto ww_min(A first, B second)
{
    return second < first ? second : first;
}
template <int = 0, class A, class B> constexpr auto ww_max(A first, B second)
{
    return first < second ? second : first;
}

#ifdef WW_STD_clamp
template <class T> constexpr T clamp(T value, T low, T high)
{
    return value < low ? low : high < value ? high : value;
}
#endif

#ifdef WW_STD_swap
template <class T> constexpr void swap(T &first, T &second)
{
    T held = first;
    first = second;
    second = held;
}
#endif

#if defined(WW_STD_pair) || defined(WW_STD_make_pair)
template <class A, class B> struct pair {
    A first = A();
    B second = B();
    constexpr pair() = default;
    constexpr pair(const A &first, const B &second) : first(first), second(second) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second)
{
    return {first, second};
}
#endif

#ifdef WW_STD_array
template <class T, size_t Count> struct array {
    typedef T value_type;
    T elements[Count];
    constexpr size_t size() const { return Count; }
    constexpr T &operator[](size_t index) { return elements[index]; }
    constexpr const T &operator[](size_t index) const { return elements[index]; }
    constexpr T *data() { return elements; }
    constexpr const T *data() const { return elements; }
    constexpr T *begin() { return elements; }
    constexpr const T *begin() const { return elements; }
    constexpr T *end() { return elements + Count; }
    constexpr const T *end() const { return elements + Count; }
    constexpr void fill(const T &value)
    {
        for (T &element : elements)
            element = value;
    }
};
#endif

} // namespace std
