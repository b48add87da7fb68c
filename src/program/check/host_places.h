/* What the source says at the sites of a checked program's host code. */
#pragma once

#include "base/findings.h"
#include "check/kernel_text.h"
#include "program/check/program_log.h"
#include "source/source.h"

typedef struct host_file {
    char path[4 * NAME_BYTES];
    text contents;
    token_list tokens;
} host_file;

/* One of the calls in the user's own code that lead to a site. */
typedef struct host_frame {
    uint32_t site;
    uint32_t code;
    code_place place;
} host_frame;

typedef struct host_places {
    const program_log *log;
    const source_input *source;
    code_place *places;      /* for each site; NULL until one is needed */
    uint32_t *codes;         /* likewise: the frame that has that place */
    LIST(host_frame) frames; /* by site, and the innermost first */
    LIST(host_file) files;
} host_places;

typedef struct place_words {
    char text[2 * NAME_BYTES + 64];
} place_words;

/* Its line is 0 if it is unknown. */
const code_place *host_places_at(host_places *known, uint32_t site);

/* "on line 12", or "at util.h:12" if `beside` is in another file. */
place_words place_words_of(const code_place *place, const code_place *beside);

/* For a line that is reached in several ways, as in a class that wraps an allocation: the call that
 * tells this way from the others. Otherwise NULL. */
const code_place *host_places_caller(host_places *known, uint32_t site);

/* As place_words_of(), with any such call: "on line 12 (reached from line 40)". */
place_words host_places_tell(host_places *known, uint32_t site, const code_place *beside);

/* As in "cudaFree()", or "cudaFree() (reached from line 40)". */
place_words host_places_name_call(host_places *known, uint32_t site);

/* Whether the call at the site is a statement of its own, so that nothing sees what it returns. */
bool host_places_drops_result(host_places *known, uint32_t site);

/* As in `d_x` for `cudaMalloc(&d_x, bytes)`. `otherwise` is for one that the source does not name.
 */
place_words host_places_name_allocation(host_places *known, uint32_t allocation_number,
                                        const char *otherwise);

/* `x`, if that argument of the call at the site, from 1, is `&x`. Otherwise "". */
place_words host_places_name_addressed(host_places *known, uint32_t site, unsigned position);

/* The argument of the launch at the site, from 1, as it is written. "" if it is unknown. */
place_words host_places_name_argument(host_places *known, uint32_t site, unsigned position);

/* The same, but "" unless it is a variable or a part of one, such as `rows[1].data()`. A cast is
 * left out. */
place_words host_places_name_variable(host_places *known, uint32_t site, unsigned position);

/* Whether a comment on the place's line says `warpwatch: allow RULE`. */
bool host_places_allow(host_places *known, const code_place *place, const char *rule);

void host_places_free(host_places *known);
