/* CUDART_PI_F and its like. The build adds them to a .cu file that uses them. */
#pragma once

#ifndef __CUDACC__
#include "warpwatch/prelude/constants.cuh"
#endif
