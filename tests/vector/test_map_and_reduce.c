/* Maps and reductions, on the device that the first argument names. */
#include "base/random.h"
#include "runtime/kernel.h"
#include "support.h"

static ww_device *device;

static const size_t lengths[] = {0, 1, 3, 63, 64, 65, 255, 256, 257, 4095, 4096, 4097, 70001};
enum { LONGEST = 70001, ROOM = LONGEST + 8 };

static ww_array *slice_of(const ww_array *array, size_t first, size_t count)
{
    ww_array *slice;
    assert_ok(ww_array_slice(array, first, count, &slice));
    return slice;
}

static ww_array *counting(ww_type type, size_t count)
{
    ww_array *array;
    assert_ok(ww_array_create(device, type, count, &array));
    assert_ok(ww_array_sequence(array, ww_argument_int(0), ww_argument_int(1)));
    return array;
}

static ww_number reduced(ww_reduction reduction, const char *code, const ww_array *x)
{
    ww_number result;
    assert_ok(ww_reduce(device, reduction, code, WW_OPERANDS(ww_vector("x", x)), NULL, &result));
    return result;
}

TEST(a_map_covers_each_length_and_alignment_and_nothing_else)
{
    static int32_t values[ROOM];
    ww_array *whole_input = counting(WW_TYPE_FLOAT64, ROOM);
    ww_array *whole_output = counting(WW_TYPE_INT32, ROOM);
    for (size_t each = 0; each < 2 * COUNT_OF(lengths); each++) {
        size_t first = each % 2 ? 1 : 4;
        size_t count = lengths[each / 2];
        ww_array *x = slice_of(whole_input, first, count);
        ww_array *y = slice_of(whole_output, first, count);
        assert_ok(ww_array_fill(whole_output, ww_argument_int(-7)));
        assert_ok(ww_map(device, "if (i % 3) y = k * x + i;",
                         WW_OPERANDS(ww_vector("x", x), ww_vector("y", y),
                                     ww_scalar("k", WW_TYPE_INT16, ww_argument_uint(each))),
                         NULL, NULL));
        assert_ok(ww_array_read(whole_output, values, ROOM));
        for (size_t j = 0; j < ROOM; j++) {
            bool is_set = j >= first && j < first + count && (j - first) % 3;
            assert_int_equal(values[j], is_set ? (int32_t)(each * j + j - first) : -7);
        }
        ww_array_free(x);
        ww_array_free(y);
    }
    ww_array_free(whole_input);
    ww_array_free(whole_output);
}

TEST(code_with_a_value_makes_an_array_of_its_type)
{
    const struct {
        const char *code;
        ww_type type;
        double sum;
    } cases[] = {
        {"x * 0.5f", WW_TYPE_FLOAT32, 2475},
        {"x >= 90;", WW_TYPE_BOOL, 10},
        {"double t = 0; while (t < x) t += 2; return t", WW_TYPE_FLOAT64, 5000},
        {"if (x < 50) { return -i; } else { return i; }", WW_TYPE_INT64, 2500},
    };
    ww_array *x = counting(WW_TYPE_UINT8, 100);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ww_array *result;
        assert_ok(ww_map(device, cases[i].code, WW_OPERANDS(ww_vector("x", x)), NULL, &result));
        assert_int_equal(ww_array_type(result), cases[i].type);
        assert_near(ww_number_float(reduced(WW_REDUCE_SUM, "x", result)), cases[i].sum, 0);
        ww_array_free(result);
    }
    ww_array_free(x);
}

TEST(every_way_of_assigning_makes_an_output_and_an_input_may_be_one)
{
    ww_array *arrays[4];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = counting(WW_TYPE_INT32, 100);
    ww_vector_options options = {.size = sizeof options,
                                 .preamble = "__device__ void set(int *p, int v) { *p = v; }"};
    assert_ok(ww_map(device, "++a; b <<= 1; set(&c, 3); d = 0; d -= old",
                     WW_OPERANDS(ww_vector("a", arrays[0]), ww_vector("b", arrays[1]),
                                 ww_vector("c", arrays[2]), ww_vector("d", arrays[3]),
                                 ww_vector("old", arrays[3])),
                     &options, NULL));
    const int64_t sums[] = {5050, 9900, 300, -4950};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_SUM, "x", arrays[i])), sums[i]);
        ww_array_free(arrays[i]);
    }
}

