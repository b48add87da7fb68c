/* How well the first warp's accesses to global memory fill their 32-byte sectors. Lanes run one
 * after another, so a request is put together from each lane's nth access at the same code. */
#include "check/observers/observers.h"

enum { SECTOR_BYTES = 32, MOST_SITES = 128, REQUESTS_KEPT = 16 };

typedef struct access_site {
    thread_access who;
    const region *array;
    size_t size_bytes;
    unsigned counts[WARP_THREADS];
    uintptr_t addresses[REQUESTS_KEPT][WARP_THREADS];
} access_site;

typedef struct traffic_log {
    size_t site_count;
    access_site sites[MOST_SITES];
} traffic_log;

static access_site *find_site(traffic_log *log, const region *array, size_t size, thread_access who)
{
    for (access_site *site = log->sites; site < log->sites + log->site_count; site++)
        if (site->who.code == who.code && site->array == array && site->who.kind == who.kind)
            return site;
    if (log->site_count == MOST_SITES)
        return NULL;
    log->sites[log->site_count] = (access_site){who, array, .size_bytes = size};
    return &log->sites[log->site_count++];
}

static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    thread_access who = event->access;
    if (!runner->logs_traffic || who.thread >= WARP_THREADS || who.kind == CPU_ATOMIC)
        return true;
    const region *array = event->array;
    uintptr_t address = (uintptr_t)event->address;
    size_t size = event->size_bytes;
    size_t vector_bytes = runner_array(runner, event)->vector_bytes;
    if (size < vector_bytes) {
        address -= (address - array->start) % vector_bytes;
        size = vector_bytes;
    }
    access_site *site = find_site(state, array, size, who);
    if (site && site->counts[who.thread] < REQUESTS_KEPT)
        site->addresses[site->counts[who.thread]++][who.thread] = address;
    return true;
}

static size_t count_distinct(const uintptr_t *addresses, size_t count, size_t unit_bytes)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (addresses[same] / unit_bytes != addresses[i] / unit_bytes)
            same++;
        distinct += same == i;
    }
    return distinct;
}

static void report_request(const block_runner *runner, const access_site *site, unsigned request)
{
    uintptr_t addresses[WARP_THREADS];
    size_t count = 0;
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        if (site->counts[lane] > request)
            addresses[count++] = site->addresses[request][lane];
    if (count == 0)
        return;
    size_t sectors =
        count_distinct(addresses, count, SECTOR_BYTES) * divide_up(site->size_bytes, SECTOR_BYTES);
    size_t needed = divide_up(count_distinct(addresses, count, 1) * site->size_bytes, SECTOR_BYTES);
    runner_report(runner,
                  (defect){DEFECT_TRAFFIC, .array = *site->array, .first = site->who,
                           .offset_bytes = count > 1 ? (int64_t)(addresses[1] - addresses[0]) : 0,
                           .access_bytes = site->size_bytes, .sectors = sectors,
                           .needed_sectors = needed});
}

static void end_block(block_runner *runner, void *state, bool is_stuck)
{
    (void)is_stuck;
    traffic_log *log = state;
    for (size_t i = 0; i < log->site_count; i++)
        for (unsigned request = 0; request < REQUESTS_KEPT; request++)
            report_request(runner, &log->sites[i], request);
    log->site_count = 0;
}

const observer traffic_observer = {.state_bytes = sizeof(traffic_log),
                                   .modes = WATCH_ALL,
                                   .spaces = 1U << SPACE_GLOBAL,
                                   .end_block = end_block,
                                   .access = on_access};
