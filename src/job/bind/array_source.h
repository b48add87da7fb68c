/* Where an array's contents come from: a fill, a list, a file or a program's memory. */
#pragma once

#include "data/fill.h"
#include "data/host_array.h"
#include "options/request.h"

/* Starts the description of an array that is another one. */
#define ALIAS_PREFIX "same:"

/* Zeroed is empty. */
typedef struct array_source {
    host_array given;      /* a list's or a file's elements */
    bool is_borrowed;      /* those elements are a setting's held ones */
    byte_span fill_words;  /* NULL for a list or a file; points into the description */
    byte_span count_words; /* what follows `@`; NULL if nothing does */
    fill pattern;          /* set by array_source_finish() */
} array_source;

typedef struct array_request {
    const setting *origin;   /* NAME=DESCRIPTION */
    const char *source_path; /* of the kernel, for paths in recipes */
    ww_type type;
    const char *declaration; /* of the parameter, for messages; NULL to convert other types */
    const name_scope *names;
    const char *field; /* of a structured .npy file; NULL for any other source */
} array_request;

/* Reads a list or a file now. A fill waits for array_source_finish(), since it may refer to a
 * length that other arrays decide. The caller frees *source, also on failure. */
ww_status array_source_read(const array_request *request, array_source *source);
void array_source_free(array_source *source);

bool array_source_is_file(const char *description);

/* Whether the word names a structured .npy file. */
bool array_source_has_fields(const setting *origin, const char *source_path);

/* An unnamed array's contents. */
array_source array_source_default(ww_type type);

/* Whether it has a length of its own, and so takes no default. */
static inline bool array_source_has_count(const array_source *source)
{
    return !source->fill_words.data || source->count_words.data;
}

/* The number of elements, where a value has `lanes` of them and a fill has `default_values`. */
ww_status array_source_count(const array_source *source, size_t lanes, size_t default_values,
                             const name_scope *names, size_t *count);

ww_status array_source_finish(array_source *source, size_t count, size_t integer_limit,
                              const name_scope *names);

/* Both must be finished. */
bool array_sources_equal(const array_source *first, const array_source *second);

/* Arrays of different names get different random values from one seed. */
void array_source_write(const array_source *source, uint64_t seed, const char *name, void *data,
                        size_t count);
