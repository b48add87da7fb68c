// The kernel of a sort. Its operands are the keys and perhaps the values, as unsigned integers.
typedef ww_vectors::value_of<ww_code, WW_TYPES> ww_key;

__global__ void __launch_bounds__(WW_BLOCK_THREADS, ww_vectors::resident_blocks)
    ww_sort(int64_t ww_count, int ww_pass, bool ww_is_counting, ww_vectors::key_order ww_order,
            void *ww_scratch, void *ww_moved_values, ww_key *ww_moved_keys, WW_PARAMETERS)
{
    ww_vectors::sort_step(ww_count, ww_pass, ww_is_counting, ww_order, ww_scratch, ww_moved_values,
                          ww_moved_keys, WW_ARGUMENTS);
}
