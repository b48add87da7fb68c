/* The vector add as a plain OpenMP loop. Prints the median in nanoseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/sampler.h>

enum { COUNT = 1 << 24 };

static float a[COUNT], b[COUNT], c[COUNT];

static ww_status add(void *unused)
{
    (void)unused;
#pragma omp parallel for
    for (int i = 0; i < COUNT; i++)
        c[i] = a[i] + b[i];
    return WW_OK;
}

/* Timed by the same sampler as the kernel, so that only the loop differs. The cache is warm: a
 * flush would run on threads that compete with OpenMP's spinning ones. */
int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        a[i] = (float)i;
        b[i] = 1;
    }
    ww_device *device;
    ww_timing *timing;
    ww_sampler_options options = {.size = sizeof options, .cache = WW_CACHE_WARM, .samples = 60};
    if (ww_device_open("cpu", &device) || ww_sample(device, add, NULL, &options, &timing)) {
        fprintf(stderr, "error: %s\n", ww_last_error());
        return EXIT_FAILURE;
    }
    printf("%f\n", ww_timing_median_ns(timing));
    ww_timing_free(timing);
    ww_device_close(device);
    return c[COUNT / 2] == a[COUNT / 2] + 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
