// The functions that the compiler's instrumentation calls, in place of a sanitizer's. The checker
// sees each access through them, and lanes in lock step meet at each access and each branch.
namespace ww {

template <class T> WW_UNSEEN_INLINE bool is_in(const void *address, const T &object)
{
    return size_t(address) - size_t(&object) < sizeof object;
}

WW_UNSEEN static void observe(const void *address, size_t size, cpu_access kind, void *frame)
{
    if (is_in(address, threadIdx) || is_in(address, blockIdx) || is_in(address, blockDim) ||
        is_in(address, gridDim) || !is_in_thread)
        return;
    uint3 own = threadIdx;
    launch->services.access(host, address, size, kind, frame);
    threadIdx = own;
}

} // namespace ww

#define WW_HOOK(name, size, kind, ...)                                                             \
    extern "C" WW_UNSEEN __attribute__((used)) void name(void *address, ##__VA_ARGS__)             \
    {                                                                                              \
        ww::observe(address, size, kind, __builtin_frame_address(0));                              \
    }
// Where the compiler cannot tell volatile accesses from others, any may be one.
#ifdef WW_ANY_MAY_BE_VOLATILE
#define WW_PLAIN CPU_VOLATILE
#else
#define WW_PLAIN 0
#endif
#define WW_HOOK_PAIR(prefix, size, traits)                                                         \
    WW_HOOK(prefix##read##size, size | traits, CPU_READ)                                           \
    WW_HOOK(prefix##write##size, size | traits, CPU_WRITE)
#ifdef __clang__
#define WW_HOOK_PAIRS(kind, size, traits)                                                          \
    WW_HOOK_PAIR(__tsan_##kind, size, traits) WW_HOOK_PAIR(__tsan_unaligned_##kind, size, traits)
#else
#define WW_HOOK_PAIRS(kind, size, traits) WW_HOOK_PAIR(__tsan_##kind, size, traits)
#endif
#ifdef WW_LOCK_STEP
#define WW_HOOKS(size) WW_HOOK_PAIRS(, size, WW_PLAIN) WW_HOOK_PAIRS(volatile_, size, CPU_VOLATILE)
#else
#define WW_HOOKS(size) WW_HOOK_PAIRS(, size, 0)
#endif
WW_HOOKS(1)
WW_HOOKS(2)
WW_HOOKS(4)
WW_HOOKS(8)
WW_HOOKS(16)
// A range has no alignment, which the size's top bit says.
WW_HOOK(__tsan_read_range, size | CPU_ANY_ALIGNMENT, CPU_READ, size_t size)
WW_HOOK(__tsan_write_range, size | CPU_ANY_ALIGNMENT, CPU_WRITE, size_t size)
// An object's pointer to its virtual functions has hooks of its own.
WW_HOOK(__tsan_vptr_read, sizeof(void *), CPU_READ)
WW_HOOK(__tsan_vptr_update, sizeof(void *), CPU_WRITE, void *)

extern "C" {

#ifdef __clang__
void *__real_memmove(void *, const void *, size_t);
void *__real_memset(void *, int, size_t);
#define WW_LIBRARY(name) __real_##name
#else
#define WW_LIBRARY(name) __builtin_##name
#endif

WW_UNSEEN void *__tsan_memcpy(void *target, const void *source, size_t size)
{
    // In the order of g++'s hooks for a struct, by which the checker knows a copy.
    ww::observe(target, size | CPU_ANY_ALIGNMENT, CPU_WRITE, __builtin_frame_address(0));
    ww::observe(source, size | CPU_ANY_ALIGNMENT, CPU_READ, __builtin_frame_address(0));
    return WW_LIBRARY(memmove)(target, source, size);
}

WW_UNSEEN void *__tsan_memset(void *target, int byte, size_t size)
{
    ww::observe(target, size | CPU_ANY_ALIGNMENT, CPU_WRITE, __builtin_frame_address(0));
    return WW_LIBRARY(memset)(target, byte, size);
}

void *__tsan_memmove(void *, const void *, size_t) __attribute__((alias("__tsan_memcpy")));
#ifdef __clang__
void *__wrap_memcpy(void *, const void *, size_t) __attribute__((alias("__tsan_memcpy")));
void *__wrap_memmove(void *, const void *, size_t) __attribute__((alias("__tsan_memcpy")));
void *__wrap_memset(void *, int, size_t) __attribute__((alias("__tsan_memset")));
#endif

#define WW_COMPILER_HOOK WW_UNSEEN __attribute__((used)) void
WW_COMPILER_HOOK __tsan_init() {}
WW_COMPILER_HOOK __tsan_func_entry(void *) {}
WW_COMPILER_HOOK __tsan_func_exit() {}
void __ww_count_work();
}

// At the start of each basic block. Each file of a program has its own, as only some are in lock step.
WW_UNSEEN __attribute__((used)) static void ww_enter_basic_block() asm(WW_BRANCH_HOOK);
static void ww_enter_basic_block()
{
#ifdef WW_COUNTS_WORK
    __ww_count_work();
#endif
    if (!ww::is_in_thread)
        return;
#ifdef WW_CHECKED
    if (ww::launch->services.basic_block)
        ww::launch->services.basic_block(ww::host, __builtin_frame_address(0));
#endif
#ifdef WW_LOCK_STEP
    WW_NOTE_USE(lock_step);
    uint3 own = threadIdx;
    ww::launch->services.converge(ww::host, 0, __builtin_frame_address(0));
    threadIdx = own;
#endif
}

#define memcpy __tsan_memcpy
#define memset __tsan_memset
