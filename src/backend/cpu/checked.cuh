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

WW_UNSEEN static void declare_bytes(void *address, size_t size, const char *name)
{
    if (launch->services.declare)
        launch->services.declare(host, address, size, name, __builtin_frame_address(0));
}

// Follows the declaration of a local variable with no initialiser. A constructor counts as one.
template <class T> WW_UNSEEN_INLINE decltype(nullptr) declare(T &variable, const char *name)
{
    if constexpr (__is_trivial(T) && !__is_empty(T))
        declare_bytes((void *)__builtin_addressof(variable), sizeof variable, name);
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
