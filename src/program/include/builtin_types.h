/* CUDA's vector types and those of its runtime. */
#include "driver_types.h"
