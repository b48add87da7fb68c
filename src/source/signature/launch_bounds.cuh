// For the code that works out a kernel's __launch_bounds__.
namespace ww {
template <class Pointer, Pointer Kernel> struct instance {};
__device__ constexpr int block_limit(int threads = 0, int = 0, int = 0) { return threads; }
} // namespace ww
