/* Timers and the sampler, on the device that the first argument names. */
#include "support.h"

/* At least 100 microseconds on any clock of up to 4 GHz. */
enum { SPIN_CYCLES = 400000, SPIN_AT_LEAST_NS = 100000 };
enum { MANY_LAUNCHES = 500 };

static ww_device *device;
static ww_kernel *spin;

typedef struct counts {
    int launches;
    int resets;
    int failing_launch;
    bool waits;
} counts;

static ww_status launch(void *context)
{
    counts *seen = context;
    if (++seen->launches == seen->failing_launch)
        return WW_ERROR_FILE;
    ww_launch_options options = {.size = sizeof options, .grid = {1}, .block = {1}};
    ww_argument cycles = ww_argument_int(SPIN_CYCLES);
    WW_TRY(ww_kernel_launch(spin, &options, &cycles, 1));
    return seen->waits ? ww_device_synchronize(device) : WW_OK;
}

static ww_status reset(void *context)
{
    counts *seen = context;
    assert_int_equal(seen->resets++, seen->launches);
    return WW_OK;
}

TEST(a_timer_spans_the_kernel)
{
    ww_timer *timer;
    double elapsed_ns;
    assert_ok(ww_timer_create(device, &timer));
    assert_fails(ww_timer_elapsed(timer, &elapsed_ns), WW_ERROR_ARGUMENT, "not been started");
    int64_t start_ns = ww_host_time_ns();
    assert_ok(ww_timer_start(timer, NULL));
    assert_ok(launch(&(counts){0}));
    assert_ok(ww_timer_stop(timer, NULL));
    assert_ok(ww_timer_elapsed(timer, &elapsed_ns));
    assert_in_range(elapsed_ns, SPIN_AT_LEAST_NS, ww_host_time_ns() - start_ns);
    ww_timer_free(timer);
}

static ww_clock clock_used(ww_clock wanted, size_t samples)
{
    ww_sampler_options options = {.size = sizeof options, .clock = wanted, .samples = samples};
    ww_timing *timing;
    assert_ok(ww_sample(device, launch, &(counts){0}, &options, &timing));
    ww_clock clock = ww_timing_clock(timing);
    ww_timing_free(timing);
    return clock;
}

/* A CUPTI that has worked once must go on working. */
static void need_cupti(void)
{
    static bool has_worked;
    has_worked = has_worked || clock_used(WW_CLOCK_CUPTI, 1) == WW_CLOCK_CUPTI;
    if (!has_worked)
        skip();
}

TEST(cupti_stays_the_clock_however_often_it_attaches)
{
    need_cupti();
    for (int round = 0; round < 25; round++)
        assert_int_equal(clock_used(WW_CLOCK_CUPTI, 600), WW_CLOCK_CUPTI);
}

/* Timing with events loads and unloads kernels while CUPTI does not look. */
TEST(cupti_stays_the_clock_when_kernels_take_the_places_of_others)
{
    need_cupti();
    for (int round = 0; round < 60; round++) {
        assert_int_equal(clock_used(WW_CLOCK_EVENTS, 1), WW_CLOCK_EVENTS);
        assert_int_equal(clock_used(WW_CLOCK_CUPTI, 1), WW_CLOCK_CUPTI);
    }
}

static ww_status launch_many(void *context)
{
    for (int i = 0; i < MANY_LAUNCHES; i++)
        WW_TRY(launch(context));
    return WW_OK;
}

TEST(work_whose_records_fill_several_buffers_is_timed_whole)
{
    need_cupti();
    ww_sampler_options options = {.size = sizeof options, .clock = WW_CLOCK_CUPTI, .samples = 3};
    ww_timing *one;
    ww_timing *many;
    assert_ok(ww_sample(device, launch, &(counts){0}, &options, &one));
    assert_ok(ww_sample(device, launch_many, &(counts){0}, &options, &many));
    assert_true(ww_timing_low_ns(many) >= 0.9 * MANY_LAUNCHES * ww_timing_low_ns(one));
    ww_timing_free(one);
    ww_timing_free(many);
}

TEST(every_clock_resets_before_each_launch_and_names_itself)
{
    bool is_gpu = string_equal(ww_device_kind(device), "cuda");
    for (ww_clock clock = WW_CLOCK_EVENTS; clock <= WW_CLOCK_HOST; clock++) {
        counts seen = {0};
        ww_sampler_options options = {
            .size = sizeof options, .reset = reset, .clock = clock, .samples = 7};
        ww_timing *timing;
        assert_ok(ww_sample(device, launch, &seen, &options, &timing));
        assert_int_equal(ww_timing_count(timing), 7);
        assert_true(seen.launches > 7 && seen.resets == seen.launches);
        assert_true(ww_timing_low_ns(timing) >= SPIN_AT_LEAST_NS);
        assert_true(ww_timing_low_ns(timing) <= ww_timing_median_ns(timing));
        assert_true(ww_timing_median_ns(timing) <= ww_timing_high_ns(timing));
        if (ww_timing_clock(timing) != (is_gpu ? clock : WW_CLOCK_HOST))
            assert_contains(ww_timing_warnings(timing), "timed with events");
        ww_timing_free(timing);
    }
}

TEST(a_failing_launch_ends_the_sampling)
{
    counts seen = {.failing_launch = 2};
    ww_timing *timing = NULL;
    assert_int_equal(ww_sample(device, launch, &seen, NULL, &timing), WW_ERROR_FILE);
    assert_int_equal(seen.launches, 2);
    assert_null(timing);
}

TEST(a_launch_that_waits_does_not_hang_behind_the_gate)
{
    ww_sampler_options options = {.size = sizeof options, .samples = 3};
    ww_timing *timing;
    assert_ok(ww_sample(device, launch, &(counts){.waits = true}, &options, &timing));
    assert_true(ww_timing_median_ns(timing) >= SPIN_AT_LEAST_NS);
    if (string_equal(ww_device_kind(device), "cuda"))
        assert_contains(ww_timing_warnings(timing), "launches wait");
    ww_timing_free(timing);
}

static int compile_spin(__attribute__((unused)) void **state)
{
    return ww_kernel_compile(device,
                             "__global__ void spin(long long cycles) { long long start = clock64();"
                             " while (clock64() - start < cycles) {} }",
                             NULL, NULL, &spin);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_spans_the_kernel),
        cmocka_unit_test(cupti_stays_the_clock_however_often_it_attaches),
        cmocka_unit_test(cupti_stays_the_clock_when_kernels_take_the_places_of_others),
        cmocka_unit_test(work_whose_records_fill_several_buffers_is_timed_whole),
        cmocka_unit_test(every_clock_resets_before_each_launch_and_names_itself),
        cmocka_unit_test(a_failing_launch_ends_the_sampling),
        cmocka_unit_test(a_launch_that_waits_does_not_hang_behind_the_gate),
    };
    int failures = cmocka_run_group_tests(tests, compile_spin, NULL);
    ww_kernel_free(spin);
    ww_device_close(device);
    return failures;
}
