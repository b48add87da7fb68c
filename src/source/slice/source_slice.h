/* A file's tokens and declarations, with those that one kernel needs marked as kept. */
#pragma once

#include "source/items.h"
#include "source/preprocess/preprocess.h"

typedef struct source_slice {
    text repaired; /* the file's own text, after source_repair() */
    preprocessed source;
    token_list tokens;
    item_list items;
    const item *entry;     /* the definition of the kernel or host function */
    char name[NAME_BYTES]; /* qualified, with any template arguments */
    bool is_overloaded;    /* another entry has the same name */
    bool is_renamed;       /* in the code, as other functions have its name */
    bool is_for_host;
    bool is_program; /* it has no entry: the tokens are a whole file's, beside the real headers */
    bool is_host_pass;
    bool is_as_is; /* the directives are still in it */
} source_slice;

void slice_free(source_slice *slice);

/* The first kept token that matches one of the patterns, or NULL. */
const token *slice_find(const source_slice *slice, const char *patterns);

/* Whether a word of the entry's template arguments matches one, as `half` does in `sum<half>`. */
bool slice_arguments_contain(const source_slice *slice, const char *patterns);

/* Whether the item declares or defines the slice's kernel. */
bool slice_item_is_entry(const source_slice *slice, const item *declaration);
