/* Recipes: `// warpwatch: ...` comments that hold a file's own command line. */
#ifndef OPTIONS_RECIPE_H
#define OPTIONS_RECIPE_H

#include "options/settings.h"

#include <limits.h>

/* Appends the recipe's settings and then the typed ones, which so win. Lines from one with -k on
 * belong to that kernel alone. */
ww_status recipe_merge(const char *path, byte_span source, const settings *typed, settings *merged);

/* A path in a recipe starts from the source's folder, and a typed one from the current folder. */
void setting_path(const setting *origin, const char *source_path, const char *written,
                  char path[PATH_MAX]);

#endif
