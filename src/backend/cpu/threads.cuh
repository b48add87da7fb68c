// What a CUDA thread has: indices, barriers, shared memory, atomics, a clock and printf.
typedef decltype(sizeof 0) size_t;
typedef long ptrdiff_t;
typedef long clock_t;

extern "C" {
int printf(const char *format, ...);
int dprintf(int descriptor, const char *format, ...);
int fflush(void *stream);
int clock_gettime(int clock, void *time);
void *malloc(size_t size) noexcept;
void free(void *memory) noexcept;
void *memcpy(void *target, const void *source, size_t size) noexcept;
void *memset(void *target, int byte, size_t size) noexcept;
[[noreturn]] void abort() noexcept;
}

static __thread uint3 threadIdx, blockIdx;
#ifdef WW_BLOCK
static constexpr dim3 blockDim(WW_BLOCK), gridDim(WW_GRID);
#else
static __thread dim3 blockDim, gridDim;
#endif
static constexpr int warpSize = 32;

namespace ww {

static __thread const cpu_launch *launch;
static __thread void *fibers;

// Follows the part of the dynamic shared memory that the launch asked for.
constexpr size_t shared_guard_bytes = 1024;
alignas(128) static __thread unsigned char shared[CPU_MAX_SHARED_BYTES + shared_guard_bytes];

// `extern __shared__ T name[]` becomes a reference that is initialised with this.
struct dynamic_shared {
    template <class T> operator T &() const { return *reinterpret_cast<T *>(shared); }
};

static inline int barrier(int vote)
{
    uint3 own = threadIdx;
    int votes = launch->barrier(fibers, vote);
    threadIdx = own;
    return votes;
}

[[noreturn]] static inline void fail_assertion(const char *file, int line, const char *condition)
{
    fflush(nullptr);
    dprintf(2, "%s:%d: block (%u,%u,%u), thread (%u,%u,%u): assertion `%s` failed\n", file, line,
            blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, condition);
    abort();
}

template <class T, class Change> static inline T update(T *address, Change change)
{
    T old, changed;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do
        changed = change(old);
    while (!__atomic_compare_exchange(address, &old, &changed, true, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE));
    return old;
}

} // namespace ww

#define assert(...) ((__VA_ARGS__) ? (void)0 : ww::fail_assertion(__FILE__, __LINE__, #__VA_ARGS__))

static inline void __syncthreads() { ww::barrier(0); }
static inline int __syncthreads_count(int predicate) { return ww::barrier(predicate); }
static inline int __syncthreads_or(int predicate) { return ww::barrier(predicate) != 0; }
static inline int __syncthreads_and(int predicate) { return ww::barrier(!predicate) == 0; }
static inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
static inline void __threadfence_system() { __threadfence(); }
static inline void __threadfence_block() {}
static inline void __nanosleep(unsigned) {}
[[noreturn]] static inline void __trap() { __builtin_trap(); }
template <class T> static inline T __ldg(const T *address) { return *address; }

// A tick is a nanosecond, unless the build asks for another rate to see what depends on it.
static inline long long clock64()
{
    constexpr int monotonic = 1;
    long time[2];
    clock_gettime(monotonic, time);
    return (time[0] * 1000000000LL + time[1]) * WW_CLOCK_RATE;
}
static inline clock_t clock() { return clock64(); }
