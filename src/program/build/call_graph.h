/* What a symbol of an object file reaches, through the relocations of its sections. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <elf.h>

/* It points into the object, which must have a section for each function and variable. */
typedef struct call_graph {
    char *object;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    size_t *relocations; /* by section: the section of its relocations, or 0 */
    size_t *waiting;
    bool *has_section;
    bool *has_symbol;
} call_graph;

/* The caller closes *graph, also after a failure. */
ww_status call_graph_open(text *object, call_graph *graph);
void call_graph_close(call_graph *graph);

/* Finds what the symbol reaches, in place of what the last one did. */
void call_graph_walk(call_graph *graph, const Elf64_Sym *root);
bool call_graph_reaches(const call_graph *graph, const Elf64_Sym *symbol);

const char *call_graph_name(const call_graph *graph, const Elf64_Sym *symbol);
/* Whether the symbol is a variable that code can change. */
bool call_graph_is_writable(const call_graph *graph, const Elf64_Sym *symbol);
/* A defined variable's first contents. */
void *call_graph_contents(const call_graph *graph, const Elf64_Sym *symbol);
