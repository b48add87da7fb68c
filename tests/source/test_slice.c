/* What the front end keeps of a file, and what it reads from the tokens. */
#include "base/random.h"
#include "source/signature/from_tokens.h"
#include "source/signature/signature.h"
#include "source/slice/write.h"
#include "support.h"

static text code;
static kernel_signature signature;

static ww_status slice_with(source_input input)
{
    source_slice slice;
    ww_status status = slice_create(&input, 90, &slice);
    text_clear(&code);
    if (status == WW_OK) {
        slice_write(&slice, &code);
        status = signature_read_tokens(&slice, &signature);
    }
    slice_free(&slice);
    return status;
}

static ww_status slice(const char *source, const char *name)
{
    return slice_with(
        (source_input){.path = "test.cu", .contents = string_span(source), .name = name});
}

TEST(only_what_the_kernel_reaches_stays)
{
    assert_ok(slice("#include <vector>\n"
                    "std::vector<float> out;\n"
                    "enum { WIDTH = 4 }; typedef float real, (*unused_pointer)(int);\n"
                    "__device__ real inner(real x) { return x * WIDTH; }\n"
                    "__device__ real outer(real x) { return inner(x); }\n"
                    "__device__ int stranger() { return 1; }\n"
                    "__global__ void chosen(real *out) { *out = outer(1); }\n"
                    "__global__ void other() {}\n"
                    "int main() { chosen<<<1, 1>>>(0); }\n",
                    "chosen"));
    assert_contains(code.data, "real inner");
    assert_contains(code.data, "WIDTH = 4");
    assert_lacks(code.data, "vector");
    assert_lacks(code.data, "stranger");
    assert_lacks(code.data, "other");
    assert_lacks(code.data, "main");
    assert_int_equal(signature.line, 7);
}

TEST(broken_host_code_is_no_error)
{
    const char *const neighbours[] = {"int main() { if (x { printf(\"unclosed\n); }\n",
                                      "UNKNOWN_MACRO(a, b)\n",
                                      "} } )\n",
                                      "void unclosed() {\n",
                                      "void f(int a,\n",
                                      "this is not C++ at all;\n"};
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        char source[256];
        FORMAT(source, "%s__global__ void kernel(int *out) { *out = 1; }\n", neighbours[i]);
        assert_ok(slice(source, NULL));
        assert_contains(code.data, "\n__global__ void kernel(int *out) { *out = 1; }\n#line");
        assert_lacks(code.data, "void f");
    }
}

TEST(host_members_leave_a_struct)
{
    assert_ok(slice("struct P { public: float x; P() = default; std::string name() const;\n"
                    "  __device__ P(float v) : x{v} {} __device__ float twice() const; };\n"
                    "__device__ float P::twice() const { return 2 * x; }\n"
                    "struct Q { int y; }; __device__ Q operator+(Q a, Q b) { return a; }\n"
                    "__device__ P operator-(P a) { return P(-a.x); }\n"
                    "__global__ void kernel(float *out) { *out = (-P(1)).twice(); }\n",
                    NULL));
    assert_lacks(code.data, "string");
    assert_lacks(code.data, "operator+");
    assert_contains(code.data, "P() = default;");
    assert_contains(code.data, "P::twice()");
    assert_contains(code.data, "operator-");
}

TEST(an_unclosed_struct_does_not_swallow_the_kernel)
{
    assert_ok(slice("struct S { int a;\n__global__ void k(S s) {}\n", NULL));
    assert_contains(code.data, "void k");
}

TEST(macros_in_pragmas_and_limits_in_conditions_keep_their_meaning)
{
    assert_ok(slice("#include <limits.h>\n#define BASE 2\n#define FACTOR (BASE * 2)\n"
                    "#define UNUSED 1\n#if INT_MAX > 40000\n"
                    "__global__ void wide(int *out) {\n#pragma unroll FACTOR\n"
                    "for (int i = 0; i < 8; i++) out[i] = i; }\n"
                    "#else\n__global__ void narrow() {}\n#endif\n",
                    NULL));
    assert_string_equal(signature.name, "wide");
    assert_contains(code.data, "#define BASE 2");
    assert_lacks(code.data, "UNUSED");
}

