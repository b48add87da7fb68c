/* What a symbol of an object file reaches, through the relocations of its sections. */
#include "program/build/call_graph.h"

#include "base/elf_image.h"

ww_status call_graph_open(text *object, call_graph *graph)
{
    *graph = (call_graph){.object = object->data};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->data;
    if (!elf_is_whole(text_span(object)) || header->e_shnum == 0)
        return FAIL(WW_ERROR_COMPILE, "the device code has more than %d functions and variables",
                    SHN_LORESERVE / 2);
    elf_symbol_table table = elf_find_symbols(text_span(object));
    graph->sections = (const Elf64_Shdr *)(object->data + header->e_shoff);
    graph->section_count = header->e_shnum;
    graph->symbols = table.symbols.data;
    graph->symbol_count = table.symbols.size / sizeof(Elf64_Sym);
    graph->names = table.names.data;
    graph->relocations = calloc(graph->section_count, sizeof *graph->relocations);
    graph->waiting = calloc(graph->section_count, sizeof *graph->waiting);
    graph->has_section = calloc(graph->section_count, sizeof(bool));
    graph->has_symbol = calloc(graph->symbol_count + 1, sizeof(bool));
    if (!graph->relocations || !graph->waiting || !graph->has_section || !graph->has_symbol)
        return FAIL_MEMORY();
    for (size_t i = 0; i < graph->section_count; i++)
        if (graph->sections[i].sh_type == SHT_RELA)
            graph->relocations[graph->sections[i].sh_info] = i;
    return WW_OK;
}

void call_graph_close(call_graph *graph)
{
    free(graph->relocations);
    free(graph->waiting);
    free(graph->has_section);
    free(graph->has_symbol);
}

static bool is_in_section(const call_graph *graph, const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < graph->section_count;
}

static void visit(call_graph *graph, const Elf64_Sym *symbol, size_t *waiting_count)
{
    graph->has_symbol[symbol - graph->symbols] = true;
    if (!is_in_section(graph, symbol) || graph->has_section[symbol->st_shndx])
        return;
    graph->has_section[symbol->st_shndx] = true;
    graph->waiting[(*waiting_count)++] = symbol->st_shndx;
}

void call_graph_walk(call_graph *graph, const Elf64_Sym *root)
{
    memset(graph->has_section, 0, graph->section_count * sizeof(bool));
    memset(graph->has_symbol, 0, graph->symbol_count * sizeof(bool));
    size_t waiting_count = 0;
    visit(graph, root, &waiting_count);
    while (waiting_count > 0) {
        size_t index = graph->relocations[graph->waiting[--waiting_count]];
        const Elf64_Shdr *section = &graph->sections[index];
        const Elf64_Rela *uses = (const Elf64_Rela *)(graph->object + section->sh_offset);
        for (size_t i = 0; index > 0 && i < section->sh_size / sizeof *uses; i++)
            visit(graph, &graph->symbols[ELF64_R_SYM(uses[i].r_info)], &waiting_count);
    }
}

bool call_graph_reaches(const call_graph *graph, const Elf64_Sym *symbol)
{
    return is_in_section(graph, symbol) ? graph->has_section[symbol->st_shndx]
                                        : graph->has_symbol[symbol - graph->symbols];
}

const char *call_graph_name(const call_graph *graph, const Elf64_Sym *symbol)
{
    return graph->names + symbol->st_name;
}

bool call_graph_is_writable(const call_graph *graph, const Elf64_Sym *symbol)
{
    if (!is_in_section(graph, symbol) || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
        return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)graph->object;
    const Elf64_Shdr *section = &graph->sections[symbol->st_shndx];
    const char *names = graph->object + graph->sections[header->e_shstrndx].sh_offset;
    return (section->sh_flags & SHF_WRITE) &&
           !string_starts(names + section->sh_name, ".data.rel.ro");
}

void *call_graph_contents(const call_graph *graph, const Elf64_Sym *symbol)
{
    return graph->object + graph->sections[symbol->st_shndx].sh_offset + symbol->st_value;
}
