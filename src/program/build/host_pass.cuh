// The host's side of launches, kernels and variables. WW_IMAGE names the file's module.
extern "C" __attribute__((visibility("hidden"))) const module_image WW_IMAGE;

namespace ww {

__attribute__((constructor(101))) static void register_module() { ww_register_module(&WW_IMAGE); }

static inline void configure(const char *file, int line, dim3 grid, dim3 block,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr)
{
    const unsigned blocks[] = {grid.x, grid.y, grid.z}, threads[] = {block.x, block.y, block.z};
    ww_push_configuration(blocks, threads, shared_bytes, stream ? stream : default_stream(), file, line);
}

// A reference is passed as a pointer.
template <class T> struct sent {
    static constexpr host_parameter facts = {sizeof(T), alignof(T), std::is_pointer<T>::value};
    void *value;
    template <class Qualified> sent(Qualified &object) : value((void *)__builtin_addressof(object)) {}
    void *address() { return value; }
};
template <class T> struct sent<T &> {
    static constexpr host_parameter facts = sent<T *>::facts;
    T *pointer;
    sent(T &object) : pointer(__builtin_addressof(object)) {}
    void *address() { return (void *)&pointer; }
};

template <unsigned long Unit, class Facts, class Type, Type Kernel> struct stub;
template <unsigned long Unit, class Facts, class... T, void (*Kernel)(T...)>
struct stub<Unit, Facts, void (*)(T...), Kernel> {
    // A constructor of the program's may launch before `at_start` is set.
    static const host_kernel *registered()
    {
        static const host_parameter parameters[] = {sent<T>::facts..., {}};
        static const host_kernel kernel = {&WW_IMAGE,     (const void *)Kernel, key_of<Unit, Facts>(),
                                           Facts::name(), sizeof...(T),         parameters};
        static const host_kernel *const done = (ww_register_kernel(&kernel), &kernel);
        return done;
    }
    static inline const host_kernel *const at_start = registered();

    static void launch(sent<T>... values)
    {
        (void)&at_start;
        void *arguments[] = {values.address()..., nullptr};
        ww_launch_configured(registered(), arguments);
    }
};

template <class T>
static T *register_variable(T &variable, const char *key, const char *name, module_space space)
{
    const host_variable facts = {&WW_IMAGE, (const void *)__builtin_addressof(variable), key, name,
                                 sizeof variable, space};
    return (T *)ww_register_variable(&facts);
}

} // namespace ww

// Takes the place of a kernel's body.
#define WW_ITEMS(...) __VA_ARGS__
#define WW_STUB(kernel_name, types, values, ...)                                                   \
    typedef void(*ww_type) types;                                                                  \
    struct ww_facts {                                                                              \
        static constexpr const char *name() { return kernel_name; }                                \
    };                                                                                             \
    ww::stub<WW_UNIT, ww_facts, ww_type, __VA_ARGS__>::launch(WW_ITEMS values);
