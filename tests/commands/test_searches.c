/* The searches of `explain` and `tune`, on made-up timings. */
#include "commands/explain/fix_search.h"
#include "commands/tune/tune_search.h"
#include "options/parser.h"
#include "support.h"

/* Form 2 of the shape is the fastest, but it is wrong. The literals and fast math gain only
 * together, and only with restrict. Unrolling gains less than noise. */
static ww_status measure_model(void *fast_math_output, measured_combination *batch, size_t count)
{
    static const double shape_times_us[] = {1000, 100, 10, 120};
    for (size_t i = 0; i < count; i++) {
        const unsigned char *forms = batch[i].which.forms;
        bool is_all_single = forms[FIX_RESTRICT] && forms[FIX_LITERALS] && forms[FIX_FAST_MATH];
        batch[i].time_ns = 1000 * shape_times_us[forms[FIX_SHAPE]] / (forms[FIX_RESTRICT] ? 2 : 1) /
                           (is_all_single ? 4 : 1) / (forms[FIX_UNROLL] ? 1.01 : 1);
        batch[i].output = FIDELITY_IDENTICAL;
        if (forms[FIX_LITERALS] || forms[FIX_SHAPE] == 2)
            batch[i].output = FIDELITY_CLOSE;
        if (forms[FIX_FAST_MATH])
            batch[i].output = *(fidelity *)fast_math_output;
    }
    return WW_OK;
}

static fix_search search_model(fidelity fast_math_output)
{
    fix_search search = {.form_counts = {[FIX_SHAPE] = 3, 1, 1, 3, 1, 1, 1},
                         .measure = measure_model,
                         .context = &fast_math_output};
    assert_ok(fix_search_run(&search));
    fix_search_free(&search);
    search.context = NULL;
    return search;
}

TEST(fixes_that_gain_only_together_are_found_and_idle_ones_dropped)
{
    fix_search search = search_model(FIDELITY_CLOSE);
    combination wanted = {{[FIX_SHAPE] = 1, [FIX_RESTRICT] = 1}};
    assert_true(combination_equal(search.identical, wanted));
    wanted.forms[FIX_LITERALS] = wanted.forms[FIX_FAST_MATH] = 1;
    assert_true(combination_equal(search.fastest, wanted));
}

TEST(rounding_that_is_too_far_off_is_never_offered)
{
    fix_search search = search_model(FIDELITY_NONE);
    assert_true(combination_equal(search.fastest, search.identical));
}

static ww_status measure_harmless_fast_math(void *unused, measured_combination *batch, size_t count)
{
    (void)unused;
    for (size_t i = 0; i < count; i++) {
        batch[i].time_ns = batch[i].which.forms[FIX_FAST_MATH] ? 1e5 : 1e6;
        batch[i].output = FIDELITY_IDENTICAL;
    }
    return WW_OK;
}

TEST(fast_math_is_never_the_same_output_though_every_trial_had_the_same_bytes)
{
    fix_search search = {.form_counts = {[FIX_FAST_MATH] = 1},
                         .measure = measure_harmless_fast_math};
    assert_ok(fix_search_run(&search));
    assert_true(combination_equal(search.identical, (combination){0}));
    assert_true(combination_equal(search.fastest, (combination){{[FIX_FAST_MATH] = 1}}));
    fix_search_free(&search);
}

/* Rows reorder and are the fastest, in their second form; the axes keep the bytes; and padding
 * gains less than noise. */
static ww_status measure_chains(void *unused, measured_combination *batch, size_t count)
{
    (void)unused;
    static const double row_gains[] = {1, 6, 8, 2};
    for (size_t i = 0; i < count; i++) {
        const unsigned char *forms = batch[i].which.forms;
        batch[i].time_ns = 1e6 / row_gains[forms[REWRITE_ROWS]] / (forms[REWRITE_AXES] ? 3 : 1) /
                           (forms[REWRITE_PADDING] ? 1.01 : 1) / (forms[FIX_RESTRICT] ? 1.2 : 1);
        batch[i].output = forms[REWRITE_ROWS] ? FIDELITY_ROUNDED : FIDELITY_IDENTICAL;
    }
    return WW_OK;
}

typedef struct chain_model {
    rewrite_kind wrong;
    bool is_late;
    int verified_count;
} chain_model;

static fidelity verify_in_model(void *shared, combination chain)
{
    chain_model *model = shared;
    model->verified_count++;
    return chain.forms[model->wrong] ? FIDELITY_NONE : FIDELITY_IDENTICAL;
}

static bool is_late_in_model(void *model)
{
    return ((chain_model *)model)->is_late;
}

static fix_search search_chains(chain_model *model)
{
    static const combination chains[] = {{{[REWRITE_AXES] = 1}},
                                         {{[REWRITE_ROWS] = 1}},
                                         {{[REWRITE_PADDING] = 1, [REWRITE_ROWS] = 1}}};
    fix_search search = {
        .form_counts =
            {[REWRITE_PADDING] = 1, [REWRITE_ROWS] = 3, [REWRITE_AXES] = 1, [FIX_RESTRICT] = 1},
        .chains = chains,
        .chain_count = COUNT_OF(chains),
        .measure = measure_chains,
        .verify_chain = verify_in_model,
        .is_late = is_late_in_model,
        .context = model};
    assert_ok(fix_search_run(&search));
    fix_search_free(&search);
    return search;
}

