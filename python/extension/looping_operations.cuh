// The functions that loop. They follow operations.cuh, and only where they are used, since code with
// a loop is launched in another way.
namespace np {

template <class T> NP_LONG_FUNCTION T power(T base, T exponent)
{
    T result = 1;
    for (; exponent > 0; exponent = T(exponent >> 1), base = square(base))
        result = exponent & 1 ? multiply(result, base) : result;
    return result;
}

template <class T> NP_FUNCTION auto magnitude(T x)
{
    return x < T(0) ? negative(wrap(x)) : wrap(x);
}

template <class T> NP_LONG_FUNCTION T gcd(T x, T y)
{
    auto larger = magnitude(x), smaller = magnitude(y);
    while (smaller != 0) {
        auto rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    return T(larger);
}

template <class T> NP_LONG_FUNCTION T lcm(T x, T y)
{
    auto divisor = magnitude(gcd(x, y));
    return T(divisor == 0 ? 0 : magnitude(x) / divisor * magnitude(y));
}

// NaNs come last.
NP_BINARY(is_sorted_before, bool((x < y) | ((x == x) & (y != y))))

template <bool PassesEqual, class Element, class T>
NP_LONG_FUNCTION int64_t search(int64_t length, const Element *ordered, T sought)
{
    int64_t passed = 0;
    while (length > 0) {
        int64_t half = length / 2;
        T met = element_at(ordered, passed + half);
        bool passes = PassesEqual ? !is_sorted_before(sought, met) : is_sorted_before(met, sought);
        passed += passes ? length - half : 0;
        length = half;
    }
    return passed;
}

} // namespace np
