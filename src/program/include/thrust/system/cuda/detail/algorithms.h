/* The algorithms that Thrust asks of a system. It builds the others from these. They run as
 * kernels, so that functors are device code, and streams and the checker treat them as any other.
 */
#pragma once

#include <thrust/detail/seq.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/system/cuda/detail/launch.h>
#include <thrust/type_traits/is_trivially_relocatable.h>

THRUST_NAMESPACE_BEGIN
namespace warpwatch
{

template <class Iterator> using value_of = typename thrust::iterator_traits<Iterator>::value_type;

// Thrust's sequential algorithms may be declared after this file, so their policy is made
// dependent.
template <class...> struct late {
    typedef thrust::detail::seq_t sequential;
};

#define WW_QUEUE(policy) queue_of(thrust::detail::derived_cast(policy))

template <class Derived, class Iterator, class Size, class Function>
Iterator for_each_n(execution_policy<Derived> &policy, Iterator first, Size count,
                    Function function)
{
    if (!(count > 0))
        return first;
    run_each(WW_QUEUE(policy), count, [=](std::size_t index) {
        typename late<Derived>::sequential alone;
        for_each_n(alone, first + index, 1, function);
    });
    return first + count;
}

template <class Derived, class Iterator, class Function>
Iterator for_each(execution_policy<Derived> &policy, Iterator first, Iterator last,
                  Function function)
{
    return warpwatch::for_each_n(policy, first, last - first, function);
}

// One thread runs the sequential algorithm of that name.
#define WW_IN_ONE_THREAD(name)                                                                     \
    template <class Derived, class... Arguments>                                                   \
    auto name(execution_policy<Derived> &policy, Arguments... arguments)                           \
    {                                                                                              \
        return run_alone(WW_QUEUE(policy), [=] {                                                   \
            typename late<Derived>::sequential alone;                                              \
            return name(alone, arguments...);                                                      \
        });                                                                                        \
    }
WW_IN_ONE_THREAD(copy_if)
WW_IN_ONE_THREAD(exclusive_scan_by_key)
WW_IN_ONE_THREAD(find_if)
WW_IN_ONE_THREAD(inclusive_scan_by_key)
WW_IN_ONE_THREAD(max_element)
WW_IN_ONE_THREAD(merge)
WW_IN_ONE_THREAD(merge_by_key)
WW_IN_ONE_THREAD(min_element)
WW_IN_ONE_THREAD(minmax_element)
WW_IN_ONE_THREAD(reduce_by_key)
WW_IN_ONE_THREAD(remove_copy_if)
WW_IN_ONE_THREAD(remove_if)
WW_IN_ONE_THREAD(set_difference)
WW_IN_ONE_THREAD(set_intersection)
WW_IN_ONE_THREAD(set_symmetric_difference)
WW_IN_ONE_THREAD(set_union)
WW_IN_ONE_THREAD(stable_partition)
WW_IN_ONE_THREAD(stable_partition_copy)
WW_IN_ONE_THREAD(stable_sort)
WW_IN_ONE_THREAD(stable_sort_by_key)
WW_IN_ONE_THREAD(unique)
WW_IN_ONE_THREAD(unique_by_key)
WW_IN_ONE_THREAD(unique_by_key_copy)
WW_IN_ONE_THREAD(unique_copy)

// A GPU adds in a tree. One running sum of floats would stop growing at 2^24 times its terms.
template <class T, class Iterator, class Operation>
T reduce_as_tree(Iterator first, std::size_t count, Operation &operation)
{
    constexpr std::size_t leaf_count = 16;
    if (count > leaf_count) {
        T left = reduce_as_tree<T>(first, count / 2, operation);
        T right = reduce_as_tree<T>(first + count / 2, count - count / 2, operation);
        return operation(left, right);
    }
    T total = value_of<Iterator>(*first);
    while (--count > 0)
        total = operation(total, value_of<Iterator>(*++first));
    return total;
}

template <class Derived, class Iterator, class T, class Operation>
T reduce(execution_policy<Derived> &policy, Iterator first, Iterator last, T start,
         Operation operation)
{
    return run_alone(WW_QUEUE(policy), [=]() -> T {
        if constexpr (std::is_convertible<value_of<Iterator>, T>::value) {
            if (first == last)
                return start;
            Operation own = operation;
            return own(start, reduce_as_tree<T>(first, last - first, own));
        } else {
            typename late<Derived>::sequential alone;
            return reduce(alone, first, last, start, operation);
        }
    });
}

// Likewise each tile is summed by itself, and then added to what came before it.
template <bool IsInclusive, class Input, class Output, class T, class Operation>
Output scan_in_tiles(Input first, Input last, Output result, T before, Operation operation)
{
    constexpr std::size_t tile_count = 4096;
    while (first != last) {
        T within = value_of<Input>(*first);
        T running = operation(before, within);
        *result = IsInclusive ? running : before;
        ++first, ++result;
        for (std::size_t i = 1; i < tile_count && first != last; i++, ++first, ++result) {
            T earlier = running;
            within = operation(within, value_of<Input>(*first));
            running = operation(before, within);
            *result = IsInclusive ? running : earlier;
        }
        before = running;
    }
    return result;
}

template <class Derived, class Input, class Output, class T, class Operation>
Output exclusive_scan(execution_policy<Derived> &policy, Input first, Input last, Output result,
                      T start, Operation operation)
{
    run_alone(WW_QUEUE(policy),
              [=] { scan_in_tiles<false>(first, last, result, start, operation); });
    return result + (last - first);
}

template <class Derived, class Input, class Output, class T, class Operation>
Output inclusive_scan(execution_policy<Derived> &policy, Input first, Input last, Output result,
                      T start, Operation operation)
{
    run_alone(WW_QUEUE(policy),
              [=] { scan_in_tiles<true>(first, last, result, start, operation); });
    return result + (last - first);
}

template <class Derived, class Input, class Output, class Operation>
Output inclusive_scan(execution_policy<Derived> &policy, Input first, Input last, Output result,
                      Operation operation)
{
    if (first == last)
        return result;
    run_alone(WW_QUEUE(policy), [=] {
        value_of<Input> start = *first;
        Output own = result;
        *own = start;
        scan_in_tiles<true>(first + 1, last, own + 1, start, operation);
    });
    return result + (last - first);
}

template <class Input, class Output>
constexpr bool copies_as_bytes =
    thrust::is_indirectly_trivially_relocatable_to<Input, Output>::value;

template <class Iterator> auto address_of(Iterator place)
{
    return thrust::raw_pointer_cast(&*place);
}

template <class Input, class Output>
Output copy_on_device(queue place, Input first, std::size_t count, Output result)
{
    if (count == 0)
        return result;
    if constexpr (copies_as_bytes<Input, Output>)
        copy_bytes(place, address_of(result), address_of(first), count * sizeof(value_of<Input>),
                   cudaMemcpyDefault);
    else
        run_each(place, count, [=](std::size_t index) { *(result + index) = *(first + index); });
    return result + count;
}

template <class Derived, class Input, class Size, class Output>
Output copy_n(execution_policy<Derived> &policy, Input first, Size count, Output result)
{
    return copy_on_device(WW_QUEUE(policy), first, count, result);
}

template <class Input, class Size, class Output>
Output copy_n(to_device route, Input first, Size count, Output result)
{
    typedef value_of<Input> T;
    if (count == 0)
        return result;
    if constexpr (copies_as_bytes<Input, Output>) {
        copy_bytes(route.place, address_of(result), address_of(first), count * sizeof(T),
                   cudaMemcpyHostToDevice);
        return result + count;
    } else {
        staging<T, false> gathered(count);
        for (Size i = 0; i < count; i++, ++first)
            ::new (static_cast<void *>(gathered.values + i)) T(*first);
        staging<T, true> sent(count);
        copy_bytes(route.place, sent.values, gathered.values, count * sizeof(T),
                   cudaMemcpyHostToDevice);
        return copy_on_device({route.place.stream, true}, sent.values, count, result);
    }
}

template <class Input, class Size, class Output>
Output copy_n(to_host route, Input first, Size count, Output result)
{
    typedef value_of<Input> T;
    if (count == 0)
        return result;
    if constexpr (copies_as_bytes<Input, Output>) {
        copy_bytes(route.place, address_of(result), address_of(first), count * sizeof(T),
                   cudaMemcpyDeviceToHost);
        return result + count;
    } else {
        staging<T, false> received(count);
        if constexpr (thrust::is_contiguous_iterator<Input>::value) {
            copy_bytes(route.place, received.values, address_of(first), count * sizeof(T),
                       cudaMemcpyDeviceToHost);
        } else {
            staging<T, true> gathered(count);
            T *values = gathered.values;
            run_each(route.place, count, [=](std::size_t index) {
                construct_whole(values + index, T(*(first + index)));
            });
            copy_bytes(route.place, received.values, values, count * sizeof(T),
                       cudaMemcpyDeviceToHost);
        }
        for (Size i = 0; i < count; i++, ++result)
            *result = received.values[i];
        return result;
    }
}

template <class Derived, class Input, class Output>
Output copy(execution_policy<Derived> &policy, Input first, Input last, Output result)
{
    return warpwatch::copy_n(policy, first, last - first, result);
}

template <cudaMemcpyKind Kind, class Input, class Output>
Output copy(crossing<Kind> route, Input first, Input last, Output result)
{
    std::size_t count = 0;
    if constexpr (Kind == cudaMemcpyDeviceToHost)
        count = last - first;
    else
        count = std::distance(first, last);
    return warpwatch::copy_n(route, first, count, result);
}

// These serve thrust::device_reference. Their policy may be at a null address.
template <class Derived, class Pointer>
value_of<Pointer> get_value(execution_policy<Derived> &, Pointer place)
{
#if WW_THRUST_IS_DEVICE_PASS
    return *thrust::raw_pointer_cast(place);
#else
    return fetch_value({0, true}, thrust::raw_pointer_cast(place));
#endif
}

template <class Target, class Source>
void assign_across(Target *target, Source *source, cudaMemcpyKind kind)
{
#if WW_THRUST_IS_DEVICE_PASS
    *target = *source;
#else
    if (kind == cudaMemcpyDeviceToHost) {
        *target = fetch_value({0, true}, source);
        return;
    }
    Target value = kind == cudaMemcpyHostToDevice ? *source : fetch_value({0, true}, source);
    copy_bytes({0, true}, target, &value, sizeof value, cudaMemcpyHostToDevice);
#endif
}

template <class Derived, class Target, class Source>
void assign_value(execution_policy<Derived> &, Target target, Source source)
{
    assign_across(thrust::raw_pointer_cast(target), thrust::raw_pointer_cast(source),
                  cudaMemcpyDeviceToDevice);
}

template <cudaMemcpyKind Kind, class Target, class Source>
void assign_value(crossing<Kind>, Target target, Source source)
{
    // The target's system was named first.
    assign_across(thrust::raw_pointer_cast(target), thrust::raw_pointer_cast(source),
                  Kind == cudaMemcpyDeviceToHost ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
}

template <class Derived, class First, class Second>
void iter_swap(execution_policy<Derived> &policy, First first, Second second)
{
    value_of<First> kept = warpwatch::get_value(policy, first);
    warpwatch::assign_value(policy, first, second);
    assign_across(thrust::raw_pointer_cast(second), &kept, cudaMemcpyHostToDevice);
}

#undef WW_IN_ONE_THREAD
#undef WW_QUEUE

} // namespace warpwatch
THRUST_NAMESPACE_END