TEST(reductions_agree_with_a_loop_at_each_length)
{
    static int16_t values[LONGEST];
    for (size_t i = 0; i < LONGEST; i++)
        values[i] = (int16_t)(random_bits(1, i) % 2001) - 1000;
    for (size_t each = 1; each < COUNT_OF(lengths); each++) {
        int64_t sum = 0;
        size_t least = 0;
        size_t greatest = 0;
        for (size_t i = 0; i < lengths[each]; i++) {
            sum += values[i];
            least = values[i] < values[least] ? i : least;
            greatest = values[i] > values[greatest] ? i : greatest;
        }
        ww_array *x = array_with(device, WW_TYPE_INT16, values, lengths[each]);
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_SUM, "x", x)), sum);
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_MIN, "x", x)), values[least]);
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_MAX, "x", x)), values[greatest]);
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_ARGMIN, "x", x)), least);
        assert_int_equal(ww_number_int(reduced(WW_REDUCE_ARGMAX, "x", x)), greatest);
        ww_array_free(x);
    }
}

TEST(a_nan_wins_and_an_infinity_is_found)
{
    const float with_nan[] = {1, -INFINITY, NAN, 5, NAN};
    const float infinite[] = {INFINITY, INFINITY};
    ww_array *x = array_with(device, WW_TYPE_FLOAT32, with_nan, COUNT_OF(with_nan));
    ww_array *y = array_with(device, WW_TYPE_FLOAT32, infinite, COUNT_OF(infinite));
    assert_true(isnan(ww_number_float(reduced(WW_REDUCE_MAX, "x", x))));
    assert_int_equal(ww_number_int(reduced(WW_REDUCE_ARGMIN, "x", x)), 2);
    assert_int_equal(ww_number_int(reduced(WW_REDUCE_ARGMIN, "x", y)), 0);
    assert_true(ww_number_int(reduced(WW_REDUCE_MAX, "x", y)) == INT64_MAX);
    ww_array_free(x);
    ww_array_free(y);
}

TEST(the_same_values_sum_to_the_same_bits_wherever_they_lie)
{
    enum { COUNT = 3000017 };
    ww_array *x;
    ww_array *room;
    assert_ok(ww_array_create(device, WW_TYPE_FLOAT32, COUNT, &x));
    assert_ok(ww_array_create(device, WW_TYPE_FLOAT32, COUNT + 4, &room));
    assert_ok(ww_array_normal(x, 1, 100, 3));
    double first = ww_number_float(reduced(WW_REDUCE_SUM, "x * x + 0.3f * x", x));
    double exact = ww_number_float(reduced(WW_REDUCE_SUM, "double(x * x + 0.3f * x)", x));
    assert_near(first, exact, 1e-6 * exact);
    for (size_t offset = 0; offset < 4; offset++) {
        ww_array *moved = slice_of(room, offset, COUNT);
        assert_ok(ww_array_copy(moved, x));
        assert_near(ww_number_float(reduced(WW_REDUCE_SUM, "x * x + 0.3f * x", moved)), first, 0);
        ww_array_free(moved);
    }
    ww_array_free(x);
    ww_array_free(room);
}

TEST(a_custom_reduction_can_stay_on_the_device)
{
    ww_array *x = counting(WW_TYPE_INT32, 100001);
    ww_array *none = slice_of(x, 0, 0);
    ww_array *result = counting(WW_TYPE_INT32, 1);
    ww_vector_options options = {
        .size = sizeof options, .combine = "left ^ right", .identity = "0"};
    const ww_array *inputs[] = {x, none};
    const int32_t expected[] = {100000, 0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        int32_t value;
        assert_ok(ww_reduce_into(device, WW_REDUCE_CUSTOM, "x",
                                 WW_OPERANDS(ww_vector("x", inputs[i])), &options, result));
        assert_ok(ww_array_read(result, &value, 1));
        assert_int_equal(value, expected[i]);
    }
    assert_fails(
        ww_reduce_into(device, WW_REDUCE_SUM, "x", WW_OPERANDS(ww_vector("x", x)), NULL, result),
        WW_ERROR_ARGUMENT, "the result is one int64");
    ww_array_protect(result);
    assert_fails(
        ww_reduce_into(device, WW_REDUCE_MAX, "x", WW_OPERANDS(ww_vector("x", x)), NULL, result),
        WW_ERROR_ARGUMENT, "read-only");
    ww_array_free(x);
    ww_array_free(none);
    ww_array_free(result);
}

TEST(lengths_above_two_to_the_32_are_indexed_right)
{
    const size_t count = ((size_t)1 << 32) + 77;
    if (device->info.memory_bytes < 3 * count)
        skip();
    ww_array *x;
    assert_ok(ww_array_create(device, WW_TYPE_UINT8, count, &x));
    ww_operand place = ww_scalar("place", WW_TYPE_INT64, ww_argument_uint(count - 30));
    assert_ok(
        ww_map(device, "x = 1 + (i == place)", WW_OPERANDS(ww_vector("x", x), place), NULL, NULL));
    assert_true(ww_number_uint(reduced(WW_REDUCE_SUM, "x", x)) == count + 1);
    assert_true(ww_number_uint(reduced(WW_REDUCE_ARGMAX, "x", x)) == count - 30);
    ww_array_free(x);
}

