/* Which comments are a recipe, and which allow a finding. */
#include "source/comments.h"
#include "source/spaces.h"
#include "support.h"

#define NO_BREAK "\xc2\xa0"

static ww_status collect(byte_span words, int line, void *lines)
{
    text_printf(lines, "%d[%.*s]", line, (int)words.size, (const char *)words.data);
    return WW_OK;
}

TEST(a_recipe_is_read_however_it_is_spelt)
{
    static const char *const cases[][2] = {
        {"// warpwatch: n=1", "1[n=1]"},
        {"//WarpWatch :n=1\r\n/// WARPWATCH:\tm=2\r\n", "1[n=1]2[m=2]"},
        {"//" NO_BREAK "warpwatch" NO_BREAK ":" NO_BREAK "n=1" NO_BREAK "m=2", "1[n=1 m=2]"},
        {"//! warpwatch\xef\xbc\x9an=1,\xe2\x80\x8b"
         "2",
         "1[n=1,2]"},
        {"int a;\r// warpwatch: n=1\rint b;\r", "2[n=1]"},
        {"int a;\r\r\n// warpwatch: n=1\r\r\nint b;", "2[n=1]"},
        {"/* warpwatch: n=1*/ /** warpwatch: m=2**/", "1[n=1]1[m=2]"},
        {"/*\n * Adds.\n * warpwatch: n=1\n *   --block 2\n *   m=3\n * It is fast.\n * k=4 */",
         "3[n=1]4[--block 2]5[m=3]"},
        {"/* warpwatch: n=1\n ---------- */", "1[n=1]"},
        {"// warpwatch: a=1\n#define N 4 // warpwatch: n=N\n// warpwatch: b=2",
         "1[a=1]2[n=N]3[b=2]"},
        {"// Warpwatch: a test of sums\n/* warpwatch: the same */", ""},
        {"// warpwatch: a typo\n// Warpwatch: run n=1", "1[a typo]2[run n=1]"},
        {"// warpwatch: allow=1", "1[allow=1]"},
        {"x = 1; // warpwatch: allow global-race as it's meant", ""},
        {"/* Warpwatch: Allow global-race\n   x=1 always */", ""},
        {"// run warpwatch: n=1\n// warpwatch::run()\n// warpwatch run a.cu\n/**/ /*/", ""},
        {"const char *s = \"// warpwatch: n=1\";", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text lines = {0};
        assert_ok(comments_read_recipe(string_span(cases[i][0]), "a.cu", collect, &lines));
        assert_string_equal(text_string(&lines), cases[i][1]);
        text_free(&lines);
    }
}

TEST(a_line_allows_only_the_rules_that_its_comment_names)
{
    static const char *const allowing[] = {
        "x[0] = i; // warpwatch: allow global-race",
        "/*warpwatch:allow global-race*/ x[0] = i;\r",
        "x[0] = '\"'; // WarpWatch :  ALLOW\u00a0Global-Race: any winner will do",
        "x[0] = i; // any winner (warpwatch: allow global-race)",
        "x[0] = i; /* one */ // warpwatch: allow shared-race, global-race",
        "#define SET x[0] = i /* warpwatch: allow global-race */ \\",
    };
    static const char *const others[] = {
        "",
        "x[0] = i; // allow global-race",
        "x[0] = i; // warpwatch: allow",
        "x[0] = i; // warpwatch: allow global-races",
        "x[0] = i; // warpwatch: allow shared-race but no global-race",
        "x[0] = i; // warpwatch: disallow global-race",
        "printf(\"// warpwatch: allow global-race\");",
    };
    for (size_t i = 0; i < COUNT_OF(allowing); i++)
        EXPECT(source_line_allows(string_span(allowing[i]), "global-race"), "%s", allowing[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT(!source_line_allows(string_span(others[i]), "global-race"), "%s", others[i]);
}

TEST(lines_are_counted_with_any_line_end)
{
    byte_span whole = string_span("a\nb\r\nc\r\rd\r\r\ne");
    static const char *const lines[] = {"a", "b", "c", "", "d", "e"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        byte_span line = span_line(whole, (int)i + 1);
        assert_int_equal(line.size, strlen(lines[i]));
        assert_memory_equal(line.data, lines[i], line.size);
    }
    assert_null(span_line(whole, 7).data);
    assert_null(span_line(whole, 0).data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recipe_is_read_however_it_is_spelt),
        cmocka_unit_test(a_line_allows_only_the_rules_that_its_comment_names),
        cmocka_unit_test(lines_are_counted_with_any_line_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
