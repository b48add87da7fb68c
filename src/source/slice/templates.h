/* The instances and explicit specialisations that a file gives its function templates. */
#pragma once

#include "source/slice/kernels.h"

/* Adds the first MOST_INSTANCES argument lists, as in "<int, 64>", that the file
 * itself gives a template. Arguments that a launch deduces are not found. Each explicit
 * specialisation is added too, and for a template with no body nothing else is. */
void item_find_instances(const item_list *list, const item *function, string_list *instances);

/* Sets the `primary` and `is_specialised` of the items. */
void items_link_specialisations(item_list *list);

/* Appends a specialisation's arguments, as in "<int, 64>", deducing those that it leaves out.
 * Returns false if they cannot be told. */
bool specialisation_write_arguments(const item *special, text *arguments);

/* The one whose arguments are spelt so, or NULL. */
const item *item_find_specialisation(const item_list *list, const item *primary,
                                     const char *arguments);
