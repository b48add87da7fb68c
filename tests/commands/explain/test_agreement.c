/* The levels of agreement between two outputs. */
#include "commands/explain/agreement.h"
#include "support.h"

enum { COUNT = 5000 };

static float before[COUNT];
static float wanted[COUNT];
static float got[COUNT];

static void start_outputs(void)
{
    for (size_t i = 0; i < COUNT; i++)
        wanted[i] = got[i] = 1 + (float)(i % 7);
}

static fidelity judge(ww_type type, fidelity least)
{
    static kernel_image image;
    static const shared_memory inputs = {.data = (char *)before};
    static job work = {.layout = {.buffer_count = 1}, .images = {&image}, .inputs = &inputs};
    work.layout.buffers[0] = (job_buffer){.type = type, .count = COUNT};
    trial first = {.work = &work, .outputs = {.data = (char *)wanted}};
    first.facts.buffers[0].was_changed = true;
    trial second = first;
    second.outputs.data = (char *)got;
    expected_run expected = {.run = &first, .is_left_out = (bool[]){false}};
    return agreement_judge(&expected, &second, least);
}

TEST(terms_that_cancel_are_rounding_in_floats_and_not_in_integers)
{
    start_outputs();
    assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_CLOSE), FIDELITY_IDENTICAL);
    wanted[9] = 1e-6F;
    got[9] = -1e-6F;
    assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_CLOSE), FIDELITY_ROUNDED);
    assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_IDENTICAL), FIDELITY_NONE);
    assert_int_equal(judge(WW_TYPE_INT32, FIDELITY_ROUNDED), FIDELITY_NONE);
}

TEST(one_wrong_element_is_not_rounding_even_beside_a_sentinel)
{
    const float wrong_values[] = {0, 1.05F, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(wrong_values); i++) {
        start_outputs();
        wanted[0] = got[0] = -1e30F;
        got[COUNT - 2] = wrong_values[i];
        assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_ROUNDED), FIDELITY_NONE);
    }
    wanted[COUNT - 2] = INFINITY;
    got[COUNT - 2] = 1;
    assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_ROUNDED), FIDELITY_NONE);
    assert_int_equal(judge(WW_TYPE_FLOAT32, FIDELITY_CLOSE), FIDELITY_CLOSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_that_cancel_are_rounding_in_floats_and_not_in_integers),
        cmocka_unit_test(one_wrong_element_is_not_rounding_even_beside_a_sentinel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
