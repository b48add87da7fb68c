// What a whole program needs before CUDA's headers, and before the prelude.
#define WW_PROGRAM
#define __host__
#define __device__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))

// Files that are linked with -rdc share a thread's state. The host pass makes none of it.
#if defined(WW_RELOCATABLE) || defined(WW_HOST_PASS)
#define WW_STATE inline
#else
#define WW_STATE static
#endif

// The build sees which of these a compiled kernel reaches.
namespace ww::uses {
inline char fibers, dynamic_shared, lock_step;
}
#define WW_NOTE_USE(mark) asm volatile("" : : "r"(&ww::uses::mark))
