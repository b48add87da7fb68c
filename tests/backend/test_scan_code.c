/* Scans and selections as NVRTC compiles them, which needs no GPU. */
#include "vector/select.h"
#include "vector_code.h"

/* Gives the type of the result. The variants are those of scan.c and select.c. */
static ww_type compile_for_gpu(const vector_algorithm *algorithm, unsigned char variant,
                               ww_reduction reduction, const char *selector)
{
    vector_call call = {.algorithm = algorithm,
                        .variant = variant,
                        .code = "x",
                        .selector = selector,
                        .selector_name = "key",
                        .reduction = reduction,
                        .operand_count = 1,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true}}};
    return compile_call_for_gpu(&call, NULL);
}

TEST(scans_compile)
{
    assert_int_equal(compile_for_gpu(&scan_algorithm, 0, WW_REDUCE_SUM, NULL), WW_TYPE_FLOAT32);
    assert_int_equal(compile_for_gpu(&scan_algorithm, 1, WW_REDUCE_MAX, NULL), WW_TYPE_FLOAT32);
    assert_int_equal(compile_for_gpu(&scan_algorithm, 3, WW_REDUCE_ARGMIN, "i / 3"), WW_TYPE_INT64);
}

TEST(a_selection_has_the_type_of_the_code_or_of_the_key)
{
    assert_int_equal(compile_for_gpu(&select_algorithm, 0, 0, "x > 0.5f"), WW_TYPE_FLOAT32);
    assert_int_equal(compile_for_gpu(&select_algorithm, 1, 0, "x > 0.5f"), WW_TYPE_BOOL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_compile),
        cmocka_unit_test(a_selection_has_the_type_of_the_code_or_of_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
