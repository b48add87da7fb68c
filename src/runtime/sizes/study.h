/* A launch of which the count, the lengths of arrays or the grid are not given. Where the kernel's
 * text leaves a doubt, the rules in this folder watch it run. */
#pragma once

#include "backend/reach/question.h"

/* A launch whose sizes are in question. All but `own_image` is borrowed. */
typedef struct size_study {
    const kernel_signature *signature;
    const compile_request *request; /* NULL for compiled code */
    const kernel_image *checked;    /* compiled when first needed, unless it is lent */
    kernel_image *own_image;
    char obstacle[NAME_BYTES]; /* why the kernel cannot be watched, once that is known */

    reach_launch launch;
    size_t count; /* what -n is, or stands for */
    bool has_grid;
    bool has_threads;                 /* -n was given, and is not the value of a size parameter */
    bool takes_count[MOST_SLOTS];     /* for each slot: it is a size that was not given */
    bool has_length[MOST_PARAMETERS]; /* for each array: it is not a guess */
    bool holds_indices[MOST_PARAMETERS]; /* its values are a guess, and end below the count */
} size_study;

/* Fills in the pointers of `launch.arrays`, in the order of the slots. The caller frees *study. */
ww_status size_study_create(const kernel_signature *signature, const compile_request *request,
                            const unsigned char *parameters, size_study **study);
void size_study_free(size_study *study);

/* Whether a size parameter takes the count. */
bool size_study_has_size(const size_study *study);

/* Runs `launch`, which is the study's or a variant. False if the kernel cannot be watched. */
bool size_study_watch(size_study *study, const reach_launch *launch, reach_question question,
                      reach_answer *answer);

number integer_argument(const parameter *scalar, const unsigned char *parameters);

/* Whether the kernel's text shows that it keeps the array's index below `limit`. */
bool pointer_stays_below(const kernel_signature *signature, const parameter *pointer,
                         const unsigned char *parameters, size_t limit);

/* Clears what the traits suspect of y and z, and the running kernel does not bear out. */
void size_study_dimensions(size_study *study, kernel_traits *traits);
