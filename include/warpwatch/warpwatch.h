/* All of libwarpwatch. */
#ifndef WARPWATCH_WARPWATCH_H
#define WARPWATCH_WARPWATCH_H

#include <warpwatch/array.h>
#include <warpwatch/benchmark.h>
#include <warpwatch/device.h>
#include <warpwatch/job.h>
#include <warpwatch/kernel.h>
#include <warpwatch/launch.h>
#include <warpwatch/result.h>
#include <warpwatch/sampler.h>
#include <warpwatch/scan.h>
#include <warpwatch/sort.h>
#include <warpwatch/status.h>
#include <warpwatch/stream.h>
#include <warpwatch/vector.h>

#endif
