/* Fills, on the device that the first argument names. The expected values come from the host. */
#include "base/element.h"
#include "base/random.h"
#include "support.h"

static ww_device *device;

enum { COUNT = 1001 };

static ww_array *created(ww_type type)
{
    ww_array *array;
    assert_ok(ww_array_create(device, type, COUNT, &array));
    return array;
}

static void read_and_free(ww_array *array, number values[COUNT])
{
    static any_element elements[COUNT];
    assert_ok(ww_array_read(array, elements, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        values[i] = element_get(ww_array_type(array), elements, i);
    ww_array_free(array);
}

TEST(each_type_is_filled_with_its_lowest_value)
{
    number values[COUNT];
    for (ww_type type = WW_TYPE_BOOL; (int)type < ELEMENT_TYPE_COUNT; type++) {
        const element_type *info = element_info(type);
        ww_array *array = created(type);
        assert_ok(ww_array_fill(array, info->is_float ? ww_argument_float((double)info->lowest)
                                                      : ww_argument_int((int64_t)info->lowest)));
        read_and_free(array, values);
        for (size_t i = 0; i < COUNT; i++)
            assert_near(values[i], info->lowest, 0);
    }
}

TEST(sequences_are_exact_to_the_last_bit)
{
    number values[COUNT];
    ww_array *array = created(WW_TYPE_UINT64);
    assert_ok(ww_array_sequence(array, ww_argument_uint(UINT64_MAX), ww_argument_int(-3)));
    read_and_free(array, values);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(values[i], UINT64_MAX - 3 * i, 0);

    array = created(WW_TYPE_FLOAT64);
    assert_ok(ww_array_linspace(array, 0.1, 0.7));
    read_and_free(array, values);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(values[i], i == COUNT - 1 ? 0.7 : (double)i * ((0.7 - 0.1) / (COUNT - 1)) + 0.1,
                    0);
}

TEST(random_values_follow_the_seed_and_stay_below_the_limit)
{
    number values[COUNT];
    ww_array *array = created(WW_TYPE_INT8);
    assert_ok(ww_array_uniform(array, ww_argument_int(-128), ww_argument_int(128), 5));
    read_and_free(array, values);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(values[i], (int)(random_bits(5, i) % 256) - 128, 0);

    array = created(WW_TYPE_FLOAT32);
    assert_ok(ww_array_uniform(array, ww_argument_int(2), ww_argument_float(4.5), 6));
    read_and_free(array, values);
    for (size_t i = 0; i < COUNT; i++)
        assert_near(values[i], (float)(2 + 2.5 * random_fraction(6, i)), 0);

    array = created(WW_TYPE_FLOAT16);
    assert_ok(ww_array_uniform(array, ww_argument_float(-0x1p-22), ww_argument_int(0), 7));
    read_and_free(array, values);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(values[i] < 0 && values[i] >= -0x1p-22);
}

TEST(normal_values_have_their_mean_and_deviation)
{
    number values[COUNT];
    ww_array *array = created(WW_TYPE_FLOAT32);
    assert_ok(ww_array_normal(array, 10, 2, 1));
    read_and_free(array, values);
    number sum = 0;
    number squares = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum += values[i];
        squares += (values[i] - 10) * (values[i] - 10);
    }
    assert_near(sum / COUNT, 10, 0.25);
    assert_near(sqrtl(squares / COUNT), 2, 0.2);
}

TEST(values_that_the_type_cannot_hold_are_refused)
{
    ww_array *array = created(WW_TYPE_UINT8);
    ww_argument zero = ww_argument_int(0);
    assert_fails(ww_array_fill(array, ww_argument_int(256)), WW_ERROR_ARGUMENT, "256");
    assert_fails(ww_array_fill(array, ww_argument_array(array)), WW_ERROR_ARGUMENT, "not a number");
    assert_fails(ww_array_sequence(array, zero, ww_argument_int(1)), WW_ERROR_ARGUMENT, "1000");
    assert_fails(ww_array_sequence(array, zero, ww_argument_float(0.1)), WW_ERROR_ARGUMENT, "0.1");
    assert_fails(ww_array_linspace(array, 0, 1), WW_ERROR_ARGUMENT, "needs floats");
    assert_fails(ww_array_uniform(array, zero, zero, 0), WW_ERROR_ARGUMENT, "below `high`");
    ww_array_free(array);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_is_filled_with_its_lowest_value),
        cmocka_unit_test(sequences_are_exact_to_the_last_bit),
        cmocka_unit_test(random_values_follow_the_seed_and_stay_below_the_limit),
        cmocka_unit_test(normal_values_have_their_mean_and_deviation),
        cmocka_unit_test(values_that_the_type_cannot_hold_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
