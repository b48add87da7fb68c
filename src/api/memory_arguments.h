/* Settings whose values are copies of a program's memory. */
#pragma once

#include "options/request.h"

/* A request, with the memory that its settings point into. Zeroed is empty. */
typedef struct memory_arguments {
    command_request options;
    LIST(void *) blocks;
} memory_arguments;

/* Each adds a setting that holds a copy of the data. */
ww_status memory_arguments_add(memory_arguments *all, option which, const char *value,
                               array_view data);
ww_status memory_arguments_add_array(memory_arguments *all, option which, const char *name,
                                     const ww_array *array);
/* Adds an argument of the array's type and length that holds poison: NaN, or a telling integer. */
ww_status memory_arguments_add_poison(memory_arguments *all, const char *name,
                                      const ww_array *array);
void memory_arguments_free(memory_arguments *all);
