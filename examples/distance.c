/* The distance between two vectors, with no kernel to write. Build it with
 *     cc distance.c -lm $(pkg-config --cflags --libs warpwatch) */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <warpwatch/warpwatch.h>

static void must(ww_status status)
{
    if (status != WW_OK) {
        fprintf(stderr, "error: %s\n", ww_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    ww_device *device;
    ww_array *a;
    ww_array *b;
    must(ww_device_open(NULL, &device));
    must(ww_array_create(device, WW_TYPE_FLOAT32, 1000000, &a));
    must(ww_array_linspace(a, 0, 1));
    must(ww_map(device, "a + 0.5f", WW_OPERANDS(ww_vector("a", a)), NULL, &b));

    ww_number squares;
    must(ww_reduce(device, WW_REDUCE_SUM, "(a - b) * (a - b)",
                   WW_OPERANDS(ww_vector("a", a), ww_vector("b", b)), NULL, &squares));
    printf("distance %.1f on %s\n", sqrt(ww_number_float(squares)), ww_device_name(device));

    ww_array_free(a);
    ww_array_free(b);
    ww_device_close(device);
    return 0;
}
