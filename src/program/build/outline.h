/* A program's functions and variables, and the side on which each runs or lies. */
#pragma once

#include "program/build/expansion.h"
#include "source/slice/source_slice.h"

#define DEVICE_VARIABLE_WORDS "__device__ __constant__ __managed__"

typedef enum code_side { SIDE_HOST, SIDE_DEVICE, SIDE_BOTH, SIDE_KERNEL } code_side;

typedef struct outlined_function {
    item declaration;
    code_side side;
    bool is_member;
} outlined_function;

typedef struct outline {
    expansion source;
    /* Its items are those of namespaces. All its tokens are kept but those of host code. */
    source_slice slice;
    LIST(outlined_function) functions; /* with those of classes, but not those of functions */
    string_list insertions;            /* what the tokens' changes point to */
} outline;

/* The caller frees *made, also after a failure. */
ww_status outline_make(const build_settings *settings, const source_file *source,
                       expansion_purpose purpose, outline *made);
void outline_free(outline *made);

/* Adds to what is written after the token. */
void outline_append(outline *file, token *place, const char *format, ...) PRINTF_LIKE(3);

/* Leaves out the tokens in [first, end), and the pragmas among them. */
void outline_remove(outline *file, token *first, const token *end);

/* Whether the item is a variable of a namespace that has none of CUDA's marks. */
bool item_is_host_variable(const item *declaration);
