// The kernel of a reduction along an axis. It follows the user's code, and so the user's macros.
typedef ww_vectors::value_of<ww_code, WW_TYPES> ww_value;
typedef WW_OPERATION<ww_vectors::computed_as<ww_value>> ww_operation;

__global__ void __launch_bounds__(WW_BLOCK_THREADS)
    ww_reduce_axis(int64_t ww_team_count, ww_vectors::axis_plan ww_plan, bool ww_is_aligned,
                   const void *ww_earlier, void *ww_partials,
                   ww_vectors::result_of<ww_operation> *ww_result, WW_PARAMETERS)
{
#ifdef WW_CHECKS_IDENTITY
    if (ww_team_count < 0)
        return ww_vectors::judge_identity<ww_operation>(ww_result);
#endif
    typedef ww_code<ww_vectors::unrolled_in_pack> ww_unrolled_code;
    WW_KNOWING_BOUNDS(ww_vectors::reduce_axis<ww_operation, ww_unrolled_code>(
        ww_team_count, ww_plan, ww_is_aligned, {ww_earlier, ww_partials, ww_result}, WW_ARGUMENTS));
}
