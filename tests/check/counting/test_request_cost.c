/* The cost of one request. */
#include "base/random.h"
#include "check/counting/request_cost.h"
#include "support.h"

static warp_request request_of(unsigned lane_bytes, unsigned divisor, unsigned modulus)
{
    warp_request request = {.lanes = UINT32_MAX, .lane_bytes = lane_bytes};
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        request.offsets_bytes[lane] = lane / divisor % modulus * lane_bytes;
    return request;
}

/* Lane l reads element l / divisor % modulus. The wavefronts are Nsight Compute's, on an H200. */
static void wide_shared_reads_go_together_only_in_pairs(void **state)
{
    (void)state;
    static const unsigned cases[][4] = {{1, 1, 1, 2}, {2, 32, 1, 2},  {4, 32, 1, 2}, {1, 2, 1, 2},
                                        {1, 4, 2, 4}, {16, 32, 1, 2}, {1, 8, 2, 4},  {1, 16, 2, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        warp_request pairs = request_of(8, cases[i][0], cases[i][1]);
        warp_request quartets = request_of(16, cases[i][0], cases[i][1]);
        assert_int_equal(request_cost_in_shared(&pairs, CPU_READ).wavefronts, cases[i][2]);
        assert_int_equal(request_cost_in_shared(&quartets, CPU_READ).wavefronts, cases[i][3]);
    }
}

static void atomics_on_one_word_share_no_pass(void **state)
{
    (void)state;
    warp_request request = request_of(4, 8, 32);
    assert_int_equal(request_cost_in_shared(&request, CPU_WRITE).wavefronts, 1);
    assert_int_equal(request_cost_in_shared(&request, CPU_ATOMIC).wavefronts, 8);
}

static void sectors_are_those_that_hold_an_active_lanes_bytes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        warp_request request = {.lanes = (uint32_t)random_bits(seed, WARP_THREADS) | 1,
                                .lane_bytes = 1U << seed % 5};
        uint64_t sectors = 0;
        for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
            uint32_t offset_bytes = random_bits(seed, lane) % 128 * request.lane_bytes;
            request.offsets_bytes[lane] = offset_bytes;
            sectors |= (uint64_t)(request.lanes >> lane & 1) << offset_bytes / SECTOR_BYTES;
        }
        access_figures cost = request_cost_in_global(&request);
        assert_int_equal(cost.sectors, __builtin_popcountll(sectors));
        assert_true(cost.needed_sectors <= cost.sectors);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_shared_reads_go_together_only_in_pairs),
        cmocka_unit_test(atomics_on_one_word_share_no_pass),
        cmocka_unit_test(sectors_are_those_that_hold_an_active_lanes_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
