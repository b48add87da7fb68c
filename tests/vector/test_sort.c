/* Sorting, gathering and scattering, on the device that the first argument names. */
#include "base/random.h"
#include "runtime/runtime.h"
#include "support.h"

static ww_device *device;

/* A GPU's tile has 3072, 4096 or 6144 keys, and the CPU's blocks 65536 or more. */
static const size_t lengths[] = {0, 1, 33, 3071, 3073, 4095, 4096, 4097, 6143, 6144, 6145, 70001};
enum { LONGEST = 70001 };

static uint64_t keys[LONGEST];
static long double exact[LONGEST];
static int64_t wanted[LONGEST];
static uint64_t got[LONGEST];
static int direction;

/* Any bits, with repeats, and among floats both zeros and both infinities. */
static void draw_keys(ww_type type, size_t count)
{
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN};
    size_t size_bytes = element_info(type)->size_bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t choice = random_bits(count, i);
        uint64_t bits = random_bits(type, choice % 2 ? i : choice % 50);
        memcpy((char *)keys + i * size_bytes, &bits, size_bytes);
        if (type == WW_TYPE_BOOL)
            element_set(type, keys, i, bits % 2);
        if (element_info(type)->is_float && choice % 7 == 0)
            element_set(type, keys, i, special[bits % COUNT_OF(special)]);
        exact[i] = element_get(type, keys, i);
    }
}

static int compare_places(const void *first, const void *second)
{
    int64_t places[] = {*(const int64_t *)first, *(const int64_t *)second};
    long double left = exact[places[0]];
    long double right = exact[places[1]];
    int order = isnan(left) || isnan(right) ? !isnan(right) - !isnan(left)
                                            : (left > right) - (left < right);
    return order ? order * direction : (int)(places[0] - places[1]);
}

static void find_wanted_order(ww_order order, size_t count)
{
    direction = order == WW_ORDER_ASCENDING ? 1 : -1;
    for (size_t i = 0; i < count; i++)
        wanted[i] = (int64_t)i;
    qsort(wanted, count, sizeof *wanted, compare_places);
}

/* These two free the array. */
static void assert_holds(ww_array *array, ww_type type, const void *elements, size_t count)
{
    assert_int_equal(ww_array_type(array), type);
    assert_int_equal(ww_array_count(array), count);
    assert_ok(ww_array_read(array, got, count));
    assert_memory_equal(got, elements, array_bytes(array));
    ww_array_free(array);
}

static void assert_has_wanted_keys(ww_array *array, ww_type type, size_t count)
{
    static char ordered[sizeof keys];
    size_t size_bytes = element_info(type)->size_bytes;
    for (size_t i = 0; i < count; i++)
        memcpy(ordered + i * size_bytes, (char *)keys + (size_t)wanted[i] * size_bytes, size_bytes);
    assert_holds(array, type, ordered, count);
}

static void sort_and_compare(ww_type type, ww_order order, size_t count, bool has_values)
{
    draw_keys(type, count);
    find_wanted_order(order, count);
    ww_array *x = array_with(device, type, keys, count);
    ww_array *sorted;
    if (has_values) {
        ww_array *places;
        assert_ok(ww_sort_by_key(device, order, "x", "i", WW_OPERANDS(ww_vector("x", x)), NULL,
                                 &sorted, &places));
        assert_holds(places, WW_TYPE_INT64, wanted, count);
    } else {
        assert_ok(ww_sort(device, order, "x", WW_OPERANDS(ww_vector("x", x)), NULL, &sorted));
    }
    assert_has_wanted_keys(sorted, type, count);
    assert_holds(x, type, keys, count);
}

TEST(every_type_is_sorted_stably_with_its_own_bits)
{
    for (int type = 0; type < ELEMENT_TYPE_COUNT; type++)
        for (int order = 0; type != WW_TYPE_BYTES && order <= WW_ORDER_DESCENDING; order++)
            sort_and_compare((ww_type)type, (ww_order)order, 13000, false);
}

TEST(each_length_is_sorted_with_and_without_values)
{
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        sort_and_compare(WW_TYPE_FLOAT32, (ww_order)(i % 2), lengths[i], false);
        sort_and_compare(WW_TYPE_FLOAT32, (ww_order)(i % 2), lengths[i], true);
        sort_and_compare(WW_TYPE_INT64, (ww_order)(i % 2), lengths[i], i % 3 != 2);
    }
}

