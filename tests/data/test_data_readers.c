/* The readers of numbers in text and of .npy files. */
#include "choices.h"
#include "data/npy.h"
#include "data/text_data.h"
#include "support.h"

TEST(numbers_in_text_read_alike_however_they_are_laid_out)
{
    const char *const files[] = {"1,2.5\n-3,4\n",
                                 "\xef\xbb\xbfx;y\r\n1;2.5\r\n\r\n-3;4",
                                 "# note\n1\t2.5\n-3\t4\n",
                                 "  1  2.5e0 -3 +4",
                                 "Title\nx,y\n\"1\",\"2.5\",\n,,\n-3, 4,\n",
                                 "1\r2.5\r-3\r4\r",
                                 "time (s),mass (kg)\n1,2.5 # first\n-3,4\n",
                                 "x y\n------\n1 2.5\n-3 4\n",
                                 "1 2.5; -3 4",
                                 "```csv\n1,25e\u22121\n\u22123,4\n```\n",
                                 "True\n2.5\n-3\n4\n"};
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
                                    {"1;2\n3,5\n", "x.csv:2: commas"},
                                    {"mean mass\n1,5\n2,5\n", "decimal comma"},
                                    {"1,5\n2,05\n", "x.csv:2: a zero leads"},
                                    {"\"1,5\"\n", "decimal point"},
                                    {"1 500;2 250\n", "thousands"},
                                    {"999\n1,500\n", "differ in length"},
                                    {"1,2,3\n4,5,\n", "differ in length"},
                                    {"1,,3\n", "missing"},
                                    {"x,y,z\n1,2,\n3,4,\n", "x.csv:2: a value is missing"},
                                    {"x\ty\tz\n1\t\t2\n", "names 3 columns"},
                                    {"x\n\"\"\n2\n", "x.csv:2: a value is missing"},
                                    {",value\n0,7\n1,8\n", "index"},
                                    {",0,1\n0,7,8\n", "index"},
                                    {"\tx\ty\n0\t7\t8\n", "index"},
                                    {"\"x\" \"y\"\n\"1\" 7 8\n", "index"},
                                    {"0,1\n0.5,7.0\n", "may be a header"},
                                    {"x,y\n", "no numbers"},
                                    {"1e60\n", "does not fit"},
                                    {"1e99999\n", "does not fit"},
                                    {"1\n2\nn/a\n", "x.csv:3: `n/a`"},
                                    {"1\n#DIV/0!\n3\n", "x.csv:2"},
                                    {"1.5f\n2\n", "`1.5f`"},
                                    {"(1.5)\n2\n", "`(1.5)`"},
                                    {"１．５\n2\n", "x.csv:1"},
                                    {"NA\n2\n", "`NA`"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        host_array array = {.type = WW_TYPE_FLOAT32};
        assert_fails(text_data_parse(string_span(cases[i][0]), "x.csv", &array), WW_ERROR_FILE,
                     cases[i][1]);
        text_free(&array.bytes);
    }
}

TEST(text_past_the_limit_is_refused)
{
    char *zeros = calloc(TEXT_DATA_LIMIT_BYTES + 1, 1);
    host_array array = {.type = WW_TYPE_FLOAT32};
    ww_status status = text_data_parse((byte_span){zeros, TEXT_DATA_LIMIT_BYTES + 1}, "x", &array);
    free(zeros);
    assert_fails(status, WW_ERROR_FILE, "limit of 256 MiB");
}

/* Any value of the type, from random bits. Text cannot keep the bits of a NaN. */
static number any_value(ww_type type)
{
    uint64_t bits = choose(type == WW_TYPE_BOOL ? 2 : SIZE_MAX);
    any_element element;
    elements_set_bits(type, &element, 0, 1, &bits);
    number value = element_get(type, &element, 0);
    return isnan(value) ? 0 : value;
}

