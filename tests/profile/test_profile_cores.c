/* The parts of the profiler that only take data and return data. */
#include "base/demangle.h"
#include "base/random.h"
#include "profile/analyse/loop_kernels.h"
#include "profile/nvprof/names.h"
#include "profile/store/cuda_names.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

TEST(a_loop_is_found_after_any_prologue)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        loop_kernels finder = {0};
        size_t length = 1 + random_bits(seed, 0) % LONGEST_LOOP;
        int32_t body[LONGEST_LOOP] = {100};
        for (size_t i = 1; i < length; i++)
            body[i] = 1 + (int32_t)(random_bits(seed, i) % 5);
        for (size_t i = 0; i < seed % 7; i++)
            loop_kernels_add(&finder, 200 + (int32_t)i);
        for (size_t i = 0; i < 10 * length; i++)
            loop_kernels_add(&finder, body[i % length]);
        loop_kernels_add(&finder, 300);
        assert_int_equal(finder.length, length);
        assert_int_equal(finder.covered, 10 * length);
        assert_memory_equal(finder.names, body, length * sizeof *body);
    }
}

TEST(calls_are_named_as_programs_write_them)
{
    static const char *const names[][2] = {{"cudaMemcpy_ptds_v7000", "cudaMemcpy"},
                                           {"cuMemcpyHtoDAsync_v2_ptsz", "cuMemcpyHtoDAsync"},
                                           {"__cudaLaunchKernel_v13000", "cudaLaunchKernel"},
                                           {"cuInit", "cuInit"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(cuda_call_plain_name(names[i][0]).text, names[i][1]);
}

TEST(long_names_keep_what_tells_kernels_apart)
{
    static const char *const names[][2] = {
        {"image::flip<float, 3>", "image::flip<float, 3>"},
        {"at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, "
         "std::array<char*, 1ul> >",
         "vectorized_elementwise_kernel<4, FillFunctor<…>, array<…>>"},
        {"at::native::(anonymous namespace)::kernel<at::native::sin_cuda(at::Iterator&)::"
         "{lambda()#2}::operator()() const::{lambda(float)#1}>",
         "kernel<sin_cuda>"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        text shortened = {0};
        demangle_shorten(names[i][0], &shortened);
        assert_string_equal(text_string(&shortened), names[i][1]);
        text_free(&shortened);
    }
}

TEST(signatures_are_spelled_as_nvidia_spells_them)
{
    static const char *const names[][2] = {
        {"_Z4nonev", "none(void)"},
        {"plain", "plain"},
        {"_Z1fhxaPVi", "f(unsigned char, __int64, char, int volatile *)"},
        {"_Z4manyILb1ELj3ELln4ELc97EL5Color1EEvv",
         "void many<bool=1, unsigned int=3, long=-4, char=97, Color=1>(void)"},
        {"_Z1gI1VIS0_IiLi2EELi4EEEvv", "void g<V<V<int, int=2>, int=4>>(void)"},
    };
    nvprof_report report = {.options = &(nvprof_options){0}, .kernel_names = json_object()};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(nvprof_kernel_name(&report, names[i][0]), names[i][1]);
    json_decref(report.kernel_names);
}

TEST(figures_fit_nvprofs_columns)
{
    static const struct {
        cell_kind kind;
        double value;
        const char *shown;
    } figures[] = {
        {CELL_TIME, 999, "   999ns\n"},    {CELL_TIME, 1000, "1.0000us\n"},
        {CELL_TIME, 999996, "1000.0us\n"}, {CELL_TIME, 14582500, "14.583ms\n"},
        {CELL_TIME, 1e9, "1.00000s\n"},    {CELL_TIME, 1234e9, "1.2e+03s\n"},
        {CELL_BYTES, 1000, "0.9766KB\n"},  {CELL_BYTES, 819200000, "781.25MB\n"},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        char line[32] = "";
        nvprof_report report = {.options = &(nvprof_options){0},
                                .file = fmemopen(line, sizeof line, "w")};
        sheet table = {&report, &(sheet_column){"", "", figures[i].kind, 8}, 1, .has_begun = true};
        sheet_add(&table, &NUMBER_CELL(figures[i].value));
        sheet_end(&table);
        fclose(report.file);
        assert_string_equal(line, figures[i].shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_is_found_after_any_prologue),
        cmocka_unit_test(calls_are_named_as_programs_write_them),
        cmocka_unit_test(long_names_keep_what_tells_kernels_apart),
        cmocka_unit_test(signatures_are_spelled_as_nvidia_spells_them),
        cmocka_unit_test(figures_fit_nvprofs_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
