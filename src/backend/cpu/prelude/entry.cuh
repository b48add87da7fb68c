// The entry that runs a range of blocks. WW_KERNEL names the function; WW_FIBERS, WW_HOST_FUNCTION,
// WW_BLOCK, WW_CONSTANTS, WW_DISTINCT_ARRAYS, WW_DYNAMIC_SHARED and WW_GUARDS_DIVISION choose the
// build.
// Named out here, where nothing of ours can hide a name in its template arguments.
static constexpr ww_entry_type ww_kernel = &WW_KERNEL;

namespace ww {

// A parameter's value: the launch's, unless WW_CONSTANTS builds it in.
template <size_t Index> struct fixed {
    template <class T> static const T &get(const T &value) { return value; }
};
#define WW_CONSTANT(index, bits)                                                                   \
    template <> struct fixed<index> {                                                              \
        template <class T> static constexpr T get(T) { return T(bits); }                           \
    };
#ifdef WW_CONSTANTS
WW_CONSTANTS
#endif

template <class T> struct passed {
    typedef const T &type;
};
#ifdef WW_DISTINCT_ARRAYS
template <class T> struct passed<T *> {
    typedef T *__restrict type;
};
#else
template <class T> struct passed<T *> {
    typedef T *type;
};
#endif

template <size_t... Index> struct indices {};
template <size_t Count, size_t... Index> struct counted : counted<Count - 1, Count - 1, Index...> {};
template <size_t... Index> struct counted<0, Index...> {
    typedef indices<Index...> type;
};

template <class Indices, class... T> struct runner;

template <size_t... Index, class... T> struct runner<indices<Index...>, T...> {
    static void call(void *const *arguments) { ww_kernel(*static_cast<T *>(arguments[Index])...); }

#if defined(WW_FIBERS)
#ifdef WW_CHECKED
    // Inlined, an access in the prelude still has the line of the kernel that led to it.
    __attribute__((flatten, noinline))
#endif
    static void call_with(const T &...values) { ww_kernel(values...); }

    WW_UNSEEN static void run_thread(unsigned thread)
    {
        unsigned row = thread / blockDim.x;
        threadIdx = {thread % blockDim.x, row % blockDim.y, row / blockDim.y};
        call_with(*static_cast<T *>(launch->arguments[Index])...);
    }

    WW_UNSEEN static bool run_block(uint3 block)
    {
        blockIdx = block;
        is_in_thread = true;
        int is_stuck = launch->services.run_block(host, blockDim.x * blockDim.y * blockDim.z, run_thread);
        is_in_thread = false;
        return !is_stuck;
    }
#elif !defined(WW_HOST_FUNCTION)
    static void loop(uint3 block, typename passed<T>::type... values)
    {
        blockIdx = block;
        for (unsigned z = 0; z < blockDim.z; z++)
            for (unsigned y = 0; y < blockDim.y; y++)
                for (unsigned x = 0; x < blockDim.x; x++) {
                    threadIdx = {x, y, z};
                    ww_kernel(fixed<Index>::get(values)...);
                }
    }

    // Where the compiler knows the block's range, `if (i < n)` vanishes from all blocks but the
    // last, and the loop over threads can be vectorised.
    __attribute__((flatten, noinline)) static void
    run_threads(unsigned x, unsigned y, unsigned z, typename passed<T>::type... values)
    {
#ifdef WW_BLOCK
        if (x >= gridDim.x - 1)
            return loop({gridDim.x - 1, y, z}, values...);
#endif
        loop({x, y, z}, values...);
    }

    static bool run_block(uint3 block)
    {
        run_threads(block.x, block.y, block.z, *static_cast<T *>(launch->arguments[Index])...);
        return true;
    }
#endif
};

template <class Result, class... T>
runner<typename counted<sizeof...(T)>::type, T...> runner_of(Result (*)(T...));
typedef decltype(runner_of(ww_entry_type())) kernel;

#ifdef WW_HOST_FUNCTION
extern "C" WW_EXPORT cpu_outcome ww_run_blocks(const cpu_launch *asked, void *, size_t, size_t)
{
    kernel::call(asked->arguments);
    return CPU_DONE;
}
#else
#ifdef WW_GUARDS_DIVISION
// A function that calls _setjmp is hardly optimised.
__attribute__((noinline))
#endif
static cpu_outcome run_range(size_t first, size_t end)
{
    size_t row = first / gridDim.x;
    uint3 block = {unsigned(first % gridDim.x), unsigned(row % gridDim.y), unsigned(row / gridDim.y)};
    for (; first < end; first++) {
        if (!kernel::run_block(block))
            return CPU_STUCK;
        if (++block.x == gridDim.x) {
            block.x = 0;
            block.z += ++block.y == gridDim.y;
            block.y %= gridDim.y;
        }
    }
    return CPU_DONE;
}

#ifdef WW_GUARDS_DIVISION
extern "C" int _setjmp(void *place) __attribute__((returns_twice));
extern "C" [[noreturn]] void _longjmp(void *place, int value);

// Room for any host's jmp_buf.
alignas(16) static thread_local char way_out[512];

// The compiler calls this in place of a division that would trap. A fiber cannot be left half way.
extern "C" [[noreturn]] __attribute__((used)) void
__ubsan_handle_divrem_overflow_abort(void *, void *, void *)
{
#ifdef WW_FIBERS
    __builtin_trap();
#else
    _longjmp(way_out, 1);
#endif
}
#endif

extern "C" WW_EXPORT cpu_outcome ww_run_blocks(const cpu_launch *asked, void *own_host, size_t first,
                                               size_t end)
{
    launch = asked;
    host = own_host;
#ifdef WW_GUARDS_DIVISION
    if (_setjmp(way_out))
        return CPU_DIVIDED_BY_ZERO;
#endif
#ifndef WW_BLOCK
    blockDim = dim3(asked->block[0], asked->block[1], asked->block[2]);
    gridDim = dim3(asked->grid[0], asked->grid[1], asked->grid[2]);
#endif
#if defined(WW_DYNAMIC_SHARED) && !defined(WW_CHECKED)
    constexpr unsigned char pattern = 0xa5;
    unsigned char *guard = shared + asked->shared_bytes;
    memset(guard, pattern, shared_guard_bytes);
    cpu_outcome outcome = run_range(first, end);
    unsigned char damage = 0;
    for (size_t i = 0; i < shared_guard_bytes; i++)
        damage |= guard[i] ^ pattern;
    return damage ? CPU_OVERRAN_SHARED : outcome;
#else
    return run_range(first, end);
#endif
}
#endif

} // namespace ww
