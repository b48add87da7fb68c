/* A capture as a request, whose values are the capture's own bytes. */
#pragma once

#include "base/findings.h"
#include "job/bind/binding_types.h"
#include "job/import/capture.h"

/* Both add settings that any others override, as a recipe's do. The first gives the kernel and the
 * shape, in which another block size keeps the number of threads. */
ww_status capture_add_launch(const capture *given, bool is_for_source, command_request *options);
ww_status capture_add_arguments(const capture *given, const kernel_signature *signature,
                                command_request *options);

/* Lays out the bound arrays as they lay in the program, and notes what they held afterwards. */
ww_status capture_arrange(const capture *given, binding *bound);

/* As recipe_merge(), with `kernel` for a -k that was not typed. */
ww_status capture_recipe_merge(const char *path, byte_span source, const char *kernel,
                               const command_request *typed, command_request *merged);

/* The recipe's words, each after a space and as a shell takes them. Zeroed is empty. */
typedef struct capture_recipe {
    text compile_options; /* these count */
    text shape;           /* these give way to the capture, */
    text others;          /* and so do these */
} capture_recipe;

/* Adds the recipe's compile options to `options`, which are the capture's. The caller frees
 * *sorted, also on failure. */
ww_status capture_recipe_read(const char *path, byte_span source, const command_request *typed,
                              command_request *options, capture_recipe *sorted);
void capture_recipe_free(capture_recipe *freed);

/* Notes what counted, what did not, and how to make it count. */
void capture_recipe_describe(const capture_recipe *sorted, const char *path,
                             finding_list *findings);
