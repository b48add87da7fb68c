/* The screen of `run`. */
#include "base/list.h"
#include "report/text/parts.h"
#include "report/text/sweep.h"

#include <math.h>

enum { BAR_COLUMN = SCREEN_INDENT + 10, BAR_WIDTH = 40, MOST_SHOWN_VALUES = 1024 };

static void write_written(screen *view, const json_t *result)
{
    text shares = {0};
    FOR_EACH_AT (array, result, "written") {
        double share = result_figure_at(array, "changed") / result_figure_at(array, "count");
        text_printf(&shares, "%s%s of %s", i ? ", " : "", units_share(share).text,
                    result_string_at(array, "name"));
    }
    screen_labelled_paragraph(view, "written", STYLE_PLAIN,
                              shares.size ? shares.data : "no array changed");
    text_free(&shares);
}

static void write_time_basis(screen *view, const json_t *result)
{
    if (!result_at(result, "iterations") || !(result_figure_at(result, "time.samples") > 0))
        return;
    double launches = (double)(1 + json_array_size(result_at(result, "then"))) *
                      result_figure_at(result, "iterations");
    SCREEN_LINE(view, "", STYLE_DIM,
                string_equal(result_string_at(result, "time.clock"), "cupti")
                    ? "the sum of %.0f kernels' times, without the gaps between them\n"
                    : "%.0f launches, from the start of the first to the end of the last\n",
                launches);
}

static void write_rate(screen *view, const char *label, double rate, double ceiling,
                       const char *unit)
{
    SCREEN_LINE(view, label, STYLE_PLAIN, "%s", units_rate(rate, unit).text);
    if (!isnan(ceiling))
        screen_print(view, STYLE_PLAIN, ", %s of the measured ceiling of %s",
                     units_share(rate / ceiling).text, units_rate(ceiling, unit).text);
}

static void write_rates(screen *view, const json_t *rates)
{
    if (result_figure_at(rates, "bytes_per_s") > 0) {
        write_rate(view, "memory", result_figure_at(rates, "bytes_per_s"),
                   result_figure_at(rates, "ceiling_bytes_per_s"), "B/s");
        screen_print(view, STYLE_DIM, "  (%s%s)\n", SHOWN(bytes, rates, "bytes"),
                     json_is_true(result_at(rates, "bytes_estimated")) ? ", estimated" : "");
    }
    if (result_figure_at(rates, "flops_per_s") > 0) {
        write_rate(view, "arithmetic", result_figure_at(rates, "flops_per_s"),
                   result_figure_at(rates, "ceiling_flops_per_s"), "FLOP/s");
        screen_print(view, STYLE_DIM, "  (%s)\n", result_string_at(rates, "ceiling_flops_type"));
    }
}

static void write_resources(screen *view, const json_t *result)
{
    const json_t *resources = result_at(result, "resources");
    if (!result_at(resources, "registers"))
        return;
    double shared_bytes = result_figure_at(resources, "static_shared_bytes") +
                          result_figure_at(result, "launch.shared_bytes");
    SCREEN_LINE(view, "resources", STYLE_PLAIN, "%.0f registers, %s of shared memory, ",
                result_figure_at(resources, "registers"), units_bytes(shared_bytes).text);
    if (result_figure_at(resources, "local_bytes") > 0)
        screen_print(view, STYLE_PLAIN, "%s of local memory, ",
                     SHOWN(bytes, resources, "local_bytes"));
    screen_print(view, STYLE_PLAIN, "occupancy up to %s%s\n", SHOWN(share, resources, "occupancy"),
                 json_array_size(result_at(result, "then")) > 0 ? ", in the first launch" : "");
}

static void write_block_clocks(screen *view, const json_t *clocks)
{
    if (!clocks)
        return;
    SCREEN_LINE(view, "a block", STYLE_PLAIN,
                "%.0f cycles on average, give or take %.0f; from %.0f to %.0f\n",
                result_figure_at(clocks, "mean_cycles"), result_figure_at(clocks, "sd_cycles"),
                result_figure_at(clocks, "min_cycles"), result_figure_at(clocks, "max_cycles"));
    const json_t *loads = result_at(clocks, "multiprocessors");
    SCREEN_LINE(view, "balance", STYLE_PLAIN,
                "%.0f multiprocessors ran %.0f to %.0f blocks each, and were busy %s of the time\n",
                result_figure_at(loads, "used"), result_figure_at(loads, "fewest_blocks"),
                result_figure_at(loads, "most_blocks"), SHOWN(share, loads, "balance"));
}

static void write_speedup(screen *view, double speedup)
{
    screen_print(view, STYLE_BOLD, "%s %s", units_ratio(fmax(speedup, 1 / speedup)).text,
                 speedup >= 1 ? "faster" : "slower");
}

