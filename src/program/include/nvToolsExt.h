/* The older name of the header of NVTX. */
#include "nvtx3/nvToolsExt.h"
