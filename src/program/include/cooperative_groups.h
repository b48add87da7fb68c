/* Cooperative groups, which the build adds to a .cu file that uses them. */
#include <cuda_runtime.h>

namespace cooperative_groups
{
}
