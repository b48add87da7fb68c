/* Charging events to call sites. */
#include "profile/analyse/site_costs.h"

#include "base/list.h"

enum { PAIR_SLOTS = 4096 };

/* The columns of site_totals. */
/* clang-format off */
#define SITE_TOTALS(X)                                                                             \
    X(calls) X(kernel_ns) X(copy_ns) X(wait_ns) X(idle_ns) X(allocation_ns) X(allocations)         \
    X(host_copy_ns) X(pageable_ns) X(bulk_copies) X(stalls) X(stall_ns)                            \
    X(chains) X(chain_kernels) X(chain_ns) X(fusable_ns)
/* clang-format on */

/* Sums wrap, where the times of a damaged file would overflow. */
#define DECLARE_TOTAL(name) uint64_t name;

typedef struct site_total {
    int64_t id;
    int64_t line_site;
    int64_t position; /* of its instruction in a Python function; else -1 */
    int64_t longest_stall_ns;
    SITE_TOTALS(DECLARE_TOTAL)
} site_total;

typedef struct pair_total {
    int64_t first;
    int64_t second;
    uint64_t calls;
    uint64_t total_ns;
} pair_total;

/* A small cache in front of a table. */
typedef struct pair_totals {
    const char *statement;
    pair_total slots[PAIR_SLOTS];
} pair_totals;

struct site_costs {
    store *profile;
    LIST(site_total) sites;    /* in the order of their ids */
    LIST(int64_t) elementwise; /* the names of such kernels, in order */
    pair_totals kernels;       /* by site and name */
    pair_totals stretches;     /* by the sites of the lines at their two ends */
};

static int compare_ids(const void *first, const void *second)
{
    int64_t one = *(const int64_t *)first;
    int64_t other = *(const int64_t *)second;
    return (one > other) - (one < other);
}

/* NULL for none. */
static site_total *find_site(const site_costs *costs, int64_t id)
{
    return costs->sites.count > 0 ? bsearch(&id, costs->sites.items, costs->sites.count,
                                            sizeof(site_total), compare_ids)
                                  : NULL;
}

static ww_status add_site(sqlite3_stmt *row, void *context)
{
    site_costs *costs = context;
    site_total added = {.id = sqlite3_column_int64(row, 0),
                        .line_site = sqlite3_column_int64(row, 1),
                        .position = sqlite3_column_int64(row, 2)};
    return LIST_PUSH(&costs->sites, added);
}

static ww_status add_elementwise(sqlite3_stmt *row, void *context)
{
    site_costs *costs = context;
    return LIST_PUSH(&costs->elementwise, sqlite3_column_int64(row, 0));
}

static ww_status count_call(sqlite3_stmt *row, void *costs)
{
    site_total *site = find_site(costs, sqlite3_column_int64(row, 0));
    if (site)
        site->calls += (uint64_t)sqlite3_column_int64(row, 1);
    return WW_OK;
}

ww_status site_costs_begin(store *profile, site_costs **costs)
{
    site_costs *made = *costs = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    made->profile = profile;
    made->kernels.statement = "add_site_kernel";
    made->stretches.statement = "add_stretch";
    WW_TRY(store_run(profile, "make_site_totals", NULL));
    WW_TRY(store_visit(profile, "site_facts", NULL, add_site, made));
    WW_TRY(store_visit(profile, "elementwise_kernels", NULL, add_elementwise, made));
    return store_visit(profile, "sites_of_calls", NULL, count_call, made);
}

void site_costs_free(site_costs *costs)
{
    if (!costs)
        return;
    free(costs->sites.items);
    free(costs->elementwise.items);
    free(costs);
}

static ww_status write_pair(store *profile, const char *statement, const pair_total *total)
{
    if (total->calls == 0)
        return WW_OK;
    return store_run(profile, statement,
                     json_pack("{s:I, s:I, s:I, s:I}", "first", (json_int_t)total->first, "second",
                               (json_int_t)total->second, "calls", (json_int_t)total->calls,
                               "total_ns", (json_int_t)total->total_ns));
}

static ww_status add_to_pair(store *profile, pair_totals *totals, int64_t first, int64_t second,
                             int64_t time_ns)
{
    pair_total *total = &totals->slots[((uint64_t)first * 67 + (uint64_t)second) % PAIR_SLOTS];
    if (total->first != first || total->second != second) {
        WW_TRY(write_pair(profile, totals->statement, total));
        *total = (pair_total){first, second, 0, 0};
    }
    total->calls++;
    total->total_ns += (uint64_t)time_ns;
    return WW_OK;
}

void site_costs_end_process(site_costs *costs, site_progress *process)
{
    site_total *site = process->chain.count > 1 ? find_site(costs, process->chain.site) : NULL;
    if (site) {
        site->chains++;
        site->chain_kernels += (uint64_t)process->chain.count;
        site->chain_ns += process->chain.total_ns;
        site->fusable_ns += process->chain.total_ns - (uint64_t)process->chain.longest_ns;
    }
    process->chain.count = 0;
}

/* A chain is the operations of one turn of a line, so each is further on in the line's code. The
 * kernels of one call are its library's business. */
