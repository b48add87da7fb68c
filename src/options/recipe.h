/* Recipes: `// warpwatch: ...` comments that hold a file's own command line. */
#pragma once

#include "options/request.h"

#include <limits.h>

/* Adds the recipe's settings and overlays the typed ones. Lines from one with -k on
 * belong to that kernel alone. */
ww_status recipe_merge(const char *path, byte_span source, const command_request *typed,
                       command_request *merged);

/* A path in a recipe starts from the source's folder, and a typed one from the current folder. */
void setting_path(const setting *origin, const char *source_path, const char *written,
                  char path[PATH_MAX]);
