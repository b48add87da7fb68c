/* What a checked image declares: its shared arrays, its variables and its text. */
#pragma once

#include "base/result.h"
#include "check/access_history.h"
#include "check/address_index.h"
#include "check/kernel_text.h"

typedef LIST(region) region_list;

/* What a loaded image declares. */
typedef struct module_memory {
    uintptr_t image_start;
    size_t image_bytes;
    char *(*find_shared)(void); /* this host thread's */
    size_t lead_bytes;          /* before there, the prelude's own state that has initialisers */
    size_t arrays_bytes;        /* from there; the prelude's own state follows */
    size_t thread_bytes;
    region_list shared;
    region_list variables;
    size_t global_variable_count; /* they come first; the rest are templates, or a function's own */
    region_list objects;          /* all that the image defines, the variables too */
    json_t *item_sizes;           /* of the shared arrays, by name */
    access_history *histories;    /* of the variables */
    token_list text;
    bool uses_heap;
    bool uses_textures;
    bool has_comparing_atomics;
    bool watches_locals;
} module_memory;

/* Start with `variables` holding the global ones, and all else zeroed. `library` is the loaded
 * image, whose bytes must stay. The process's end frees *memory. */
ww_status module_memory_read(void *library, byte_span image, module_memory *memory);

/* For the next launch. With a NULL name, its dynamic shared memory keeps the one that it has. */
void module_memory_set_dynamic(module_memory *memory, const char *name, size_t size_bytes);

/* The one that holds the address, else the nearest; NULL if there is none. */
const region *region_nearest(const region_list *regions, uintptr_t address);

/* 0 for an address inside it. */
static inline size_t region_distance(const region *array, uintptr_t address)
{
    return address_distance(array->start, array->size_bytes, address);
}