static void write_table(size_t rows, size_t columns, host_array *wanted, text *file)
{
    static const char *const separators[] = {",", ", ", ";", " ; ", "\t", " ", "   "};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " \n", "\r\n\r\n", " # note\n"};
    const char *separator = ONE_OF(separators);
    const char *line_end = ONE_OF(line_ends);
    const char *quote = choose(4) == 0 ? "\"" : "";
    text_add(file, choose(4) == 0 ? "\xef\xbb\xbf" : "");
    size_t name_count = choose(2) * columns;
    for (size_t i = 0; i < name_count; i++)
        text_printf(file, "%sx%zu%s%s", quote, i, quote, i + 1 < columns ? separator : line_end);
    for (size_t i = 0; i < rows * columns; i++) {
        number value = any_value(wanted->type);
        char field[ELEMENT_TEXT_BYTES];
        element_format(wanted->type, value, field);
        host_array_append(wanted, value);
        text_printf(file, "%s%s%s%s", quote, field, quote,
                    (i + 1) % columns ? separator : line_end);
    }
}

TEST(any_table_reads_back_in_any_layout)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        host_array wanted = {.type = (ww_type)choose(ELEMENT_TYPE_COUNT)};
        host_array found = {.type = wanted.type};
        text file = {0};
        write_table(1 + choose(4), 1 + choose(4), &wanted, &file);
        EXPECT(text_data_parse(text_span(&file), "x.csv", &found) == WW_OK, "%s in:\n%s",
               ww_last_error(), file.data);
        assert_int_equal(found.count, wanted.count);
        assert_memory_equal(found.bytes.data, wanted.bytes.data, wanted.bytes.size);
        text_free(&file);
        text_free(&found.bytes);
        text_free(&wanted.bytes);
    }
}

TEST(any_soup_of_text_gives_a_table_or_a_message)
{
    static const char *const pieces[] = {"1",  "25", "0",  "-", ".", "e", ",",    ";",   "\t",  " ",
                                         "\n", "\r", "\"", "#", "x", "7", "#N/A", "inf", "\xff"};
    size_t read_count = 0;
    for (size_t round = 0; round < 10 * ROUNDS; round++) {
        text file = {0};
        for (size_t left = choose(12); left > 0; left--)
            text_add(&file, ONE_OF(pieces));
        host_array array = {.type = (ww_type)choose(ELEMENT_TYPE_COUNT)};
        if (text_data_parse(text_span(&file), "x.csv", &array) == WW_OK) {
            assert_int_equal(array.bytes.size, array.count * element_info(array.type)->size_bytes);
            assert_in_range(array.count, 1, file.size);
            read_count++;
        } else {
            assert_contains(ww_last_error(), "x.csv");
        }
        text_free(&array.bytes);
        text_free(&file);
    }
    assert_true(read_count > ROUNDS / 2);
}

static text small_npy(void)
{
    const char *header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }\n";
    text file = {0};
    text_printf(&file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    text_append(&file, "\0\1\0\4\0\2\0\5\0\3\0\6", 12);
    return file;
}

TEST(an_npy_file_is_read_whole_or_not_at_all)
{
    text file = small_npy();
    host_array array;
    for (size_t size = 1; size < file.size; size++)
        assert_fails(npy_parse((byte_span){file.data, size}, "x.npy", &array), WW_ERROR_FILE,
                     "cut short");
    assert_ok(npy_parse(text_span(&file), "x.npy", &array));
    const int16_t wanted[] = {1, 2, 3, 4, 5, 6};
    assert_memory_equal(array.bytes.data, wanted, sizeof wanted);
    text_free(&array.bytes);
    text_free(&file);
}

TEST(a_damaged_npy_file_gives_an_array_of_its_size_or_a_message)
{
    for (size_t round = 0; round < 10 * ROUNDS; round++) {
        text file = small_npy();
        for (size_t left = 1 + choose(3); left > 0; left--)
            file.data[choose(file.size)] = (char)(choose(2) ? choose(256) : '0' + choose(10));
        host_array array;
        if (npy_parse(text_span(&file), "x.npy", &array) == WW_OK)
            assert_int_equal(array.bytes.size, array.count * element_info(array.type)->size_bytes);
        else
            assert_contains(ww_last_error(), "x.npy");
        text_free(&array.bytes);
        text_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_in_text_read_alike_however_they_are_laid_out),
        cmocka_unit_test(text_that_could_be_read_two_ways_is_refused),
        cmocka_unit_test(text_past_the_limit_is_refused),
        cmocka_unit_test(any_table_reads_back_in_any_layout),
        cmocka_unit_test(any_soup_of_text_gives_a_table_or_a_message),
        cmocka_unit_test(an_npy_file_is_read_whole_or_not_at_all),
        cmocka_unit_test(a_damaged_npy_file_gives_an_array_of_its_size_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
