/* Numbers, fills, option words and recipes. */
#include "choices.h"
#include "data/fill.h"
#include "options/parser.h"
#include "options/recipe.h"
#include "support.h"

static number value_of(const char *expression, division mode)
{
    number value;
    assert_ok(expression_evaluate(string_span(expression), mode, NULL, &value));
    return value;
}

TEST(numbers_have_suffixes_powers_and_precedence)
{
    const struct {
        const char *expression;
        number value;
    } cases[] = {
        {"1e6", 1e6},
        {"2^24", 1 << 24},
        {"4k", 4000},
        {"16Mi", 1 << 24},
        {"1.1k", 1100},
        {"true", 1},
        {"0.1", 0.1},
        {"0.5f", 0.5},
        {"-2^2", -4},
        {"2^3^2", 512},
        {"min(max(3 - 5, 1), 7, 9) * 2", 2},
        {"2+3*4", 14},
        {"(2+3)*4", 20},
        {"7%4", 3},
        {"7/2", 3},
        {"0x10", 16},
        {"010", 10},
        {"2^-1", 0.5},
        {"2^64-1", UINT64_MAX},
        {"9007199254740993", 0x1p53L + 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(value_of(cases[i].expression, DIVIDE_DOWN), cases[i].value, 0);
    assert_near(value_of("7/2", DIVIDE_UP), 4, 0);
    assert_near(value_of("8/2", DIVIDE_UP), 4, 0);
    assert_near(value_of("7/2", DIVIDE_EXACTLY), 3.5, 0);
}

TEST(bad_numbers_name_their_fault)
{
    const char *const cases[][2] = {{"", "missing"},     {"1/0", "zero"},   {"4q", "suffix"},
                                    {"(1", "`)`"},       {"1 2", "at `2`"}, {"rows", "`rows`"},
                                    {"9^9^9", "finite"}, {".", "a number"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        number value;
        assert_fails(expression_evaluate(string_span(cases[i][0]), DIVIDE_DOWN, NULL, &value),
                     WW_ERROR_ARGUMENT, cases[i][1]);
    }
}

static ww_status make(const char *words, ww_type type, void *data, size_t count)
{
    fill parsed;
    WW_TRY(fill_parse(string_span(words), type, count, 10, NULL, &parsed));
    fill_write(&parsed, 7, data, count);
    return WW_OK;
}

TEST(uniform_never_reaches_its_upper_bound)
{
    enum { COUNT = 100000 };
    static uint16_t halves[COUNT];
    static uint8_t bytes[COUNT];
    assert_ok(make("uniform", WW_TYPE_FLOAT16, halves, COUNT));
    assert_ok(make("uniform", WW_TYPE_UINT8, bytes, COUNT));
    double total = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(element_get(WW_TYPE_FLOAT16, halves, i) < 1);
        assert_in_range(bytes[i], 0, 9);
        total += bytes[i];
    }
    assert_near(total / COUNT, 4.5, 0.05);
}

TEST(fills_that_leave_their_type_are_refused)
{
    uint8_t bytes[300];
    assert_ok(make("iota", WW_TYPE_UINT8, bytes, 256));
    assert_fails(make("iota", WW_TYPE_UINT8, bytes, 257), WW_ERROR_ARGUMENT, "256 does not fit");
    assert_fails(make("full:0.5", WW_TYPE_UINT8, bytes, 1), WW_ERROR_ARGUMENT, "whole number");
    assert_fails(make("uniform:3:3", WW_TYPE_UINT8, bytes, 1), WW_ERROR_ARGUMENT, "A below B");
    assert_fails(make("linspace:1", WW_TYPE_UINT8, bytes, 1), WW_ERROR_ARGUMENT, "linspace:A:B");
    assert_fails(make("zeros:1", WW_TYPE_UINT8, bytes, 1), WW_ERROR_ARGUMENT, "as zeros");
}

static ww_status merge(const char *source, const char *const *words, command_request *merged)
{
    command_request typed = {0};
    request_free(merged);
    assert_ok(request_parse(&typed, words, FOR_RUN));
    ww_status status = recipe_merge("k.cu", string_span(source), &typed, merged);
    request_free(&typed);
    return status;
}

TEST(a_recipe_serves_its_own_kernel_and_yields_to_the_command_line)
{
    const char *source = "// warpwatch: --seed 3 n=5\r\n"
                         "// warpwatch: --block 32 -k 'first<int, 2>'\n"
                         "const char *s = \"// warpwatch: nonsense\";\n"
                         "// warpwatch: -k second --block 64\n";
    command_request merged = {0};
    assert_ok(
        merge(source, (const char *[]){"-kfirst<float,1>", "--seed=4", "-n", "9", NULL}, &merged));
    assert_string_equal(merged.launch.kernel, "first<float,1>");
    assert_string_equal(merged.launch.block->value, "32");
    assert_string_equal(merged.seed->value, "4");
    assert_null(merged.launch.arguments);
    assert_ok(merge(source, (const char *[]){NULL}, &merged));
    assert_null(merged.launch.kernel);
    request_free(&merged);
}

TEST(a_recipe_cannot_write_files_or_steer_the_compiler)
{
    const char *const sources[] = {"\n// warpwatch: --save c=c.npy", "\n// warpwatch: --json out",
                                   "\n// warpwatch: --csv out",
                                   "\n// warpwatch: --compile-option -G"};
    command_request merged = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_fails(merge(sources[i], (const char *[]){NULL}, &merged), WW_ERROR_ARGUMENT,
                     "command line only");
        assert_contains(ww_last_error(), "k.cu:2");
    }
    request_free(&merged);
}

TEST(nan_equals_nothing_and_overflow_is_refused)
{
    assert_near(value_of("nan==1 || nan<=1 || 1>=nan || nan==nan", DIVIDE_DOWN), 0, 0);
    assert_near(value_of("nan!=nan", DIVIDE_DOWN), 1, 0);
    assert_true(isinf(value_of("inf/2", DIVIDE_DOWN)));
    const char *const cases[] = {"1e4000*1e4000", "1e4932+1e4932", "1e4930T", "1e4900/1e-300"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(expression_is_constant(cases[i]));
        assert_contains(ww_last_error(), "too large");
    }
}

static bool can_nest(const char *opening, const char *closing, size_t depth)
{
    text expression = {0};
    for (size_t i = 0; i <= 2 * depth; i++)
        text_add(&expression, i < depth ? opening : i == depth ? "1" : closing);
    bool has_value = expression_is_constant(text_string(&expression));
    text_free(&expression);
    return has_value;
}

TEST(nesting_and_length_have_limits)
{
    const char *const forms[][2] = {{"(", ")"}, {"-", ""}, {"!", ""}, {"1^", ""}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_true(can_nest(forms[i][0], forms[i][1], 64));
        assert_false(can_nest(forms[i][0], forms[i][1], 65));
        assert_contains(ww_last_error(), "more than 64 deep");
    }
    assert_true(can_nest("1+", "", 255));
    assert_false(can_nest("1+", "", 256));
    assert_contains(ww_last_error(), "longer than 511 bytes");
}

/* `xxx` stands for `xx+xx`, and `x` for 1. */
static ww_status double_shorter_name(void *scope, const char *name, number *value)
{
    char sum[128];
    FORMAT(sum, "%s+%s", name + 1, name + 1);
    return expression_evaluate(string_span(name[1] ? sum : "1"), DIVIDE_DOWN, scope, value);
}

TEST(names_that_multiply_are_refused_quickly)
{
    name_scope names = {double_shorter_name, &names};
    const char *sixty = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";
    number value;
    assert_fails(expression_evaluate(string_span(sixty), DIVIDE_DOWN, &names, &value),
                 WW_ERROR_ARGUMENT, "more than 10000");
    assert_ok(expression_evaluate((byte_span){sixty, 11}, DIVIDE_DOWN, &names, &value));
    assert_near(value, 1024, 0);
}

/* Writes a random tree with only the parentheses that C needs, and returns its value in C. Its at
 * most 8 leaves are below 100, so nothing overflows. */
static int64_t write_tree(int depth, int outer_rank, text *written)
{
    static const struct {
        const char *mark;
        int rank;
    } operators[] = {{"||", 1}, {"&&", 2}, {"<", 3}, {">=", 3}, {"==", 3}, {"!=", 3},
                     {"+", 4},  {"-", 4},  {"*", 5}, {"/", 5},  {"%", 5}};
    if (depth == 0 || choose(6) == 0) {
        int64_t leaf = (int64_t)choose(199) - 99;
        text_printf(written, "%s%d", choose(2) ? " " : "", (int)leaf);
        return leaf;
    }
    size_t which = choose(COUNT_OF(operators));
    int rank = operators[which].rank;
    text_add(written, rank < outer_rank ? "(" : "");
    /* Comparisons do not chain. */
    int64_t left = write_tree(depth - 1, rank + (rank == 3), written);
    text right_side = {0};
    int64_t right = 0;
    do {
        text_clear(&right_side);
        right = write_tree(depth - 1, rank + 1, &right_side);
    } while (right == 0 && rank == 5);
    text_printf(written, "%s%s%s", operators[which].mark, right_side.data,
                rank < outer_rank ? ")" : "");
    text_free(&right_side);
    int64_t divisor = right ? right : 1;
    const int64_t values[] = {left || right, left && right,  left < right,  left >= right,
                              left == right, left != right,  left + right,  left - right,
                              left * right,  left / divisor, left % divisor};
    return values[which];
}

TEST(any_integer_expression_has_the_value_that_c_gives)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        text written = {0};
        int64_t wanted = write_tree(3, 0, &written);
        EXPECT(value_of(written.data, DIVIDE_DOWN) == wanted, "%s is not %lld", written.data,
               (long long)wanted);
        text_free(&written);
    }
}

