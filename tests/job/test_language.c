/* Numbers, fills, recipes and numbers in text. */
#include "job/data.h"
#include "job/fill.h"
#include "job/recipe.h"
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

static ww_status merge(const char *source, const char *const *words, settings *merged)
{
    settings typed = {0};
    settings_free(merged);
    assert_ok(settings_parse(&typed, words, FOR_RUN));
    ww_status status = recipe_merge("k.cu", string_span(source), &typed, merged);
    settings_free(&typed);
    return status;
}

TEST(a_recipe_serves_its_own_kernel_and_yields_to_the_command_line)
{
    const char *source = "// warpwatch: --seed 3 n=5\r\n"
                         "// warpwatch: --block 32 -k 'first<int, 2>'\n"
                         "const char *s = \"// warpwatch: nonsense\";\n"
                         "// warpwatch: -k second --block 64\n";
    settings merged = {0};
    assert_ok(
        merge(source, (const char *[]){"-kfirst<float,1>", "--seed=4", "-n", "9", NULL}, &merged));
    assert_string_equal(settings_value(&merged, OPTION_KERNEL), "first<float,1>");
    assert_string_equal(settings_value(&merged, OPTION_BLOCK), "32");
    assert_string_equal(settings_value(&merged, OPTION_SEED), "4");
    assert_null(settings_find(&merged, OPTION_ARGUMENT));
    assert_ok(merge(source, (const char *[]){NULL}, &merged));
    assert_null(settings_find(&merged, OPTION_KERNEL));
    settings_free(&merged);
}

TEST(a_recipe_cannot_write_files_or_steer_the_compiler)
{
    const char *const sources[] = {"\n// warpwatch: --save c=c.npy", "\n// warpwatch: --json out",
                                   "\n// warpwatch: --csv out",
                                   "\n// warpwatch: --compile-option -G"};
    settings merged = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        assert_fails(merge(sources[i], (const char *[]){NULL}, &merged), WW_ERROR_ARGUMENT,
                     "command line only");
        assert_contains(ww_last_error(), "k.cu:2");
    }
    settings_free(&merged);
}

TEST(numbers_in_text_read_alike_however_they_are_laid_out)
{
    const char *const files[] = {
        "1,2.5\n-3,4\n",    "\xef\xbb\xbfx;y\r\n1;2.5\r\n\r\n-3;4",     "# note\n1\t2.5\n-3\t4\n",
        "  1  2.5e0 -3 +4", "Title\nx,y\n\"1\",\"2.5\",\n,,\n-3, 4,\n", "1\r2.5\r-3\r4\r"};
    const float wanted[] = {1, 2.5F, -3, 4};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        host_array array = {.type = WW_TYPE_FLOAT32};
        assert_ok(text_data_parse(string_span(files[i]), "x.csv", &array));
        assert_int_equal(array.count, 4);
        assert_memory_equal(array.bytes.data, wanted, sizeof wanted);
        text_free(&array.bytes);
    }
}

TEST(text_that_could_be_read_two_ways_is_refused)
{
    const char *const cases[][2] = {{"1,5;2,5\n", "x.csv:1: commas"},
                                    {"1,,3\n", "missing"},
                                    {"1\n2\nn/a\n", "x.csv:3: `n/a`"},
                                    {",value\n0,7\n1,8\n", "index"},
                                    {"999\n1,000\n", "differ in length"},
                                    {"x,y\n", "no numbers"},
                                    {"1e60\n", "does not fit"},
                                    {"1\n#DIV/0!\n3\n", "x.csv:2"},
                                    {"1.5f\n2\n", "`1.5f`"},
                                    {"NA\n2\n", "`NA`"},
                                    {"1,2,3\n4,5,\n", "differ in length"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        host_array array = {.type = WW_TYPE_FLOAT32};
        assert_fails(text_data_parse(string_span(cases[i][0]), "x.csv", &array), WW_ERROR_FILE,
                     cases[i][1]);
        text_free(&array.bytes);
    }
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
        cmocka_unit_test(numbers_in_text_read_alike_however_they_are_laid_out),
        cmocka_unit_test(text_that_could_be_read_two_ways_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
