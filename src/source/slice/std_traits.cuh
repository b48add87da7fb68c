// The part of <type_traits> that kernels use, for both back ends.
namespace std {

template <class T, T Value> struct integral_constant {
    typedef T value_type;
    typedef integral_constant type;
    static constexpr T value = Value;
    constexpr operator T() const { return Value; }
    constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class...> using void_t = void;

template <class T> struct ww_gives {
    typedef T type;
};

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> : ww_gives<T> {};
template <bool Condition, class T = void> using enable_if_t = typename enable_if<Condition, T>::type;

template <bool Condition, class Then, class Else> struct conditional : ww_gives<Else> {};
template <class Then, class Else> struct conditional<true, Then, Else> : ww_gives<Then> {};
template <bool Condition, class Then, class Else>
using conditional_t = typename conditional<Condition, Then, Else>::type;

// Declares a transformation that leaves a type alone, but for the cases that follow it.
#define WW_TRANSFORMATION(name)                                                                    \
    template <class T> struct name : ww_gives<T> {};                                               \
    template <class T> using name##_t = typename name<T>::type;

WW_TRANSFORMATION(remove_const)
template <class T> struct remove_const<const T> : ww_gives<T> {};
WW_TRANSFORMATION(remove_volatile)
template <class T> struct remove_volatile<volatile T> : ww_gives<T> {};
WW_TRANSFORMATION(remove_pointer)
template <class T> struct remove_pointer<T *> : ww_gives<T> {};
template <class T> struct remove_pointer<T *const> : ww_gives<T> {};
template <class T> struct remove_pointer<T *__restrict> : ww_gives<T> {};

WW_TRANSFORMATION(remove_reference)
template <class T> struct remove_reference<T &> : ww_gives<T> {};
template <class T> struct remove_reference<T &&> : ww_gives<T> {};

// NVRTC has these two built in.
#ifndef __CUDACC_RTC__
template <class T> constexpr typename remove_reference<T>::type &&move(T &&value)
{
    return static_cast<typename remove_reference<T>::type &&>(value);
}
template <class T> constexpr T &&forward(typename remove_reference<T>::type &value)
{
    return static_cast<T &&>(value);
}
#endif
template <class T> T &&declval();

#define WW_DERIVED_TYPE(name, ...)                                                                 \
    template <class T> struct name : ww_gives<__VA_ARGS__> {};                                     \
    template <class T> using name##_t = typename name<T>::type;

template <class T> T ww_by_value(T);
WW_DERIVED_TYPE(remove_cv, remove_const_t<remove_volatile_t<T>>)
WW_DERIVED_TYPE(decay, decltype(ww_by_value(declval<T>())))
WW_DERIVED_TYPE(underlying_type, __underlying_type(T))

template <class A, class B>
struct common_type : decay<decltype(true ? declval<A>() : declval<B>())> {};
template <class A, class B> using common_type_t = typename common_type<A, B>::type;

WW_TRANSFORMATION(make_signed)
WW_TRANSFORMATION(make_unsigned)
#define WW_SIGNS(T)                                                                                \
    template <> struct make_signed<unsigned T> : ww_gives<signed T> {};                            \
    template <> struct make_unsigned<signed T> : ww_gives<unsigned T> {};
WW_SIGNS(char)
WW_SIGNS(short)
WW_SIGNS(int)
WW_SIGNS(long)
WW_SIGNS(long long)
template <> struct make_signed<char> : ww_gives<signed char> {};
template <> struct make_unsigned<char> : ww_gives<unsigned char> {};
template <class T> struct make_signed<const T> : ww_gives<const make_signed_t<T>> {};
template <class T> struct make_unsigned<const T> : ww_gives<const make_unsigned_t<T>> {};

template <class A, class B> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <class Base, class T> struct is_base_of : bool_constant<__is_base_of(Base, T)> {};
template <class Base, class T> constexpr bool is_base_of_v = is_base_of<Base, T>::value;

#define WW_PREDICATE(name, ...)                                                                    \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {};                              \
    template <class T> constexpr bool name##_v = name<T>::value;

template <class T, class... Choice>
constexpr bool ww_is_among = (is_same_v<remove_cv_t<T>, Choice> || ...);

WW_PREDICATE(is_void, ww_is_among<T, void>)
WW_PREDICATE(is_floating_point, ww_is_among<T, float, double, long double>)
WW_PREDICATE(is_signed, is_floating_point_v<T> ||
                            ww_is_among<T, char, signed char, short, int, long, long long, wchar_t>)
WW_PREDICATE(is_unsigned, ww_is_among<T, bool, unsigned char, unsigned short, unsigned,
                                      unsigned long, unsigned long long, char16_t, char32_t>)
WW_PREDICATE(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
WW_PREDICATE(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
WW_PREDICATE(is_pointer, !is_same_v<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>)
WW_PREDICATE(is_const, !is_same_v<T, remove_const_t<T>>)
WW_PREDICATE(is_reference, !is_same_v<T, remove_reference_t<T>>)
WW_PREDICATE(is_enum, __is_enum(T))
WW_PREDICATE(is_class, __is_class(T))
WW_PREDICATE(is_trivially_copyable, __is_trivially_copyable(T))

} // namespace std
