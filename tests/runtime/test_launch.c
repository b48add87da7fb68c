/* Arrays, launches and streams, on the device that the first argument names. */
#include "support.h"

#include <pthread.h>

static ww_device *device;

static const char scale_source[] = "__global__ void scale(float *x, float factor, short n) {"
                                   "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
                                   "  if (i < n) x[i] *= factor; }";

static ww_status launch_scale(ww_kernel *kernel, ww_array *array, size_t count, ww_stream *stream)
{
    ww_launch_options options = {.size = sizeof options, .threads = count, .stream = stream};
    ww_argument arguments[] = {ww_argument_array(array), ww_argument_int(2),
                               ww_argument_uint(count)};
    return ww_kernel_launch(kernel, &options, arguments, COUNT_OF(arguments));
}

TEST(lengths_around_a_block_are_covered_exactly)
{
    ww_kernel *kernel = compile_kernel(device, scale_source);
    const size_t counts[] = {0, 1, 255, 256, 257};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        float values[300];
        for (size_t j = 0; j < COUNT_OF(values); j++)
            values[j] = 1;
        ww_array *array = array_with(device, WW_TYPE_FLOAT32, values, COUNT_OF(values));
        assert_ok(launch_scale(kernel, array, counts[i], NULL));
        assert_ok(ww_array_read(array, values, COUNT_OF(values)));
        for (size_t j = 0; j < COUNT_OF(values); j++)
            assert_near(values[j], j < counts[i] ? 2 : 1, 0);
        ww_array_free(array);
    }
    ww_kernel_free(kernel);
}

