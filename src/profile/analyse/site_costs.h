/* Charging a profile's events to their call sites, as they pass in the order of time. */
#pragma once

#include "profile/analyse/events.h"
#include "profile/store/store.h"

typedef struct site_costs site_costs;

/* What is under way in one process. Zeroed is its start. */
typedef struct site_progress {
    int64_t latest_site; /* of the last call that the host is known to have made */
    int64_t latest_correlation;
    int64_t work_until_ns;
    event sync; /* the host has waited there, and has sent no work since */
    struct {
        int64_t site; /* of its last kernel */
        int64_t count;
        uint64_t total_ns;
        int64_t longest_ns;
    } chain;
} site_progress;

/* Needs the store's totals. The caller frees *costs, also on failure. */
ww_status site_costs_begin(store *profile, site_costs **costs);
void site_costs_free(site_costs *costs);

/* `idle_ns` is how long the GPU has been idle since the last event that had a site. */
ww_status site_costs_take(site_costs *costs, site_progress *process, const event *next,
                          int64_t idle_ns);

/* For a copy's call that waited for kernels. */
void site_costs_add_wait(site_costs *costs, int64_t site, int64_t wait_ns);

void site_costs_end_process(site_costs *costs, site_progress *process);

/* Fills the tables of sites.sql. */
ww_status site_costs_store(site_costs *costs);
