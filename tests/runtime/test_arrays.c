/* Slices, resizing, copies and arrays in host memory, on the device that the first argument
 * names. */
#include "runtime/kernel.h"
#include "support.h"

static ww_device *device;

static ww_array *on_host(void *data, size_t count, ww_transfer transfer)
{
    ww_array *array;
    assert_ok(ww_array_wrap_host(device, WW_TYPE_INT32, count, data, transfer, &array));
    return array;
}

/* Frees the arrays. */
static ww_status launch_on(ww_kernel *kernel, ww_array *first, ww_array *second)
{
    ww_launch_options options = {.size = sizeof options, .threads = WW_THREADS_AUTO, .block = {1}};
    ww_argument arguments[] = {ww_argument_array(first), ww_argument_array(second)};
    ww_status status = ww_kernel_launch(kernel, &options, arguments, COUNT_OF(arguments));
    ww_array_free(first);
    ww_array_free(second);
    return status;
}

TEST(a_slice_shares_memory_and_outlives_its_array)
{
    int32_t values[] = {1, 2, 3, 4};
    ww_array *array;
    ww_array *slice;
    assert_ok(ww_array_from_host(device, WW_TYPE_INT32, values, 4, &array));
    assert_fails(ww_array_slice(array, 3, 2, &slice), WW_ERROR_ARGUMENT, "leaves an array of 4");
    assert_ok(ww_array_slice(array, 1, 2, &slice));
    assert_ok(ww_array_write(array, (int32_t[]){5, 6}, 2));
    assert_fails(ww_array_resize(array, 100000), WW_ERROR_ARGUMENT, "while it has slices");
    assert_fails(ww_array_resize(slice, 1), WW_ERROR_ARGUMENT, "a slice cannot be resized");
    ww_array_free(array);
    array = array_with(device, WW_TYPE_INT32, values, 4);
    assert_ok(ww_array_read(slice, values, 2));
    assert_memory_equal(values, ((int32_t[]){6, 3}), 2 * sizeof *values);
    ww_array_free(slice);
    ww_array_free(array);
}

TEST(growing_keeps_the_start_zeroes_the_rest_and_seldom_moves)
{
    static int32_t values[5000];
    ww_array *array = array_with(device, WW_TYPE_INT32, (int32_t[]){7, 8, 9}, 3);
    int move_count = 0;
    for (size_t count = 2; count <= COUNT_OF(values); count += 7) {
        void *before = ww_array_pointer(array);
        assert_ok(ww_array_resize(array, count));
        assert_true(ww_array_capacity(array) >= count);
        move_count += ww_array_pointer(array) != before;
    }
    assert_in_range(move_count, 1, 6);
    assert_ok(ww_array_read(array, values, COUNT_OF(values)));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(values[i], i < 2 ? 7 + i : 0);
    ww_array_free(array);
}

TEST(copies_of_every_size_arrive_whole_and_in_order)
{
    const size_t counts[] = {1, 16384, 16385, 1 << 20, (5 << 20) + 3};
    const size_t most = (5 << 20) + 3;
    int32_t *values = malloc(most * sizeof *values);
    assert_non_null(values);
    for (size_t each = 0; each < COUNT_OF(counts); each++) {
        ww_array *arrays[40];
        size_t array_count = counts[each] < 1 << 20 ? COUNT_OF(arrays) : 2;
        for (size_t j = 0; j < array_count; j++) {
            for (size_t i = 0; i < counts[each]; i++)
                values[i] = (int32_t)(i + j);
            assert_ok(ww_array_from_host(device, WW_TYPE_INT32, values, counts[each], &arrays[j]));
        }
        for (size_t j = 0; j < array_count; j++) {
            memset(values, 0xff, counts[each] * sizeof *values);
            assert_ok(ww_array_read(arrays[j], values, counts[each]));
            for (size_t i = 0; i < counts[each]; i++)
                EXPECT(values[i] == (int32_t)(i + j), "element %zu of %zu", i, counts[each]);
            ww_array_free(arrays[j]);
        }
    }
    free(values);
}

