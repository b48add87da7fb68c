/* The edits that fixes make, and the statistics of block clocks. */
#include "advice/block_clocks.h"
#include "advice/fixes.h"
#include "base/process.h"
#include "base/random.h"
#include "job/bind/binding.h"
#include "options/parser.h"
#include "runtime/kernel.h"
#include "source/diff.h"
#include "support.h"

static fix_catalogue catalogue;
static launch_counts no_counts;
static text edited;

/* Applies a combination to a kernel. The result has to compile. */
static void apply(const char *source, const char *const *words, combination chosen)
{
    device_info device;
    command_request typed = {0};
    kernel_image *image;
    binding *bound;
    compile_request request = {.source = {.path = "k.cu", .contents = string_span(source)}};
    assert_ok(device_find("cpu", &device, NULL));
    assert_ok(request_parse(&typed, words, FOR_EXPLAIN));
    assert_ok(image_compile(&device, &request, &image));
    assert_ok(binding_create(&(launch_spec){.signature = &image->signature, .options = &typed}, 1,
                             "k.cu", &bound));
    job work = {.layout = bound->layout, .images = {image}};
    catalogue = (fix_catalogue){.source = request.source,
                                .set_source = request.source.contents,
                                .options = &typed,
                                .work = &work,
                                .device = &device,
                                .counts = &no_counts};
    fixes_find(&catalogue);

    fix_changes changes;
    text_clear(&edited);
    assert_ok(fixes_apply(&catalogue, chosen, &changes));
    text_add(&edited, changes.file.source.data);
    image_free(image);
    request.source.contents = text_span(&edited);
    assert_ok(image_compile(&device, &request, &image));
    image_free(image);
    fix_changes_free(&changes);
    fixes_free(&catalogue);
    binding_free(bound);
    request_free(&typed);
}

static const char *const no_words[] = {NULL};

TEST(restrict_goes_on_every_form_of_pointer)
{
    apply("typedef float *row; __global__ void k(const float *a, row b, float c[], int "
          "*__restrict__ d, int n) {}",
          no_words, (combination){{[FIX_RESTRICT] = 1}});
    assert_contains(edited.data, "(const float *__restrict__ a, row __restrict__ b, float "
                                 "*__restrict__ c, int *__restrict__ d, int n)");
}

TEST(restrict_is_not_offered_for_arrays_that_overlap)
{
    apply("__global__ void k(float *a, float *b) {}", (const char *[]){"b=same:a", NULL},
          (combination){{0}});
    assert_int_equal(catalogue.form_counts[FIX_RESTRICT], 0);
}

TEST(only_the_kernels_own_doubles_become_floats)
{
    apply("#define HALF 0.5\n#define OTHER 2.5\n__global__ void k(float *x) {\n"
          "double kept = 0.1;\n*x = pow(*x, 2.) * HALF + 1e-3 + 1.0f + 0x1e + M_PI + kept * OTHER; "
          "}\n"
          "double host() { return OTHER * 3.5; }",
          no_words, (combination){{[FIX_LITERALS] = 1, [FIX_FUNCTIONS] = 1}});
    assert_contains(edited.data, "HALF 0.5f\n#define OTHER 2.5\n");
    assert_contains(edited.data, "kept = 0.1;");
    assert_contains(edited.data, "powf(*x, 2.f) * HALF + 1e-3f + 1.0f + 0x1e + (float)M_PI");
    assert_contains(edited.data, "3.5;");
}

TEST(innermost_loops_are_unrolled_and_bounds_replaced)
{
    apply(
        "__global__ void __launch_bounds__(512, 4) k(int *x) {\r\n  for (int i = 0; i < 2; i++)\r\n"
        "    for (int j = 0; j < 2; j++) x[j]++;\r\n  #pragma unroll 2\r\n  for (;*x;) --*x; }",
        no_words, (combination){{[FIX_UNROLL] = 2, [FIX_BOUNDS] = 1}});
    assert_contains(edited.data, "__launch_bounds__(256, 1) k(int *x) {\r\n  for (int i");
    assert_contains(edited.data, "\r\n#pragma unroll 4\r\n    for (int j");
    assert_contains(edited.data, "#pragma unroll 2\r\n  for (;");
}

