/* 100,000 calls of each kind with flat memory, on the device that the first argument names. */
#include "base/list.h"
#include "support.h"

#include <unistd.h>

enum { COUNT = 100000, WARM_UP = 5000, LENGTH = 64 };

/* The smallest leak, of one allocation a call, is 3 MB. AddressSanitizer holds on to freed memory,
 * and finds leaks itself. */
#ifdef WARPWATCH_SANITIZED
static const long allowed_bytes = LONG_MAX;
#else
static const long allowed_bytes = 1 << 20;
#endif

static ww_device *device;
static ww_kernel *count_up;
static ww_array *counts;

static long resident_bytes(void)
{
    text figures = {0};
    assert_ok(file_read("/proc/self/statm", 4096, &figures));
    long pages = strtol(figures.data + strcspn(figures.data, " "), NULL, 10);
    text_free(&figures);
    return pages * sysconf(_SC_PAGESIZE);
}

static void repeat(void (*call)(void), int count)
{
    for (int i = 0; i < count; i++)
        call();
    assert_ok(ww_device_synchronize(device));
}

static void expect_flat(void (*call)(void))
{
    repeat(call, WARM_UP);
    long bytes = resident_bytes();
    int descriptors = descriptor_count();
    repeat(call, COUNT);
    long gained_bytes = resident_bytes() - bytes;
    EXPECT(gained_bytes <= allowed_bytes, "the process grew by %ld bytes", gained_bytes);
    assert_int_equal(descriptor_count(), descriptors);
}

static void launch(void)
{
    ww_launch_options shape = {.size = sizeof shape, .grid = {1}, .block = {LENGTH}};
    ww_argument argument = ww_argument_array(counts);
    assert_ok(ww_kernel_launch(count_up, &shape, &argument, 1));
}

/* A GPU's memory is not resident, so a leak of it shows as addresses that never come again. */
static void note_address(const void *address)
{
    static const void *seen[1024];
    size_t place = 0;
    while (place < COUNT_OF(seen) && seen[place] && seen[place] != address)
        place++;
    EXPECT(place < COUNT_OF(seen), "the memory of freed arrays is not used again");
    seen[place] = address;
}

static void map_to_new_array(void)
{
    ww_array *result;
    assert_ok(ww_map(device, "x + 1", WW_OPERANDS(ww_vector("x", counts)), NULL, &result));
    if (string_equal(ww_device_kind(device), "cuda"))
        note_address(ww_array_pointer(result));
    ww_array_free(result);
}

static void reduce(void)
{
    ww_number sum;
    assert_ok(
        ww_reduce(device, WW_REDUCE_SUM, "x", WW_OPERANDS(ww_vector("x", counts)), NULL, &sum));
    assert_int_equal(ww_number_int(sum), LENGTH * (WARM_UP + COUNT));
}

TEST(launches_hold_nothing)
{
    expect_flat(launch);
}

TEST(maps_hold_nothing)
{
    expect_flat(map_to_new_array);
}

TEST(reductions_hold_nothing_and_see_every_launch)
{
    expect_flat(reduce);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    count_up = compile_kernel(device, "__global__ void count_up(int *x) { x[threadIdx.x]++; }");
    counts = array_with(device, WW_TYPE_INT32, (int32_t[LENGTH]){0}, LENGTH);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_hold_nothing),
        cmocka_unit_test(maps_hold_nothing),
        cmocka_unit_test(reductions_hold_nothing_and_see_every_launch),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_array_free(counts);
    ww_kernel_free(count_up);
    ww_device_close(device);
    return failures;
}
