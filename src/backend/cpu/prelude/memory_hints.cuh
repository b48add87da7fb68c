// Loads and stores with cache hints, and asynchronous copies. All are plain accesses here.
namespace ww {
template <class T> struct same {
    typedef T type;
};
} // namespace ww

#define WW_HINTED_LOAD(name)                                                                       \
    template <class T> static inline T name(const T *address) { return *address; }
#define WW_HINTED_STORE(name)                                                                      \
    template <class T> static inline void name(T *address, typename ww::same<T>::type value)       \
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
// A loop, because the checker does not see inside the C library's memcpy.
static inline void copy_bytes(void *target, const void *source, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        static_cast<char *>(target)[i] = static_cast<const char *>(source)[i];
}

template <class Group>
static inline void copy_share(const Group &group, void *target, const void *source, size_t size_bytes)
{
    size_t share = (size_bytes + 16 * group.size() - 1) / (16 * group.size()) * 16;
    size_t first = share * group.thread_rank();
    copy_bytes(target, source, first, min(first + share, size_bytes));
}
} // namespace ww

static inline void __pipeline_memcpy_async(void *target, const void *source, size_t size_bytes,
                                           size_t zero_bytes = 0)
{
    ww::copy_bytes(target, source, 0, size_bytes - zero_bytes);
    for (size_t i = size_bytes - zero_bytes; i < size_bytes; i++)
        static_cast<char *>(target)[i] = 0;
}
static inline void __pipeline_commit() {}
static inline void __pipeline_wait_prior(size_t) {}
