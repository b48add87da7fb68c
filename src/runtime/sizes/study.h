/* The rules by which the command and direct calls choose what is not given: the count, the lengths
 * of arrays and the grid. Where the kernel's text leaves a doubt, they watch it run. */
#ifndef RUNTIME_SIZES_STUDY_H
#define RUNTIME_SIZES_STUDY_H

#include "backend/reach/question.h"

enum { PRODUCT_BYTES = 256 };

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

/* A length as factor * count^power. */
typedef struct size_growth {
    size_t factor;
    int power;
} size_growth;

/* From size_study.c. */

/* Fills in the pointers of `launch.arrays`, in the order of the slots. The caller frees *study. */
ww_status size_study_create(const kernel_signature *signature, const compile_request *request,
                            const unsigned char *parameters, size_study **study);
void size_study_free(size_study *study);

/* Whether a size parameter takes the count. */
bool size_study_has_size(const size_study *study);

/* Runs `launch`, which is the study's or a variant. False if the kernel cannot be watched. */
bool size_study_watch(size_study *study, const reach_launch *launch, reach_question question,
                      reach_answer *answer);

/* What a pointer's lengths count: a vector or a struct, where it points to one. */
size_t pointer_item_bytes(const parameter *pointer);

number integer_argument(const parameter *scalar, const unsigned char *parameters);

/* Whether the kernel's text shows that it keeps the array's index below `limit`. */
bool pointer_stays_below(const kernel_signature *signature, const parameter *pointer,
                         const unsigned char *parameters, size_t limit);

/* Clears what the traits suspect of y and z, and the running kernel does not bear out. */
void size_study_dimensions(size_study *study, kernel_traits *traits);

/* From size_count.c. */

/* The given array that sets the count, or SIZE_MAX if none does. Fails if only the user can say. */
ww_status size_choose_array(size_study *study, size_t *array, size_growth *growth);

/* Fails if the count, which is a guess, is the side of a matrix. */
ww_status size_check_guessed_count(size_study *study);

/* The greatest count whose length is no more than `length`. */
size_t size_growth_invert(size_growth growth, size_t length);

/* From size_overrun.c. */

typedef struct size_glance {
    bool has_overrun;
    bool has_untouched_array;
    const parameter *row_length; /* how much further each block gets, if that is an argument */
} size_glance;

/* Runs the ends of the grid briefly, unless the text shows that no guess can matter. */
size_glance size_take_glance(size_study *study);

/* Where guessed integers take the kernel out of a given array: the limit below which they span it.
 * Else 0. `reach` answers REACH_EXTENTS for the study's launch. */
size_t size_find_index_limit(size_study *study, const reach_answer *reach);

/* From size_product.c. */

typedef struct size_product {
    size_t length; /* 0 if the reach is no product */
    char words[PRODUCT_BYTES];
} size_product;

/* For each array, the product of integer arguments that its reach is, or is close to. `reach`
 * answers REACH_EXTENTS for the study's launch. */
void size_find_products(size_study *study, const reach_answer *reach, size_product *products);

/* From size_grid.c. */

/* Whether the array's length suggests work that `count` threads might not cover. */
bool size_doubts_grid(const kernel_signature *signature, const unsigned char *parameters,
                      const parameter *pointer, size_t length, size_t count);

/* Fails, with a message that ends in "so it needs a grid", unless the default grid will do. */
ww_status size_check_grid(size_study *study);

#endif
