/* Keeping a file's other kernels fast, where some must run in lock step. The file is compiled in
 * both ways, and each kernel's record is kept in one. */
#include "program/build/lock_step.h"

#include "base/process.h"
#include "program/build/call_graph.h"
#include "program/build/kernel_needs.h"

static bool reaches_volatile(call_graph *graph, const Elf64_Sym *record)
{
    call_graph_walk(graph, record);
    for (size_t i = 0; i < graph->symbol_count; i++)
        if (call_graph_reaches(graph, &graph->symbols[i]) &&
            is_volatile_hook(call_graph_name(graph, &graph->symbols[i])))
            return true;
    return false;
}

/* A device variable, a function's static one, or a table of virtual functions. */
static bool is_state(const call_graph *graph, const Elf64_Sym *symbol)
{
    const char *name = call_graph_name(graph, symbol);
    if (strstr(name, "ww_variable_"))
        return true;
    return call_graph_reaches(graph, symbol) && symbol->st_shndx != SHN_UNDEF &&
           (string_starts(name, "_ZTV") ||
            (string_starts(name, "_ZZ") && call_graph_is_writable(graph, symbol)));
}

bool lock_step_is_separable(text *stepped)
{
    call_graph graph;
    bool has_state = call_graph_open(stepped, &graph) != WW_OK;
    bool has_both[2] = {false, false};
    for (size_t i = 0; !has_state && i < graph.symbol_count; i++) {
        if (!is_kernel_record(&graph, &graph.symbols[i]))
            continue;
        has_both[reaches_volatile(&graph, &graph.symbols[i])] = true;
        for (size_t j = 0; j < graph.symbol_count; j++)
            has_state |= is_state(&graph, &graph.symbols[j]);
    }
    call_graph_close(&graph);
    /* With an old compiler, no access is known to be volatile. */
    return !has_state && has_both[false] && has_both[true];
}

/* The linker's script keeps records by the start of their sections' names. */
static void drop_record(call_graph *graph, const Elf64_Sym *record)
{
    ((Elf64_Shdr *)&graph->sections[record->st_shndx])->sh_name++;
}

static ww_status divide_records(text *stepped, text *plain)
{
    call_graph graph;
    string_list names = {0};
    ww_status status = call_graph_open(stepped, &graph);
    for (size_t i = 0; status == WW_OK && i < graph.symbol_count; i++) {
        const Elf64_Sym *symbol = &graph.symbols[i];
        if (is_kernel_record(&graph, symbol) && reaches_volatile(&graph, symbol))
            string_list_add(&names, "%s", call_graph_name(&graph, symbol));
        else if (is_kernel_record(&graph, symbol))
            drop_record(&graph, symbol);
    }
    call_graph_close(&graph);
    if (status == WW_OK) {
        status = call_graph_open(plain, &graph);
        for (size_t i = 0; status == WW_OK && i < graph.symbol_count; i++)
            if (is_kernel_record(&graph, &graph.symbols[i]) &&
                string_list_has(&names, call_graph_name(&graph, &graph.symbols[i])))
                drop_record(&graph, &graph.symbols[i]);
        call_graph_close(&graph);
    }
    status = status == WW_OK ? string_list_status(&names) : status;
    string_list_free(&names);
    return status;
}

/* Then the linker takes no function of one compilation for the other's. */
static ww_status make_symbols_local(const char *path)
{
    char tool[PATH_MAX];
    if (!process_find_program("objcopy", tool))
        return FAIL(WW_ERROR_DEVICE, "`objcopy`, of binutils, is not on PATH");
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){tool, path, NULL});
    host_compiler_add(&arguments,
                      "--remove-section=.group --wildcard -G ww_*undefined -G __wrap_*");
    ww_status status = run_tool(&arguments, "the device code", "link", NULL);
    string_list_free(&arguments);
    return status;
}

ww_status lock_step_combine(const build_settings *settings, text *stepped, text *plain,
                            const char *stem)
{
    WW_TRY(divide_records(stepped, plain));
    char paths[2][PATH_MAX];
    FORMAT(paths[0], "%s.plain.o", stem);
    FORMAT(paths[1], "%s.stepped.o", stem);
    WW_TRY(file_write_text(paths[0], plain));
    WW_TRY(file_write_text(paths[1], stepped));
    WW_TRY(make_symbols_local(paths[1]));
    text_clear(stepped);
    return module_join(settings, (const char *[]){paths[0], paths[1], NULL}, stem, stepped);
}
