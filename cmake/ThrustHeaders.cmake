# Writes into `folder` the headers that lead Thrust to our device system. Each of Thrust's own
# headers that a program may include gets a wrapper, and each that Thrust asks of a system is one line.
function(write_thrust_headers folder)
    set(public
        addressof adjacent_difference advance allocate_unique binary_search complex copy count
        device_allocator device_delete device_free device_make_unique device_malloc
        device_malloc_allocator device_new device_new_allocator device_ptr device_reference
        device_vector distance equal execution_policy extrema fill find for_each functional gather
        generate host_vector inner_product logical memory merge mismatch pair partition
        per_device_resource random reduce remove replace reverse scan scatter sequence set_operations
        shuffle sort swap system_error tabulate transform transform_reduce transform_scan tuple
        uninitialized_copy uninitialized_fill unique universal_allocator universal_ptr
        universal_vector version zip_function
        iterator/constant_iterator iterator/counting_iterator iterator/discard_iterator
        iterator/iterator_adaptor iterator/iterator_facade iterator/iterator_traits
        iterator/permutation_iterator iterator/retag iterator/reverse_iterator
        iterator/tabulate_output_iterator iterator/transform_input_output_iterator
        iterator/transform_iterator iterator/transform_output_iterator iterator/zip_iterator
        mr/allocator mr/device_memory_resource mr/disjoint_pool mr/memory_resource mr/new mr/pool
        random/linear_congruential_engine random/normal_distribution random/uniform_int_distribution
        random/uniform_real_distribution system/system_error)
    set(asked_of_a_system
        adjacent_difference assign_value binary_search copy copy_if count equal extrema fill find
        for_each gather generate get_value inner_product iter_swap logical malloc_and_free merge
        mismatch partition per_device_resource reduce reduce_by_key remove replace reverse scan
        scan_by_key scatter sequence set_operations sort swap_ranges tabulate temporary_buffer
        transform transform_reduce transform_scan uninitialized_copy uninitialized_fill unique
        unique_by_key)
    set(ours thrust/system/cuda)
    foreach(name IN LISTS public)
        file(CONFIGURE OUTPUT "${folder}/thrust/${name}.h" CONTENT
            "#include <${ours}/detail/enter.h>
#if __has_include_next(<thrust/${name}.h>)
#include_next <thrust/${name}.h>
#endif
#include <${ours}/detail/leave.h>
")
    endforeach()
    foreach(name IN LISTS asked_of_a_system)
        file(CONFIGURE OUTPUT "${folder}/${ours}/detail/${name}.h" CONTENT
            "#include <${ours}/detail/algorithms.h>\n")
    endforeach()
    foreach(name pointer memory_resource)
        file(CONFIGURE OUTPUT "${folder}/${ours}/${name}.h" CONTENT "#include <${ours}/memory.h>\n")
    endforeach()
endfunction()