TEST(host_arrays_move_as_they_are_marked)
{
    ww_kernel *kernel = compile_kernel(device, "__global__ void f(const int *in, int *out) {"
                                               "  out[blockIdx.x] += in[blockIdx.x]; }");
    int32_t in[] = {1, 2, 3};
    int32_t out[] = {0, 0, 0};
    /* Often enough for the kernel to prove brief, and so to go both ways. */
    for (int i = 0; i < 20; i++) {
        assert_ok(launch_on(kernel, on_host(in, 3, WW_TRANSFER_CONST),
                            on_host(out, 3, WW_TRANSFER_AUTO)));
        assert_ok(
            launch_on(kernel, on_host(in, 3, WW_TRANSFER_AUTO), on_host(out, 3, WW_TRANSFER_IN)));
    }
    assert_memory_equal(out, ((int32_t[]){20, 40, 60}), sizeof out);
    assert_fails(
        launch_on(kernel, on_host(in, 3, WW_TRANSFER_IN), on_host(out, 3, WW_TRANSFER_CONST)),
        WW_ERROR_ARGUMENT, "`out` is read-only");
    assert_fails(
        launch_on(kernel, on_host(in, 3, WW_TRANSFER_OUT), on_host(out, 3, WW_TRANSFER_OUT)),
        WW_ERROR_ARGUMENT, "`in` is marked as an output");
    ww_kernel_free(kernel);
}

TEST(host_arrays_that_overlap_do_so_on_the_device_and_pinned_ones_stay_in_place)
{
    ww_kernel *kernel =
        compile_kernel(device, "__global__ void f(int *a, int *b) {"
                               "  if (blockIdx.x == 0) { a[0] = b - a; b[1] = (int)(size_t)a; } }");
    void *memory;
    assert_ok(ww_pinned_allocate(device, 64, &memory));
    int32_t pageable[8] = {0};
    int32_t *pinned = memory;
    int32_t *places[] = {pageable, pinned};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_ok(launch_on(kernel, on_host(places[i] + 3, 4, WW_TRANSFER_AUTO),
                            on_host(places[i], 5, WW_TRANSFER_AUTO)));
        assert_int_equal(places[i][3], -3);
    }
    assert_int_equal(pinned[1], (int32_t)(uintptr_t)(pinned + 3));
    ww_pinned_free(device, memory);
    ww_kernel_free(kernel);
}

TEST(overrunning_a_host_array_fails_and_an_output_starts_from_poison)
{
    ww_kernel *kernel = compile_kernel(device, "__global__ void f(const int *in, int *out) {"
                                               "  out[blockIdx.x] = in[blockIdx.x] + out[0]; }");
    int32_t in[] = {1, 2, 3};
    int32_t out[] = {0, 0, 0};
    assert_fails(
        launch_on(kernel, on_host(in, 3, WW_TRANSFER_AUTO), on_host(out, 2, WW_TRANSFER_AUTO)),
        WW_ERROR_FAULT, "wrote out[2], but the array has 2 elements");
    assert_memory_equal(out, ((int32_t[]){0, 0, 0}), sizeof out);
    assert_ok(
        launch_on(kernel, on_host(in, 1, WW_TRANSFER_AUTO), on_host(out, 1, WW_TRANSFER_OUT)));
    assert_int_equal((uint32_t)out[0], 0xa5a5a5a5 + 1);
    ww_kernel_free(kernel);
}

TEST(a_launch_covers_the_size_parameter_or_else_the_longest_array)
{
    ww_kernel *by_arrays = compile_kernel(
        device, "__global__ void f(const int2 *in, int *out) { out[0] = gridDim.x; }");
    _Alignas(8) int32_t values[20] = {0};
    int32_t blocks = 0;
    assert_ok(launch_on(by_arrays, on_host(values + 1, 18, WW_TRANSFER_AUTO),
                        on_host(&blocks, 1, WW_TRANSFER_OUT)));
    assert_int_equal(blocks, 9);

    ww_kernel *by_size =
        compile_kernel(device, "__global__ void f(int *out, int n) { out[0] = gridDim.x; }");
    ww_array *out = on_host(&blocks, 1, WW_TRANSFER_AUTO);
    ww_launch_options options = {.size = sizeof options, .threads = WW_THREADS_AUTO};
    ww_argument arguments[] = {ww_argument_array(out), ww_argument_int(1025)};
    assert_ok(ww_kernel_launch(by_size, &options, arguments, COUNT_OF(arguments)));
    assert_int_equal(blocks, 5);
    ww_array_free(out);
    ww_kernel_free(by_arrays);
    ww_kernel_free(by_size);
}

