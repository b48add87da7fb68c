/* Reading the lines of a program's source that its call sites name. */
#pragma once

#include "base/result.h"

#include <limits.h>

/* The file that was read last. The caller frees `contents`. */
typedef struct site_file {
    char path[PATH_MAX];
    text contents;
} site_file;

typedef struct site_place {
    const char *path;
    long line;
    int64_t newest_ns; /* a file that was written later is not the one that ran */
} site_place;

/* INT64_MAX if the file has gone. */
int64_t site_file_written_ns(const char *path);

/* Null if the line cannot be read for sure, or may hold a secret. */
json_t *site_quote_line(site_file *last, site_place place);

/* Whether the line is in a kernel's heading, or opens its body. */
bool site_heads_kernel(site_file *last, site_place place);
