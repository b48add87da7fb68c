/* Reductions along an axis, on the device that the first argument names. */
#include "base/random.h"
#include "runtime/runtime.h"
#include "support.h"

static ww_device *device;

/* Rows and columns that are short, about a block, and long enough for more stages; few and many. */
static const size_t shapes[][3] = {
    {1, 1, 1},    {700, 1, 1},   {700, 3, 1},   {90, 16, 1},    {70, 33, 1},   {9, 1023, 1},
    {9, 1024, 1}, {3, 8193, 1},  {3, 16384, 1}, {2, 16385, 1},  {1, 70001, 1}, {300, 2, 2},
    {50, 7, 3},   {2, 9001, 3},  {1, 5000, 12}, {3, 130, 255},  {3, 65, 256},  {2, 129, 257},
    {5, 1, 1025}, {2, 70, 1028}, {1, 3, 20001}, {1, 17000, 33}, {0, 5, 3},     {3, 5, 0}};
enum { LONGEST = 17000 * 33 };

static float values[LONGEST + 1];

static size_t count_of(const size_t shape[3])
{
    return shape[0] * shape[1] * shape[2];
}

/* Small whole numbers, so that sums are exact and extremes repeat; and one NaN in 2^14. */
static void draw_values(void)
{
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint64_t bits = random_bits(1, i);
        values[i] = bits >> 50 ? (float)(bits % 101) - 50 : NAN;
    }
}

static ww_array *reduced(ww_reduction reduction, const char *code, ww_operand x,
                         const ww_vector_options *options, const size_t shape[3])
{
    ww_array *result;
    assert_ok(ww_reduce_axis(device, reduction, code, &x, 1, options, shape, &result));
    assert_int_equal(ww_array_count(result), shape[0] * shape[2]);
    return result;
}

/* Frees the array. The elements last until the next call. */
static const void *elements_of(ww_array *array)
{
    static int64_t elements[LONGEST];
    assert_ok(ww_array_read(array, elements, ww_array_count(array)));
    ww_array_free(array);
    return elements;
}

static double expected(ww_reduction reduction, const float *first, size_t length, size_t stride)
{
    double sum = 0;
    size_t least = 0;
    for (size_t i = 0; i < length; i++) {
        sum += first[i * stride];
        if (!isnan(first[least * stride]) && !(first[i * stride] >= first[least * stride]))
            least = i;
    }
    if (reduction == WW_REDUCE_SUM)
        return sum;
    return reduction == WW_REDUCE_MIN ? first[least * stride] : (double)least;
}

static void compare(ww_reduction reduction, const size_t shape[3], size_t offset)
{
    ww_array *whole = array_with(device, WW_TYPE_FLOAT32, values, count_of(shape) + offset);
    ww_array *x;
    assert_ok(ww_array_slice(whole, offset, count_of(shape), &x));
    ww_array *result = reduced(reduction, "x", ww_vector("x", x), NULL, shape);
    ww_type type = ww_array_type(result);
    assert_int_equal(type, reduction == WW_REDUCE_ARGMIN ? WW_TYPE_INT64 : WW_TYPE_FLOAT32);
    const void *elements = elements_of(result);
    for (size_t i = 0; i < shape[0] * shape[2]; i++) {
        const float *first = values + offset + i / shape[2] * shape[1] * shape[2] + i % shape[2];
        double wanted = expected(reduction, first, shape[1], shape[2]);
        double got = (double)element_get(type, elements, i);
        EXPECT(got == wanted || (isnan(got) && isnan(wanted)), "(%zu, %zu, %zu)[%zu]: %g, not %g",
               shape[0], shape[1], shape[2], i, got, wanted);
    }
    ww_array_free(x);
    ww_array_free(whole);
}

TEST(each_shape_agrees_with_a_loop)
{
    draw_values();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        compare(WW_REDUCE_SUM, shapes[i], 0);
        compare(WW_REDUCE_SUM, shapes[i], 1);
        compare(WW_REDUCE_MIN, shapes[i], 0);
        compare(WW_REDUCE_ARGMIN, shapes[i], 0);
    }
}

