// Makes the compiler describe a function's parameters in a constant table, which is read back
// from the image. It needs no header, and gives the same under NVRTC and host compilers.
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

namespace ww {

// The values of ww_type.
enum { untyped = 0, boolean = 1, first_integer = 2, float16 = 10, bfloat16, float32, float64 };

// Enums, because NVRTC would emit each static constant as a variable.
template <unsigned Type, unsigned long Lanes> struct described {
    enum : unsigned long { type = Type, lanes = Lanes };
};

// Integers come in pairs, signed and then unsigned, by size.
template <class T>
struct integer : described<first_integer + 2 * (sizeof(T) == 8 ? 3 : sizeof(T) / 2) + (T(-1) > 0), 1> {};

// A function or an incomplete type has no size, and so no lanes.
template <class T, class = void> struct opaque : described<untyped, 0> {};
template <class T> struct opaque<T, decltype(void(sizeof(T)))> : described<untyped, sizeof(T)> {};

template <class T, bool IsEnum = __is_enum(T)> struct element : opaque<T> {};
template <class Result, class... T> struct element<Result(T...), false> : described<untyped, 0> {};
template <class T> struct element<T, true> : integer<__underlying_type(T)> {};
template <class T, unsigned long Count>
struct element<T[Count], false> : described<element<T>::type, element<T>::lanes * Count> {};
template <> struct element<void> : described<untyped, 1> {};
template <> struct element<bool> : described<boolean, 1> {};
template <> struct element<char> : integer<char> {};
template <> struct element<__half> : described<float16, 1> {};
template <> struct element<__half2> : described<float16, 2> {};
template <> struct element<__nv_bfloat16> : described<bfloat16, 1> {};
template <> struct element<__nv_bfloat162> : described<bfloat16, 2> {};
template <> struct element<dim3> : described<integer<unsigned>::type, 3> {};

#define WW_DESCRIBE(scalar, vector, code)                                                          \
    template <> struct element<scalar> : described<code, 1> {};                                    \
    template <> struct element<vector##1> : described<code, 1> {};                                 \
    template <> struct element<vector##2> : described<code, 2> {};                                 \
    template <> struct element<vector##3> : described<code, 3> {};                                 \
    template <> struct element<vector##4> : described<code, 4> {};
#define WW_DESCRIBE_INTEGER(scalar, vector) WW_DESCRIBE(scalar, vector, integer<scalar>::type)
WW_DESCRIBE_INTEGER(signed char, char)
WW_DESCRIBE_INTEGER(unsigned char, uchar)
WW_DESCRIBE_INTEGER(short, short)
WW_DESCRIBE_INTEGER(unsigned short, ushort)
WW_DESCRIBE_INTEGER(int, int)
WW_DESCRIBE_INTEGER(unsigned, uint)
WW_DESCRIBE_INTEGER(long, long)
WW_DESCRIBE_INTEGER(unsigned long, ulong)
WW_DESCRIBE_INTEGER(long long, longlong)
WW_DESCRIBE_INTEGER(unsigned long long, ulonglong)
WW_DESCRIBE(float, float, float32)
WW_DESCRIBE(double, double, float64)

template <class T, bool IsConst> struct stripped {
    typedef T target;
    typedef element<T> bare;
    enum { is_const = IsConst };
};
template <class T> struct qualifiers : stripped<T, false> {};
template <class T> struct qualifiers<const T> : stripped<T, true> {};
template <class T> struct qualifiers<volatile T> : stripped<T, false> {};
template <class T> struct qualifiers<const volatile T> : stripped<T, true> {};

template <class T> struct value : qualifiers<T> {
    enum { is_pointer = false };
};
template <class T> struct value<T *> : qualifiers<T> {
    enum { is_pointer = true };
};
template <class T> struct value<T *__restrict__> : value<T *> {};
template <class T> struct value<T *const> : value<T *> {};
template <class T> struct value<T *const __restrict__> : value<T *> {};

// As in from_image.c.
struct row {
    unsigned long size_bytes, alignment_bytes, is_pointer, is_const, type, lanes;
};

// The first row holds the count, so that the table is never empty or all zero.
template <class... T> struct table {
    row rows[1 + sizeof...(T)] = {{sizeof...(T), 1, 0, 0, 0, 0},
                                  {sizeof(T), alignof(T), value<T>::is_pointer, value<T>::is_const,
                                   value<T>::bare::type, value<T>::bare::lanes}...};
};

template <class Result, class... T> __device__ table<T...> parameters_of(Result (*)(T...));

} // namespace ww