TEST(zeroed_options_cover_the_size_and_run_nothing_for_none)
{
    ww_kernel *kernel =
        compile_kernel(device, "__global__ void f(int *blocks, int n) { *blocks = gridDim.x; }");
    ww_launch_options options = {.size = sizeof options, .block = {128}};
    const int32_t cases[][2] = {{0, 0}, {-1, 0}, {1, 1}, {128, 1}, {129, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int32_t blocks = 0;
        ww_array *array = array_with(device, WW_TYPE_INT32, &blocks, 1);
        ww_argument arguments[] = {ww_argument_array(array), ww_argument_int(cases[i][0])};
        assert_ok(ww_kernel_launch(kernel, &options, arguments, 2));
        assert_ok(ww_array_read(array, &blocks, 1));
        assert_int_equal(blocks, cases[i][1]);
        ww_array_free(array);
    }
    ww_kernel_free(kernel);

    kernel = compile_kernel(device, "__global__ void idle() {}");
    assert_fails(ww_kernel_launch(kernel, &options, NULL, 0), WW_ERROR_ARGUMENT, "needs a grid");
    ww_kernel_free(kernel);
}

typedef struct matrix_call {
    ww_kernel *kernel;
    int side;
    ww_status status;
} matrix_call;

static void *fill_matrix(void *context)
{
    matrix_call *call = context;
    ww_array *matrix = NULL;
    call->status = ww_array_create(device, WW_TYPE_INT32, (size_t)call->side * call->side, &matrix);
    ww_argument arguments[] = {ww_argument_array(matrix), ww_argument_int(call->side)};
    ww_launch_options options = {.size = sizeof options};
    if (call->status == WW_OK)
        call->status = ww_kernel_launch(call->kernel, &options, arguments, COUNT_OF(arguments));
    ww_array_free(matrix);
    return NULL;
}

TEST(the_default_grid_is_kept_only_where_it_covers_a_matrix)
{
    ww_kernel *kernel = compile_kernel(device, "__global__ void f(int *a, int n) {"
                                               "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
                                               "  if (i < n * n) a[i] = 1; }");
    matrix_call calls[4];
    pthread_t threads[COUNT_OF(calls)];
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        calls[i] = (matrix_call){.kernel = kernel, .side = 15 + (int)i};
        assert_int_equal(pthread_create(&threads[i], NULL, fill_matrix, &calls[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_int_equal(calls[i].status, calls[i].side <= 16 ? WW_OK : WW_ERROR_ARGUMENT);
    ww_kernel_free(kernel);
}

TEST(three_dimensions_number_every_thread_once)
{
    ww_kernel *kernel = compile_kernel(
        device, "__global__ void number(int *out) {"
                "  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;"
                "  int i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y)"
                "          * blockDim.x + threadIdx.x;"
                "  out[i] += i + 1; }");
    enum { COUNT = 5 * 7 * 3 * 4 * 3 * 2 };
    int values[COUNT] = {0};
    ww_array *array = array_with(device, WW_TYPE_INT32, values, COUNT);
    ww_launch_options options = {.size = sizeof options, .grid = {5, 7, 3}, .block = {4, 3, 2}};
    ww_argument argument = ww_argument_array(array);
    assert_ok(ww_kernel_launch(kernel, &options, &argument, 1));
    assert_ok(ww_array_read(array, values, COUNT));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(values[i], i + 1);
    ww_array_free(array);
    ww_kernel_free(kernel);
}

TEST(large_dynamic_shared_memory_opts_in_by_itself)
{
    ww_kernel *kernel = compile_kernel(
        device, "__global__ void reverse(int *out, int count) { extern __shared__ int cells[];"
                "  for (int i = threadIdx.x; i < count; i += blockDim.x) cells[i] = i;"
                "  __syncthreads(); out[threadIdx.x] = cells[count - 1 - threadIdx.x]; }");
    enum { COUNT = 15000 };
    int values[1024] = {0};
    ww_array *array = array_with(device, WW_TYPE_INT32, values, COUNT_OF(values));
    ww_launch_options options = {
        .size = sizeof options, .grid = {1}, .block = {1024}, .shared_bytes = COUNT * sizeof(int)};
    ww_argument arguments[] = {ww_argument_array(array), ww_argument_int(COUNT)};
    assert_ok(ww_kernel_launch(kernel, &options, arguments, 2));
    assert_ok(ww_array_read(array, values, COUNT_OF(values)));
    assert_int_equal(values[1023], COUNT - 1024);
    options.shared_bytes = 1 << 20;
    assert_fails(ww_kernel_launch(kernel, &options, arguments, 2), WW_ERROR_ARGUMENT,
                 "shared memory");
    ww_array_free(array);
    ww_kernel_free(kernel);
}

TEST(a_struct_passes_as_bytes_and_pinned_memory_in_place)
{
    ww_kernel *kernel = compile_kernel(
        device,
        "struct step { char sign; double size; };"
        "__global__ void move(bool go, step by, double *x) { if (go) *x += by.sign * by.size; }");
    struct {
        char sign;
        double size;
    } step = {2, 0.25};
    void *memory;
    assert_ok(ww_pinned_allocate(device, sizeof(double), &memory));
    *(double *)memory = 1;
    ww_launch_options options = {.size = sizeof options, .grid = {1}, .block = {1}};
    ww_argument arguments[] = {ww_argument_int(1), ww_argument_bytes(&step, sizeof step),
                               ww_argument_pointer(memory)};
    assert_ok(ww_kernel_launch(kernel, &options, arguments, 3));
    assert_ok(ww_device_synchronize(device));
    assert_near(*(double *)memory, 1.5, 0);
    arguments[1] = ww_argument_bytes(&step, 9);
    assert_fails(ww_kernel_launch(kernel, &options, arguments, 3), WW_ERROR_ARGUMENT,
                 "9 bytes instead of 16");
    ww_pinned_free(device, memory);
    ww_kernel_free(kernel);
}

TEST(bytes_are_never_taken_for_an_address)
{
    ww_kernel *kernel = compile_kernel(device, "__global__ void f(float *x) {}");
    ww_launch_options options = {.size = sizeof options, .threads = 1};
    ww_argument argument = ww_argument_bytes("abcdefgh", 8);
    assert_fails(ww_kernel_launch(kernel, &options, &argument, 1), WW_ERROR_ARGUMENT, "no array");
    ww_kernel_free(kernel);
}

TEST(a_wrong_argument_or_shape_is_named)
{
    ww_kernel *kernel = compile_kernel(device, scale_source);
    ww_array *floats = array_with(device, WW_TYPE_FLOAT32, (float[]){1}, 1);
    ww_array *doubles = array_with(device, WW_TYPE_FLOAT64, (double[]){1}, 1);
    const struct {
        size_t position;
        ww_argument argument;
        const char *message;
    } cases[] = {
        {0, ww_argument_array(doubles), "takes float *x, but was given an array of float64"},
        {0, ww_argument_int(0), "the number 0"},
        {1, ww_argument_array(floats), "takes float factor"},
        {1, ww_argument_float(1e300), "does not fit"},
        {2, ww_argument_int(40000), "40000, which does not fit"},
        {2, ww_argument_float(1), "floating-point"},
    };
    ww_launch_options options = {.size = sizeof options, .threads = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ww_argument arguments[] = {ww_argument_array(floats), ww_argument_float(2),
                                   ww_argument_int(1)};
        arguments[cases[i].position] = cases[i].argument;
        assert_fails(ww_kernel_launch(kernel, &options, arguments, 3), WW_ERROR_ARGUMENT,
                     cases[i].message);
    }
    ww_argument good[] = {ww_argument_array(floats), ww_argument_float(2), ww_argument_int(1)};
    assert_fails(ww_kernel_launch(kernel, &options, good, 2), WW_ERROR_ARGUMENT,
                 "takes 3 arguments");
    options.block[0] = options.block[1] = 64;
    assert_fails(ww_kernel_launch(kernel, &options, good, 3), WW_ERROR_ARGUMENT,
                 "no grid can be guessed");
    options.grid[0] = 1;
    assert_fails(ww_kernel_launch(kernel, &options, good, 3), WW_ERROR_ARGUMENT, "4096 threads");
    options.size = 0;
    assert_fails(ww_kernel_launch(kernel, &options, good, 3), WW_ERROR_ARGUMENT, "sizeof");
    ww_array_free(floats);
    ww_array_free(doubles);
    ww_kernel_free(kernel);
}

TEST(freed_memory_is_reused_and_impossible_sizes_are_refused)
{
    ww_array *array;
    assert_ok(ww_array_create(device, WW_TYPE_FLOAT32, 100000, &array));
    void *first = ww_array_pointer(array);
    assert_fails(ww_array_write(array, "", 100001), WW_ERROR_ARGUMENT, "has 100000");
    ww_array_free(array);
    assert_ok(ww_array_create(device, WW_TYPE_INT32, 99990, &array));
    assert_ptr_equal(ww_array_pointer(array), first);
    ww_array_free(array);
    assert_fails(ww_array_create(device, WW_TYPE_FLOAT64, (size_t)1 << 45, &array), WW_ERROR_MEMORY,
                 "too little memory");
    assert_fails(ww_array_create(device, WW_TYPE_FLOAT64, SIZE_MAX / 4, &array), WW_ERROR_MEMORY,
                 "too little memory");
}

/* Returns NULL on failure: cmocka's assertions are for the main thread. */
static void *double_on_own_stream(void *kernel)
{
    enum { ROUNDS = 20 };
    ww_stream *stream = NULL;
    ww_array *array = NULL;
    float value = 1;
    bool failed = ww_stream_create(device, &stream) ||
                  ww_array_create(device, WW_TYPE_FLOAT32, 1, &array) ||
                  ww_array_write_async(array, &value, 1, stream);
    for (int i = 0; i < ROUNDS && !failed; i++)
        failed = launch_scale(kernel, array, 1, stream);
    failed =
        failed || ww_array_read_async(array, &value, 1, stream) || ww_stream_synchronize(stream);
    ww_array_free(array);
    ww_stream_free(stream);
    return !failed && value == (float)(1 << ROUNDS) ? kernel : NULL;
}

TEST(threads_with_their_own_streams_share_a_kernel)
{
    ww_kernel *kernel = compile_kernel(device, scale_source);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, double_on_own_stream, kernel), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    ww_kernel_free(kernel);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_around_a_block_are_covered_exactly),
        cmocka_unit_test(zeroed_options_cover_the_size_and_run_nothing_for_none),
        cmocka_unit_test(the_default_grid_is_kept_only_where_it_covers_a_matrix),
        cmocka_unit_test(three_dimensions_number_every_thread_once),
        cmocka_unit_test(large_dynamic_shared_memory_opts_in_by_itself),
        cmocka_unit_test(a_struct_passes_as_bytes_and_pinned_memory_in_place),
        cmocka_unit_test(bytes_are_never_taken_for_an_address),
        cmocka_unit_test(a_wrong_argument_or_shape_is_named),
        cmocka_unit_test(freed_memory_is_reused_and_impossible_sizes_are_refused),
        cmocka_unit_test(threads_with_their_own_streams_share_a_kernel),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
