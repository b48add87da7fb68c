/* The folder of --results: DIR/KEY/search.json describes a search, bugs.json its baseline's bugs,
 * and every other file beside them is one finished trial. Each is renamed into place, so processes
 * can share the folder. */
#ifndef COMMANDS_TUNE_TUNE_STORE_H
#define COMMANDS_TUNE_TUNE_STORE_H

#include "base/cache.h"
#include "base/result.h"
#include "job/bind/space.h"

/* Zeroed keeps nothing. */
typedef struct tune_store {
    char folder[PATH_MAX];
} tune_store;

/* `heading` is the part of the result that all trials share. */
ww_status tune_store_open(const char *directory, const cache_key *key, const json_t *heading,
                          const space *choices, tune_store *store);

ww_status tune_store_put(const tune_store *store, const json_t *trial);

/* Keeps the findings and notes of a report on the baseline, for a merge to repeat. */
ww_status tune_store_put_bugs(const tune_store *store, const json_t *report);

/* The stored trial of this configuration, or NULL. The caller frees it. */
json_t *tune_store_get(const tune_store *store, const json_t *config);

/* Adds the heading, bugs and trials of the folder's latest search to the result. */
ww_status tune_store_merge(const char *directory, json_t *result);

/* Sorts `trials`, fastest first, and adds `best` with its warning, or an error that says why there
 * is none. One share of a search gets neither. */
void tune_summarise(json_t *result);

/* Whether a trial lost its place for a bug that the baseline has too. */
bool tune_trial_was_struck_out(const json_t *described);

#endif
