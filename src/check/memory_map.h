/* Where a checked kernel's memory lies. Arrays are so far apart that any stray address shows which
 * of them it strayed from. */
#pragma once

#include "backend/cpu/function.h"
#include "base/result.h"
#include "check/defect_log.h"

/* This near to an array, a stray access harms nothing, and the thread can go on. */
enum { HARMLESS_BYTES = 32 << 10 };

/* The job's arrays, as private copies. The process's end frees them. */
typedef struct global_memory {
    uintptr_t start;
    unsigned spacing_bits;
    size_t count;
    region arrays[MOST_BUFFERS];
} global_memory;

ww_status global_memory_create(const job_layout *layout, int inputs, global_memory *memory);

/* Puts spare memory under a stray access in the reservation. Returns whether it could. */
bool global_memory_open(uintptr_t address, size_t size_bytes);

/* The array whose part of the reservation holds the address, or NULL. */
static inline const region *global_memory_find(const global_memory *memory, uintptr_t address)
{
    size_t index = (address - memory->start) >> memory->spacing_bits;
    return index < memory->count ? &memory->arrays[index] : NULL;
}

typedef LIST(region) region_list;

enum { MOST_CHECKED_VARIABLES = 2 * MOST_VARIABLES };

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
    bool uses_heap;
} module_memory;

ww_status module_memory_read(const cpu_function *function, byte_span image, module_memory *memory);

/* The one that holds the address, else the nearest; NULL if there is none. */
const region *region_nearest(const region_list *regions, uintptr_t address);

/* 0 for an address inside it. */
size_t region_distance(const region *array, uintptr_t address);
