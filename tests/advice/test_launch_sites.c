/* A launch formula as numbers, as words, and in the places where a file launches its kernel. */
#include "options/expression.h"
#include "rewrite/launch_sites.h"
#include "support.h"

#define KERNEL "__global__ void k(float *x, int rows, int n) {}\n"

static const launch_formula by_n = {true, {256, 1, 1}, {{"n", 4096, 0, false}}};
static const launch_formula by_both = {
    true, {32, 8, 1}, {{"n * rows", 32, 0, false}, {"rows", 8, 65535, false}}};

static kernel_image image = {
    .signature = {.parameter_count = 3,
                  .parameters = {{.name = "x"}, {.name = "rows"}, {.name = "n"}},
                  .slot_count = 1,
                  .slots = {{.name = "n", .type = WW_TYPE_INT32, .lanes = 1, .size_bytes = 4}}}};
static text edited;

/* Returns how many launches were left. */
static size_t relaunch(const char *source, const char *kernel, const launch_formula *formula)
{
    source_input input = {
        .path = "k.cu", .contents = string_span(source), .name = kernel, .is_as_is = true};
    source_slice slice;
    edit_list edits = {.source = input.contents};
    launch_sites sites = {0};
    FORMAT(image.signature.name, "%s", kernel);
    assert_ok(slice_create(&input, NOMINAL_ARCHITECTURE, &slice));
    assert_ok(launch_sites_edit(&slice, &image.signature, formula, &edits, &sites));
    text_clear(&edited);
    assert_ok(edits_apply(&edits, &edited));
    edits_free(&edits);
    slice_free(&slice);
    free(sites.left.items);
    return sites.left.count;
}

TEST(a_launch_keeps_its_shared_bytes_and_stream_and_brackets_its_arguments)
{
    assert_int_equal(relaunch("#define N 1 << 20\n" KERNEL
                              "void f() { k<<<dim3(a, b), 64, 0, s>>>(x, 1, a + b);\n"
                              "k << < g, b >> > (next(), 1, v.size()); k<<<g, b>>>(x, 1, N); }",
                              "k", &by_n),
                     0);
    assert_contains(edited.data, "k<<<(a + b) / 4096 + 1, 256, 0, s>>>(x, 1, a + b);");
    assert_contains(edited.data, "k << < v.size() / 4096 + 1, 256 >> > (next()");
    assert_contains(edited.data, "k<<<(N) / 4096 + 1, 256>>>");
}

TEST(a_grid_in_c_cannot_overflow_or_pass_its_limit)
{
    relaunch(KERNEL "void f() { k<<<g, b>>>(x, h, w); }", "k", &by_both);
    assert_contains(edited.data, "<<<dim3((long long)w * h / 32 + 1, "
                                 "h < 524280 ? h / 8 + 1 : 65535), dim3(32, 8)>>>");
    relaunch(KERNEL "void f() { k<<<g, b>>>(x, h, w); }", "k",
             &(launch_formula){true, {128, 1, 1}, {{"rows", 1, 0, false}}});
    assert_contains(edited.data, "<<<h < 1 ? 1 : h, 128>>>");
}

TEST(variables_that_only_the_old_launch_used_go_with_it)
{
    relaunch(KERNEL
             "void f() {\n  const int side = 16, other = 1;\n  int count = read();\n"
             "  const int threads = side * other;\n  dim3 block(threads), grid(count / threads);\n"
             "  k<<<grid, block>>>(x, other, n);\n}",
             "k", &by_n);
    assert_contains(edited.data, "other = 1;\n  int count = read();\n  k<<<n / 4096 + 1, 256>>>");
}

TEST(an_axis_that_only_the_launch_bounds_is_kept)
{
    launch_formula batched = {true, {128, 1, 1}, {{"n", 4, 0, false}, {.is_kept = true}}};
    relaunch(KERNEL "void f() { k<<<grid, b>>>(x, h, w); }", "k", &batched);
    assert_contains(edited.data, "<<<dim3(w / 4 + 1, dim3(grid).y), 128>>>");
    text words = {0};
    launch_formula_write_grid(&batched, "max(n,1),2*batch", &words);
    assert_string_equal(words.data, "max(n/4,1),2*batch");
    text_free(&words);
}

