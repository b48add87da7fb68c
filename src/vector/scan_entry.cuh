// The kernel of a scan. It follows the user's code, and so the user's macros.
typedef ww_vectors::value_of<ww_code, WW_TYPES> ww_value;
typedef WW_OPERATION<ww_vectors::computed_as<ww_value>> ww_operation;

__global__ void __launch_bounds__(WW_BLOCK_THREADS, ww_vectors::resident_blocks<ww_operation>)
    ww_scan(int64_t ww_count, int64_t ww_block_elements, int64_t ww_row_length,
            uint64_t ww_result_count, bool ww_is_exclusive, bool ww_is_aligned, void *ww_scratch,
            ww_vectors::result_of<ww_operation> *ww_result, WW_PARAMETERS)
{
#ifdef WW_CHECKS_IDENTITY
    if (ww_count < 0)
        return ww_vectors::judge_identity<ww_operation>(ww_result);
#endif
    ww_vectors::scan<ww_operation, ww_code<ww_vectors::unrolled_in_pack>,
                     WW_SELECTOR<ww_vectors::unrolled_in_pack>>(
        {ww_count, ww_row_length, ww_result_count, ww_is_exclusive, ww_scratch}, ww_block_elements,
        ww_is_aligned, ww_result, WW_ARGUMENTS);
}
