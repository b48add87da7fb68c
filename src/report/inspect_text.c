/* The screens of `run --list` and `run --compile-only`. */
#include "report/table.h"

static void page_kernel(page *sheet, const json_t *kernel)
{
    const char *name = result_string_at(kernel, "name");
    page_print(sheet, STYLE_DIM, "%s:%.0f: ", result_string_at(kernel, "file"),
               result_figure_at(kernel, "line"));
    if (result_at(kernel, "template"))
        page_print(sheet, STYLE_PLAIN, "template %s ", result_string_at(kernel, "template"));
    page_print(sheet, STYLE_BOLD, "%s", name);
    page_print(sheet, STYLE_PLAIN, "%s\n", result_string_at(kernel, "parameters"));
    const json_t *choices = result_at(kernel, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const char *choice = json_string_value(json_array_get(choices, i));
        if (!string_equal(choice, name))
            page_print(sheet, STYLE_DIM, "    -k '%s'\n", choice);
    }
}

void page_kernel_list(page *sheet, const json_t *result)
{
    const json_t *kernels = result_at(result, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        page_kernel(sheet, json_array_get(kernels, i));
}

static void add_bytes(table *grid, const json_t *build, const char *key)
{
    TABLE_CELL(grid, "%s",
               result_at(build, key) ? units_bytes(result_figure_at(build, key)).text : "");
}

void page_builds(page *sheet, const json_t *result)
{
    bool is_host = !result_at(result, "device.architecture");
    page_print(sheet, STYLE_BOLD, "%s", result_string_at(result, "file"));
    page_print(sheet, STYLE_PLAIN, ", compiled for %s\n\n",
               is_host ? "the CPU" : result_string_at(result, "device.architecture"));
    table grid = {.column_count = 6};
    string_list_extend(&grid.cells, (const char *[]){"kernel", "status", "registers", "shared",
                                                     "local", "spilled", NULL});
    const json_t *builds = result_at(result, "builds");
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        TABLE_CELL(&grid, "%s", result_string_at(build, "kernel"));
        TABLE_CELL(&grid, "%s", result_at(build, "message") ? "failed" : "ok");
        table_add_value(&grid, result_at(build, "registers"));
        add_bytes(&grid, build, "static_shared_bytes");
        add_bytes(&grid, build, "local_bytes");
        add_bytes(&grid, build, "spill_store_bytes");
    }
    page_table(sheet, &grid);
    for (size_t i = 0; i < json_array_size(builds); i++) {
        const json_t *build = json_array_get(builds, i);
        if (!result_at(build, "message"))
            continue;
        page_print(sheet, STYLE_BAD, "\n%s: ", result_string_at(build, "kernel"));
        page_print(sheet, STYLE_PLAIN, "%s\n", result_string_at(build, "message"));
    }
}