TEST(a_launch_with_side_effects_or_in_a_macro_is_left)
{
    const char *source = KERNEL "#define GO(n) k<<<1, 1>>>(x, 1, n)\n"
                                "void f() { k<<<1, 1>>>(x, 1, n++); k<<<1, 1>>>(x, 1, read(in));\n"
                                "k<<<g++, 1>>>(x, 1, n); k<<<1, 1>>>(BOTH, n); }";
    assert_int_equal(relaunch(source, "k", &by_n), 5);
    assert_string_equal(edited.data, source);
}

TEST(other_kernels_of_the_name_keep_their_launches)
{
    assert_int_equal(relaunch("namespace a { " KERNEL "void f() { k<<<1, 1>>>(x, 1, p); } }\n"
                              "namespace b { " KERNEL "void f() { k<<<2, 2>>>(x, 1, q); } }\n"
                              "void g() { a::k<<<3, 3>>>(x, 1, r); b::k<<<4, 4>>>(x, 1, s); }",
                              "a::k", &by_n),
                     0);
    assert_contains(edited.data, "k<<<p / 4096 + 1, 256>>>");
    assert_contains(edited.data, "k<<<2, 2>>>");
    assert_contains(edited.data, "a::k<<<r / 4096 + 1, 256>>>(x, 1, r); b::k<<<4, 4>>>");

    relaunch(KERNEL "__global__ void k(float *x) {}\n"
                    "void f() { k<<<1, 1>>>(x); k<<<2, 2>>>(x, 1, n); }",
             "k(float *, int, int)", &by_n);
    assert_contains(edited.data, "k<<<1, 1>>>(x); k<<<n / 4096 + 1, 256>>>");

    assert_int_equal(relaunch("template <int B> " KERNEL
                              "void f() { k<64><<<1, 64>>>(x, 1, n); k<32><<<1, 32>>>(x, 1, n); }",
                              "k<64>", &by_n),
                     1);
    assert_contains(edited.data, "k<64><<<n / 4096 + 1, 256>>>(x, 1, n); k<32><<<1, 32>>>");
}

static ww_status look_up_value(void *value, const char *name, number *found)
{
    (void)name;
    *found = *(int *)value;
    return WW_OK;
}

TEST(the_words_of_a_grid_give_its_blocks_and_never_none)
{
    static job work = {.images = {&image}};
    launch_formula formula = {true, {256, 1, 1}, {{"n - 2", 8, 100, false}}};
    text words = {0};
    launch_formula_write_grid(&formula, "", &words);
    assert_string_equal(words.data, "min(max((n-2)/8,1),100)");
    int cases[][2] = {{0, 1}, {2, 1}, {10, 1}, {11, 2}, {INT32_MAX, 100}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        launch_shape shape;
        uint64_t blocks;
        memcpy(work.layout.launches[0].parameters.bytes, cases[i], sizeof(int));
        assert_ok(launch_formula_evaluate(&formula, &work, &shape));
        assert_ok(expression_count(text_span(&words), DIVIDE_UP,
                                   &(name_scope){look_up_value, cases[i]}, UINT32_MAX, &blocks));
        assert_int_equal(shape.grid[0], cases[i][1]);
        assert_int_equal(blocks, cases[i][1]);
    }
    text_free(&words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_keeps_its_shared_bytes_and_stream_and_brackets_its_arguments),
        cmocka_unit_test(a_grid_in_c_cannot_overflow_or_pass_its_limit),
        cmocka_unit_test(a_launch_with_side_effects_or_in_a_macro_is_left),
        cmocka_unit_test(variables_that_only_the_old_launch_used_go_with_it),
        cmocka_unit_test(an_axis_that_only_the_launch_bounds_is_kept),
        cmocka_unit_test(other_kernels_of_the_name_keep_their_launches),
        cmocka_unit_test(the_words_of_a_grid_give_its_blocks_and_never_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
