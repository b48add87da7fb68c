/* Charging a profile's events to their call sites, as they pass in the order of time. */
#pragma once

#include "profile/analyse/events.h"
#include "profile/store/store.h"

typedef struct site_costs site_costs;

/* Times in which the GPU had nothing to do, but for start-up, compilation and the profiler. */
typedef struct host_times {
    int64_t idle_ns;    /* since the last event that had a site */
    int64_t working_ns; /* in all, with that of allocating and of calls to copy */
} host_times;

/* What is under way in one process. Zeroed is its start. */
typedef struct site_progress {
    int64_t latest_site; /* of the last call that the host is known to have made */
    int64_t latest_correlation;
    bool has_sent_work;
    int64_t working_ns_at_work; /* when the last began */
    event sync;                 /* the host has waited there, and has sent no work since */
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

ww_status site_costs_take(site_costs *costs, site_progress *process, const event *next,
                          const host_times *host);

/* For a copy's call that waited for kernels. */
void site_costs_add_wait(site_costs *costs, int64_t site, int64_t wait_ns);
/* For the time in which allocating or freeing was all that went on. */
void site_costs_add_allocation(site_costs *costs, int64_t site, int64_t time_ns);

void site_costs_end_process(site_costs *costs, site_progress *process);

/* Fills the tables of sites.sql. */
ww_status site_costs_store(site_costs *costs);
