// What a CUDA thread has: indices, barriers, shared memory, atomics, a clock and printf.
#ifndef WW_PROGRAM
// A whole program defines these two in its own way, and has the C library's headers.
#define WW_STATE static
#define WW_NOTE_USE(mark)
typedef decltype(sizeof 0) size_t;
typedef long ptrdiff_t;
typedef long clock_t;

extern "C" {
int printf(const char *format, ...);
int dprintf(int descriptor, const char *format, ...);
int fflush(void *stream);
int clock_gettime(int clock, struct timespec *time);
void *malloc(size_t size) noexcept;
void free(void *memory) noexcept;
void *memcpy(void *target, const void *source, size_t size) noexcept;
void *memset(void *target, int byte, size_t size) noexcept;
[[noreturn]] void abort() noexcept;
}
#endif

WW_STATE __thread uint3 threadIdx, blockIdx;
#ifdef WW_BLOCK
static constexpr dim3 blockDim(WW_BLOCK), gridDim(WW_GRID);
#else
WW_STATE __thread dim3 blockDim, gridDim;
#endif
static constexpr int warpSize = 32;

// What the prelude does on a thread's behalf is hidden from the instrumentation of hooks.cuh.
#if !defined(WW_INSTRUMENTED)
#define WW_HIDDEN
#elif defined(__clang__)
#define WW_HIDDEN no_sanitize("thread", "coverage"), disable_sanitizer_instrumentation,
#elif __has_attribute(no_sanitize_coverage)
#define WW_HIDDEN no_sanitize_thread, no_sanitize_coverage,
#else
#define WW_HIDDEN no_sanitize_thread, section("ww_unseen"),
#define WW_FILTERS_BRANCHES
#endif
#define WW_UNSEEN_INLINE static inline __attribute__((WW_HIDDEN always_inline))
// An access in such a function has its caller's line, even in a build that inlines nothing else.
#define WW_AT_CALLER static inline __attribute__((always_inline))
#ifdef WW_INSTRUMENTED
#define WW_UNSEEN __attribute__((WW_HIDDEN noinline, WW_HOOK_OPTIONS))
#define WW_FRAME __builtin_frame_address(0)
#else
#define WW_UNSEEN inline
#define WW_FRAME nullptr
#endif
#ifdef __clang__
#define WW_HOOK_OPTIONS disable_tail_calls
#else
#define WW_HOOK_OPTIONS noclone
#endif

