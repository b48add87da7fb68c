/* The entries of `compare`: kernels, perhaps of different files, brought onto the same inputs. */
#pragma once

#include "commands/compare/entry.h"

/* Reads an entry and its file. After a first entry that is a capture, a file is a source for
 * that capture. The caller frees *entry, also on failure. */
ww_status entry_read(const char *written, const command_request *typed, const compare_entry *first,
                     compare_entry *entry);
void entry_free(compare_entry *entry);

/* Compiles and binds them, and fills their inputs. */
ww_status entries_build(compare_entry *entries, size_t count, const command_request *typed,
                        const device_info *device);

/* Launches each once. A write out of bounds is a fault. */
ww_status entries_launch(compare_entry *entries, size_t count, worker *runner);
