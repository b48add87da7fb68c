// What a build for the checker adds to the hooks: arrays that lie apart, and word of returns, of
// unset locals and of subscripts that leave their array.
#undef __shared__
#define WW_APART __attribute__((aligned(CPU_APART_BYTES), used))
#define __shared__ thread_local WW_APART

// The linker sorts by alignment, so these lie before and after all the shared arrays.
extern "C" {
alignas(2 * CPU_APART_BYTES) __attribute__((used)) __thread char ww_before[CPU_APART_BYTES];
alignas(CPU_APART_BYTES / 2) __attribute__((used)) __thread char ww_after[CPU_APART_BYTES];
WW_EXPORT WW_UNSEEN char *ww_find_shared() { return ww_before; }

// Likewise after the variables with initialisers, and after those without.
alignas(CPU_APART_BYTES / 2) WW_EXPORT char ww_after_data[1024] = {1};
alignas(CPU_APART_BYTES / 2) WW_EXPORT char ww_after_zeros[1024];
}

namespace ww {
WW_UNSEEN static void leave() { launch->services.leave(host); }

WW_UNSEEN static void declare_bytes(void *address, size_t size, size_t lane_size, const char *name)
{
    if (launch->services.declare)
        launch->services.declare(host, address, size, lane_size, name, __builtin_frame_address(0));
}

// A vector has no padding, so each of its lanes can be judged alone.
template <class T> constexpr size_t lane_bytes = 0;
template <class T, size_t Count> constexpr size_t lane_bytes<T[Count]> = lane_bytes<T>;
#define WW_LANES(name)                                                                             \
    template <> constexpr size_t lane_bytes<name##2> = sizeof(name##2::x);                         \
    template <> constexpr size_t lane_bytes<name##3> = sizeof(name##3::x);                         \
    template <> constexpr size_t lane_bytes<name##4> = sizeof(name##4::x);
WW_LANES(float)
WW_LANES(double)
WW_LANES(int)
WW_LANES(uint)

// A constructor that is written as `Name() {}` is followed by this typedef.
template <class T, class Marked = T> constexpr bool leaves_members_unset = false;
template <class T> constexpr bool leaves_members_unset<T, typename T::ww_leaves_members_unset> = true;

struct in_place {
    const volatile void *address;
};
} // namespace ww

inline void *operator new(size_t, ww::in_place place) { return (void *)place.address; }

namespace ww {
// Follows the declaration of a local variable with no initialiser. Members that have one get it
// again. Any other constructor is taken to set them all.
template <class T>
WW_UNSEEN_INLINE constexpr decltype(nullptr) declare(T &variable, const char *name)
{
    T *address = __builtin_addressof(variable);
    if constexpr (!__is_empty(T) && __is_trivial(T)) {
        declare_bytes((void *)address, sizeof variable, lane_bytes<T>, name);
    } else if constexpr (!__is_empty(T) && __is_trivially_copyable(T) && leaves_members_unset<T>) {
        declare_bytes((void *)address, sizeof variable, 0, name);
        ::new (in_place{address}) T;
    }
    return nullptr;
}

WW_UNSEEN_INLINE void report_overrun(const cpu_overrun &found, void *frame)
{
    if (is_in_thread && launch->services.overrun)
        launch->services.overrun(host, &found, frame);
}

template <class T> constexpr size_t item_bytes = sizeof(T);
template <class T> constexpr size_t item_bytes<T &> = item_bytes<T>;
template <class T> constexpr size_t item_bytes<T[]> = item_bytes<T>;
template <class T, size_t Count> constexpr size_t item_bytes<T[Count]> = item_bytes<T>;
} // namespace ww

extern "C" WW_COMPILER_HOOK __ubsan_handle_out_of_bounds(void *data, void *value)
{
    const ww::checked_operation &check = *static_cast<ww::checked_operation *>(data);
    unsigned format = check.second->format;
    unsigned spare_bits = format & 1 ? (64 - (1 << format / 2)) & 63 : 0;
    long long index = (long long)value << spare_bits >> spare_bits;
    const char *type = check.first->quoted_name;
    ww::report_overrun({check.file, check.line, check.column, type, index, nullptr},
                       __builtin_frame_address(0));
}

extern "C" WW_COMPILER_HOOK __ubsan_handle_type_mismatch_v1(void *data, void *address)
{
    const ww::checked_operation &check = *static_cast<ww::checked_operation *>(data);
    ww::report_overrun({check.file, check.line, check.column, nullptr, 0, address},
                       __builtin_frame_address(0));
}
