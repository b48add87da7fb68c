/* The names of CUDA's calls and errors. */
#include "profile/store/cuda_names.h"

#include "base/text.h"

#include <string.h>

cuda_name cuda_call_plain_name(const char *name)
{
    /* CUDA 13 turns <<<...>>> into __cudaLaunchKernel. */
    if (string_starts(name, "__cudaLaunchKernel"))
        name += strlen("__");
    cuda_name plain;
    FORMAT(plain.text, "%s", name);
    for (char *suffix; (suffix = strrchr(plain.text, '_')); *suffix = '\0') {
        bool is_version =
            suffix[1] == 'v' && suffix[2] && !suffix[2 + strspn(suffix + 2, "0123456789")];
        if (!is_version && !string_equal(suffix, "_ptsz") && !string_equal(suffix, "_ptds"))
            break;
    }
    return plain;
}

cuda_name cuda_error_name(const char *call, int result)
{
    cuda_name found;
    FORMAT(found.text, "error %d", result);
    const numbered_name *errors = strstr(call, "cuda") ? cuda_runtime_errors : cuda_driver_errors;
    for (; errors->name; errors++)
        if (errors->number == result)
            FORMAT(found.text, "%s", errors->name);
    return found;
}
