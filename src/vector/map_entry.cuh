// The kernel of a map. It follows the user's code.
typedef ww_vectors::value_of<ww_code, WW_TYPES> ww_value;

__global__ void ww_map(int64_t count, int64_t pack_count, ww_value *result, WW_PARAMETERS)
{
    WW_KNOWING_BOUNDS(ww_vectors::map<ww_code>(count, pack_count, result, WW_ARGUMENTS));
}
