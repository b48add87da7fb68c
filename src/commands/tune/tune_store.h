/* The folder of --results: DIR/KEY/search.json describes a search, bugs.json its baseline's bugs,
 * and every other file beside them is one finished trial. Each is renamed into place, so processes
 * can share the folder. */
#pragma once

#include "base/cache.h"
#include "commands/tune/tune_records.h"
#include "job/bind/space.h"

/* Zeroed keeps nothing. */
typedef struct tune_store {
    char folder[PATH_MAX];
} tune_store;

/* Stores the result so far, which all trials share, as the search's heading. */
ww_status tune_store_open(const char *directory, const cache_key *key,
                          const command_context *context, const space *choices, tune_store *store);

ww_status tune_store_put(const tune_store *store, const tune_record *record);

/* Keeps what the checker found in the baseline, for a merge to repeat. */
ww_status tune_store_put_bugs(const tune_store *store, const finding_list *bugs);

/* Whether this configuration's trial is stored. If so, the caller frees *record. */
bool tune_store_get(const tune_store *store, const json_t *config, tune_record *record);

/* Reads the folder's latest search: its heading and bugs into the result, and its trials, sorted.
 * The caller frees *records, also on failure. */
ww_status tune_store_merge(const char *directory, command_context *context, tune_records *records);
