/* The front end: from a user's file to the code that one kernel needs. */
#ifndef SOURCE_SLICE_SLICE_H
#define SOURCE_SLICE_SLICE_H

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
    bool is_as_is; /* the directives are still in it */
} source_slice;

/* Preprocesses, finds the kernel, and marks the tokens that it reaches. With no host compiler the
 * source is taken as it is. The caller frees *slice, also on failure. */
ww_status slice_create(const source_input *input, int architecture, source_slice *slice);
/* The same with nothing refused or renamed, for a slice that is only to be looked at. */
ww_status slice_reach(const source_input *input, int architecture, source_slice *slice);
/* The first steps alone: there are items, but no entry. The caller frees *slice in any case. */
ww_status slice_read(const source_input *input, int architecture, source_slice *slice);
void slice_free(source_slice *slice);

/* The first kept token that matches one of the patterns, or NULL. */
const token *slice_find(const source_slice *slice, const char *patterns);

/* Whether a word of the entry's template arguments matches one, as `half` does in `sum<half>`. */
bool slice_arguments_contain(const source_slice *slice, const char *patterns);

/* Appends the kept tokens, each on its original line of its original file. */
void slice_write(const source_slice *slice, text *code);
/* The same, with the files under the names that NVRTC needs. */
void slice_write_for_nvrtc(const source_slice *slice, text *code);

/* Says that the file defines no kernel. */
ww_status slice_fail_without_kernel(const source_input *input);

/* For slice.c. */
ww_status slice_choose_entry(const source_input *input, source_slice *slice);
ww_status slice_mark_reached(source_slice *slice);
ww_status slice_review_conditions(const source_input *input, source_slice *slice);
void slice_settle_names(source_slice *slice);
void slice_write_library_parts(const source_slice *slice, text *code);
void slice_write_renaming(const source_slice *slice, text *code);

/* Whether the item declares or defines the slice's kernel. */
bool slice_item_is_entry(const source_slice *slice, const item *declaration);

#endif
