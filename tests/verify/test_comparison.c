/* The rules for comparing outputs. */
#include "support.h"
#include "verify/differences.h"

#define FLOATS(...)                                                                                \
    ((array_view){WW_TYPE_FLOAT32, COUNT_OF(((float[]){__VA_ARGS__})), (float[]){__VA_ARGS__}})

static comparison result;

static size_t count_differing(array_view got, array_view expected)
{
    comparison_free(&result);
    assert_ok(compare_arrays(got, expected, (comparison_scope){0}, (tolerance){NAN, NAN}, &result));
    return result.differing_count;
}

TEST(a_nan_on_one_side_only_is_a_mismatch_whatever_moves)
{
    assert_int_equal(count_differing(FLOATS(1, NAN), FLOATS(1, 2)), 1);
    assert_int_equal(result.first_index, 1);
    assert_false(comparison_is_rounding(&result));
    assert_int_equal(count_differing(FLOATS(1, 2), FLOATS(1, NAN)), 1);
    assert_int_equal(count_differing(FLOATS(1, -NAN), FLOATS(1, NAN)), 0);
}

TEST(infinities_match_only_themselves)
{
    assert_int_equal(count_differing(FLOATS(-INFINITY, -0.0F), FLOATS(-INFINITY, 0)), 0);
    assert_int_equal(
        count_differing(FLOATS(INFINITY, 3e38F, INFINITY), FLOATS(-INFINITY, INFINITY, 1)), 3);
}

TEST(the_absolute_tolerance_follows_the_small_values_alone)
{
    assert_int_equal(count_differing(FLOATS(1, 1, 4e-6F), FLOATS(1, 1, 0)), 0);
    assert_int_equal(count_differing(FLOATS(1, 1, 2e-5F), FLOATS(1, 1, 0)), 1);
    assert_int_equal(count_differing(FLOATS(100, 4e-6F, INFINITY), FLOATS(100, 0, INFINITY)), 1);
    assert_int_equal(count_differing(FLOATS(1, 2e-9F, 1e-9F), FLOATS(1, 1e-9F, 1e-9F)), 1);
    const double huge[] = {1e200, 1e200};
    const double wrong[] = {1e200, 2e200};
    assert_int_equal(count_differing((array_view){WW_TYPE_FLOAT64, 2, wrong},
                                     (array_view){WW_TYPE_FLOAT64, 2, huge}),
                     1);
}

TEST(only_its_own_movement_shows_that_an_element_cancels)
{
    array_view expected = FLOATS(1e4F, 2, 2, 2);
    assert_int_equal(count_differing(FLOATS(1e4F, 2.01F, 2.01F, 3), expected), 3);
    comparison_excuse_cancelling(&result, expected, FLOATS(0, 2.02F, 2, 9), 1);
    assert_int_equal(result.differing_count, 2);
    assert_int_equal(result.first_index, 2);
}

TEST(a_mask_of_ones_gives_no_tolerance_to_the_values_beside_it)
{
    assert_int_equal(
        count_differing(FLOATS(-1, -1, -1, 2e-7F, 4e-7F), FLOATS(-1, -1, -1, 1e-7F, 2e-7F)), 2);
}

TEST(values_beyond_a_gap_are_no_terms_that_may_cancel)
{
    assert_int_equal(count_differing(FLOATS(-1e4F, 1, 2, 3, 4.001F), FLOATS(-1e4F, 1, 2, 3, 4)), 1);
    assert_false(comparison_may_cancel(&result));
    assert_int_equal(count_differing(FLOATS(-400, 1, 2, 3, 4.001F), FLOATS(-400, 1, 2, 3, 4)), 1);
    assert_true(comparison_may_cancel(&result));
    /* The transform of a constant is one peak, and noise. */
    assert_int_equal(count_differing(FLOATS(4096, 1e-4F, 1e-9F, 1e-9F, 1e-9F),
                                     FLOATS(4096, 1e-9F, 1e-9F, 1e-9F, 1e-9F)),
                     1);
    assert_true(comparison_may_cancel(&result));
}

