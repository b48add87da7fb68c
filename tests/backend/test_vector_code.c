/* Maps and reductions as NVRTC compiles them, which needs no GPU. */
#include "vector_code.h"

/* `identity` is NULL, or that of a custom reduction. */
static ww_type type_of_result(const char *code, bool is_reduction, const char *identity)
{
    vector_call call = {.code = code,
                        .algorithm = is_reduction ? &reduce_algorithm : &map_algorithm,
                        .reduction = identity ? WW_REDUCE_CUSTOM : WW_REDUCE_SUM,
                        .options = {.combine = "min(left, right)", .identity = identity},
                        .operand_count = span_has_word(string_span(code), "s") ? 4 : 3,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true},
                                     {.name = "h", .type = WW_TYPE_FLOAT16, .is_vector = true},
                                     {.name = "n", .type = WW_TYPE_INT32, .is_vector = true},
                                     {.name = "s", .type = WW_TYPE_INT64}}};
    return compile_call_for_gpu(&call,
                                &(work_division){.lanes = 4, .packs = 1, .block_threads = 256});
}

static ww_type type_of_value(const char *code, bool is_reduction)
{
    return type_of_result(code, is_reduction, NULL);
}

TEST(min_and_max_take_mixed_types)
{
    assert_int_equal(type_of_value("max(x, 0) + min(x, s) + min(x, h)", false), WW_TYPE_FLOAT32);
    assert_int_equal(type_of_value("min(n, s) + max(i, 5) + max(n, 1U)", false), WW_TYPE_INT64);
    assert_int_equal(type_of_value("min(n, 0.5)", true), WW_TYPE_FLOAT64);
}

TEST(predicates_give_a_bool)
{
    assert_int_equal(type_of_value("isnan(x)", false), WW_TYPE_BOOL);
    assert_int_equal(type_of_value("signbit(n) && isfinite(s) && !isinf(1.0 * x)", true),
                     WW_TYPE_INT64);
}

TEST(a_half_is_reduced_as_a_float)
{
    assert_int_equal(type_of_value("half(h)", true), WW_TYPE_FLOAT32);
}

TEST(code_may_have_a_loop_or_a_lambda)
{
    const char *loop = "float t = x; for (int k = 0; k < s; k++) t = max(t - 1, 0); return t;";
    assert_int_equal(type_of_value(loop, false), WW_TYPE_FLOAT32);
    assert_int_equal(type_of_value(loop, true), WW_TYPE_FLOAT32);
    assert_int_equal(type_of_value("[&] { return n; }()", false), WW_TYPE_INT32);
}

TEST(an_identity_may_have_any_type)
{
    assert_int_equal(type_of_result("n", true, "INFINITY"), WW_TYPE_INT32);
    assert_int_equal(type_of_result("uint8_t(n)", true, "~0"), WW_TYPE_UINT8);
    assert_int_equal(type_of_result("n > 0", true, "true"), WW_TYPE_BOOL);
    assert_int_equal(type_of_result("i", true, "INT64_MIN"), WW_TYPE_INT64);
    assert_int_equal(type_of_result("x", true, "INT64_MAX"), WW_TYPE_FLOAT32);
    assert_int_equal(type_of_result("h", true, "half(1.f)"), WW_TYPE_FLOAT32);
}

static bool seems_to_loop(const char *preamble)
{
    vector_call call = {.code = "twice(x)",
                        .algorithm = &map_algorithm,
                        .options = {.preamble = preamble},
                        .operand_count = 1,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true}}};
    code_traits traits = {0};
    assert_ok(code_read(&call, &traits));
    return traits.has_loop;
}

TEST(a_comment_in_the_preamble_is_no_loop)
{
    assert_false(seems_to_loop("// for a while\nfloat twice(float x) { return 2 * x; }"));
    assert_true(seems_to_loop("float twice(float x) { while (x < 9) x *= 2; return x; }"));
    assert_true(seems_to_loop("#define twice(x) [&] { for (;;) return 2 * x; }()"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(min_and_max_take_mixed_types),
        cmocka_unit_test(predicates_give_a_bool),
        cmocka_unit_test(a_half_is_reduced_as_a_float),
        cmocka_unit_test(code_may_have_a_loop_or_a_lambda),
        cmocka_unit_test(an_identity_may_have_any_type),
        cmocka_unit_test(a_comment_in_the_preamble_is_no_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
