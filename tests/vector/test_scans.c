/* Scans and selections, on the device that the first argument names. */
#include "base/random.h"
#include "runtime/kernel.h"
#include "support.h"

static ww_device *device;

/* A GPU's tile has 4,096 or 8,192 elements, and a host's chunk 16,384. */
static const size_t lengths[] = {0,    1,    3,    129,   4095,  4096,  4097,
                                 8191, 8192, 8193, 16384, 16385, 300001};
enum { LONGEST = 300001, ROOM = LONGEST + 1 };

static uint32_t values[ROOM], keys[ROOM], got[ROOM];
static ww_array *all_values, *all_keys;

/* A word stands for the function x -> high * x + low, modulo 2^16. These do not commute. */
static const ww_vector_options composing = {
    .size = sizeof composing,
    .combine = "(left >> 16) * (right >> 16) << 16 | ((right >> 16) * left + right) & 0xffff",
    .identity = "0x10000"};
enum { UNCHANGED = 0x10000 };

static uint32_t compose(uint32_t left, uint32_t right)
{
    return (left >> 16) * (right >> 16) << 16 | (((right >> 16) * left + right) & 0xffff);
}

/* Runs are short in some stretches, and longer than a tile in others. */
static int create_data(__attribute__((unused)) void **state)
{
    for (size_t i = 1; i < ROOM; i++) {
        values[i] = (uint32_t)random_bits(1, i) | UNCHANGED;
        keys[i] = keys[i - 1] + (random_bits(2, i) % (i % 100000 < 9000 ? 3 : 30000) == 0);
    }
    values[0] = 3 * UNCHANGED;
    all_values = array_with(device, WW_TYPE_UINT32, values, ROOM);
    all_keys = array_with(device, WW_TYPE_UINT32, keys, ROOM);
    return 0;
}

typedef struct sample {
    size_t count;
    const uint32_t *values, *keys;
    ww_array *x, *k;
} sample;

static void for_each_length_and_alignment(void (*check)(const sample *))
{
    for (size_t each = 0; each < 2 * COUNT_OF(lengths); each++) {
        size_t first = each % 2;
        sample data = {.count = lengths[each / 2], .values = values + first, .keys = keys + first};
        assert_ok(ww_array_slice(all_values, first, data.count, &data.x));
        assert_ok(ww_array_slice(all_keys, first, data.count, &data.k));
        check(&data);
        ww_array_free(data.x);
        ww_array_free(data.k);
    }
}

/* Into `got`. It frees the array, and gives its length. */
static size_t take(ww_array *result)
{
    size_t count = ww_array_count(result);
    assert_int_equal(ww_array_type(result), WW_TYPE_UINT32);
    assert_true(ww_array_capacity(result) <= 2 * count + 128);
    assert_ok(ww_array_read(result, got, count));
    ww_array_free(result);
    return count;
}

static bool starts_run(const sample *data, size_t index)
{
    return index == 0 || data->keys[index] != data->keys[index - 1];
}

/* A `row_length` of 0 goes by the keys. */
static void assert_scanned(const sample *data, ww_scan_kind kind, size_t row_length,
                           ww_array *result)
{
    assert_int_equal(take(result), data->count);
    uint32_t total = UNCHANGED;
    for (size_t i = 0; i < data->count; i++) {
        bool starts = row_length ? i % row_length == 0 : starts_run(data, i);
        uint32_t before = starts ? UNCHANGED : total;
        total = compose(before, data->values[i]);
        EXPECT(got[i] == (kind == WW_SCAN_EXCLUSIVE ? before : total),
               "element %zu of %zu is wrong, in rows of %zu", i, data->count, row_length);
    }
}

