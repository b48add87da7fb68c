/* The GPU's own kernels for sorts and for reductions along an axis, which compile with no GPU. */
#include "vector/reduce.h"
#include "vector_code.h"

TEST(a_sort_compiles_with_and_without_values)
{
    vector_call call = {.algorithm = &sort_algorithm,
                        .code = "key",
                        .operands = {{.name = "key", .type = WW_TYPE_UINT32, .is_vector = true},
                                     {.name = "value", .type = WW_TYPE_UINT64, .is_vector = true}}};
    for (call.operand_count = 1; call.operand_count <= 2; call.operand_count++)
        assert_int_equal(compile_call_for_gpu(&call, NULL), WW_TYPE_UINT32);
}

TEST(a_reduction_along_an_axis_compiles)
{
    vector_call call = {.algorithm = &reduce_axis_algorithm,
                        .code = "x * t[i % 3]",
                        .reduction = WW_REDUCE_ARGMAX,
                        .operand_count = 2,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true},
                                     {.name = "t", .type = WW_TYPE_INT8, .is_table = true}}};
    assert_int_equal(compile_call_for_gpu(&call, NULL), WW_TYPE_INT64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sort_compiles_with_and_without_values),
        cmocka_unit_test(a_reduction_along_an_axis_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
