/* What the host code of a checked program calls: the compiler's hooks before each access, and the
 * linker's stand-ins for clocks and for the C library's functions that use memory. */
#include "program/cudart/call.h"
#include "program/cudart/checks/checking.h"
#include "program/cudart/checks/host_blocks.h"
#include "program/cudart/checks/memory_use.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

/* NOLINTBEGIN(clang-diagnostic-reserved-*,bugprone-macro-parentheses): their names are given. */
#define HOOK(result, name, ...)                                                                    \
    EXPORTED result name(__VA_ARGS__);                                                             \
    result name(__VA_ARGS__)
#define USE(address, size_bytes, kind)                                                             \
    memory_use_on_host((const void *)(address), size_bytes, kind, __builtin_return_address(0))

#define ACCESS_HOOK(name, size_bytes, kind)                                                        \
    HOOK(void, name, const void *address)                                                          \
    {                                                                                              \
        USE(address, size_bytes, kind);                                                            \
    }
#define ACCESS_HOOKS(size_bytes)                                                                   \
    ACCESS_HOOK(__tsan_read##size_bytes, size_bytes, CPU_READ)                                     \
    ACCESS_HOOK(__tsan_write##size_bytes, size_bytes, CPU_WRITE)                                   \
    ACCESS_HOOK(__tsan_unaligned_read##size_bytes, size_bytes, CPU_READ)                           \
    ACCESS_HOOK(__tsan_unaligned_write##size_bytes, size_bytes, CPU_WRITE)
#define IDLE_HOOK(name)                                                                            \
    HOOK(void, name, void)                                                                         \
    {                                                                                              \
    }

/* A flag that is volatile or atomic is meant to be used while work is under way. */
#define FLAG_HOOKS(size_bytes)                                                                     \
    IDLE_HOOK(__tsan_volatile_read##size_bytes)                                                    \
    IDLE_HOOK(__tsan_volatile_write##size_bytes)                                                   \
    IDLE_HOOK(__tsan_unaligned_volatile_read##size_bytes)                                          \
    IDLE_HOOK(__tsan_unaligned_volatile_write##size_bytes)

#define UPDATE_HOOK(bits, name, builtin)                                                           \
    HOOK(uint##bits##_t, __tsan_atomic##bits##_##name, uint##bits##_t *place,                      \
         uint##bits##_t value)                                                                     \
    {                                                                                              \
        return builtin(place, value, __ATOMIC_SEQ_CST);                                            \
    }
#define COMPARE_HOOK(bits, name)                                                                   \
    HOOK(int, __tsan_atomic##bits##_compare_exchange_##name, uint##bits##_t *place,                \
         uint##bits##_t *expected, uint##bits##_t value)                                           \
    {                                                                                              \
        USE(place, sizeof *place, CPU_ATOMIC);                                                     \
        return __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST,        \
                                           __ATOMIC_SEQ_CST);                                      \
    }
#define ATOMIC_HOOKS(bits)                                                                         \
    UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                               \
    UPDATE_HOOK(bits, store, __atomic_exchange_n)                                                  \
    UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                               \
    UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                               \
    UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                               \
    UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                                 \
    UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                               \
    UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)                                             \
    COMPARE_HOOK(bits, strong)                                                                     \
    COMPARE_HOOK(bits, weak)                                                                       \
    HOOK(uint##bits##_t, __tsan_atomic##bits##_compare_exchange_val, uint##bits##_t *place,        \
         uint##bits##_t expected, uint##bits##_t value)                                            \
    {                                                                                              \
        USE(place, sizeof *place, CPU_ATOMIC);                                                     \
        return __sync_val_compare_and_swap(place, expected, value);                                \
    }                                                                                              \
    HOOK(uint##bits##_t, __tsan_atomic##bits##_load, const uint##bits##_t *place)                  \
    {                                                                                              \
        return __atomic_load_n(place, __ATOMIC_SEQ_CST);                                           \
    }

/* clang-format off */
ACCESS_HOOKS(1) ACCESS_HOOKS(2) ACCESS_HOOKS(4) ACCESS_HOOKS(8) ACCESS_HOOKS(16)
FLAG_HOOKS(1) FLAG_HOOKS(2) FLAG_HOOKS(4) FLAG_HOOKS(8) FLAG_HOOKS(16)
ATOMIC_HOOKS(8) ATOMIC_HOOKS(16) ATOMIC_HOOKS(32) ATOMIC_HOOKS(64)
IDLE_HOOK(__tsan_init) IDLE_HOOK(__tsan_func_entry) IDLE_HOOK(__tsan_func_exit)
IDLE_HOOK(__tsan_vptr_update) IDLE_HOOK(__tsan_vptr_read) IDLE_HOOK(__tsan_atomic_signal_fence)
IDLE_HOOK(__tsan_ignore_thread_begin) IDLE_HOOK(__tsan_ignore_thread_end)
    /* clang-format on */

    HOOK(void, __tsan_atomic_thread_fence, void)
{
    __sync_synchronize();
}

HOOK(void, __tsan_read_range, const void *address, size_t size_bytes)
{
    USE(address, size_bytes, CPU_READ);
}

HOOK(void, __tsan_write_range, const void *address, size_t size_bytes)
{
    USE(address, size_bytes, CPU_WRITE);
}

#define COPY_HOOK(name)                                                                            \
    HOOK(void *, name, void *target, const void *source, size_t size_bytes)                        \
    {                                                                                              \
        USE(source, size_bytes, CPU_READ);                                                         \
        USE(target, size_bytes, CPU_WRITE);                                                        \
        return memmove(target, source, size_bytes);                                                \
    }
#define FILL_HOOK(name)                                                                            \
    HOOK(void *, name, void *target, int byte, size_t size_bytes)                                  \
    {                                                                                              \
        USE(target, size_bytes, CPU_WRITE);                                                        \
        return memset(target, byte, size_bytes);                                                   \
    }
COPY_HOOK(__wrap_memcpy)
COPY_HOOK(__wrap_memmove)
COPY_HOOK(__tsan_memcpy)
COPY_HOOK(__tsan_memmove)
FILL_HOOK(__wrap_memset)
FILL_HOOK(__tsan_memset)

HOOK(int, __wrap_memcmp, const void *first, const void *second, size_t size_bytes)
{
    USE(first, size_bytes, CPU_READ);
    USE(second, size_bytes, CPU_READ);
    return memcmp(first, second, size_bytes);
}

HOOK(size_t, __wrap_fwrite, const void *items, size_t item_bytes, size_t count, FILE *file)
{
    USE(items, item_bytes * count, CPU_READ);
    /* Many bytes go straight to the system, which fails in silence where this faults. */
    if (item_bytes > 0 && count > 0)
        (void)*(const volatile char *)items;
    return fwrite(items, item_bytes, count, file);
}

HOOK(void *, __wrap_malloc, size_t size_bytes)
{
    void *block = malloc(size_bytes);
    host_blocks_add(block, size_bytes);
    return block;
}

HOOK(void *, __wrap_calloc, size_t count, size_t item_bytes)
{
    void *block = calloc(count, item_bytes);
    host_blocks_add(block, count * item_bytes);
    return block;
}

HOOK(void *, __wrap_realloc, void *earlier, size_t size_bytes)
{
    host_blocks_remove(earlier);
    void *block = realloc(earlier, size_bytes);
    host_blocks_add(block, size_bytes);
    return block;
}

HOOK(void, __wrap_free, void *block)
{
    host_blocks_remove(block);
    free(block);
}

/* A program's own `operator new` need not use malloc(). */
static bool is_standard(void *(*allocate)(size_t))
{
    Dl_info object;
    void *code;
    memcpy(&code, &allocate, sizeof code);
    return !allocate || (dladdr(code, &object) && strstr(object.dli_fname, "libstdc++"));
}

/* Once these calls are wrapped, the linker may see no need for the C++ library. */
#define NEW_HOOK(name)                                                                             \
    __attribute__((weak, visibility("default"))) void *name(size_t size_bytes);                    \
    HOOK(void *, __wrap_##name, size_t size_bytes)                                                 \
    {                                                                                              \
        void *block = name ? name(size_bytes) : malloc(size_bytes);                                \
        if (has_standard_new)                                                                      \
            host_blocks_add(block, size_bytes);                                                    \
        return block;                                                                              \
    }
/* Only some take the size, and the others ignore it. */
#define DELETE_HOOK(name)                                                                          \
    __attribute__((weak, visibility("default"))) void name(void *block, size_t size_bytes);        \
    HOOK(void, __wrap_##name, void *block, size_t size_bytes)                                      \
    {                                                                                              \
        host_blocks_remove(block);                                                                 \
        if (name)                                                                                  \
            name(block, size_bytes);                                                               \
        else                                                                                       \
            free(block);                                                                           \
    }

static bool has_standard_new;

NEW_HOOK(_Znwm)
NEW_HOOK(_Znam)
DELETE_HOOK(_ZdlPv)
DELETE_HOOK(_ZdaPv)
DELETE_HOOK(_ZdlPvm)
DELETE_HOOK(_ZdaPvm)

__attribute__((constructor)) static void examine_new(void)
{
    has_standard_new = is_standard(_Znwm) && is_standard(_Znam);
}

HOOK(clock_t, __wrap_clock, void)
{
    checking_note_clock();
    return clock();
}

HOOK(int, __wrap_clock_gettime, clockid_t which, struct timespec *now)
{
    checking_note_clock();
    return clock_gettime(which, now);
}

HOOK(int, __wrap_gettimeofday, struct timeval *now, void *zone)
{
    checking_note_clock();
    return gettimeofday(now, zone);
}

/* A time_point of libstdc++ is returned as its count of nanoseconds is. */
#define CHRONO_HOOK(name, which)                                                                   \
    HOOK(int64_t, name, void)                                                                      \
    {                                                                                              \
        struct timespec now;                                                                       \
        checking_note_clock();                                                                     \
        clock_gettime(which, &now);                                                                \
        return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;                                     \
    }
CHRONO_HOOK(__wrap__ZNSt6chrono3_V212steady_clock3nowEv, CLOCK_MONOTONIC)
CHRONO_HOOK(__wrap__ZNSt6chrono3_V212system_clock3nowEv, CLOCK_REALTIME)
/* NOLINTEND(clang-diagnostic-reserved-*,bugprone-macro-parentheses) */
