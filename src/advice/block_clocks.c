/* Cycles a block, for any kernel: stamps added to its PTX, and their statistics. */
#include "advice/block_clocks.h"

#include "advice/ptx.h"
#include "measure/statistics.h"
#include "source/edits.h"

#include <math.h>

extern const char embedded_stamp_entry[];
extern const char embedded_stamp_exit[];

enum { MOST_MULTIPROCESSORS = 1024 };

ww_status block_clocks_instrument(const char *module, const kernel_signature *signature,
                                  text *stamped)
{
    ptx_kernel kernel;
    edit_list edits = {.source = string_span(module)};
    ww_status status = ptx_read(module, signature->symbol, &kernel);
    if (status == WW_OK) {
        edits_add(&edits, kernel.parameters_end, 0, "%s.param .u64 ww_stamps\n",
                  signature->parameter_count > 0 ? "," : "");
        edits_add(&edits, kernel.body, 0, "\n%s", embedded_stamp_entry);
        for (size_t i = 0; i < kernel.instructions.count; i++) {
            const token *opcode = &kernel.instructions.items[i].opcode;
            if (token_is_any(opcode, "ret ret.uni exit"))
                edits_add(&edits, opcode->start, opcode->length, "bra $ww_leave");
        }
        edits_add(&edits, kernel.body_end, 0, "%s", embedded_stamp_exit);
        status = edits_apply(&edits, stamped);
    }
    edits_free(&edits);
    ptx_free(&kernel);
    return status;
}

/* Each multiprocessor has its own clock, so only its own stamps can be compared. */
static json_t *describe_balance(const block_stamp *stamps, size_t count)
{
    struct {
        size_t blocks;
        uint64_t inverse_start;
        uint64_t end;
    } loads[MOST_MULTIPROCESSORS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        size_t own = stamps[i].multiprocessor % MOST_MULTIPROCESSORS;
        loads[own].blocks++;
        loads[own].inverse_start = larger(loads[own].inverse_start, stamps[i].inverse_start);
        loads[own].end = larger(loads[own].end, stamps[i].end);
    }
    size_t used = 0;
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    double total_cycles = 0;
    double longest_cycles = 0;
    for (size_t i = 0; i < MOST_MULTIPROCESSORS; i++) {
        if (loads[i].blocks == 0)
            continue;
        double cycles = (double)(loads[i].end - ~loads[i].inverse_start);
        used++;
        fewest = smaller(fewest, loads[i].blocks);
        most = larger(most, loads[i].blocks);
        total_cycles += cycles;
        longest_cycles = fmax(longest_cycles, cycles);
    }
    return json_pack("{s:I, s:I, s:I, s:o}", "used", (json_int_t)used, "fewest_blocks",
                     (json_int_t)fewest, "most_blocks", (json_int_t)most, "balance",
                     result_figure(total_cycles / (double)used / longest_cycles));
}

ww_status block_clocks_describe(const block_stamp *stamps, size_t count, json_t **described)
{
    double *cycles = malloc(count * sizeof *cycles);
    if (!cycles)
        return FAIL_MEMORY();
    double mean = 0;
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        is_whole &= stamps[i].end != 0;
        cycles[i] = (double)(stamps[i].end - ~stamps[i].inverse_start);
        mean += cycles[i] / (double)count;
    }
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        variance += (cycles[i] - mean) * (cycles[i] - mean) / (double)count;
    double median = summarise_in_place(cycles, count).median;
    if (is_whole)
        *described = json_pack("{s:f, s:f, s:f, s:f, s:f, s:o}", "mean_cycles", mean, "sd_cycles",
                               sqrt(variance), "min_cycles", cycles[0], "median_cycles", median,
                               "max_cycles", cycles[count - 1], "multiprocessors",
                               describe_balance(stamps, count));
    free(cycles);
    return is_whole ? WW_OK
                    : FAIL(WW_ERROR_UNSUPPORTED, "some blocks left from inside a function call");
}
