/* A .cu file after the preprocessor, with the user's code apart from the system's. */
#pragma once

#include "base/cache.h"
#include "program/build/settings.h"
#include "source/tokens.h"

/* Everything is borrowed. */
typedef struct source_file {
    const char *path;
    byte_span contents; /* to be read in place of the file, unless its data is NULL */
    bool is_cuda;       /* whatever its name says */
    cache_key version;  /* tells apart objects that were made from one path */
} source_file;

typedef enum expansion_purpose {
    FOR_HOST_PASS,
    FOR_DEVICE_PASS,
    FOR_HOST_KEY /* as for the host pass, but __LINE__ is always 0 */
} expansion_purpose;

typedef struct expansion {
    text whole;
    text user; /* a #pragma stands for each of the system's parts */
    LIST(byte_span) system_parts;
    string_list toolkit_headers; /* those of ours that were included, as in "cuda_fp16.h" */
    text warnings;
} expansion;

/* The compiler and the options that preprocess the file, less -E or -M. */
void expansion_add_arguments(const build_settings *settings, const source_file *source,
                             expansion_purpose purpose, string_list *arguments);

/* The caller frees *made, also after a failure. */
ww_status expansion_make(const build_settings *settings, const source_file *source,
                         expansion_purpose purpose, expansion *made);
void expansion_free(expansion *made);

/* Whether the system's headers have the name before a parenthesis. */
bool expansion_system_may_declare(const expansion *made, const token *function);

/* Appends the user's part, with the changes that its tokens carry. */
void expansion_write_user(const expansion *made, const token_list *tokens, text *user);

/* Appends what expansion_write_user() gave, with the system's parts back in it, and the prelude
 * after the headers that every file gets. `own` follows the prelude. Returns the size that `code`
 * had before `own`, up to which it does not name the file. */
size_t expansion_write_whole(const expansion *made, const text *user, const text *prelude,
                             const text *own, text *code);