static const backend *real_backend;
static int request_count;

static ww_status count_allocation(void *state, size_t size_bytes, void **pointer)
{
    request_count++;
    return real_backend->allocate(state, size_bytes, pointer);
}

static ww_status count_pinning(void *state, size_t size_bytes, void **pointer)
{
    request_count++;
    return real_backend->allocate_pinned(state, size_bytes, pointer);
}

static ww_status count_load(void *state, byte_span binary, const kernel_signature *signature,
                            void **function, kernel_resources *resources)
{
    request_count++;
    return real_backend->load(state, binary, signature, function, resources);
}

TEST(new_lengths_and_scalars_neither_compile_nor_allocate)
{
    real_backend = device->backend;
    backend counted = *real_backend;
    counted.allocate = count_allocation;
    counted.allocate_pinned = count_pinning;
    counted.load = count_load;
    device->backend = &counted;
    const float zeros[128] = {0};
    for (size_t count = 100; count < 110; count++) {
        request_count = 0;
        ww_array *x = array_with(device, WW_TYPE_FLOAT32, zeros, count);
        ww_array *y;
        ww_operand k = ww_scalar("k", WW_TYPE_FLOAT32, ww_argument_uint(count));
        assert_ok(ww_map(device, "x + k", WW_OPERANDS(ww_vector("x", x), k), NULL, &y));
        assert_near(ww_number_float(reduced(WW_REDUCE_SUM, "x", y)), count * count, 0);
        ww_array_free(x);
        ww_array_free(y);
        assert_int_equal(request_count > 0, count == 100);
    }
    device->backend = real_backend;
}

TEST(mistakes_are_named)
{
    ww_array *x = counting(WW_TYPE_INT32, 10);
    ww_array *head = slice_of(x, 0, 9);
    ww_array *tail = slice_of(x, 1, 9);
    ww_operand a = ww_vector("a", head);
    const struct {
        const char *code;
        ww_operand other;
        const char *message;
    } cases[] = {
        {"b = a", ww_vector("b", x), "`b` has 10 elements, but `a` has 9"},
        {"b = a", ww_vector("b", tail), "the output `b` partly overlaps `a`"},
        {"b = a = 1", ww_vector("b", head), "the outputs `a` and `b` overlap"},
        {"a = k", ww_scalar("k", WW_TYPE_INT32, ww_argument_float(0.5)), "`k` is int32, but"},
        {"a = k", ww_scalar("k", WW_TYPE_INT32, ww_argument_int(1L << 40)), "does not fit"},
        {"a = 1", ww_vector("a", head), "two operands are called `a`"},
        {"a = 1", ww_vector("i", head), "it is the element's index"},
        {"a = 1", ww_vector("b c", head), "not a name in C"},
        {"a = 1", ww_vector("b", NULL), "`b` is a NULL array"},
        {"int t = a; t++;", ww_vector("b", head), "no effect"},
        {"if (a) return b;", ww_vector("b", head), "must end with a `return`"},
        {"a + b", ww_vector("b", head), "`result` is NULL"},
        {"make_int2(a, b)", ww_vector("b", head), "one integer or float"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(ww_map(device, cases[i].code, WW_OPERANDS(a, cases[i].other), NULL, NULL),
                     WW_ERROR_ARGUMENT, cases[i].message);
    assert_fails(ww_map(device, "a = 1;\na = typo", &a, 1, NULL, NULL), WW_ERROR_COMPILE,
                 "<code>:2");
    ww_array *none = slice_of(x, 0, 0);
    ww_number result;
    assert_fails(
        ww_reduce(device, WW_REDUCE_MIN, "x", WW_OPERANDS(ww_vector("x", none)), NULL, &result),
        WW_ERROR_ARGUMENT, "they have no min");
    ww_array_free(x);
    ww_array_free(head);
    ww_array_free(tail);
    ww_array_free(none);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_covers_each_length_and_alignment_and_nothing_else),
        cmocka_unit_test(code_with_a_value_makes_an_array_of_its_type),
        cmocka_unit_test(every_way_of_assigning_makes_an_output_and_an_input_may_be_one),
        cmocka_unit_test(reductions_agree_with_a_loop_at_each_length),
        cmocka_unit_test(a_nan_wins_and_an_infinity_is_found),
        cmocka_unit_test(the_same_values_sum_to_the_same_bits_wherever_they_lie),
        cmocka_unit_test(a_custom_reduction_can_stay_on_the_device),
        cmocka_unit_test(lengths_above_two_to_the_32_are_indexed_right),
        cmocka_unit_test(new_lengths_and_scalars_neither_compile_nor_allocate),
        cmocka_unit_test(mistakes_are_named),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
