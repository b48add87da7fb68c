/* Compiling, the cache, and images, on the device that the first argument names. */
#include "support.h"

static ww_device *device;
static char folder[PATH_MAX];

/* Launches one thread of `kernel(int *out)`, and frees the kernel. */
static int result_of(ww_kernel *kernel)
{
    int value = 0;
    ww_array *array = array_with(device, WW_TYPE_INT32, &value, 1);
    ww_launch_options options = {.size = sizeof options, .grid = {1}, .block = {1}};
    ww_argument argument = ww_argument_array(array);
    assert_ok(ww_kernel_launch(kernel, &options, &argument, 1));
    assert_ok(ww_array_read(array, &value, 1));
    ww_array_free(array);
    ww_kernel_free(kernel);
    return value;
}

TEST(the_cache_sees_a_change_in_a_nested_header)
{
    char path[PATH_MAX];
    char header[PATH_MAX];
    put_file(folder, "outer.h", "#include \"inner.h\"\n", header);
    put_file(folder, "k.cu", "#include \"outer.h\"\n__global__ void k(int *out) { *out = VALUE; }",
             path);
    const char *const versions[] = {"#define VALUE 1", "#define VALUE 2", "#define VALUE 1"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        ww_kernel *kernel;
        put_file(folder, "inner.h", versions[i], header);
        assert_ok(ww_kernel_compile_file(device, path, NULL, NULL, &kernel));
        assert_int_equal(result_of(kernel), 1 + i % 2);
    }
}

TEST(defines_and_template_arguments_choose_the_code)
{
    ww_compile_options options = {.size = sizeof options,
                                  .defines = (const char *[]){"TEN=10", NULL}};
    ww_kernel *kernel;
    assert_ok(
        ww_kernel_compile(device,
                          "namespace n { template <class T, int N> static __global__ void k(T *out)"
                          " { *out = N + TEN; } }",
                          "k<int, TEN * 3>", &options, &kernel));
    assert_int_equal(result_of(kernel), 40);
}

TEST(a_compile_error_shows_the_line_as_it_was_written)
{
    ww_kernel *kernel;
    assert_fails(ww_kernel_compile(device,
                                   "#define ONE 1\n__global__ void k(int *out) {\n"
                                   "    *out = ONE + missing; // here\n}",
                                   NULL, NULL, &kernel),
                 WW_ERROR_COMPILE, "source.cu:3: ");
    assert_contains(ww_last_error(), "3 |     *out = ONE + missing; // here");
}

TEST(each_load_has_its_own_variables)
{
    const char *source =
        "__device__ int calls = 5; __global__ void k(int *out) { *out = ++calls; }";
    assert_int_equal(result_of(compile_kernel(device, source)), 6);
    assert_int_equal(result_of(compile_kernel(device, source)), 6);
}

TEST(an_exported_image_loads_with_its_types)
{
    const char *const names[] = {"k.ptx", "k.cubin"};
    int64_t architecture;
    ww_kernel *kernel;
    assert_ok(ww_device_property(device, WW_PROPERTY_ARCHITECTURE, &architecture));
    if (architecture == 0) {
        assert_fails(ww_kernel_load(device, "", 0, NULL, &kernel), WW_ERROR_UNSUPPORTED,
                     "need a GPU");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        FORMAT(path, "%s/%s", folder, names[i]);
        assert_ok(ww_kernel_export("template <int N> __global__ void k(int *out) { *out = N; }",
                                   "k<7>", NULL, (int)architecture, path));
        assert_ok(ww_kernel_load_file(device, path, "k<7>", &kernel));
        ww_launch_options options = {.size = sizeof options, .threads = 1};
        ww_argument number = ww_argument_int(1);
        assert_fails(ww_kernel_launch(kernel, &options, &number, 1), WW_ERROR_ARGUMENT,
                     "int *arg0");
        assert_int_equal(result_of(kernel), 7);
    }
}

TEST(foreign_ptx_is_checked_by_size)
{
    static const char ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                              ".visible .entry nine(.param .u64 out) { .reg .b64 address;\n"
                              "ld.param.u64 address, [out]; st.global.u32 [address], 9; ret; }\n";
    if (string_equal(ww_device_kind(device), "cpu"))
        skip();
    ww_kernel *kernel;
    assert_fails(ww_kernel_load(device, ptx, strlen(ptx), "ten", &kernel), WW_ERROR_ARGUMENT,
                 "nine");
    assert_fails(ww_kernel_load(device, ptx, 80, NULL, &kernel), WW_ERROR_COMPILE, "PTX");
    assert_fails(ww_kernel_load(device, "\177ELF\2", 5, NULL, &kernel), WW_ERROR_ARGUMENT,
                 "neither");
    assert_ok(ww_kernel_load(device, ptx, strlen(ptx), NULL, &kernel));
    ww_launch_options options = {.size = sizeof options, .threads = 1};
    ww_argument four_bytes = ww_argument_bytes("1234", 4);
    assert_fails(ww_kernel_launch(kernel, &options, &four_bytes, 1), WW_ERROR_ARGUMENT,
                 "instead of 8");
    assert_int_equal(result_of(kernel), 9);
}

int main(int argument_count, char **arguments)
{
    device = open_test_device(argument_count, arguments);
    if (file_make_scratch(folder) != WW_OK)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_sees_a_change_in_a_nested_header),
        cmocka_unit_test(defines_and_template_arguments_choose_the_code),
        cmocka_unit_test(a_compile_error_shows_the_line_as_it_was_written),
        cmocka_unit_test(each_load_has_its_own_variables),
        cmocka_unit_test(an_exported_image_loads_with_its_types),
        cmocka_unit_test(foreign_ptx_is_checked_by_size),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    file_remove_tree(folder);
    ww_device_close(device);
    return failures;
}
