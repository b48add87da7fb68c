/* Scans and selections as NVRTC compiles them, which needs no GPU. */
#include "nvidia/nvidia.h"
#include "runtime/kernel.h"
#include "support.h"
#include "vector/select.h"

/* Gives the type of the result. The variants are those of scan.c and select.c. */
static ww_type compile_for_gpu(const vector_algorithm *algorithm, unsigned char variant,
                               ww_reduction reduction, const char *selector)
{
    library_report nvrtc;
    nvrtc_report(0, 90, &nvrtc);
    if (!nvrtc.path[0])
        skip();
    static ww_device gpu = {.info = {.kind = "cuda", .architecture = 90}};
    vector_call call = {.device = &gpu,
                        .algorithm = algorithm,
                        .variant = variant,
                        .code = "x",
                        .selector = selector,
                        .selector_name = "key",
                        .reduction = reduction,
                        .operand_count = 1,
                        .operands = {{.name = "x", .type = WW_TYPE_FLOAT32, .is_vector = true}}};
    code_traits traits = {0};
    assert_ok(code_read(&call, &traits));
    text source = {0};
    program_write(&call, &traits, algorithm->divide(&call, &traits), &source);
    compile_request request = {.source = {.path = "the code", .contents = text_span(&source)}};
    kernel_image *image;
    assert_ok(image_compile(&gpu.info, &request, &image));
    ww_type type = image->signature.parameters[algorithm->own_parameter_count - 1].type;
    image_free(image);
    text_free(&source);
    return type;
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
