// nvcc takes `__shared__ alignas(16) float tile[64]`, where C++ allows only a GNU attribute.
namespace ww {
template <size_t Bytes> constexpr size_t alignment_of() { return Bytes; }
template <class T> constexpr size_t alignment_of() { return alignof(T); }
} // namespace ww
#define alignas(...) __attribute__((aligned(ww::alignment_of<__VA_ARGS__>())))
