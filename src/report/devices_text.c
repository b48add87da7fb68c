/* The screen of `devices`. */
#include "report/screen.h"

static void write_ceilings(page *sheet, const json_t *ceilings)
{
    static const struct {
        const char *key;
        const char *label;
        const char *unit;
        const char *method;
    } rates[] = {
        {"memory_bytes_per_s", "memory", "B/s", "read plus written, in a copy"},
        {"float32_per_s", "float32", "FLOP/s", "in multiply-adds"},
        {"float64_per_s", "float64", "FLOP/s", "in multiply-adds"},
        {"upload_bytes_per_s", "upload", "B/s", "from pinned memory"},
        {"download_bytes_per_s", "download", "B/s", "to pinned memory"},
        {"launch_ns", "launch", NULL, "for an empty kernel, one after another"},
    };
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        if (!result_at(ceilings, rates[i].key))
            continue;
        double value = result_figure_at(ceilings, rates[i].key);
        page_label(sheet, rates[i].label);
        page_print(sheet, STYLE_PLAIN, "%s",
                   rates[i].unit ? units_rate(value, rates[i].unit).text : units_time(value).text);
        page_tab(sheet, PAGE_INDENT + 15);
        page_print(sheet, STYLE_DIM, "%s\n", rates[i].method);
    }
}

static void write_device(page *sheet, const json_t *device)
{
    const char *architecture = result_string_at(device, "architecture");
    page_print(sheet, STYLE_BOLD, "%s", result_string_at(device, "kind"));
    if (*architecture)
        page_print(sheet, STYLE_BOLD, ":%.0f", result_figure_at(device, "index"));
    page_print(sheet, STYLE_PLAIN, "  %s\n", result_string_at(device, "name"));
    page_label(sheet, "has");
    if (*architecture)
        page_print(sheet, STYLE_PLAIN, "%.0f %s multiprocessors at %.0f MHz",
                   result_figure_at(device, "multiprocessors"), architecture,
                   result_figure_at(device, "clock_mhz"));
    else
        page_print(sheet, STYLE_PLAIN, "%.0f threads", result_figure_at(device, "multiprocessors"));
    page_print(sheet, STYLE_PLAIN, ", %s of memory, %s of cache\n",
               units_bytes(result_figure_at(device, "memory_bytes")).text,
               units_bytes(result_figure_at(device, "cache_bytes")).text);
    page_label(sheet, "a block");
    page_print(sheet, STYLE_PLAIN, "up to %.0f threads and %s of shared memory\n",
               result_figure_at(device, "max_block_threads"),
               units_bytes(result_figure_at(device, "max_shared_bytes")).text);
    write_ceilings(sheet, result_at(device, "ceilings"));
    page_print(sheet, STYLE_PLAIN, "\n");
}

static void write_library(page *sheet, const json_t *library)
{
    page_label(sheet, result_string_at(library, "name"));
    if (result_at(library, "problem")) {
        page_paragraph(sheet, STYLE_PLAIN, result_string_at(library, "problem"));
        return;
    }
    page_print(sheet, STYLE_PLAIN, "%s", result_string_at(library, "path"));
    if (result_at(library, "version"))
        page_print(sheet, STYLE_DIM, "  (%s)", result_string_at(library, "version"));
    page_print(sheet, STYLE_PLAIN, "\n");
}

void page_devices(page *sheet, const json_t *result)
{
    const json_t *devices = result_at(result, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        write_device(sheet, json_array_get(devices, i));
    page_print(sheet, STYLE_BOLD, "libraries\n");
    const json_t *libraries = result_at(result, "libraries");
    for (size_t i = 0; i < json_array_size(libraries); i++)
        write_library(sheet, json_array_get(libraries, i));
}