TEST(a_block_size_that_is_assumed_or_sizes_shared_memory_is_not_outgrown)
{
    const char *const words[] = {"--block", "64", NULL};
    apply("__global__ void k(int *x) { x[blockIdx.x * 64 + threadIdx.x] = 1; }", words,
          (combination){{0}});
    assert_int_equal(catalogue.form_counts[FIX_SHAPE], 0);
    apply("__global__ void k(int *x) { __shared__ int s[64]; s[threadIdx.x] = blockDim.x; }", words,
          (combination){{0}});
    assert_int_equal(catalogue.form_counts[FIX_SHAPE], 1);
    assert_int_equal(catalogue.shapes[0].block[0], 32);
    assert_int_equal(catalogue.shapes[0].grid[0], (1 << 20) / 32);
}

static void make_random_edits(uint64_t seed, text *source, edit_list *edits)
{
    static const char *const pieces[] = {"a",   "b c",  "\n",           "\n",
                                         "x\n", "\r\n", "\xef\xbb\xbf", "\xb5\n"};
    for (uint64_t i = 0; i < 5 + seed % 70; i++)
        text_add(source, pieces[random_bits(seed, i) % COUNT_OF(pieces)]);
    *edits = (edit_list){.source = text_span(source)};
    for (size_t offset = seed % 5; offset <= source->size;
         offset += 2 + random_bits(~seed, offset) % 40)
        edits_add(edits, source->data + offset, offset < source->size && offset % 2, "%s",
                  offset % 3 ? "new" : "line\n");
}

TEST(patch_turns_the_source_into_the_edited_text)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    string_list command = {0};
    if (!process_find_program("patch", path))
        skip();
    assert_ok(file_make_scratch(folder));
    string_list_add(&command, "%s", path);
    string_list_extend(&command,
                       (const char *[]){"--binary", "--fuzz=0", "-p0", "-d", folder, NULL});
    for (uint64_t seed = 0; seed < 150; seed++) {
        text source = {0};
        text diff = {0};
        edit_list edits;
        process_result result;
        make_random_edits(seed, &source, &edits);
        put_file(folder, "my file.cu", source.data, path);
        text_clear(&edited);
        assert_ok(edits_apply(&edits, &edited));
        assert_ok(diff_write(text_span(&source), text_span(&edited), "my file.cu", &diff));
        assert_ok(process_run(&command, text_span(&diff), &result));
        EXPECT(result.succeeded && !strstr(text_string(&result.output), "offset"), "%s", diff.data);
        text_clear(&source);
        assert_ok(file_read(path, 1 << 20, &source));
        assert_string_equal(source.data, edited.data);
        process_result_free(&result);
        edits_free(&edits);
        text_free(&diff);
        text_free(&source);
    }
    string_list_free(&command);
    file_remove_tree(folder);
}

TEST(a_line_of_the_edited_text_is_traced_to_the_original)
{
    byte_span before = string_span("a\nb\nc\nd\n");
    byte_span after = string_span("new\na\nx\ny\nz\nc\nd\nend");
    const int lines[] = {0, 1, 1, 2, 2, 2, 3, 4, 4};
    for (int line = 0; line < (int)COUNT_OF(lines); line++)
        assert_int_equal(diff_line_before(before, after, line), lines[line]);
}

TEST(block_clocks_keep_each_multiprocessors_clock_apart)
{
    const block_stamp stamps[] = {{~100ULL, 200, 0}, {~200ULL, 500, 0}, {~9000ULL, 9200, 7}};
    json_t *described;
    assert_ok(block_clocks_describe(stamps, COUNT_OF(stamps), &described));
    assert_near(result_figure_at(described, "mean_cycles"), 200, 1e-9);
    assert_near(result_figure_at(described, "sd_cycles"), sqrt(20000.0 / 3), 1e-9);
    assert_near(result_figure_at(described, "multiprocessors.most_blocks"), 2, 0);
    assert_near(result_figure_at(described, "multiprocessors.balance"), 0.75, 1e-9);
    json_decref(described);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restrict_goes_on_every_form_of_pointer),
        cmocka_unit_test(restrict_is_not_offered_for_arrays_that_overlap),
        cmocka_unit_test(only_the_kernels_own_doubles_become_floats),
        cmocka_unit_test(innermost_loops_are_unrolled_and_bounds_replaced),
        cmocka_unit_test(a_block_size_that_is_assumed_or_sizes_shared_memory_is_not_outgrown),
        cmocka_unit_test(patch_turns_the_source_into_the_edited_text),
        cmocka_unit_test(a_line_of_the_edited_text_is_traced_to_the_original),
        cmocka_unit_test(block_clocks_keep_each_multiprocessors_clock_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
