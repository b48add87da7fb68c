/* Fills: arrays described by a word, such as `uniform:0.1:0.9`. */
#pragma once

#include "options/expression.h"

typedef struct fill_kind fill_kind;

typedef struct fill {
    const fill_kind *kind;
    ww_type type;
    number first;
    number second;
    size_t count; /* the elements that it was checked for */
} fill;

/* Whether the description starts with the name of a fill. */
bool fill_is_named(byte_span description);
void fill_list_names(string_list *names);

/* `count` elements will be made. Random integers stay below `integer_limit` unless bounds are
 * given. Refuses a fill whose values the type cannot hold. */
ww_status fill_parse(byte_span description, ww_type type, size_t count, size_t integer_limit,
                     const name_scope *names, fill *parsed);

bool fill_is_random(const fill *asked);

/* Element i depends only on the seed and i. */
void fill_write(const fill *source, uint64_t seed, void *data, size_t count);
