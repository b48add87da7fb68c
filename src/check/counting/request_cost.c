/* Sectors and cache lines of global memory, and passes through the banks of shared memory. */
#include "check/counting/request_cost.h"

#include "base/list.h"

enum { BANKS = 32 };

static bool is_active(uint32_t lanes, unsigned lane)
{
    return lanes >> lane & 1;
}

/* The distinct multiples of `unit_bytes` that these lanes' addresses fall in. */
static size_t list_units(const warp_request *request, uint32_t lanes, uint32_t unit_bytes,
                         uint32_t units[WARP_THREADS])
{
    size_t count = 0;
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        if (!is_active(lanes, lane))
            continue;
        uint32_t unit = request->offsets_bytes[lane] / unit_bytes;
        size_t later = count;
        while (later > 0 && units[later - 1] != unit)
            later--;
        if (later == 0)
            units[count++] = unit;
    }
    return count;
}

static size_t count_units(const warp_request *request, uint32_t unit_bytes)
{
    uint32_t units[WARP_THREADS];
    return list_units(request, request->lanes, unit_bytes, units);
}

unsigned request_lanes_at(const warp_request *request, unsigned lane)
{
    unsigned count = 0;
    for (unsigned other = 0; other < WARP_THREADS; other++)
        count += is_active(request->lanes, other) &&
                 request->offsets_bytes[other] == request->offsets_bytes[lane];
    return count;
}

static access_figures count_lanes(const warp_request *request)
{
    double lanes = __builtin_popcount(request->lanes);
    return (access_figures){.requests = 1, .lanes = lanes, .bytes = lanes * request->lane_bytes};
}

access_figures request_cost_in_global(const warp_request *request)
{
    access_figures cost = count_lanes(request);
    size_t distinct_bytes = count_units(request, request->lane_bytes) * request->lane_bytes;
    cost.sectors = (double)count_units(request, SECTOR_BYTES);
    cost.needed_sectors = (double)divide_up(distinct_bytes, SECTOR_BYTES);
    cost.wavefronts = (double)count_units(request, CACHE_LINE_BYTES);
    cost.needed_wavefronts = (double)divide_up(distinct_bytes, CACHE_LINE_BYTES);
    return cost;
}

static bool shares_with_neighbours(const warp_request *request, unsigned distance)
{
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        if (is_active(request->lanes, lane) && is_active(request->lanes, lane ^ distance) &&
            request->offsets_bytes[lane] != request->offsets_bytes[lane ^ distance])
            return false;
    return true;
}

/* The banks serve 128 bytes at once, so wide accesses go by half or quarter warps. Twice as many
 * lanes go together if they read in pairs, each with the next lane or the next but one. */
static unsigned lanes_served_together(const warp_request *request, cpu_access kind)
{
    unsigned count = BANKS * BANK_BYTES / (unsigned)larger(request->lane_bytes, BANK_BYTES);
    bool reads_in_pairs =
        kind == CPU_READ && count < WARP_THREADS &&
        (shares_with_neighbours(request, 1) || shares_with_neighbours(request, 2));
    return reads_in_pairs ? 2 * count : count;
}

/* Lanes that use one word share a pass, unless each has to change it in turn. */
static unsigned count_passes(const warp_request *request, uint32_t lanes, cpu_access kind)
{
    uint32_t unit_bytes = (uint32_t)larger(request->lane_bytes, BANK_BYTES);
    uint32_t units[WARP_THREADS];
    size_t count = kind == CPU_ATOMIC ? 0 : list_units(request, lanes, unit_bytes, units);
    for (unsigned lane = 0; kind == CPU_ATOMIC && lane < WARP_THREADS; lane++)
        if (is_active(lanes, lane))
            units[count++] = request->offsets_bytes[lane] / unit_bytes;

    unsigned queued[BANKS] = {0};
    unsigned longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = (unsigned)larger(longest, ++queued[units[i] * (unit_bytes / BANK_BYTES) % BANKS]);
    return longest;
}

access_figures request_cost_in_shared(const warp_request *request, cpu_access kind)
{
    access_figures cost = count_lanes(request);
    unsigned together = lanes_served_together(request, kind);
    for (unsigned first = 0; first < WARP_THREADS; first += together) {
        uint32_t lanes = request->lanes & (uint32_t)(((1ULL << together) - 1) << first);
        cost.wavefronts += count_passes(request, lanes, kind);
        cost.needed_wavefronts += lanes != 0;
    }
    return cost;
}
