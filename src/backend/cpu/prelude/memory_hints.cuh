// Loads and stores with cache hints, and asynchronous copies. All are plain accesses here.
namespace ww {
template <class T> struct same {
    typedef T type;
};
} // namespace ww

#define WW_HINTED_LOAD(name)                                                                       \
    template <class T> WW_AT_CALLER T name(const T *address) { return *address; }
#define WW_HINTED_STORE(name)                                                                      \
    template <class T> WW_AT_CALLER void name(T *address, typename ww::same<T>::type value)        \
    {                                                                                              \
        *address = value;                                                                          \
    }
WW_HINTED_LOAD(__ldca)
WW_HINTED_LOAD(__ldcg)
WW_HINTED_LOAD(__ldcs)
WW_HINTED_LOAD(__ldlu)
WW_HINTED_LOAD(__ldcv)
WW_HINTED_STORE(__stwb)
WW_HINTED_STORE(__stcg)
WW_HINTED_STORE(__stcs)
WW_HINTED_STORE(__stwt)

namespace ww {
template <size_t Bytes> struct alignas(Bytes) piece {
    char bytes[Bytes];
};

// Every `step`th piece from `first` on. A loop, because the checker does not see inside the C
// library's memcpy.
template <size_t Bytes>
static inline void copy_pieces(void *target, const void *source, size_t size_bytes, size_t first, size_t step)
{
    for (size_t i = first; i < size_bytes / Bytes; i += step)
        static_cast<piece<Bytes> *>(target)[i] = static_cast<const piece<Bytes> *>(source)[i];
}

// In pieces as wide as a GPU's.
static inline void copy_bytes(void *target, const void *source, size_t size_bytes, size_t first = 0, size_t step = 1)
{
    size_t bits = size_t(target) | size_t(source) | size_bytes;
    if (bits % 16 == 0)
        copy_pieces<16>(target, source, size_bytes, first, step);
    else if (bits % 4 == 0)
        copy_pieces<4>(target, source, size_bytes, first, step);
    else
        copy_pieces<1>(target, source, size_bytes, first, step);
}

template <class Group>
static inline void copy_share(const Group &group, void *target, const void *source, size_t size_bytes)
{
    copy_bytes(target, source, size_bytes, group.thread_rank(), group.size());
}
} // namespace ww

static inline void __pipeline_memcpy_async(void *target, const void *source, size_t size_bytes,
                                           size_t zero_bytes = 0)
{
    ww::copy_bytes(target, source, size_bytes - zero_bytes);
    for (size_t i = size_bytes - zero_bytes; i < size_bytes; i++)
        static_cast<char *>(target)[i] = 0;
}
static inline void __pipeline_commit() {}
static inline void __pipeline_wait_prior(size_t) {}
