/* Entries of `compare` that have their launches from main(). Each keeps its own shape, and all get
 * the first's data, so they must be solving the same problem. */
#pragma once

#include "commands/compare/entry.h"

/* Takes each entry's launch, if the first has one and no entry describes its own. */
ww_status program_entries_take_launches(command_context *context, compare_entry *entries,
                                        size_t count);

/* For an entry with no launch of its own: adds the first's shape and variables. */
ww_status program_entry_follow(const compare_entry *first, const compare_entry *entry,
                               command_request *options);

/* Refuses an entry whose scalars or inputs are not like the first's. Both are bound and filled. */
ww_status program_entry_check_alike(const compare_entry *first, const compare_entry *entry);