TEST(numbers_stand_for_structs_only_of_their_own_type)
{
    ww_kernel *kernel = compile_kernel(device, "struct point { float x, y; };"
                                               "__global__ void f(point *p, int4 *q) {}");
    const float zeros[8] = {0};
    ww_array *whole = array_with(device, WW_TYPE_INT32, zeros, 8);
    ww_array *unaligned;
    assert_ok(ww_array_slice(whole, 1, 4, &unaligned));
    assert_fails(launch_on(kernel, array_with(device, WW_TYPE_FLOAT32, zeros, 8), unaligned),
                 WW_ERROR_ARGUMENT, "a multiple of 16 bytes");
    assert_fails(launch_on(kernel, array_with(device, WW_TYPE_FLOAT64, zeros, 4), whole),
                 WW_ERROR_ARGUMENT, "an array of float64");
    ww_kernel_free(kernel);
}

TEST(an_input_is_neither_filled_nor_resized)
{
    int32_t values[] = {1, 2, 3};
    ww_array *input = on_host(values, 3, WW_TRANSFER_IN);
    ww_array *kept = array_with(device, WW_TYPE_INT32, values, 3);
    ww_array_protect(kept);
    ww_argument one = ww_argument_int(1);
    assert_fails(ww_array_fill(input, one), WW_ERROR_ARGUMENT,
                 "fill an array that is only an input");
    assert_fails(ww_array_sequence(input, one, one), WW_ERROR_ARGUMENT, "only an input");
    assert_fails(ww_array_copy(input, kept), WW_ERROR_ARGUMENT, "only an input");
    assert_fails(ww_array_fill(kept, one), WW_ERROR_ARGUMENT, "read-only");
    assert_fails(ww_array_resize(kept, 1), WW_ERROR_ARGUMENT, "resize an array that is read-only");
    assert_int_equal(ww_array_count(kept), 3);
    ww_array_free(input);
    ww_array_free(kept);
}

TEST(a_full_pool_drops_its_oldest_blocks_and_can_be_emptied)
{
    enum { SMALL_BYTES = 1024, SMALL_COUNT = 200, LARGE_BYTES = 128 * SMALL_BYTES };
    assert_ok(ww_device_release_idle_memory(device));
    size_t memory_bytes = device->info.memory_bytes;
    device->info.memory_bytes = (size_t)8 * SMALL_COUNT * SMALL_BYTES;
    ww_array *small[SMALL_COUNT];
    for (size_t i = 0; i < SMALL_COUNT; i++)
        assert_ok(ww_array_create(device, WW_TYPE_UINT8, SMALL_BYTES, &small[i]));
    void *oldest_kept = ww_array_pointer(small[LARGE_BYTES / SMALL_BYTES]);
    for (size_t i = 0; i < SMALL_COUNT; i++)
        ww_array_free(small[i]);
    ww_array *large;
    assert_ok(ww_array_create(device, WW_TYPE_UINT8, LARGE_BYTES, &large));
    ww_array_free(large);
    device->info.memory_bytes = memory_bytes;

    const memory_pool *pool = &device->pool;
    assert_int_equal(pool->idle_bytes, SMALL_COUNT * SMALL_BYTES);
    assert_ptr_equal(pool->idle.items[0].pointer, oldest_kept);
    assert_int_equal(pool->idle.items[pool->idle.count - 1].size_bytes, LARGE_BYTES);
    assert_ok(ww_device_release_idle_memory(device));
    assert_int_equal(pool->idle.count, 0);
    assert_int_equal(pool->idle_bytes, 0);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_shares_memory_and_outlives_its_array),
        cmocka_unit_test(growing_keeps_the_start_zeroes_the_rest_and_seldom_moves),
        cmocka_unit_test(copies_of_every_size_arrive_whole_and_in_order),
        cmocka_unit_test(host_arrays_move_as_they_are_marked),
        cmocka_unit_test(overrunning_a_host_array_fails_and_an_output_starts_from_poison),
        cmocka_unit_test(
            host_arrays_that_overlap_do_so_on_the_device_and_pinned_ones_stay_in_place),
        cmocka_unit_test(a_launch_covers_the_size_parameter_or_else_the_longest_array),
        cmocka_unit_test(numbers_stand_for_structs_only_of_their_own_type),
        cmocka_unit_test(an_input_is_neither_filled_nor_resized),
        cmocka_unit_test(a_full_pool_drops_its_oldest_blocks_and_can_be_emptied),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
