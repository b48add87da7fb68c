// Running the code of a map or a reduction over vectors. A thread holds a pack of WW_LANES
// neighbouring elements of each: 16 bytes on a GPU, and enough to vectorise over on the CPU.
//
// An output is loaded like an input. Where the code overwrites it, the compiler drops the load.
#if WW_ON_HOST || WW_HAS_LOOP
#define WW_EACH_REMAINING
#else
#define WW_EACH_REMAINING _Pragma("unroll 4")
#endif
#if WW_ON_HOST
#define WW_EACH_LANE _Pragma("GCC unroll 1")
#define WW_EACH_STEP
#else
#define WW_EACH_LANE _Pragma("unroll")
#define WW_EACH_STEP _Pragma("unroll ww_unrolled")
#endif

// A host compiler vectorises across elements only where it knows that an inner loop runs, and ends.
// So the usual case, that the loop's bounds are modest positive numbers, has a copy of its own.
#if WW_ON_HOST && WW_HAS_LOOP
#define WW_IS_USUAL(bound) &&(bound > 8 && bound < 1 << 30)
#define WW_NARROW(bound) bound = int(bound);
#define WW_KNOWING_BOUNDS(...)                                                                     \
    if (true WW_LOOP_BOUNDS(WW_IS_USUAL)) {                                                        \
        WW_LOOP_BOUNDS(WW_NARROW)                                                                  \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    __VA_ARGS__
#else
#define WW_KNOWING_BOUNDS(...) __VA_ARGS__
#endif

// NVRTC finds max(x, 0) ambiguous for a float. Mixed types follow C's rules, as on the CPU.
#if !WW_ON_HOST
template <class A, class B> struct ww_mixed {
    template <class Common> using type = Common;
};
template <class Same> struct ww_mixed<Same, Same> {};

template <class A, class B,
          class Common = typename ww_mixed<A, B>::template type<decltype(A() + B())>>
__device__ Common min(A a, B b)
{
    return min(Common(a), Common(b));
}

template <class A, class B,
          class Common = typename ww_mixed<A, B>::template type<decltype(A() + B())>>
__device__ Common max(A a, B b)
{
    return max(Common(a), Common(b));
}
#endif

namespace ww_vectors {

// The code inherits these. NVRTC's own give an int, and take no integer.
struct predicates {
    static __device__ double ww_real(double x) { return x; }
    template <class T> static __device__ float ww_real(T x) { return float(x); }
    template <class T> static __device__ bool isnan(T x) { return ::isnan(ww_real(x)); }
    template <class T> static __device__ bool isinf(T x) { return ::isinf(ww_real(x)); }
    template <class T> static __device__ bool isfinite(T x) { return ::isfinite(ww_real(x)); }
    template <class T> static __device__ bool signbit(T x) { return ::signbit(ww_real(x)); }
};

constexpr int lanes = WW_LANES;

// How far the code's own loop is unrolled. A pack has a copy of it for each lane already.
constexpr int unrolled_alone = 16;
constexpr int unrolled_in_pack = lanes > 1 ? 4 : unrolled_alone;

// What an element is in the code. 16-bit floats compute as float.
template <class T> struct computed {
    typedef T type;
};
#ifdef WW_HAS_FLOAT16
template <> struct computed<half> {
    typedef float type;
};
#endif
#ifdef WW_HAS_BFLOAT16
template <> struct computed<nv_bfloat16> {
    typedef float type;
};
#endif

template <class T> using computed_as = typename computed<T>::type;

template <class T> struct alignas(sizeof(T) * lanes < 16 ? sizeof(T) * lanes : 16) pack {
    T items[lanes];
};

// Bytes are loaded as words. Given a load of 16 bytes, NVRTC 13.0 takes the first to be extended
// with its sign, which it is not, and so gets `float(int8_t(-x))` wrong.
template <class T> __device__ __forceinline__ pack<T> load_pack(const T *first)
{
    if constexpr (WW_ON_HOST || sizeof(T) > 1 || lanes < 4) {
        return *(const pack<T> *)first;
    } else {
        struct alignas(pack<T>) word_pack {
            uint32_t words[(lanes + 3) / 4];
        };
        word_pack loaded = *(const word_pack *)first;
        pack<T> bytes;
#pragma unroll
        for (int lane = 0; lane < lanes; lane++)
            bytes.items[lane] = T(loaded.words[lane / 4] >> lane % 4 * 8 & 0xff);
        return bytes;
    }
}

// A thread's registers for one operand: `Packs` packs of a vector.
template <class T, bool IsWritten, int Packs> struct held_vector {
    T *pointer;
    pack<T> packs[Packs];

    __device__ void load_packs(int64_t first, int64_t stride)
    {
#pragma unroll
        for (int each = 0; each < Packs; each++)
            packs[each] = load_pack(pointer + first + each * stride);
    }

    __device__ void load_items(int64_t first, int64_t stride)
    {
#pragma unroll
        for (int each = 0; each < Packs; each++)
#pragma unroll
            for (int lane = 0; lane < lanes; lane++)
                packs[each].items[lane] = pointer[first + each * stride + lane];
    }

    __device__ void store_packs(int64_t first, int64_t stride)
    {
#pragma unroll
        for (int each = 0; IsWritten && each < Packs; each++)
            *(pack<T> *)(pointer + first + each * stride) = packs[each];
    }

    __device__ void store_items(int64_t first, int64_t stride)
    {
#pragma unroll
        for (int each = 0; IsWritten && each < Packs; each++)
#pragma unroll
            for (int lane = 0; lane < lanes; lane++)
                pointer[first + each * stride + lane] = packs[each].items[lane];
    }

    __device__ T &item(int each, int lane) { return packs[each].items[lane]; }
    __device__ T &element(int64_t index) { return pointer[index]; }
};

template <class T> struct held_scalar {
    T value;

    __device__ void load_packs(int64_t, int64_t) {}
    __device__ void load_items(int64_t, int64_t) {}
    __device__ void store_packs(int64_t, int64_t) {}
    __device__ void store_items(int64_t, int64_t) {}
    __device__ T &item(int, int) { return value; }
    __device__ T &element(int64_t) { return value; }
};

// A table is held as a scalar is, and the code gets its pointer.
template <class Pointer> struct table {
    Pointer first;
    __device__ operator Pointer() const { return first; }
};

template <class Held> struct access {
    enum { is_written = false };
};
template <class T, int Packs> struct access<held_vector<T, true, Packs>> {
    enum { is_written = true };
};

// A kernel's parameter says what it is: a pointer to const is an input.
template <int Packs, class T> __device__ held_vector<T, false, Packs> hold(const T *pointer)
{
    held_vector<T, false, Packs> held;
    held.pointer = (T *)pointer;
    return held;
}

template <int Packs, class T> __device__ held_vector<T, true, Packs> hold(T *pointer)
{
    held_vector<T, true, Packs> held;
    held.pointer = pointer;
    return held;
}

template <int Packs, class T> __device__ held_scalar<T> hold(T value)
{
    return {value};
}

// Lends an element to the code, and afterwards stores it if it is an output's.
template <class T, bool IsWritten> struct lent {
    T &home;
    typename computed<T>::type value;

    __device__ void give_back()
    {
        if (IsWritten)
            home = T(value);
    }
};

template <class Held, class T> __device__ lent<T, access<Held>::is_written> lend(T &home)
{
    return {home, typename computed<T>::type(home)};
}

// Stands for the value of code that has none.
struct nothing {};
template <class T> struct or_nothing {
    typedef T type;
    enum { is_void = false };
};
template <> struct or_nothing<void> {
    typedef nothing type;
    enum { is_void = true };
};

template <class Code, class... Lent>
__device__ __forceinline__ auto evaluate(int64_t index, Lent... operands)
{
    if constexpr (or_nothing<decltype(Code::run(index, operands.value...))>::is_void) {
        Code::run(index, operands.value...);
        (operands.give_back(), ...);
        return nothing();
    } else {
        auto value = Code::run(index, operands.value...);
        (operands.give_back(), ...);
        return value;
    }
}

template <class Code, class... Held>
__device__ __forceinline__ auto evaluate_element(int64_t index, Held... operands)
{
    return evaluate<Code>(index, lend<Held>(operands.element(index))...);
}

// The type of the code's value, given the kernel's parameters.
template <template <int> class Code, class... Parameter>
using value_of = decltype(evaluate_element<Code<unrolled_alone>>(0, hold<1>(Parameter())...));

__device__ inline int64_t thread_number()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

} // namespace ww_vectors
