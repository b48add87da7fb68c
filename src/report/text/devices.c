/* The screen of `devices`. */
#include "report/text/screen.h"

static void write_ceilings(screen *view, const json_t *ceilings)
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
        SCREEN_LINE(view, rates[i].label, STYLE_PLAIN, "%s",
                    rates[i].unit ? units_rate(value, rates[i].unit).text : units_time(value).text);
        screen_tab(view, SCREEN_INDENT + 15);
        screen_print(view, STYLE_DIM, "%s\n", rates[i].method);
    }
}

static void write_device(screen *view, const json_t *device)
{
    const char *architecture = result_string_at(device, "architecture");
    screen_print(view, STYLE_BOLD, "%s", result_string_at(device, "kind"));
    if (*architecture)
        screen_print(view, STYLE_BOLD, ":%.0f", result_figure_at(device, "index"));
    screen_print(view, STYLE_PLAIN, "  %s\n", result_string_at(device, "name"));
    screen_label(view, "has");
    if (*architecture)
        screen_print(view, STYLE_PLAIN, "%.0f %s multiprocessors at %.0f MHz",
                     result_figure_at(device, "multiprocessors"), architecture,
                     result_figure_at(device, "clock_mhz"));
    else
        screen_print(view, STYLE_PLAIN, "%.0f threads",
                     result_figure_at(device, "multiprocessors"));
    screen_print(view, STYLE_PLAIN, ", %s of memory, %s of cache\n",
                 SHOWN(bytes, device, "memory_bytes"), SHOWN(bytes, device, "cache_bytes"));
    SCREEN_LINE(view, "a block", STYLE_PLAIN, "up to %.0f threads and %s of shared memory\n",
                result_figure_at(device, "max_block_threads"),
                SHOWN(bytes, device, "max_shared_bytes"));
    write_ceilings(view, result_at(device, "ceilings"));
    screen_print(view, STYLE_PLAIN, "\n");
}

static void write_library(screen *view, const json_t *library)
{
    screen_label(view, result_string_at(library, "name"));
    if (result_at(library, "problem")) {
        screen_paragraph(view, STYLE_PLAIN, result_string_at(library, "problem"));
        return;
    }
    screen_print(view, STYLE_PLAIN, "%s", result_string_at(library, "path"));
    if (result_at(library, "version"))
        screen_print(view, STYLE_DIM, "  (%s)", result_string_at(library, "version"));
    screen_print(view, STYLE_PLAIN, "\n");
}

static void write_devices(screen *view, const json_t *result)
{
    FOR_EACH_AT (device, result, "devices")
        write_device(view, device);
    screen_print(view, STYLE_BOLD, "libraries\n");
    FOR_EACH_AT (library, result, "libraries")
        write_library(view, library);
}

const result_screen devices_screen = {"devices", write_devices};
