// The kernel of a reduction. It follows the user's code.
typedef WW_OPERATION<ww_vectors::value_of<ww_code, WW_TYPES>> ww_operation;

__global__ void __launch_bounds__(WW_BLOCK_THREADS)
    ww_reduce(int64_t count, int64_t block_tiles, bool is_aligned, void *scratch,
              ww_operation::result *result, WW_PARAMETERS)
{
    typedef ww_code<ww_vectors::unrolled_in_pack> code;
    WW_KNOWING_BOUNDS(ww_vectors::reduce<ww_operation, code>(count, block_tiles, is_aligned, scratch,
                                                             result, WW_ARGUMENTS));
}