namespace ww {

WW_STATE __thread const cpu_launch *launch;
WW_STATE __thread void *host;
WW_STATE __thread bool is_in_thread;

// Follows the part of the dynamic shared memory that the launch asked for.
constexpr size_t shared_guard_bytes = 1024;
#ifdef WW_CHECKED
alignas(CPU_APART_BYTES) __attribute__((used))
#else
alignas(128)
#endif
WW_STATE __thread unsigned char shared[CPU_MAX_SHARED_BYTES + shared_guard_bytes];

// `extern __shared__ T name[]` becomes a reference that is initialised with this.
struct dynamic_shared {
    template <class T> operator T &() const
    {
        WW_NOTE_USE(dynamic_shared);
        return *reinterpret_cast<T *>(shared);
    }
};

static inline unsigned thread_rank()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// Other threads run during each of these three, and leave their own index behind.
WW_UNSEEN static int barrier(int vote, int site)
{
    WW_NOTE_USE(fibers);
    uint3 own = threadIdx;
    int votes = launch->services.barrier(host, vote, site, WW_FRAME);
    threadIdx = own;
    return votes;
}

typedef cpu_lanes warp_values;

WW_UNSEEN static warp_values exchange(unsigned mask, unsigned long long value)
{
    WW_NOTE_USE(fibers);
    uint3 own = threadIdx;
    warp_values met = launch->services.exchange(host, mask, value, WW_FRAME);
    threadIdx = own;
    return met;
}

WW_UNSEEN static unsigned converge(int site)
{
    WW_NOTE_USE(fibers);
    uint3 own = threadIdx;
#ifdef WW_LOCK_STEP
    unsigned lanes = launch->services.converge(host, site, WW_FRAME);
#else
    unsigned lanes = launch->services.converge(host, site, nullptr);
#endif
    threadIdx = own;
    return lanes;
}

WW_UNSEEN static void note_exited_lane(unsigned lane)
{
    launch->services.access(host, nullptr, lane, CPU_READ_EXITED_LANE, WW_FRAME);
}

// A thread whose atomics keep changing nothing is waiting for another, as on a lock.
WW_UNSEEN static void let_others_run(bool has_changed)
{
#ifdef WW_FIBERS
    constexpr unsigned patience = 64;
    static __thread unsigned char tries_by_thread[1024];
    unsigned char &tries = tries_by_thread[threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
    tries = has_changed ? 0 : tries + 1;
    if (tries < patience)
        return;
    tries = 0;
    uint3 own = threadIdx;
    launch->services.yield(host);
    threadIdx = own;
#endif
}

[[noreturn]] static inline void fail_assertion(const char *file, int line, const char *condition)
{
    fflush(nullptr);
    dprintf(2, "%s:%d: block (%u,%u,%u), thread (%u,%u,%u): assertion `%s` failed\n", file, line,
            blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, condition);
    abort();
}

template <size_t Traits = 0, class T, class Change>
WW_UNSEEN static T update(T *address, Change change)
{
#ifdef WW_INSTRUMENTED
    uint3 own = threadIdx;
    launch->services.access(host, address, sizeof(T) | Traits, CPU_ATOMIC, WW_FRAME);
    threadIdx = own;
    // The hooks within `change` would let other threads run.
    is_in_thread = false;
#endif
    T old, changed;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do
        changed = change(old);
    while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE));
#ifdef WW_INSTRUMENTED
    is_in_thread = true;
#endif
    let_others_run(__builtin_memcmp(&old, &changed, sizeof old) != 0);
    return old;
}

WW_UNSEEN static void fence(cpu_fence_scope scope)
{
#ifdef WW_CHECKED
    if (launch->services.fence)
        launch->services.fence(host, scope);
#endif
    if (scope == CPU_FENCE_DEVICE)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

} // namespace ww

#define assert(...) ((__VA_ARGS__) ? (void)0 : ww::fail_assertion(__FILE__, __LINE__, #__VA_ARGS__))

// Macros, so that the checker can tell two barriers apart, even on one line.
static inline __attribute__((always_inline)) void ww_meet(int site) { ww::barrier(0, site); }
#define WW_SITE (-1 - __COUNTER__)
#define __syncthreads() ww_meet(WW_SITE)
#define __syncthreads_count(...) ww::barrier(bool(__VA_ARGS__), WW_SITE)
#define __syncthreads_or(...) int(ww::barrier(bool(__VA_ARGS__), WW_SITE) != 0)
#define __syncthreads_and(...) int(ww::barrier(!(__VA_ARGS__), WW_SITE) == 0)
static inline void __threadfence() { ww::fence(CPU_FENCE_DEVICE); }
static inline void __threadfence_system() { __threadfence(); }
static inline void __threadfence_block() { ww::fence(CPU_FENCE_BLOCK); }
static inline void __nanosleep(unsigned) {}
[[noreturn]] static inline void __trap() { __builtin_trap(); }
template <class T> WW_AT_CALLER T __ldg(const T *address) { return *address; }

// A tick is a nanosecond, unless the build asks for another rate to see what depends on it.
static inline long long clock64()
{
    constexpr int monotonic = 1;
    long time[2];
    clock_gettime(monotonic, (struct timespec *)time);
    return (time[0] * 1000000000LL + time[1]) * WW_CLOCK_RATE;
}
#ifndef WW_PROGRAM
static inline clock_t clock() { return clock64(); }
#endif
