// The device's side of a whole program: a record and an entry for each kernel.
extern "C" {
// The linker's script gathers the records between these.
extern const module_kernel ww_kernels[], ww_kernels_end[];
extern const module_variable ww_variables[], ww_variables_end[];
WW_EXPORT module_contents ww_module_contents = {ww_kernels, ww_kernels_end, ww_variables,
                                                ww_variables_end};
}

namespace ww {

// Host code is compiled here too, for the templates that it instantiates.
void configure(const char *file, int line, dim3 grid, dim3 block, size_t shared_bytes = 0,
               cudaStream_t stream = nullptr);

struct kernel_facts {
    const char *name, *file, *parameter_names, *dynamic_shared_name;
    unsigned line, max_block_threads;
    bool may_be_loop;
};
constexpr unsigned block_limit(int threads = 0, int = 0, int = 0) { return threads; }

template <class T>
constexpr bool is_passed_by_address =
    !std::is_trivially_destructible<T>::value || !std::is_trivially_move_constructible<T>::value ||
    (std::is_copy_constructible<T>::value && !std::is_trivially_copy_constructible<T>::value);

// A parameter as the launch holds it, and as the kernel takes it.
template <class T, bool = is_passed_by_address<T>> struct received {
    typedef T stored, taken;
    WW_UNSEEN_INLINE T &&take(T &value) { return static_cast<T &&>(value); }
};
template <class T> struct received<T &, false> {
    typedef T *stored, *taken;
    WW_UNSEEN_INLINE T *take(T *pointer) { return pointer; }
};
// A GPU copies the bytes, and runs no constructor or destructor. Nor does a function that is given
// such an object, as its caller passes the address of a copy.
template <class T> struct received<T, true> {
    struct alignas(T) stored {
        char bytes[sizeof(T)];
    };
    typedef const stored &taken;
    WW_UNSEEN_INLINE stored take(const stored &value) { return value; }
};

static inline cpu_outcome run_range(bool (*run_block)(uint3), size_t first, size_t end)
{
    size_t row = first / gridDim.x;
    uint3 block = {unsigned(first % gridDim.x), unsigned(row % gridDim.y), unsigned(row / gridDim.y)};
    for (; first < end; first++) {
        if (!run_block(block))
            return CPU_STUCK;
        if (++block.x == gridDim.x) {
            block.x = 0;
            block.z += ++block.y == gridDim.y;
            block.y %= gridDim.y;
        }
    }
    return CPU_DONE;
}

// Threads that run as a loop never wait, whatever the file's other kernels do.
WW_UNSEEN static void keep_running(void *) {}
WW_UNSEEN static void ignore_access(void *, const void *, unsigned long, cpu_access, void *) {}
WW_UNSEEN static unsigned stay_alone(void *, int, void *) { return 0; }

__attribute__((WW_HIDDEN noinline, unused)) static cpu_outcome
run_blocks(const module_kernel &kernel, bool (*run_block)(uint3), const cpu_launch *asked,
           void *own_host, size_t first, size_t end)
{
    cpu_launch alone = *asked;
    alone.services.yield = keep_running;
    alone.services.access = ignore_access;
    alone.services.converge = stay_alone;
    launch = kernel.uses_fibers ? asked : &alone;
    host = own_host;
    is_in_thread = false;
    blockDim = dim3(asked->block[0], asked->block[1], asked->block[2]);
    gridDim = dim3(asked->grid[0], asked->grid[1], asked->grid[2]);
#ifndef WW_CHECKED
    if (kernel.uses_dynamic_shared) {
        constexpr unsigned char pattern = 0xa5;
        unsigned char *guard = shared + asked->shared_bytes;
        __builtin_memset(guard, pattern, shared_guard_bytes);
        cpu_outcome outcome = run_range(run_block, first, end);
        unsigned char damage = 0;
        for (size_t i = 0; i < shared_guard_bytes; i++)
            damage |= guard[i] ^ pattern;
        return damage ? CPU_OVERRAN_SHARED : outcome;
    }
#endif
    return run_range(run_block, first, end);
}

template <class Type, Type Kernel, class Indices> struct runner;
template <class... T, void (*Kernel)(T...), size_t... Index>
struct runner<void (*)(T...), Kernel, std::index_sequence<Index...>> {
    typedef void (*taker)(typename received<T>::taken...);

