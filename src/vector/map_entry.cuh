// The kernel of a map. It follows the user's code, and so the user's macros.
typedef ww_vectors::value_of<ww_code, WW_TYPES> ww_value;

__global__ void ww_map(int64_t ww_count, int64_t ww_pack_count, ww_value *ww_result, WW_PARAMETERS)
{
    WW_KNOWING_BOUNDS(ww_vectors::map<ww_code>(ww_count, ww_pack_count, ww_result, WW_ARGUMENTS));
}
