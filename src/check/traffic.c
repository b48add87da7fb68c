/* How well the first warp's accesses to global memory fill their 32-byte sectors. Lanes run one
 * after another, so a request is put together from each lane's nth access at the same code. */
#include "check/watcher.h"

enum { SECTOR_BYTES = 32, MOST_SITES = 128, REQUESTS_KEPT = 16 };

typedef struct access_site {
    party who;
    const region *array;
    size_t size_bytes;
    unsigned counts[WARP_THREADS];
    uintptr_t addresses[REQUESTS_KEPT][WARP_THREADS];
} access_site;

struct traffic_log {
    size_t site_count;
    access_site sites[MOST_SITES];
};

traffic_log *traffic_create(void)
{
    return calloc(1, sizeof(traffic_log));
}

static access_site *find_site(traffic_log *log, const region *array, size_t size, party who)
{
    for (access_site *site = log->sites; site < log->sites + log->site_count; site++)
        if (site->who.code == who.code && site->array == array && site->who.access == who.access)
            return site;
    if (log->site_count == MOST_SITES)
        return NULL;
    log->sites[log->site_count] = (access_site){who, array, .size_bytes = size};
    return &log->sites[log->site_count++];
}

void traffic_touch(watcher *seer, const region *array, uintptr_t address, size_t size, party who)
{
    size_t vector_bytes = seer->launch->vector_bytes[array - seer->launch->global->arrays];
    if (size < vector_bytes) {
        address -= (address - array->start) % vector_bytes;
        size = vector_bytes;
    }
    access_site *site =
        who.access == CPU_ATOMIC ? NULL : find_site(seer->traffic, array, size, who);
    if (site && site->counts[who.thread] < REQUESTS_KEPT)
        site->addresses[site->counts[who.thread]++][who.thread] = address;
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

static void report_request(const watcher *seer, const access_site *site, unsigned request)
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
    watcher_report(seer,
                   (defect){DEFECT_TRAFFIC, .array = *site->array, .first = site->who,
                            .offset_bytes = count > 1 ? (int64_t)(addresses[1] - addresses[0]) : 0,
                            .access_bytes = site->size_bytes, .sectors = sectors,
                            .needed_sectors = needed});
}

void traffic_end_block(watcher *seer)
{
    traffic_log *log = seer->traffic;
    for (size_t i = 0; i < log->site_count; i++)
        for (unsigned request = 0; request < REQUESTS_KEPT; request++)
            report_request(seer, &log->sites[i], request);
    log->site_count = 0;
}
