/* The public jobs and results, on the device that the first argument names. */
#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static ww_device *device;

static const char scale_source[] =
    "// warpwatch: --grid 1 --block 2 --expect y=zeros\n"
    "__global__ void scale(const float *x, float *y, float a, int n) {"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
    "  if (i < n) y[i] = a * x[i]; }";
static const char *const quickly[] = {"--samples", "2", "--cache", "warm", NULL};

static ww_status launch_scale(ww_job *job, ww_argument x, ww_argument y)
{
    ww_kernel *kernel = compile_kernel(device, scale_source);
    ww_argument arguments[] = {x, y, ww_argument_float(0.5), ww_argument_int(3)};
    ww_status status = ww_job_set_launch(job, kernel, NULL, arguments, COUNT_OF(arguments));
    ww_kernel_free(kernel);
    return status;
}

/* Halves 2, 4 and 6, and expects `last` as the third. */
static ww_job *make_scale_job(float last)
{
    ww_array *x = array_with(device, WW_TYPE_FLOAT32, (float[]){2, 4, 6}, 3);
    ww_array *expected = array_with(device, WW_TYPE_FLOAT32, (float[]){1, 2, last}, 3);
    ww_job *job;
    assert_ok(ww_job_create(scale_source, &job));
    assert_ok(launch_scale(job, ww_argument_array(x), ww_argument_array(x)));
    assert_ok(ww_job_expect(job, "y", expected));
    ww_array_free(x);
    ww_array_free(expected);
    return job;
}

static void assert_no_children(void)
{
    assert_true(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

TEST(a_launch_is_checked_and_timed_and_leaves_nothing_behind)
{
    ww_job *job = make_scale_job(3);
    int descriptors = descriptor_count();
    ww_result *result;
    assert_ok(ww_job_run(job, "run", quickly, NULL, &result));
    ww_job_free(job);
    assert_int_equal(descriptor_count(), descriptors);
    assert_no_children();

    assert_true(ww_result_passed(result));
    assert_true(ww_result_figure(result, "time.median_ns") > 0);
    assert_true(isnan(ww_result_figure(result, "time.absent")));
    const char *screen, *json, *csv;
    assert_ok(ww_result_view(result, WW_VIEW_TEXT, &screen));
    assert_ok(ww_result_view(result, WW_VIEW_JSON, &json));
    assert_ok(ww_result_view(result, WW_VIEW_CSV, &csv));
    assert_contains(screen, "1 block of 256 threads");
    assert_contains(screen, "y = same:x");
    assert_contains(json, "\"verdict\": \"match\"");
    assert_contains(csv, "median_ns");
    assert_fails(ww_result_view(result, (ww_view)99, &csv), WW_ERROR_ARGUMENT, "no view 99");
    ww_result_free(result);
}

static void *run_to_mismatch(void *job)
{
    ww_result *result = NULL;
    bool is_caught =
        ww_job_run(job, "run", quickly, NULL, &result) == WW_OK && !ww_result_passed(result);
    ww_result_free(result);
    return is_caught ? job : NULL;
}

TEST(threads_with_small_stacks_share_a_job)
{
    ww_job *job = make_scale_job(4);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, run_to_mismatch, job), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_ptr_equal(outcome, job);
    }
    pthread_attr_destroy(&attributes);
    ww_job_free(job);
}

static int is_past(void *deadline_ns)
{
    return ww_host_time_ns() > *(int64_t *)deadline_ns;
}

TEST(an_endless_kernel_times_out_or_is_stopped)
{
    ww_job *job;
    ww_result *result;
    assert_ok(ww_job_create("__global__ void spin(volatile int *x) { while (*x == 0) {} }", &job));
    const char *words[] = {"x=0", "--device", ww_device_kind(device), "--timeout", "0.2", NULL};
    assert_fails(ww_job_run(job, "run", words, NULL, &result), WW_ERROR_TIMEOUT, "timed out");
    words[4] = "1000";
    int64_t deadline_ns = ww_host_time_ns() + 500000000;
    ww_job_options options = {sizeof options, is_past, &deadline_ns};
    assert_fails(ww_job_run(job, "run", words, &options, &result), WW_ERROR_STOPPED, "stopped");
    assert_no_children();
    ww_job_free(job);
}

TEST(what_a_job_cannot_do_is_named)
{
    ww_job *job = make_scale_job(3);
    float values[4] = {0};
    ww_array *first, *second, *wide = array_with(device, WW_TYPE_FLOAT64, (double[]){1}, 1);
    assert_ok(ww_array_wrap_host(device, WW_TYPE_FLOAT32, 3, values, WW_TRANSFER_AUTO, &first));
    assert_ok(
        ww_array_wrap_host(device, WW_TYPE_FLOAT32, 3, values + 1, WW_TRANSFER_AUTO, &second));
    assert_fails(launch_scale(job, ww_argument_array(first), ww_argument_array(second)),
                 WW_ERROR_UNSUPPORTED, "`x` and `y` overlap");
    assert_fails(launch_scale(job, ww_argument_array(first), ww_argument_pointer(values)),
                 WW_ERROR_ARGUMENT, "`y` is a bare");
    assert_fails(launch_scale(job, ww_argument_array(wide), ww_argument_array(first)),
                 WW_ERROR_ARGUMENT, "float64");

    ww_result *result;
    assert_fails(ww_job_run(job, "profile", NULL, NULL, &result), WW_ERROR_ARGUMENT, "`profile`");
    assert_fails(ww_job_run(job, "run", (const char *[]){"--json", "-", NULL}, NULL, &result),
                 WW_ERROR_ARGUMENT, "--json");
    assert_fails(ww_job_run(job, "run", (const char *[]){"--try", "a=1", NULL}, NULL, &result),
                 WW_ERROR_ARGUMENT, "--try");
    signal(SIGCHLD, SIG_IGN);
    ww_status status = ww_job_run(job, "run", NULL, NULL, &result);
    signal(SIGCHLD, SIG_DFL);
    assert_fails(status, WW_ERROR_UNSUPPORTED, "SIGCHLD");
    ww_array_free(first);
    ww_array_free(second);
    ww_array_free(wide);
    ww_job_free(job);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_is_checked_and_timed_and_leaves_nothing_behind),
        cmocka_unit_test(threads_with_small_stacks_share_a_job),
        cmocka_unit_test(an_endless_kernel_times_out_or_is_stopped),
        cmocka_unit_test(what_a_job_cannot_do_is_named),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
