/* The host's monotonic clock. */
#include <time.h>
#include <warpwatch/stream.h>

int64_t ww_host_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