TEST(more_tiles_than_run_at_once_are_sorted)
{
    enum { COUNT = 3000001 };
    static uint32_t given[COUNT], ordered[COUNT];
    static int64_t places[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        given[i] = (uint32_t)random_bits(3, i) & 0x8fff0f3f;
    ww_array *x = array_with(device, WW_TYPE_UINT32, given, COUNT);
    ww_array *results[2];
    assert_ok(ww_sort(device, WW_ORDER_ASCENDING, "x", WW_OPERANDS(ww_vector("x", x)), NULL,
                      &results[0]));
    assert_ok(ww_sort_by_key(device, WW_ORDER_ASCENDING, "x", "i", WW_OPERANDS(ww_vector("x", x)),
                             NULL, NULL, &results[1]));
    assert_ok(ww_array_read(results[0], ordered, COUNT));
    assert_ok(ww_array_read(results[1], places, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        bool is_in_order = i == 0 || ordered[i - 1] < ordered[i] ||
                           (ordered[i - 1] == ordered[i] && places[i - 1] < places[i]);
        EXPECT(is_in_order && (uint64_t)places[i] < COUNT && given[places[i]] == ordered[i],
               "element %zu is wrong", i);
    }
    ww_array_free(x);
    ww_array_free(results[0]);
    ww_array_free(results[1]);
}

TEST(each_piece_of_code_may_have_its_own_scalars)
{
    int32_t on_host[] = {7, 3, 8, 4, 6};
    ww_array *x = array_with(device, WW_TYPE_INT32, on_host, 5);
    ww_array *values;
    assert_ok(ww_sort_by_key(device, WW_ORDER_DESCENDING, "uint8_t(x % m)", "int16_t(x * k)",
                             WW_OPERANDS(ww_vector("x", x),
                                         ww_scalar("m", WW_TYPE_INT32, ww_argument_int(3)),
                                         ww_scalar("k", WW_TYPE_INT32, ww_argument_int(10))),
                             NULL, NULL, &values));
    assert_holds(values, WW_TYPE_INT16, (int16_t[]){80, 70, 40, 30, 60}, 5);
    ww_array_free(x);
}

TEST(a_gather_and_a_scatter_agree_with_a_loop)
{
    enum { PLACES = 5000 };
    static int32_t indices[LONGEST], gathered[LONGEST], target[PLACES];
    for (size_t each = 0; each < COUNT_OF(lengths); each++) {
        size_t count = lengths[each];
        for (size_t i = 0; i < PLACES; i++)
            target[i] = -(int32_t)i;
        ww_array *table = array_with(device, WW_TYPE_INT32, target, PLACES);
        for (size_t i = 0; i < count; i++) {
            indices[i] = (int32_t)(random_bits(each, i) % PLACES);
            gathered[i] = -indices[i];
            target[indices[i]] = (int32_t)i;
        }
        ww_array *x = array_with(device, WW_TYPE_INT32, indices, count);
        ww_array *result;
        assert_ok(ww_gather(table, "x", WW_OPERANDS(ww_vector("x", x)), NULL, &result));
        assert_holds(result, WW_TYPE_INT32, gathered, count);
        assert_ok(ww_scatter(table, "x", "i", WW_OPERANDS(ww_vector("x", x)), NULL));
        assert_holds(table, WW_TYPE_INT32, target, PLACES);
        ww_array_free(x);
    }
}

TEST(a_scatter_reads_its_target_before_it_stores)
{
    ww_array *x = array_with(device, WW_TYPE_INT32, (int32_t[]){1, 2, 3, 0}, 4);
    assert_ok(ww_scatter(x, "x", "x", WW_OPERANDS(ww_vector("x", x)), NULL));
    assert_holds(x, WW_TYPE_INT32, (int32_t[]){0, 1, 2, 3}, 4);
}

TEST(arrays_may_lie_on_the_host)
{
    int32_t on_host[] = {1, 2, 0};
    ww_array *x;
    assert_ok(ww_array_wrap_host(device, WW_TYPE_INT32, 3, on_host, WW_TRANSFER_AUTO, &x));
    ww_array *result;
    assert_ok(
        ww_sort(device, WW_ORDER_ASCENDING, "x", WW_OPERANDS(ww_vector("x", x)), NULL, &result));
    assert_holds(result, WW_TYPE_INT32, (int32_t[]){0, 1, 2}, 3);
    assert_ok(ww_gather(x, "x", WW_OPERANDS(ww_vector("x", x)), NULL, &result));
    assert_holds(result, WW_TYPE_INT32, (int32_t[]){2, 0, 1}, 3);
    assert_ok(ww_scatter(x, "x", "x", WW_OPERANDS(ww_vector("x", x)), NULL));
    assert_memory_equal(on_host, ((int32_t[]){0, 1, 2}), sizeof on_host);
    ww_array_free(x);
}

TEST(mistakes_are_named)
{
    const int32_t before[] = {10, 20, 30};
    ww_array *table = array_with(device, WW_TYPE_INT32, before, 3);
    ww_array *x = array_with(device, WW_TYPE_INT32, (int32_t[]){2, -1, 3}, 3);
    ww_array *y = array_with(device, WW_TYPE_FLOAT32, (float[]){0, 1, 2}, 3);
    ww_operand operands[] = {ww_vector("x", x), ww_vector("y", y)};
    ww_array *result;
    assert_fails(ww_gather(table, "x", operands, 2, NULL, &result), WW_ERROR_ARGUMENT,
                 "element 1 has the index -1, but the source has 3 elements");
    assert_fails(ww_scatter(table, "x", "x", operands, 2, NULL), WW_ERROR_ARGUMENT,
                 "element 1 has the index -1, but the target has 3 elements");
    assert_fails(ww_gather(table, "y", operands, 2, NULL, &result), WW_ERROR_ARGUMENT,
                 "must be an integer, but `y` is float32");
    assert_fails(ww_sort(device, (ww_order)2, "x", operands, 2, NULL, &result), WW_ERROR_ARGUMENT,
                 "2 is not a ww_order");
    assert_fails(ww_sort(device, WW_ORDER_ASCENDING, "return x++;", operands, 2, NULL, &result),
                 WW_ERROR_ARGUMENT, "assigns to `x`");
    assert_holds(table, WW_TYPE_INT32, before, 3);
    ww_array_free(x);
    ww_array_free(y);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_sorted_stably_with_its_own_bits),
        cmocka_unit_test(each_length_is_sorted_with_and_without_values),
        cmocka_unit_test(more_tiles_than_run_at_once_are_sorted),
        cmocka_unit_test(each_piece_of_code_may_have_its_own_scalars),
        cmocka_unit_test(a_gather_and_a_scatter_agree_with_a_loop),
        cmocka_unit_test(a_scatter_reads_its_target_before_it_stores),
        cmocka_unit_test(arrays_may_lie_on_the_host),
        cmocka_unit_test(mistakes_are_named),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