TEST(parameter_names_come_from_the_definition)
{
    assert_ok(slice(
        "template <class A, class B> struct pair; struct Body;\n"
        "__global__ void kernel(int, float *);\n"
        "__global__ void __launch_bounds__(64) kernel(unsigned int, const float *__restrict__ in,"
        " pair<int, float> both, float (*rows)[4], int grid[], std::size_t count = 3, Body *) {}",
        NULL));
    const char *const names[] = {"", "in", "both", "rows", "grid", "count", ""};
    assert_int_equal(signature.parameter_count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(signature.parameters[i].name, names[i]);
}

TEST(reads_are_told_from_writes)
{
    assert_ok(slice("__global__ void kernel(int *a, int *b, int *c, int *d, int *unused) {"
                    " c[a[0]] = 1; b[0] += 2; atomicAdd(&d[0], 1); }",
                    NULL));
    assert_true(signature.parameters[0].is_read);
    assert_true(signature.parameters[1].is_read);
    assert_false(signature.parameters[2].is_read || signature.parameters[2].is_passed_on);
    assert_true(signature.parameters[3].is_passed_on);
    assert_false(signature.parameters[4].is_read || signature.parameters[4].is_passed_on);
}

TEST(choosing_a_kernel_explains_itself)
{
    const char *source =
        "namespace a { __global__ void flip() {} } namespace b { __global__ void flip() {} }"
        "template <class T, int N> __global__ void total(T *) {}";
    assert_fails(slice(source, NULL), WW_ERROR_ARGUMENT, "3 kernels: a::flip, b::flip, total");
    assert_fails(slice(source, "flip"), WW_ERROR_ARGUMENT, "give its namespace");
    assert_fails(slice(source, "totl"), WW_ERROR_ARGUMENT, "did you mean `total`");
    assert_fails(slice(source, "total"), WW_ERROR_ARGUMENT, "<class T, int N>");
    assert_fails(slice("int main() {}", NULL), WW_ERROR_ARGUMENT, "no kernel");
    assert_ok(slice(source, "b::flip"));
    assert_lacks(strstr(code.data, "flip") + 1, "flip");
}

TEST(any_soup_of_tokens_gives_a_slice_or_a_message)
{
    static const char *const pieces[] = {
        "__global__ ", "void ",       "k",
        "(",           ")",           "{",
        "}",           "<",           ">",
        "[",           "]",           ";",
        ",",           "=",           "::",
        ":",           "*",           "\"",
        "'",           "/*",          "//",
        "\n",          "#define ",    "#pragma ",
        "template ",   "struct ",     "enum ",
        "namespace ",  "operator",    "extern ",
        "\"C\" ",      "using ",      "typedef ",
        "const ",      "__device__ ", "__shared__ ",
        "public",      "R\"(",        ".",
        "~",           "1 ",          "__global__ void k(int *p) {"};
    size_t sliced_count = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        text soup = {0};
        for (uint64_t i = 0; i <= round % 40; i++)
            text_add(&soup, pieces[random_bits(round, i) % COUNT_OF(pieces)]);
        ww_status status = slice_with(
            (source_input){.path = "soup.cu", .contents = text_span(&soup), .is_as_is = true});
        EXPECT(status == WW_OK || status == WW_ERROR_ARGUMENT, "%s", soup.data);
        sliced_count += status == WW_OK;
        text_free(&soup);
    }
    assert_true(sliced_count > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_the_kernel_reaches_stays),
        cmocka_unit_test(broken_host_code_is_no_error),
        cmocka_unit_test(host_members_leave_a_struct),
        cmocka_unit_test(an_unclosed_struct_does_not_swallow_the_kernel),
        cmocka_unit_test(macros_in_pragmas_and_limits_in_conditions_keep_their_meaning),
        cmocka_unit_test(parameter_names_come_from_the_definition),
        cmocka_unit_test(reads_are_told_from_writes),
        cmocka_unit_test(choosing_a_kernel_explains_itself),
        cmocka_unit_test(any_soup_of_tokens_gives_a_slice_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
