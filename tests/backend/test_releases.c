/* Our own device code compiles for the oldest and newest GPUs of each release of NVRTC that is
 * installed. No GPU is needed. CUDA_HOME adds a toolkit of another major release. */
#include "support.h"

#include "advice/block_clocks.h"
#include "base/process.h"
#include "measure/probe.h"
#include "nvidia/nvidia.h"

enum { OLDEST_ARCHITECTURE = 50, ARCHITECTURE_LIMIT = 200, LENGTH = 100 };

/* The CPU's memory, the GPU's compiler, and kernels that are never run. */
static backend compiling_backend;
static ww_device *device;
static library_report compiler;
static size_t cubins_loaded;

static ww_status load_nothing(void *own, byte_span binary, const kernel_signature *signature,
                              void **function, kernel_resources *resources)
{
    (void)own;
    (void)function;
    assert_non_null(memmem(binary.data, binary.size, ".nv.info", strlen(".nv.info")));
    assert_true(signature->symbol[0]);
    *resources = (kernel_resources){-1, -1, -1, -1};
    cubins_loaded++;
    return WW_OK;
}

static void unload_nothing(void *own, void *function)
{
    (void)own;
    (void)function;
}

static ww_status launch_nothing(void *own, void *function, const launch_request *request)
{
    (void)own;
    (void)function;
    (void)request;
    return WW_OK;
}

static void open_absent_gpu(int driver_version, int architecture)
{
    assert_ok(ww_device_open("cpu", &device));
    compiling_backend = *device->backend;
    compiling_backend.load = load_nothing;
    compiling_backend.unload = unload_nothing;
    compiling_backend.launch = launch_nothing;
    device->backend = &compiling_backend;
    FORMAT(device->info.kind, "cuda");
    device->info.is_host = false;
    device->info.multiprocessor_threads = 1024;
    device->info.driver_version = driver_version;
    device->info.architecture = architecture;
}

/* The file is compiled whole, so any one kernel stands for all but the templates. */
TEST(the_probes_compile)
{
    static const char *const names[] = {"gate", "arithmetic<double, 8>"};
    cubins_loaded = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ww_kernel *kernel;
        assert_ok(probe_load(device, names[i], &kernel));
        ww_kernel_free(kernel);
    }
    assert_int_equal(cubins_loaded, COUNT_OF(names));
}

TEST(maps_reductions_and_fills_compile)
{
    static const struct {
        ww_type type;
        ww_reduction reduction;
    } cases[] = {{WW_TYPE_INT8, WW_REDUCE_SUM},
                 {WW_TYPE_FLOAT16, WW_REDUCE_MIN},
                 {WW_TYPE_BFLOAT16, WW_REDUCE_SUM},
                 {WW_TYPE_FLOAT64, WW_REDUCE_ARGMAX}};
    cubins_loaded = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ww_array *array;
        ww_number reduced;
        assert_ok(ww_array_create(device, cases[i].type, LENGTH, &array));
        ww_operand vector = ww_vector("a", array);
        assert_ok(ww_reduce(device, cases[i].reduction, "a", &vector, 1, NULL, &reduced));
        assert_ok(cases[i].type == WW_TYPE_FLOAT16
                      ? ww_array_normal(array, 0, 1, 0)
                      : ww_map(device, "a = a * 2 + i", &vector, 1, NULL, NULL));
        ww_array_free(array);
    }
    assert_int_equal(cubins_loaded, 2 * COUNT_OF(cases));
}

/* In a toolkit or a wheel of CUDA 13, and in the wheels of CUDA 12. */
static bool find_assembler(char path[PATH_MAX])
{
    static const char *const places[] = {"../bin/ptxas", "../../cuda_nvcc/bin/ptxas"};
    char folder[PATH_MAX];
    file_folder(compiler.path, folder);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (file_exists(folder, places[i]))
            return string_format(path, PATH_MAX, "%s/%s", folder, places[i]);
    return false;
}

TEST(stamped_ptx_assembles)
{
    char assembler[PATH_MAX];
    if (!find_assembler(assembler))
        skip();
    compile_request request = {
        .source = {.path = "k.cu",
                   .contents = string_span("__global__ void k(float *x, int n) {"
                                           "if (threadIdx.x >= n) return; x[threadIdx.x]++; }")}};
    kernel_image *image;
    text stamped = {0};
    assert_ok(image_compile(&device->info, &request, &image));
    assert_ok(block_clocks_instrument(text_string(&image->ptx), &image->signature, &stamped));
    assert_contains(text_string(&stamped), "bra $ww_leave");

    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){assembler, "-o", "/dev/null", NULL});
    string_list_add(&arguments, "-arch=sm_%d", device->info.architecture);
    string_list_add(&arguments, "--input-as-string=%s", text_string(&stamped));
    process_result result;
    assert_ok(process_run(&arguments, string_span(""), &result));
    EXPECT(result.succeeded, "%s", text_string(&result.errors));
    process_result_free(&result);
    string_list_free(&arguments);
    text_free(&stamped);
    image_free(image);
}

static bool can_compile(int major, int architecture)
{
    nvrtc_report(major * 1000, architecture, &compiler);
    return strtol(compiler.version, NULL, 10) == major;
}

static int test_architecture(int major, int architecture)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_probes_compile),
        cmocka_unit_test(maps_reductions_and_fills_compile),
        cmocka_unit_test(stamped_ptx_assembles),
    };
    print_message("NVRTC %s, sm_%d\n", compiler.version, architecture);
    open_absent_gpu(major * 1000, architecture);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ww_device_close(device);
    return failures;
}

int main(void)
{
    enum { SKIPPED = 77 };
    int failures = 0;
    bool has_run = false;
    for (int major = OLDEST_CUDA_MAJOR; major <= NEWEST_CUDA_MAJOR; major++) {
        if (!can_compile(major, 0))
            continue;
        int architecture = OLDEST_ARCHITECTURE;
        while (!can_compile(major, architecture))
            architecture++;
        failures += test_architecture(major, architecture);
        for (architecture = ARCHITECTURE_LIMIT; !can_compile(major, architecture);)
            architecture--;
        failures += test_architecture(major, architecture);
        has_run = true;
    }
    return has_run ? failures : SKIPPED;
}