TEST(each_tier_gets_its_best_chain_and_only_the_winners_are_verified)
{
    chain_model model = {.wrong = REWRITE_TREE};
    fix_search search = search_chains(&model);
    assert_true(combination_equal(search.identical,
                                  (combination){{[REWRITE_AXES] = 1, [FIX_RESTRICT] = 1}}));
    assert_true(
        combination_equal(search.fastest, (combination){{[REWRITE_ROWS] = 2, [FIX_RESTRICT] = 1}}));
    assert_int_equal(model.verified_count, 2);
}

TEST(a_winner_that_fails_verification_gives_way_to_the_next)
{
    fix_search search = search_chains(&(chain_model){.wrong = REWRITE_ROWS});
    assert_true(
        combination_equal(search.fastest, (combination){{[REWRITE_AXES] = 1, [FIX_RESTRICT] = 1}}));
}

TEST(a_search_that_is_late_tunes_nothing_and_still_verifies)
{
    chain_model model = {.wrong = REWRITE_TREE, .is_late = true};
    fix_search search = search_chains(&model);
    assert_true(search.was_cut_short);
    assert_true(combination_equal(search.fastest, (combination){{[REWRITE_ROWS] = 1}}));
    assert_int_equal(model.verified_count, 2);
}

static space read_space(const char *const *words)
{
    command_request typed = {0};
    space read;
    assert_ok(request_parse(&typed, words, FOR_TUNE));
    assert_ok(space_read(&typed, typed.tried, &read));
    request_free(&typed);
    return read;
}

TEST(a_space_has_lists_ranges_and_conditions)
{
    space read = read_space((const char *[]){
        "--try", "block.x=32..1Ki", "--try", "block.y=1..7:3", "--try", "T=float,0.5f,4k", "n=96",
        "--where", "block <= 256 && (n % block.x == 0 || !(block.y > 1))", NULL});
    assert_int_equal(read.size, 6 * 3 * 3);
    assert_string_equal(space_value(&read, 5, 0), "1024");
    assert_string_equal(read.axes[1].values.items[2], "7");
    assert_string_equal(read.axes[2].values.items[1], "0.5f");
    assert_string_equal(read.axes[2].values.items[2], "4000");
    assert_int_equal(read.allowed_count, (4 + 2) * 3);
    space_free(&read);
}

TEST(shards_cover_the_space_exactly_once)
{
    space read = read_space(
        (const char *[]){"--try", "A=1..10:1", "--try", "B=1..10:1", "--where", "A != B", NULL});
    int visits[100] = {0};
    for (size_t shard = 0; shard < 7; shard++) {
        tune_search search;
        size_t batch[100];
        assert_ok(tune_search_create(&read, shard, shard, 7, &search));
        size_t count = tune_search_next(&search, false, 100, batch);
        assert_in_range(count, 12, 13);
        while (count > 0)
            visits[batch[--count]]++;
        tune_search_free(&search);
    }
    for (size_t i = 0; i < 100; i++)
        assert_int_equal(visits[i], i % 10 != i / 10);
    space_free(&read);
}

TEST(a_local_search_finds_the_bottom_of_a_bowl_in_a_small_part_of_the_space)
{
    space read = read_space(
        (const char *[]){"--try", "A=0..19:1", "--try", "B=0..19:1", "--try", "C=0..19:1", NULL});
    for (uint64_t seed = 0; seed < 10; seed++) {
        tune_search search;
        assert_ok(tune_search_create(&read, seed, 0, 1, &search));
        for (int round = 0; round < 30; round++) {
            size_t batch[16];
            assert_int_equal(tune_search_next(&search, true, 16, batch), 16);
            for (size_t i = 0; i < 16; i++) {
                double height = 1;
                for (size_t j = 0; j < 3; j++)
                    height += pow((double)space_position(&read, batch[i], j) - 13, 2);
                assert_ok(tune_search_record(&search, batch[i], batch[i] % 11 == 0 ? NAN : height));
            }
        }
        assert_near(search.ranking.items[0].time_ns, 1, 0);
        tune_search_free(&search);
    }
    space_free(&read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixes_that_gain_only_together_are_found_and_idle_ones_dropped),
        cmocka_unit_test(rounding_that_is_too_far_off_is_never_offered),
        cmocka_unit_test(fast_math_is_never_the_same_output_though_every_trial_had_the_same_bytes),
        cmocka_unit_test(each_tier_gets_its_best_chain_and_only_the_winners_are_verified),
        cmocka_unit_test(a_winner_that_fails_verification_gives_way_to_the_next),
        cmocka_unit_test(a_search_that_is_late_tunes_nothing_and_still_verifies),
        cmocka_unit_test(a_space_has_lists_ranges_and_conditions),
        cmocka_unit_test(shards_cover_the_space_exactly_once),
        cmocka_unit_test(a_local_search_finds_the_bottom_of_a_bowl_in_a_small_part_of_the_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
