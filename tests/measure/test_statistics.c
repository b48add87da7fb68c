/* Medians and their intervals. */
#include "base/random.h"
#include "measure/statistics.h"
#include "support.h"

static summary of_first(size_t count)
{
    double values[100];
    for (size_t i = 0; i < count; i++)
        values[i] = (double)(count - i);
    return summarise_in_place(values, count);
}

TEST(the_interval_has_the_ranks_of_the_sign_test)
{
    assert_near(of_first(10).median, 5.5, 0);
    assert_near(of_first(10).low, 2, 0);
    assert_near(of_first(10).high, 9, 0);
    assert_near(of_first(100).low, 40, 0);
    assert_near(of_first(100).high, 61, 0);
}

TEST(few_samples_claim_less)
{
    assert_true(isnan(of_first(1).low));
    assert_near(of_first(3).confidence, 0.75, 1e-12);
    assert_near(of_first(3).low, 1, 0);
    assert_true(of_first(6).confidence >= 0.95);
}

TEST(the_interval_holds_the_median_of_a_skewed_distribution)
{
    enum { TRIES = 2000, COUNT = 2001 };
    int held = 0;
    for (uint64_t seed = 0; seed < TRIES; seed++) {
        double values[COUNT];
        size_t count = seed % 2 ? 25 : COUNT;
        for (size_t i = 0; i < count; i++)
            values[i] = -log(1 - random_fraction(random_bits(1, seed), i));
        summary result = summarise_in_place(values, count);
        held += result.low <= M_LN2 && M_LN2 <= result.high;
    }
    assert_in_range(held, 0.94 * TRIES, 0.975 * TRIES);
}

/* Rounds that drift together by up to 30%, with 1% of noise of their own. */
static const char *verdict_of(uint64_t seed, double slowdown)
{
    enum { ROUNDS = 60 };
    double times[2][ROUNDS];
    for (size_t i = 0; i < ROUNDS; i++)
        for (size_t side = 0; side < 2; side++)
            times[side][i] = (1 + 0.3 * random_fraction(seed, 3 * i)) * (side ? slowdown : 1) *
                             (1 + 0.02 * random_fraction(seed, 3 * i + 1 + side));
    summary ratio;
    assert_ok(ratio_paired(times[1], times[0], ROUNDS, &ratio));
    return ratio_verdict(ratio);
}

TEST(two_percent_shows_through_drift_and_nothing_does_not)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        assert_string_equal(verdict_of(random_bits(2, seed), 1), "same");
        assert_string_equal(verdict_of(random_bits(2, seed), 1.02), "slower");
        assert_string_equal(verdict_of(random_bits(2, seed), 0.98), "faster");
    }
    assert_string_equal(ratio_verdict((summary){1, 0.9, 1.1, 0.95}), "unclear");
    assert_string_equal(ratio_verdict((summary){1, NAN, NAN, NAN}), "unclear");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_has_the_ranks_of_the_sign_test),
        cmocka_unit_test(few_samples_claim_less),
        cmocka_unit_test(the_interval_holds_the_median_of_a_skewed_distribution),
        cmocka_unit_test(two_percent_shows_through_drift_and_nothing_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