static void follow_chain(site_costs *costs, site_progress *process, const site_total *site,
                         const event *kernel)
{
    const site_total *last = find_site(costs, process->chain.site);
    bool is_elementwise = site && site->position >= 0 && kernel->kind == EVENT_KERNEL &&
                          costs->elementwise.count > 0 &&
                          bsearch(&kernel->detail, costs->elementwise.items,
                                  costs->elementwise.count, sizeof(int64_t), compare_ids);
    if (!is_elementwise || !last || last->line_site != site->line_site ||
        last->position >= site->position)
        site_costs_end_process(costs, process);
    if (!is_elementwise)
        return;
    int64_t duration_ns = kernel->end_ns - kernel->start_ns;
    if (process->chain.count++ == 0)
        process->chain.total_ns = process->chain.longest_ns = 0;
    process->chain.site = site->id;
    process->chain.total_ns += (uint64_t)duration_ns;
    if (duration_ns > process->chain.longest_ns)
        process->chain.longest_ns = duration_ns;
}

/* The longest is left out, since a loop's first turn sets things up, and its last is followed by
 * the rest of the program. */
static void add_stall(site_total *waiter, int64_t stall_ns)
{
    waiter->stalls++;
    if (stall_ns > waiter->longest_stall_ns) {
        waiter->stall_ns += (uint64_t)waiter->longest_stall_ns;
        waiter->longest_stall_ns = stall_ns;
    } else if (stall_ns > 0) {
        waiter->stall_ns += (uint64_t)stall_ns;
    }
}

/* After the host has waited, the GPU has nothing to do until the next work that it sends. Work from
 * before the wait may start after the wait has, so their correlations tell the order. */
static void follow_syncs(site_costs *costs, site_progress *process, const event *next,
                         const host_times *host)
{
    bool is_result = next->kind == EVENT_HOST_COPY && next->detail >= COPY_OF_RESULT;
    bool is_work = next->kind >= EVENT_KERNEL && next->kind <= EVENT_DEVICE_COPY && !is_result;
    site_total *waiter = is_work && next->correlation > process->sync.correlation
                             ? find_site(costs, process->sync.site)
                             : NULL;
    if (waiter) {
        add_stall(waiter, host->working_ns - process->working_ns_at_work);
        process->sync = (event){0};
    }
    if (is_work) {
        process->has_sent_work = true;
        process->working_ns_at_work = host->working_ns;
    }
    bool waits = next->kind == EVENT_WAIT || (is_result && next->detail == COPY_OF_AWAITED_RESULT);
    if (waits && !process->sync.site && process->has_sent_work)
        process->sync = *next;
}

static void add_costs(site_total *site, const event *next)
{
    uint64_t duration_ns = (uint64_t)(next->end_ns - next->start_ns);
    switch (next->kind) {
    case EVENT_KERNEL:
    case EVENT_GRAPH_KERNEL:
        site->kernel_ns += duration_ns;
        break;
    case EVENT_HOST_COPY:
        site->host_copy_ns += duration_ns;
        site->pageable_ns += next->detail == COPY_OF_PAGEABLE_DATA ? duration_ns : 0;
        site->bulk_copies += next->detail < COPY_OF_RESULT;
        site->copy_ns += duration_ns;
        break;
    case EVENT_DEVICE_COPY:
        site->copy_ns += duration_ns;
        break;
    case EVENT_ALLOCATE:
        site->allocations++;
        break;
    case EVENT_WAIT:
        site->wait_ns += duration_ns;
        break;
    default:
        break;
    }
}

ww_status site_costs_take(site_costs *costs, site_progress *process, const event *next,
                          const host_times *host)
{
    site_total *site = find_site(costs, next->site);
    bool is_kernel = next->kind == EVENT_KERNEL || next->kind == EVENT_GRAPH_KERNEL;
    follow_syncs(costs, process, next, host);
    if (is_kernel)
        follow_chain(costs, process, site, next);
    if (!site)
        return WW_OK;
    add_costs(site, next);
    if (is_kernel)
        WW_TRY(add_to_pair(costs->profile, &costs->kernels, site->id, next->detail,
                           next->end_ns - next->start_ns));
    site->idle_ns += (uint64_t)host->idle_ns;
    if (host->idle_ns > 0)
        WW_TRY(add_to_pair(costs->profile, &costs->stretches, process->latest_site, site->line_site,
                           host->idle_ns));
    if (next->correlation >= process->latest_correlation) {
        process->latest_correlation = next->correlation;
        process->latest_site = site->line_site;
    }
    return WW_OK;
}

void site_costs_add_wait(site_costs *costs, int64_t site, int64_t wait_ns)
{
    site_total *found = find_site(costs, site);
    if (found)
        found->wait_ns += (uint64_t)wait_ns;
}

void site_costs_add_allocation(site_costs *costs, int64_t site, int64_t time_ns)
{
    site_total *found = find_site(costs, site);
    if (found)
        found->allocation_ns += (uint64_t)time_ns;
}

ww_status site_costs_store(site_costs *costs)
{
    FOR_EACH (const site_total, site, costs->sites) {
        json_t *columns = json_pack("{s:I}", "site", (json_int_t)site->id);
#define SET_TOTAL(name) result_set(columns, #name, json_integer((json_int_t)site->name));
        SITE_TOTALS(SET_TOTAL)
        WW_TRY(store_run(costs->profile, "add_site_total", columns));
    }
    for (size_t i = 0; i < PAIR_SLOTS; i++) {
        WW_TRY(write_pair(costs->profile, costs->kernels.statement, &costs->kernels.slots[i]));
        WW_TRY(write_pair(costs->profile, costs->stretches.statement, &costs->stretches.slots[i]));
    }
    return store_run(costs->profile, "make_line_totals", NULL);
}
