/* The header of NVIDIA's driver, which many programs include without calling it. warpwatch has none
 * of its functions. */
#ifndef WW_CUDA_H
#define WW_CUDA_H

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12090

#endif