static void write_reference(screen *view, const json_t *reference)
{
    if (!reference)
        return;
    SCREEN_LINE(view, "reference", STYLE_PLAIN, "%s on one CPU thread; the kernel is ",
                SHOWN(time, reference, "time.median_ns"));
    write_speedup(view, result_figure_at(reference, "speedup"));
    if (result_at(reference, "speedup_with_copies")) {
        screen_print(view, STYLE_PLAIN, ", and with its copies ");
        write_speedup(view, result_figure_at(reference, "speedup_with_copies"));
    }
    screen_print(view, STYLE_PLAIN, "\n");
}

static void write_bar(screen *view, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = larger((size_t)lround(share * BAR_WIDTH * 8), 1);
    for (size_t i = 0; i < length / 8; i++)
        screen_print(view, STYLE_PLAIN, "█");
    screen_print(view, STYLE_PLAIN, "%s", eighths[length % 8]);
}

static void write_phases(screen *view, const json_t *result)
{
    static const char *const keys[] = {"startup", "compile", "allocate",
                                       "upload",  "kernel",  "download"};
    const json_t *phases = result_at(result, "phases_ns");
    double total_ns = 0;
    double longest_ns = 1;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        total_ns += result_figure_at(phases, keys[i]);
        longest_ns = fmax(longest_ns, result_figure_at(phases, keys[i]));
    }
    if (isnan(total_ns))
        return;
    screen_print(view, STYLE_PLAIN, "\n  A whole call takes %s:\n", units_time(total_ns).text);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double time_ns = result_figure_at(phases, keys[i]);
        SCREEN_LINE(view, i == 0 ? "start-up" : keys[i], STYLE_PLAIN, "%s",
                    units_time(time_ns).text);
        screen_tab(view, BAR_COLUMN);
        write_bar(view, time_ns / longest_ns);
        if (string_equal(keys[i], "compile") && json_is_true(result_at(result, "compile_cached")))
            screen_print(view, STYLE_DIM, " cached");
        screen_print(view, STYLE_PLAIN, "\n");
    }
}

/* The rows come in pairs: warm, then cold. */
static void write_clocks(screen *view, const json_t *result)
{
    if (!result_at(result, "clocks"))
        return;
    screen_print(view, STYLE_PLAIN, "\n  By each clock:\n");
    SCREEN_LINE(view, "", STYLE_DIM, "warm        cold\n");
    FOR_EACH_AT (row, result, "clocks") {
        double median_ns = result_figure_at(row, "median_ns");
        if (i % 2 == 0)
            screen_label(view, screen_clock_name(result_string_at(row, "clock")));
        else
            screen_tab(view, SCREEN_INDENT + 12);
        screen_print(view, STYLE_PLAIN, "%s%s",
                     isnan(median_ns) ? "-" : units_fine_time(median_ns).text, i % 2 ? "\n" : "");
    }
    screen_labelled_paragraph(
        view, "", STYLE_DIM,
        string_equal(result_string_at(result, "device.kind"), "cpu")
            ? "Events and CUPTI need a GPU. A warm cache still holds the last launch's data."
            : "The host clock adds the launch and the wait. Events have their measured "
              "overhead taken off, and CUPTI reads the kernel's own start and end. A warm "
              "cache still holds the last launch's data.");
}

static void write_printed(screen *view, const json_t *array)
{
    const json_t *values = result_at(array, "values");
    size_t shown = smaller(json_array_size(values), MOST_SHOWN_VALUES);
    screen_print(view, STYLE_PLAIN, "\n%s = [", result_string_at(array, "name"));
    for (size_t i = 0; i < shown; i++) {
        if (i > 0)
            screen_print(view, STYLE_PLAIN, "%s",
                         view->column > SCREEN_WIDTH - 24 ? ",\n    " : ", ");
        screen_datum(view, result_string_at(array, "type"), json_array_get(values, i));
    }
    double rest = result_figure_at(array, "count") - (double)shown;
    screen_print(view, STYLE_PLAIN, "%s]", rest > 0 ? ", ..." : "");
    if (rest > 0)
        screen_print(view, STYLE_DIM, "  (%.0f more; --save writes them all)", rest);
    screen_print(view, STYLE_PLAIN, "\n");
}

static void write_run(screen *view, const json_t *result)
{
    if (result_at(result, "sweep")) {
        screen_run_sweep(view, result);
        return;
    }
    const char *output = result_string_at(result, "kernel_output");
    if (*output)
        screen_print(view, STYLE_PLAIN, "%s%s", output, string_ends(output, "\n") ? "\n" : "\n\n");
    screen_heading(view, result);
    screen_job(view, result);
    write_written(view, result);
    screen_check(view, result);
    screen_print(view, STYLE_PLAIN, "\n");
    screen_time(view, result_at(result, "time"));
    write_time_basis(view, result);
    write_rates(view, result_at(result, "rates"));
    write_resources(view, result);
    write_block_clocks(view, result_at(result, "block_clocks"));
    write_reference(view, result_at(result, "reference"));
    write_phases(view, result);
    write_clocks(view, result);
    screen_findings(view, result);
    FOR_EACH_AT (array, result, "printed")
        write_printed(view, array);
}

const result_screen run_screen = {"run", write_run};