TEST(the_bits_depend_on_neither_the_operands_nor_where_they_lie)
{
    static double wide[LONGEST];
    static float first[LONGEST];
    for (size_t i = 0; i < LONGEST; i++)
        wide[i] = values[i] = (float)(random_bits(2, i) >> 40) * 0x1p-20F;
    for (size_t i = 0; i < COUNT_OF(shapes) && count_of(shapes[i]) > 0; i++) {
        const size_t *shape = shapes[i];
        size_t size_bytes = shape[0] * shape[2] * sizeof(float);
        ww_array *x = array_with(device, WW_TYPE_FLOAT32, values, count_of(shape));
        ww_array *table = array_with(device, WW_TYPE_FLOAT64, wide, count_of(shape));
        ww_vector_options options = {.size = sizeof options, .length = count_of(shape)};
        memcpy(first, elements_of(reduced(WW_REDUCE_SUM, "x", ww_vector("x", x), NULL, shape)),
               size_bytes);
        ww_array *again =
            reduced(WW_REDUCE_SUM, "float(t[i])", ww_table("t", table), &options, shape);
        assert_memory_equal(first, elements_of(again), size_bytes);
        ww_array_free(x);
        ww_array_free(table);
    }
}

TEST(a_long_float_sum_stays_accurate)
{
    enum { COUNT = 1 << 21 };
    ww_array *x;
    assert_ok(ww_array_create(device, WW_TYPE_FLOAT32, COUNT, &x));
    assert_ok(ww_array_fill(x, ww_argument_float(0.1F)));
    for (size_t inner = 1; inner <= 64; inner *= 8) {
        const size_t shape[3] = {1, COUNT / inner, inner};
        const float *sums =
            elements_of(reduced(WW_REDUCE_SUM, "x", ww_vector("x", x), NULL, shape));
        assert_near(sums[inner - 1] / (double)shape[1], 0.1F, 4e-7);
    }
    ww_array_free(x);
}

TEST(a_custom_reduction_starts_from_its_identity)
{
    ww_array *x = array_with(device, WW_TYPE_INT16, (int16_t[]){1, 2, 3, 4, 5, 6}, 6);
    ww_array *none = array_with(device, WW_TYPE_INT16, values, 0);
    ww_vector_options options = {
        .size = sizeof options, .combine = "left * right", .identity = "1"};
    const int16_t *products = elements_of(
        reduced(WW_REDUCE_CUSTOM, "x", ww_vector("x", x), &options, (size_t[]){1, 3, 2}));
    assert_true(products[0] == 15 && products[1] == 48);
    products = elements_of(
        reduced(WW_REDUCE_CUSTOM, "x", ww_vector("x", none), &options, (size_t[]){2, 0, 1}));
    assert_true(products[0] == 1 && products[1] == 1);
    options.identity = "0";
    ww_array *result;
    assert_fails(ww_reduce_axis(device, WW_REDUCE_CUSTOM, "x", WW_OPERANDS(ww_vector("x", x)),
                                &options, (size_t[]){1, 3, 2}, &result),
                 WW_ERROR_ARGUMENT, "0 is not an identity");
    ww_array_free(x);
    ww_array_free(none);
}

TEST(mistakes_are_named)
{
    const struct {
        const char *code;
        size_t shape[3];
        const char *message;
    } cases[] = {
        {"x", {2, 3, 1}, "has 6 elements, but the vectors have 0"},
        {"x", {SIZE_MAX, 0, 2}, "too large"},
        {"x", {2, 0, 1}, "they have no max"},
        {"return x += 1;", {0, 1, 1}, "assigns to `x`"},
    };
    ww_array *none = array_with(device, WW_TYPE_FLOAT32, values, 0);
    ww_array *result;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(ww_reduce_axis(device, WW_REDUCE_MAX, cases[i].code,
                                    WW_OPERANDS(ww_vector("x", none)), NULL, cases[i].shape,
                                    &result),
                     WW_ERROR_ARGUMENT, cases[i].message);
    ww_array_free(none);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_agrees_with_a_loop),
        cmocka_unit_test(the_bits_depend_on_neither_the_operands_nor_where_they_lie),
        cmocka_unit_test(a_long_float_sum_stays_accurate),
        cmocka_unit_test(a_custom_reduction_starts_from_its_identity),
        cmocka_unit_test(mistakes_are_named),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}