TEST(every_power_that_fits_64_bits_is_exact)
{
    for (uint64_t base = 2; base < 200; base++) {
        uint64_t power = 1;
        for (int exponent = 1; !__builtin_mul_overflow(power, base, &power); exponent++) {
            char written[32];
            FORMAT(written, "%d^%d", (int)base, exponent);
            assert_near(value_of(written, DIVIDE_DOWN), power, 0);
        }
    }
}

TEST(any_fill_stays_within_its_bounds_or_is_refused)
{
    static const char *const bounds[] = {"0",    "1",     "-1",    "127",  "128",    "-128",
                                         "256",  "0.25",  "-2^63", "2^63", "2^64-1", "2^64",
                                         "1e38", "65504", "nan",   "inf"};
    enum { COUNT = 9 };
    size_t made_count = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        ww_type type = (ww_type)choose(ELEMENT_TYPE_COUNT);
        const char *first = ONE_OF(bounds);
        const char *last = ONE_OF(bounds);
        char words[64];
        FORMAT(words, "%s:%s:%s", choose(2) ? "uniform" : "linspace", first, last);
        any_element made[COUNT];
        if (make(words, type, made, COUNT) != WW_OK)
            continue;
        made_count++;
        number low = fminl(value_of(first, DIVIDE_DOWN), value_of(last, DIVIDE_DOWN));
        number high = fmaxl(value_of(first, DIVIDE_DOWN), value_of(last, DIVIDE_DOWN));
        number rounding = element_info(type)->default_rtol * fmaxl(fabsl(low), fabsl(high));
        for (size_t i = 0; i < COUNT; i++) {
            number value = element_get(type, made, i);
            EXPECT(value >= low - rounding && value <= high + rounding, "%s gave %Lg as %s", words,
                   value, element_info(type)->name);
        }
    }
    assert_true(made_count > ROUNDS / 5);
}

