/* The GPU's own kernels for sorts and for reductions along an axis, which compile with no GPU. */
#include "nvidia/nvidia.h"
#include "runtime/kernel.h"
#include "support.h"
#include "vector/reduce.h"

static ww_type type_of_result(vector_call *call)
{
    library_report nvrtc;
    nvrtc_report(0, 90, &nvrtc);
    if (!nvrtc.path[0])
        skip();
    static ww_device gpu = {.info = {.kind = "cuda", .architecture = 90}};
    call->device = &gpu;
    code_traits traits = {0};
    assert_ok(code_read(call, &traits));
    text source = {0};
    program_write(call, &traits, call->algorithm->divide(call, &traits), &source);
    compile_request request = {.source = {.path = "the code", .contents = text_span(&source)}};
    kernel_image *image;
    assert_ok(image_compile(&gpu.info, &request, &image));
    ww_type type = image->signature.parameters[call->algorithm->own_parameter_count - 1].type;
    image_free(image);
    text_free(&source);
    return type;
}

TEST(a_sort_compiles_with_and_without_values)
{
    vector_call call = {.algorithm = &sort_algorithm,
                        .code = "key",
                        .operands = {{.name = "key", .type = WW_TYPE_UINT32, .is_vector = true},
                                     {.name = "value", .type = WW_TYPE_UINT64, .is_vector = true}}};
    for (call.operand_count = 1; call.operand_count <= 2; call.operand_count++)
        assert_int_equal(type_of_result(&call), WW_TYPE_UINT32);
}

TEST(a_reduction_along_an_axis_compiles)
{
    vector_call call = {.algorithm = &reduce_axis_algorithm,
                        .code = "x * t[i % 3]",
                        .reduction = WW_REDUCE_ARGMAX,
                        .operand_count = 2,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true},
                                     {.name = "t", .type = WW_TYPE_INT8, .is_table = true}}};
    assert_int_equal(type_of_result(&call), WW_TYPE_INT64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sort_compiles_with_and_without_values),
        cmocka_unit_test(a_reduction_along_an_axis_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