static void check_scans(const sample *data)
{
    static const size_t row_lengths[] = {0, 1, 3, 4096, 50001};
    ww_array *result;
    for (ww_scan_kind kind = WW_SCAN_INCLUSIVE; kind <= WW_SCAN_EXCLUSIVE; kind++) {
        for (size_t i = 0; i < COUNT_OF(row_lengths); i++) {
            assert_ok(ww_scan(device, kind, WW_REDUCE_CUSTOM, "x",
                              WW_OPERANDS(ww_vector("x", data->x)), &composing, row_lengths[i],
                              &result));
            assert_scanned(data, kind, row_lengths[i] ? row_lengths[i] : SIZE_MAX, result);
        }
        assert_ok(ww_scan_by_key(device, kind, WW_REDUCE_CUSTOM, "k", "x",
                                 WW_OPERANDS(ww_vector("x", data->x), ww_vector("k", data->k)),
                                 &composing, &result));
        assert_scanned(data, kind, 0, result);
    }
}

TEST(scans_keep_the_order_of_operands_and_start_again_at_rows_and_keys)
{
    for_each_length_and_alignment(check_scans);
}

static void check_runs(const sample *data)
{
    ww_array *distinct, *totals;
    assert_ok(ww_reduce_by_key(device, WW_REDUCE_CUSTOM, "k", "x",
                               WW_OPERANDS(ww_vector("x", data->x), ww_vector("k", data->k)),
                               &composing, &distinct, &totals));
    size_t count = take(distinct);
    size_t runs = 0;
    for (size_t i = 0; i < data->count; i++)
        if (starts_run(data, i))
            assert_int_equal(got[runs++], data->keys[i]);
    assert_int_equal(count, runs);
    assert_int_equal(take(totals), runs);
    uint32_t total = UNCHANGED;
    for (size_t i = 0, run = 0; i < data->count; i++) {
        total = compose(starts_run(data, i) ? UNCHANGED : total, data->values[i]);
        if (i + 1 == data->count || starts_run(data, i + 1))
            assert_int_equal(got[run++], total);
    }
}

TEST(each_run_of_keys_gives_its_key_and_its_total)
{
    for_each_length_and_alignment(check_runs);
}

static void check_selections(const sample *data)
{
    static const uint32_t limits[] = {0, 1U << 20, 1U << 31, UINT32_MAX};
    for (size_t each = 0; each < COUNT_OF(limits); each++) {
        ww_array *result;
        ww_operand limit = ww_scalar("limit", WW_TYPE_UINT32, ww_argument_uint(limits[each]));
        assert_ok(ww_select(device, "x + uint32_t(i)", "x < limit",
                            WW_OPERANDS(ww_vector("x", data->x), limit), NULL, &result));
        size_t count = take(result);
        size_t kept = 0;
        for (size_t i = 0; i < data->count; i++)
            if (data->values[i] < limits[each])
                assert_int_equal(got[kept++], (uint32_t)(data->values[i] + i));
        assert_int_equal(count, kept);
    }
}

TEST(a_selection_keeps_the_order_and_holds_no_spare_memory)
{
    for_each_length_and_alignment(check_selections);
}

/* Over 32 * 32 tiles, so that a GPU looks back through three levels. */
TEST(a_long_scan_needs_no_vector)
{
    ww_vector_options options = composing;
    options.length = 9000001;
    ww_array *result, *part;
    assert_ok(ww_scan(device, WW_SCAN_INCLUSIVE, WW_REDUCE_CUSTOM, "t[i % 300001]",
                      WW_OPERANDS(ww_table("t", all_values)), &options, 0, &result));
    uint32_t total = UNCHANGED;
    for (size_t first = 0; first < options.length; first += LONGEST) {
        assert_ok(ww_array_slice(result, first, smaller(LONGEST, options.length - first), &part));
        for (size_t i = 0, count = take(part); i < count; i++) {
            total = compose(total, values[i]);
            EXPECT(got[i] == total, "element %zu is wrong", first + i);
        }
    }
    ww_array_free(result);
}

