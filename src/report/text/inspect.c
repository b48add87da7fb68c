/* The screens of `run --list` and `run --compile-only`. */
#include "report/text/screen.h"

static void write_kernel(screen *view, const json_t *kernel)
{
    const char *name = result_string_at(kernel, "name");
    screen_print(view, STYLE_DIM, "%s:%.0f: ", result_string_at(kernel, "file"),
                 result_figure_at(kernel, "line"));
    if (result_at(kernel, "template"))
        screen_print(view, STYLE_PLAIN, "template %s ", result_string_at(kernel, "template"));
    screen_print(view, STYLE_BOLD, "%s", name);
    screen_print(view, STYLE_PLAIN, "%s\n", result_string_at(kernel, "parameters"));
    FOR_EACH_AT (choice, kernel, "choices")
        if (!string_equal(json_string_value(choice), name))
            screen_print(view, STYLE_DIM, "    -k '%s'\n", json_string_value(choice));
}

static void write_list(screen *view, const json_t *result)
{
    FOR_EACH_AT (kernel, result, "kernels")
        write_kernel(view, kernel);
}

static void add_bytes(table *grid, const json_t *build, const char *key)
{
    TABLE_CELL(grid, "%s", result_at(build, key) ? SHOWN(bytes, build, key) : "");
}

static void write_builds(screen *view, const json_t *result)
{
    bool is_host = !result_at(result, "device.architecture");
    screen_print(view, STYLE_BOLD, "%s", result_string_at(result, "file"));
    screen_print(view, STYLE_PLAIN, ", compiled for %s\n\n",
                 is_host ? "the CPU" : result_string_at(result, "device.architecture"));
    table grid = TABLE("kernel", "status", "registers", "shared", "local", "spilled");
    FOR_EACH_AT (build, result, "builds") {
        TABLE_CELL(&grid, "%s", result_string_at(build, "kernel"));
        TABLE_CELL(&grid, "%s", result_at(build, "message") ? "failed" : "ok");
        table_add_value(&grid, result_at(build, "registers"));
        add_bytes(&grid, build, "static_shared_bytes");
        add_bytes(&grid, build, "local_bytes");
        add_bytes(&grid, build, "spill_store_bytes");
    }
    screen_table(view, &grid);
    FOR_EACH_AT (build, result, "builds") {
        if (!result_at(build, "message"))
            continue;
        screen_print(view, STYLE_BAD, "\n%s: ", result_string_at(build, "kernel"));
        screen_print(view, STYLE_PLAIN, "%s\n", result_string_at(build, "message"));
    }
}

const result_screen list_screen = {"list", write_list};
const result_screen builds_screen = {"compile-only", write_builds};