TEST(a_precise_reference_excuses_only_what_agrees_with_it)
{
    assert_int_equal(count_differing(FLOATS(30, 31), FLOATS(16, 16)), 2);
    const double precise[] = {30, 30};
    comparison_correct_expected(&result, FLOATS(30, 31), (array_view){WW_TYPE_FLOAT64, 2, precise});
    assert_false(comparison_is_rounding(&result));
    assert_int_equal(comparison_first_unexplained(&result), 1);
}

TEST(integers_must_be_equal_to_the_last_bit)
{
    const uint64_t got = UINT64_MAX;
    const uint64_t expected = UINT64_MAX - 1;
    assert_int_equal(count_differing((array_view){WW_TYPE_UINT64, 1, &got},
                                     (array_view){WW_TYPE_UINT64, 1, &expected}),
                     1);
    assert_false(comparison_is_rounding(&result));
}

TEST(rounding_needs_movement_in_the_very_elements_that_differ)
{
    array_view expected = FLOATS(1, 1, 1);
    assert_int_equal(count_differing(FLOATS(1.01F, 1, 1.01F), expected), 2);
    assert_false(comparison_is_rounding(&result));
    comparison_add_movement(&result, expected, FLOATS(1.005F, 2, 1.000001F), 1);
    assert_false(comparison_is_rounding(&result));
    assert_int_equal(comparison_first_unexplained(&result), 2);
    comparison_add_movement(&result, expected, FLOATS(1, 1, 0.99F), 1);
    assert_true(comparison_is_rounding(&result));
}

TEST(skipped_elements_do_not_count)
{
    comparison_free(&result);
    assert_ok(compare_arrays(FLOATS(5, 6, 7), FLOATS(5, 0, 8),
                             (comparison_scope){.is_skipped = (bool[]){false, true, false}},
                             (tolerance){NAN, NAN}, &result));
    assert_int_equal(result.compared_count, 2);
    assert_int_equal(result.differing_count, 1);
}

TEST(a_deviation_leaves_out_what_neither_side_wrote)
{
    deviation apart =
        measure_deviation(FLOATS(0, 0, 0, 1, 101, 202, 5), FLOATS(0, 0, 0, 1, 100, 200, INFINITY),
                          FLOATS(0, 0, 0, 0, 0, 0, 0));
    assert_near(apart.identical_share, 0.25, 0);
    assert_near(apart.median_relative_error, 0.0105, 0.0005);
    assert_near(apart.largest_error, 2, 0);
    assert_int_equal(apart.infinite_count, 1);
}

TEST(folds_widen_integers_and_keep_a_nan)
{
    any_element storage;
    const int8_t small[] = {100, 100, -3};
    array_view total = fold_array((array_view){WW_TYPE_INT8, 3, small}, FOLD_SUM, &storage);
    assert_near(element_get(total.type, total.data, 0), 197, 0);
    fold_array(FLOATS(3, -1, 2), FOLD_MIN, &storage);
    assert_near(storage.single, -1, 0);
    fold_array(FLOATS(3, NAN, 9), FOLD_MAX, &storage);
    assert_true(isnan(storage.single));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nan_on_one_side_only_is_a_mismatch_whatever_moves),
        cmocka_unit_test(infinities_match_only_themselves),
        cmocka_unit_test(the_absolute_tolerance_follows_the_small_values_alone),
        cmocka_unit_test(only_its_own_movement_shows_that_an_element_cancels),
        cmocka_unit_test(a_mask_of_ones_gives_no_tolerance_to_the_values_beside_it),
        cmocka_unit_test(values_beyond_a_gap_are_no_terms_that_may_cancel),
        cmocka_unit_test(a_precise_reference_excuses_only_what_agrees_with_it),
        cmocka_unit_test(integers_must_be_equal_to_the_last_bit),
        cmocka_unit_test(rounding_needs_movement_in_the_very_elements_that_differ),
        cmocka_unit_test(skipped_elements_do_not_count),
        cmocka_unit_test(a_deviation_leaves_out_what_neither_side_wrote),
        cmocka_unit_test(folds_widen_integers_and_keep_a_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
