/* The public job, as this folder sees it. */
#pragma once

#include "options/request.h"

#include <warpwatch/job.h>

/* A request, with the memory that its settings point into. Zeroed is empty. */
typedef struct memory_arguments {
    command_request options;
    LIST(void *) blocks;
} memory_arguments;

/* Points *data at a copy, which `all` owns. */
ww_status memory_arguments_copy(memory_arguments *all, array_view *data);
/* Adds a setting that holds a copy of the array, or as much poison: NaN, or a telling integer. */
ww_status memory_arguments_add_array(memory_arguments *all, option which, const char *name,
                                     const ww_array *array, bool is_poison);
void memory_arguments_free(memory_arguments *all);

struct ww_job {
    memory_arguments given; /* the source and the expectations */
    memory_arguments launch;
};
