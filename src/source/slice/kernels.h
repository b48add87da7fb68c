/* The kernels that a file defines, as its tokens describe them. */
#pragma once

#include "source/items.h"

enum { MOST_INSTANCES = 8, MOST_KERNELS = 1024 };

/* Whether the item defines a kernel or else a host function. A template stands for its explicit
 * specialisations, so it counts even if only they have bodies. */
bool item_defines_entry(const item *function, bool wants_host);

bool item_is_specialisation(const item *function);

/* With its namespaces, and without template arguments. */
void item_qualified_name(const item_list *list, const item *function, char name[NAME_BYTES]);

/* Whether both are functions of one qualified name. */
bool items_share_name(const item_list *list, const item *first, const item *second);

/* Whether another kernel, or another host function, is defined under the same name. */
bool item_is_overloaded(const item_list *list, const item *function);

/* The `<` of its template parameters, or NULL. */
const token *item_template_opening(const item *function);

const token *template_parameter_name(token_range parameter);

/* How many template arguments have no default. */
size_t item_required_arguments(const item *function);

/* Appends the parameters' types, as in `(const float *, int)`. */
void item_write_parameter_types(const item *function, text *types);

/* 2 if the list that `open` starts has the function's parameter types, 1 if it has them but for
 * const and volatile, and else 0. The parameters' names do not count. */
int item_match_parameters(const item *function, const token *open);

/* Whether each parameter that `earlier` names has the same name in the function. */
bool item_keeps_parameter_names(const item *function, const item *earlier);

/* Appends the word for -k that chooses it. `arguments` is "" or as in "<int, 64>". */
void item_write_choice(const item_list *list, const item *function, const char *arguments,
                       text *choice);