TEST(lengths_above_two_to_the_32_are_indexed_right)
{
    if (device->info.is_host)
        skip(); /* it would take a quarter of a minute */
    ww_vector_options options = {.size = sizeof options, .length = (1ULL << 32) + 5};
    ww_operand shift = ww_scalar("shift", WW_TYPE_INT32, ww_argument_int(31));
    ww_array *distinct, *totals;
    assert_ok(ww_reduce_by_key(device, WW_REDUCE_SUM, "uint32_t(i >> shift)", "1",
                               WW_OPERANDS(shift), &options, &distinct, &totals));
    assert_int_equal(take(distinct), 3);
    assert_memory_equal(got, ((uint32_t[]){0, 1, 2}), 3 * sizeof *got);
    int64_t counts[3];
    assert_ok(ww_array_read(totals, counts, 3));
    assert_memory_equal(counts, ((int64_t[]){1LL << 31, 1LL << 31, 5}), sizeof counts);
    ww_array_free(totals);
}

static const backend *real_backend;
static size_t allocation_count;

static ww_status count_allocation(void *state, size_t size_bytes, void **pointer)
{
    allocation_count++;
    return real_backend->allocate(state, size_bytes, pointer);
}

TEST(steady_use_allocates_nothing)
{
    real_backend = device->backend;
    backend counted = *real_backend;
    counted.allocate = count_allocation;
    device->backend = &counted;
    sample data = {ROOM, values, keys, all_values, all_keys};
    for (int round = 0; round < 2; round++) {
        allocation_count = 0;
        check_scans(&data);
        check_runs(&data);
        check_selections(&data);
    }
    device->backend = real_backend;
    assert_int_equal(allocation_count, 0);
}

#define assert_refused(call, part) assert_fails(call, WW_ERROR_ARGUMENT, part)

TEST(mistakes_are_named)
{
    ww_array *result = NULL;
    ww_operand x = ww_vector("x", all_values);
    ww_operand s = ww_scalar("s", WW_TYPE_INT32, ww_argument_int(1));
    ww_operand t = ww_output_table("t", all_keys);
    assert_refused(ww_scan(device, 2, WW_REDUCE_SUM, "x", &x, 1, NULL, 0, &result), "ww_scan_kind");
    assert_refused(ww_scan(device, 0, 9, "x", &x, 1, NULL, 0, &result), "ww_reduction");
    assert_refused(ww_scan(device, 0, WW_REDUCE_ARGMAX, "x", &x, 1, NULL, 0, &result), "no argmin");
    assert_refused(ww_scan(device, 0, WW_REDUCE_CUSTOM, "x", &x, 1, NULL, 0, &result),
                   "needs both");
    assert_refused(ww_unique(device, "return x++;", &x, 1, NULL, &result), "`x` is an output");
    assert_refused(ww_unique(device, "t[x]", WW_OPERANDS(x, t), NULL, &result), "`t` is an output");
    assert_refused(ww_select(device, "x", "x = 1", &x, 1, NULL, &result),
                   "in the predicate: `x` is an output");
    assert_refused(ww_select(device, "x", NULL, &x, 1, NULL, &result), "predicate");
    assert_refused(ww_select(device, "x", "x", WW_OPERANDS(x, s), NULL, &result), "never uses it");
    assert_refused(ww_scan_by_key(device, 0, WW_REDUCE_SUM, "", "x", &x, 1, NULL, &result),
                   "in the key: the code is empty");
    assert_null(result);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_keep_the_order_of_operands_and_start_again_at_rows_and_keys),
        cmocka_unit_test(each_run_of_keys_gives_its_key_and_its_total),
        cmocka_unit_test(a_selection_keeps_the_order_and_holds_no_spare_memory),
        cmocka_unit_test(a_long_scan_needs_no_vector),
        cmocka_unit_test(lengths_above_two_to_the_32_are_indexed_right),
        cmocka_unit_test(steady_use_allocates_nothing),
        cmocka_unit_test(mistakes_are_named),
    };
    int failures = cmocka_run_group_tests(tests, create_data, NULL);
    ww_array_free(all_values);
    ww_array_free(all_keys);
    ww_device_close(device);
    return failures;
}