TEST(any_words_survive_quoting_and_splitting)
{
    static const char *const pieces[] = {"a", "=", " ", "\t", "\"", "*", "<", "$", "\\", "é", "-"};
    for (size_t round = 0; round < ROUNDS; round++) {
        string_list wanted = {0};
        text line = {0};
        for (size_t left = choose(5); left > 0; left--) {
            const char *start = ONE_OF(pieces);
            string_list_add(&wanted, "%s%s", start, ONE_OF(pieces));
            text_add_shell_word(&line, wanted.items[wanted.count - 1]);
        }
        string_list found = {0};
        assert_ok(words_split(text_span(&line), &found));
        assert_int_equal(found.count, wanted.count);
        for (size_t i = 0; i < wanted.count; i++)
            assert_string_equal(found.items[i], wanted.items[i]);
        string_list_free(&found);
        string_list_free(&wanted);
        text_free(&line);
    }
}

TEST(any_recipe_gives_settings_that_it_may_hold_or_a_message)
{
    static const char *const pieces[] = {"n=5", "x=iota@4", "-k", "f<1>", "'", "=", "--", "-", "7"};
    command_request merged = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        text source = {0};
        text_add(&source, "// warpwatch:");
        for (size_t left = choose(6); left > 0; left--) {
            text_add(&source, choose(8) ? " " : "");
            text_add(&source, choose(3) ? ONE_OF(pieces) : ONE_OF(option_table).spelling);
        }
        if (merge(source.data, (const char *[]){NULL}, &merged) != WW_OK)
            assert_contains(ww_last_error(), "k.cu:1: in the recipe");
        for (size_t i = 0; i < merged.count; i++) {
            option which = merged.items[i].which;
            assert_true(which == OPTION_ARGUMENT ||
                        (which < OPTION_ARGUMENT && (option_table[which].places & IN_RECIPES)));
        }
        text_free(&source);
    }
    request_free(&merged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_suffixes_powers_and_precedence),
        cmocka_unit_test(bad_numbers_name_their_fault),
        cmocka_unit_test(uniform_never_reaches_its_upper_bound),
        cmocka_unit_test(fills_that_leave_their_type_are_refused),
        cmocka_unit_test(a_recipe_serves_its_own_kernel_and_yields_to_the_command_line),
        cmocka_unit_test(a_recipe_cannot_write_files_or_steer_the_compiler),
        cmocka_unit_test(nan_equals_nothing_and_overflow_is_refused),
        cmocka_unit_test(nesting_and_length_have_limits),
        cmocka_unit_test(names_that_multiply_are_refused_quickly),
        cmocka_unit_test(any_integer_expression_has_the_value_that_c_gives),
        cmocka_unit_test(every_power_that_fits_64_bits_is_exact),
        cmocka_unit_test(any_fill_stays_within_its_bounds_or_is_refused),
        cmocka_unit_test(any_words_survive_quoting_and_splitting),
        cmocka_unit_test(any_recipe_gives_settings_that_it_may_hold_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
