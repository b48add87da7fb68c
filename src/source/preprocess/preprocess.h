/* Running the host's preprocessor over a source, without its system headers. */
#pragma once

#include "base/cache.h"
#include "source/preprocess/diagnostics.h"
#include "source/preprocess/host_compiler.h"
#include "source/source.h"

typedef struct preprocessed {
    text code;                   /* with line markers and #define lines */
    string_list absent_headers;  /* system, toolkit and missing headers: all counted as empty */
    string_list user_headers;    /* the paths of those that were read */
    text warnings;               /* a line each */
    string_list missing_headers; /* the absent ones that are neither a system's nor a toolkit's */
    size_t first_missing_offset; /* in `code` */
    undefined_list undefined;    /* listed only if a header is missing */
} preprocessed;

/* `architecture` sets __CUDA_ARCH__, except for a host function. It adds to *output, which
 * the caller frees. */
ww_status preprocess(const host_compiler *compiler, const source_input *input, int architecture,
                     preprocessed *output);
void preprocessed_free(preprocessed *output);

/* Changes when any of the user's headers does. */
cache_key preprocessed_headers_key(const preprocessed *output);

/* Whether a header belongs to the C or C++ library. */
bool header_is_standard(const char *name);

/* Whether a header belongs to NVIDIA's toolkit. */
bool header_is_toolkit(const char *name);
