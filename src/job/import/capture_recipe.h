/* What becomes of a source's recipe when the source stands for a captured kernel. */
#pragma once

#include "base/findings.h"
#include "options/request.h"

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
