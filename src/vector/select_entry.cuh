// The kernel of a selection. It follows the user's code, and so the user's macros.
#if WW_VARIANT == 0 // by a predicate
#define WW_KEPT ww_code
#else
#define WW_KEPT WW_SELECTOR
#endif
typedef ww_vectors::value_of<WW_KEPT, WW_TYPES> ww_value;

__global__ void __launch_bounds__(WW_BLOCK_THREADS)
    ww_select(int64_t ww_count, int64_t ww_part_elements, void *ww_scratch, ww_value *ww_result,
              WW_PARAMETERS)
{
    ww_vectors::select<WW_KEPT<ww_vectors::unrolled_in_pack>,
                       WW_SELECTOR<ww_vectors::unrolled_in_pack>>(
        ww_count, ww_part_elements, (ww_vectors::tallies *)ww_scratch, ww_result, WW_ARGUMENTS);
}
