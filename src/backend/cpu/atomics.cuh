// The atomic functions. Each goes through ww::update.
#define WW_ATOMIC_NAMED(name, T, result)                                                           \
    static inline T name(T *address, T value)                                                      \
    {                                                                                              \
        return ww::update(address, [=](T old) { return (T)(result); });                             \
    }
#define WW_ATOMIC(name, T, result)                                                                 \
    WW_ATOMIC_NAMED(name, T, result)                                                               \
    WW_ATOMIC_NAMED(name##_block, T, result)                                                       \
    WW_ATOMIC_NAMED(name##_system, T, result)
#define WW_ATOMIC_SWAP(T)                                                                          \
    static inline T atomicCAS(T *address, T expected, T value)                                     \
    {                                                                                              \
        return ww::update(address, [=](T old) { return old == expected ? value : old; });          \
    }
#define WW_INTEGER_ATOMICS(T)                                                                      \
    WW_ATOMIC(atomicAdd, T, old + value)                                                           \
    WW_ATOMIC(atomicSub, T, old - value)                                                           \
    WW_ATOMIC(atomicExch, T, value)                                                                \
    WW_ATOMIC(atomicMin, T, min(old, value))                                                       \
    WW_ATOMIC(atomicMax, T, max(old, value))                                                       \
    WW_ATOMIC(atomicAnd, T, (old & value))                                                         \
    WW_ATOMIC(atomicOr, T, old | value)                                                            \
    WW_ATOMIC(atomicXor, T, old ^ value)                                                           \
    WW_ATOMIC_SWAP(T)
WW_INTEGER_ATOMICS(int)
WW_INTEGER_ATOMICS(unsigned)
WW_INTEGER_ATOMICS(unsigned long long)
WW_ATOMIC_SWAP(unsigned short)
WW_ATOMIC(atomicMin, long long, min(old, value))
WW_ATOMIC(atomicMax, long long, max(old, value))
WW_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
WW_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
WW_ATOMIC(atomicAdd, float, old + value)
WW_ATOMIC(atomicAdd, double, old + value)
WW_ATOMIC(atomicExch, float, value)
