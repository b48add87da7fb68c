/* Where this code lies, so that a moved tree finds its other parts. */
#pragma once

#include "base/file.h"

/* The real path of the shared library, or else the program, that holds this function. For a program
 * whose file has gone, it fails and leaves a path that still starts it. */
bool own_path(char path[PATH_MAX]);

bool own_folder(char folder[PATH_MAX]);

/* Appends a path so that glob() takes it literally. */
void text_add_glob_literal(text *pattern, const char *path);
