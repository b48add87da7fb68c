// The atomic functions. Each goes through ww::update.
#define WW_ATOMIC_NAMED(name, T, traits, result)                                                   \
    WW_AT_CALLER T name(T *address, T value)                                                       \
    {                                                                                              \
        constexpr size_t kind = (T)0.5 == 0 ? CPU_OF_INTEGER : 0;                                  \
        return ww::update<kind | traits>(address, [=](T old) { return (T)(result); });             \
    }
#define WW_ATOMIC_SCOPES(name, T, traits, result)                                                  \
    WW_ATOMIC_NAMED(name, T, traits, result)                                                       \
    WW_ATOMIC_NAMED(name##_block, T, traits | CPU_BLOCK_SCOPE, result)                             \
    WW_ATOMIC_NAMED(name##_system, T, traits, result)
#define WW_ATOMIC(name, T, result) WW_ATOMIC_SCOPES(name, T, 0, result)
#define WW_ATOMIC_EXTREMES(T)                                                                      \
    WW_ATOMIC(atomicMin, T, min(old, value))                                                       \
    WW_ATOMIC(atomicMax, T, max(old, value))
#define WW_ATOMIC_SWAP_NAMED(name, T, traits)                                                      \
    WW_AT_CALLER T name(T *address, T expected, T value)                                           \
    {                                                                                              \
        auto swap = [=](T old) { return old == expected ? value : old; };                          \
        return ww::update<CPU_COMPARES | traits>(address, swap);                                   \
    }
#define WW_ATOMIC_SWAP(T)                                                                          \
    WW_ATOMIC_SWAP_NAMED(atomicCAS, T, 0)                                                          \
    WW_ATOMIC_SWAP_NAMED(atomicCAS_block, T, CPU_BLOCK_SCOPE)                                      \
    WW_ATOMIC_SWAP_NAMED(atomicCAS_system, T, 0)
#define WW_INTEGER_ATOMICS(T)                                                                      \
    WW_ATOMIC(atomicAdd, T, old + value)                                                           \
    WW_ATOMIC(atomicSub, T, old - value)                                                           \
    WW_ATOMIC_SCOPES(atomicExch, T, CPU_REPLACES, value)                                           \
    WW_ATOMIC_EXTREMES(T)                                                                          \
    WW_ATOMIC(atomicAnd, T, (old & value))                                                         \
    WW_ATOMIC(atomicOr, T, old | value)                                                            \
    WW_ATOMIC(atomicXor, T, old ^ value)                                                           \
    WW_ATOMIC_SWAP(T)
WW_INTEGER_ATOMICS(int)
WW_INTEGER_ATOMICS(unsigned)
WW_INTEGER_ATOMICS(unsigned long long)
WW_ATOMIC_SWAP(unsigned short)
WW_ATOMIC_EXTREMES(long long)
WW_ATOMIC(atomicAnd, long long, (old & value))
WW_ATOMIC(atomicOr, long long, old | value)
WW_ATOMIC(atomicXor, long long, old ^ value)
WW_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
WW_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
WW_ATOMIC(atomicAdd, float, old + value)
WW_ATOMIC(atomicAdd, double, old + value)
WW_ATOMIC_SCOPES(atomicExch, float, CPU_REPLACES, value)

// A GPU adds each element of a vector atomically, but not the whole.
WW_AT_CALLER float2 atomicAdd(float2 *address, float2 value)
{
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

WW_AT_CALLER float4 atomicAdd(float4 *address, float4 value)
{
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
            atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)};
}
