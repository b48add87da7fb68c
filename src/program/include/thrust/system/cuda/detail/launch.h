/* Running a function object on the device. Within a kernel, the calling thread runs it. */
#pragma once

#include <new>
#include <thrust/system/cuda/detail/algorithm_kernel.cuh>
#include <thrust/system/cuda/detail/allocation.h>
#include <type_traits>

THRUST_NAMESPACE_BEGIN
namespace warpwatch
{

// Calls `work` with each index below `count`, which is not 0.
template <class Work> void run_each(queue place, std::size_t count, Work work)
{
#if WW_THRUST_IS_DEVICE_PASS
    // Naming the launch makes its kernel a part of the module.
    (void)&launch_each<Work>;
    for (std::size_t index = 0; index < count; index++)
        work(index);
#else
    launch_each(place.stream, count, work);
    require(cudaPeekAtLastError(), "an algorithm failed to launch");
    if (place.waits)
        require(cudaStreamSynchronize(place.stream), "an algorithm failed");
#endif
}

inline void copy_bytes(queue place, void *target, const void *source, std::size_t size_bytes,
                       cudaMemcpyKind kind)
{
#if WW_THRUST_IS_DEVICE_PASS
    __builtin_memmove(target, source, size_bytes);
#else
    require(cudaMemcpyAsync(target, source, size_bytes, kind, place.stream), "a copy failed");
    if (place.waits || kind != cudaMemcpyDeviceToDevice)
        require(cudaStreamSynchronize(place.stream), "a copy failed");
#endif
}

template <class T> T fetch_value(queue place, const T *source)
{
    alignas(T) unsigned char bytes[sizeof(T)];
    copy_bytes(place, bytes, source, sizeof(T), cudaMemcpyDeviceToHost);
    return *reinterpret_cast<T *>(bytes);
}

// Its padding is written too, so that the checker has nothing to say of a copy of its bytes.
template <class T> void construct_whole(T *place, const T &value)
{
    alignas(T) unsigned char bytes[sizeof(T)] = {};
    ::new (static_cast<void *>(bytes)) T(value);
    for (std::size_t i = 0; i < sizeof(T); i++)
        reinterpret_cast<unsigned char *>(place)[i] = bytes[i];
}

// Calls `work` in one thread, and returns its result.
template <class Work> auto run_alone(queue place, Work work) -> decltype(work())
{
    typedef decltype(work()) Result;
    if constexpr (std::is_void<Result>::value) {
        run_each(place, 1, [=](std::size_t) { work(); });
    } else {
        staging<Result, true> room(1);
        Result *result = room.values;
        run_each(place, 1, [=](std::size_t) { construct_whole(result, work()); });
        return fetch_value(place, result);
    }
}

} // namespace warpwatch
THRUST_NAMESPACE_END