    static inline __attribute__((always_inline)) void call(typename received<T>::stored... values)
    {
        if constexpr (std::is_same<taker, void (*)(T...)>::value)
            Kernel(received<T>::take(values)...);
        else
            reinterpret_cast<taker>(Kernel)(received<T>::take(values)...);
    }

#ifdef WW_CHECKED
    // Inlined, an access in the prelude still has the line of the kernel that led to it.
    __attribute__((flatten, noinline))
#endif
    static void call_with(typename received<T>::stored &...values)
    {
        call(static_cast<typename received<T>::stored &&>(values)...);
    }

    WW_UNSEEN static void run_thread(unsigned thread)
    {
        unsigned row = thread / blockDim.x;
        threadIdx = {thread % blockDim.x, row % blockDim.y, row / blockDim.y};
        call_with(*static_cast<typename received<T>::stored *>(launch->arguments[Index])...);
    }

    WW_UNSEEN static bool run_as_fibers(uint3 block)
    {
        blockIdx = block;
        is_in_thread = true;
        int is_stuck = launch->services.run_block(host, blockDim.x * blockDim.y * blockDim.z, run_thread);
        is_in_thread = false;
        return !is_stuck;
    }

    __attribute__((flatten)) static void loop(typename received<T>::stored... values)
    {
        const dim3 size = blockDim;
        for (unsigned z = 0; z < size.z; z++)
            for (unsigned y = 0; y < size.y; y++)
                for (unsigned x = 0; x < size.x; x++) {
                    threadIdx = {x, y, z};
                    call(static_cast<typename received<T>::stored &&>(values)...);
                }
    }

    static bool run_as_loop(uint3 block)
    {
        blockIdx = block;
        loop(static_cast<typename received<T>::stored &&>(
            *static_cast<typename received<T>::stored *>(launch->arguments[Index]))...);
        return true;
    }
};

// The build fills in the last fields of `value`, from what it finds that `entry` reaches.
template <unsigned long Unit, class Facts, class Type, Type Kernel> struct record;
template <unsigned long Unit, class Facts, class... T, void (*Kernel)(T...)>
struct record<Unit, Facts, void (*)(T...), Kernel> {
    typedef runner<void (*)(T...), Kernel, std::index_sequence_for<T...>> own;

    WW_UNSEEN static cpu_outcome entry(const cpu_launch *asked, void *host, size_t first, size_t end)
    {
#if defined(WW_CHECKED)
        return run_blocks(value, own::run_as_fibers, asked, host, first, end);
#elif defined(WW_FIBERS)
        if constexpr (Facts::get().may_be_loop)
            if (!value.uses_fibers)
                return run_blocks(value, own::run_as_loop, asked, host, first, end);
        return run_blocks(value, own::run_as_fibers, asked, host, first, end);
#else
        return run_blocks(value, own::run_as_loop, asked, host, first, end);
#endif
    }

    __attribute__((used, aligned(8))) static inline module_kernel value = {
        key_of<Unit, Facts>,
        (const void *)Kernel,
        entry,
        Facts::get().name,
        Facts::get().file,
        Facts::get().parameter_names,
        Facts::get().dynamic_shared_name,
        Facts::get().line,
        Facts::get().max_block_threads,
        0,
        !Facts::get().may_be_loop};
};

} // namespace ww

// Starts a kernel's body.
#define WW_ITEMS(...) __VA_ARGS__
#define WW_RECORD(facts, types, ...)                                                               \
    typedef void(*ww_type) types;                                                                  \
    struct ww_facts {                                                                              \
        static constexpr ww::kernel_facts get() { return {WW_ITEMS facts}; }                       \
    };                                                                                             \
    (void)&ww::record<WW_UNIT, ww_facts, ww_type, __VA_ARGS__>::value;

#define WW_VARIABLE(number, ...)                                                                   \
    __attribute__((used, aligned(8), section("ww_variables"))) static module_variable              \
        ww_variable_##number = {__VA_ARGS__};

#if defined(__clang__)
#define WW_STARTS_CONSTANT __attribute__((require_constant_initialization))
#elif __GNUC__ >= 10
#define WW_STARTS_CONSTANT __constinit
#else
#define WW_STARTS_CONSTANT
#endif

// Kernels reach a managed variable through a reference, which the runtime sets.
#define WW_MANAGED_POINTER(label)                                                                  \
    asm(".pushsection .data." label ",\"aw\"\n.balign 8\n.globl " label "\n.hidden " label         \
        "\n.type " label ", %object\n.size " label ", 8\n" label ": .quad 0\n.popsection");
