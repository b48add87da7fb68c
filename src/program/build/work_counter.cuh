// Counts the basic blocks that a module's kernels execute. It is compiled apart from them, as older
// compilers cannot keep one function free of the calls to this hook. module_work.h comes before it.
extern "C" {

__attribute__((visibility("default"), aligned(64))) module_work ww_work[MODULE_WORK_SLOTS];

static inline void count_basic_block()
{
    static unsigned thread_count;
    static __thread module_work *own;
    if (!own)
        own = &ww_work[__atomic_fetch_add(&thread_count, 1, __ATOMIC_RELAXED) % MODULE_WORK_SLOTS];
    own->basic_blocks++;
}

// Code in lock step has a hook of its own, which calls this.
void __ww_count_work() { count_basic_block(); }

__attribute__((weak)) void __sanitizer_cov_trace_pc() { count_basic_block(); }
}
