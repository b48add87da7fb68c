/* Which of CUPTI's records make a sample. */
#include "support.h"

#include "measure/kernel_log.h"

enum { GATE = 5, OURS = 1, THEIRS = 2 };

static const logged_kernel flush = {GATE - 1, OURS, 100, 200};
static const logged_kernel gate = {GATE, OURS, 200, 300};
static const logged_kernel first = {GATE + 1, OURS, 310, 350};
static const logged_kernel second = {GATE + 2, OURS, 400, 410};

static ww_status time_of(const logged_kernel *kernels, size_t count, uint64_t kernel_count,
                         double *elapsed_ns)
{
    kernel_log log = KERNEL_LOG_EMPTY;
    for (const logged_kernel *each = kernels; each < kernels + count; each++)
        kernel_log_add(&log, &(activity){.kind = ACTIVITY_KERNEL,
                                         .correlation = each->correlation,
                                         .context = each->context,
                                         .start_ns = each->start_ns,
                                         .end_ns = each->end_ns});
    ww_status status = kernel_log_time(&log, GATE, kernel_count, elapsed_ns);
    assert_int_equal(log.kernels.count, 0);
    kernel_log_free(&log);
    return status;
}

TEST(what_follows_the_gate_is_spanned_or_summed)
{
    const logged_kernel kernels[] = {second, flush, first, gate};
    double elapsed_ns;
    assert_ok(time_of(kernels, COUNT_OF(kernels), 0, &elapsed_ns));
    assert_int_equal(elapsed_ns, 100);
    assert_ok(time_of(kernels, COUNT_OF(kernels), 2, &elapsed_ns));
    assert_int_equal(elapsed_ns, 50);
    assert_fails(time_of(kernels, COUNT_OF(kernels), 3, &elapsed_ns), WW_ERROR_DEVICE, "only 2");
}

TEST(other_contexts_and_a_borrowed_correlation_change_nothing)
{
    const logged_kernel kernels[] = {
        {GATE, OURS, 310, 350}, gate, {GATE + 3, THEIRS, 320, 900}, {GATE + 4, THEIRS, 0, 0}};
    double elapsed_ns;
    assert_ok(time_of(kernels, COUNT_OF(kernels), 0, &elapsed_ns));
    assert_int_equal(elapsed_ns, 40);
}

TEST(a_missing_gate_or_time_gives_no_sample)
{
    const logged_kernel gateless[] = {flush, first};
    const logged_kernel untimed[] = {gate, first, {GATE + 2, OURS, 0, 0}};
    double elapsed_ns;
    assert_fails(time_of(gateless, 2, 0, &elapsed_ns), WW_ERROR_DEVICE, "no kernel");
    assert_fails(time_of(untimed, 3, 0, &elapsed_ns), WW_ERROR_DEVICE, "no time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_follows_the_gate_is_spanned_or_summed),
        cmocka_unit_test(other_contexts_and_a_borrowed_correlation_change_nothing),
        cmocka_unit_test(a_missing_gate_or_time_gives_no_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
