/* Each rule tells a wasteful pattern, and what it wastes. The model says whether that matters. */
#include "advice/causes.h"

#include <math.h>

/* Of the time that is left, the least that a cause must cost. */
static const double least_stake_share = 0.1;

/* An offset costs one sector more, and the end of an array a little. */
static const double wasteful_sector_ratio = 1.9;
static const double least_wasted_sectors = 3.5;
static const double wasteful_wavefront_ratio = 1.5;
static const double narrow_lane_bytes = 2;
static const double crowded_lanes = 4; /* on one address of shared memory */
static const double long_queue = 64;   /* on one address of global memory */
static const double long_queue_of_blocks = 8 * STRIDING_BLOCKS;
static const double most_gathered_addresses = 12 << 10; /* words of a block's shared memory */
static const double frequent_reads = 8;                 /* of one byte by one block */

static bool is_plain_global(const launch_counts *counts, const counted_access *access)
{
    return !is_in_shared(counts, access) && access->facts.kind != CPU_ATOMIC;
}

static double needed_share(const counted_access *access)
{
    return access->figures.needed_wavefronts / access->figures.wavefronts;
}

static bool is_uncoalesced(const launch_counts *counts, const counted_access *access)
{
    const access_figures *sum = &access->figures;
    return is_plain_global(counts, access) &&
           sum->sectors >= wasteful_sector_ratio * sum->needed_sectors &&
           sum->sectors >= sum->needed_sectors + least_wasted_sectors * sum->requests;
}

static part_times coalesce(const launch_counts *counts, const counted_access *access,
                           const card_figures *card, part_times time)
{
    time.memory_ns -= time_of_unused_bytes(counts, access, card);
    time.cache_ns *= needed_share(access);
    return time;
}

static double sectors_a_request(const launch_counts *counts, const counted_access *access)
{
    (void)counts;
    return access->figures.sectors / access->figures.requests;
}

static bool has_bank_conflict(const launch_counts *counts, const counted_access *access)
{
    return is_in_shared(counts, access) && access->facts.kind != CPU_ATOMIC &&
           needed_share(access) * wasteful_wavefront_ratio <= 1;
}

static part_times spread_over_banks(const launch_counts *counts, const counted_access *access,
                                    const card_figures *card, part_times time)
{
    (void)counts, (void)card;
    time.cache_ns *= needed_share(access);
    return time;
}

static double wavefronts_a_request(const launch_counts *counts, const counted_access *access)
{
    (void)counts;
    return access->figures.wavefronts / access->figures.requests;
}

static double bytes_a_lane(const launch_counts *counts, const counted_access *access)
{
    (void)counts;
    return access->figures.bytes / access->figures.lanes;
}

static bool is_narrow(const launch_counts *counts, const counted_access *access)
{
    return is_plain_global(counts, access) && !is_uncoalesced(counts, access) &&
           round(bytes_a_lane(counts, access)) <= narrow_lane_bytes;
}

static part_times widen(const launch_counts *counts, const counted_access *access,
                        const card_figures *card, part_times time)
{
    time.memory_ns -= time_of_narrow_lanes(counts, access, card);
    return time;
}

static double atomics_on_an_address(const launch_counts *counts, const counted_access *access)
{
    return is_in_shared(counts, access) ? access->figures.same_address / access->figures.requests
                                        : array_of(counts, access)->busiest_address;
}

bool has_lanes_at_one_address(const counted_access *access)
{
    const access_figures *sum = &access->figures;
    return sum->same_address > fmax(sum->lanes / 2, 2 * sum->requests);
}

/* One atomic for each block and address is what gathering them leads to, unless the blocks are far
 * too many. The lanes' integers at one shared address are combined already. */
static bool is_contended(const launch_counts *counts, const counted_access *access)
{
    if (access->facts.kind != CPU_ATOMIC)
        return false;
    double queued = atomics_on_an_address(counts, access);
    if (is_in_shared(counts, access))
        return queued >= crowded_lanes && !access->facts.is_integer_atomic;
    const counted_array *array = array_of(counts, access);
    bool can_be_gathered =
        has_lanes_at_one_address(access) || array->atomics / queued <= most_gathered_addresses;
    return can_be_gathered &&
           queued >= (array->has_repeated_atomic ? long_queue : long_queue_of_blocks);
}

static part_times gather_atomics(const launch_counts *counts, const counted_access *access,
                                 const card_figures *card, part_times time)
{
    time.atomics_ns = 0;
    return spread_over_banks(counts, access, card, time);
}

/* A rare store to global memory would cost as much in a full warp, since it would scatter. */
static bool has_idle_lanes(const launch_counts *counts, const counted_access *access)
{
    return (access->facts.kind == CPU_READ || is_in_shared(counts, access)) &&
           has_many_idle_lanes(&access->figures);
}

static part_times fill_warps(const launch_counts *counts, const counted_access *access,
                             const card_figures *card, part_times time)
{
    (void)counts, (void)card;
    double idle_share = 1 - access->figures.lanes / access->figures.usable_lanes;
    time.cache_ns *= 1 - idle_share * needed_share(access);
    time.issue_ns *= 1 - idle_share;
    return time;
}

static double reads_of_a_byte(const launch_counts *counts, const counted_access *access)
{
    return array_of(counts, access)->reads_of_a_byte;
}

/* Such as a scale or a bias, which each thread reads once and keeps. */
static bool is_read_as_parameter(const launch_counts *counts, const counted_access *access)
{
    return is_broadcast(&access->facts.worst) &&
           round(access->figures.lanes / shape_threads(&counts->shape)) <= 1;
}

/* An address that its loop never changes belongs in a register, which another rule tells. */
static bool is_read_often(const launch_counts *counts, const counted_access *access)
{
    return is_varying_global_read(counts, access) && !is_read_as_parameter(counts, access) &&
           round(reads_of_a_byte(counts, access)) >= frequent_reads;
}

static part_times read_once(const launch_counts *counts, const counted_access *access,
                            const card_figures *card, part_times time)
{
    (void)card;
    double repeated_share = 1 - 1 / reads_of_a_byte(counts, access);
    time.cache_ns *= 1 - repeated_share * needed_share(access);
    time.issue_ns *= 1 - repeated_share;
    return time;
}

const cause_rule cause_rules[CAUSE_COUNT] = {
    [CAUSE_UNCOALESCED] = {"uncoalesced", "sectors a request", is_uncoalesced, coalesce,
                           sectors_a_request},
    [CAUSE_BANK_CONFLICT] = {"bank-conflict", "wavefronts a request", has_bank_conflict,
                             spread_over_banks, wavefronts_a_request},
    [CAUSE_NARROW_ACCESS] = {"narrow-access", "bytes a lane", is_narrow, widen, bytes_a_lane},
    [CAUSE_ATOMIC_CONTENTION] = {"atomic-contention", "atomics on one address", is_contended,
                                 gather_atomics, atomics_on_an_address},
    [CAUSE_DIVERGENCE] = {"divergence", "active lanes", has_idle_lanes, fill_warps, NULL},
    [CAUSE_LOW_REUSE] = {"low-reuse", "reads of a byte by a block", is_read_often, read_once,
                         reads_of_a_byte}};

bool causes_are_possible(const launch_counts *counts)
{
    FOR_EACH (const counted_basic_block, each, counts->basic_blocks)
        if (has_many_idle_lanes(&each->figures))
            return true;
    FOR_EACH (const counted_access, access, counts->accesses)
        for (cause_kind kind = 0; kind < CAUSE_COUNT; kind++)
            if (cause_rules[kind].applies(counts, access))
                return true;
    return false;
}

/* Lanes can be idle on a line that has no access. */
static double figure_of(const launch_counts *counts, cause_kind kind, size_t line,
                        const counted_access *access)
{
    if (cause_rules[kind].figure)
        return cause_rules[kind].figure(counts, access);
    const access_figures *issued = access ? &access->figures : &counts->lines.items[line].idle_work;
    return issued->lanes / issued->requests;
}

/* What one rule would save on one line. */
static part_times saving_on_line(const launch_counts *counts, const card_figures *card,
                                 cause *found)
{
    const cause_rule *rule = &cause_rules[found->kind];
    const access_figures *idle = &counts->lines.items[found->line].idle_work;
    part_times saving = {0};
    if (found->kind == CAUSE_DIVERGENCE && idle->requests > 0) {
        part_times spent = time_of_work(&(counted_work){.instructions = *idle}, card);
        part_times_add(&saving, &spent, 1 - idle->lanes / idle->usable_lanes);
    }
    double greatest_ns = 0;
    FOR_EACH (const counted_access, access, counts->accesses) {
        if (access->line != found->line || !rule->applies(counts, access))
            continue;
        part_times own = time_of_access(counts, access, card);
        part_times left = rule->mend(counts, access, card, own);
        part_times_add(&own, &left, -1);
        part_times_add(&saving, &own, 1);
        if (part_times_total(&own) > greatest_ns) {
            greatest_ns = part_times_total(&own);
            found->access = access;
        }
    }
    return saving;
}

static part_times find_saving(const launch_counts *counts, const card_figures *card, cause *worst)
{
    part_times saving = {0};
    double greatest_ns = 0;
    for (size_t line = 0; line < counts->lines.count; line++) {
        cause found = {worst->kind, line, NULL, 0, 0, 0};
        part_times own = saving_on_line(counts, card, &found);
        part_times_add(&saving, &own, 1);
        if (part_times_total(&own) > greatest_ns) {
            greatest_ns = part_times_total(&own);
            *worst = found;
            worst->figure = figure_of(counts, found.kind, line, found.access);
        }
    }
    return saving;
}

static double stake_of(part_times left, const part_times *saving)
{
    double before_ns = part_times_total(&left);
    part_times_add(&left, saving, -1);
    return before_ns - part_times_total(&left);
}

cause_list causes_find(const launch_counts *counts, const card_figures *card)
{
    cause candidates[CAUSE_COUNT];
    part_times savings[CAUSE_COUNT];
    for (cause_kind kind = 0; kind < CAUSE_COUNT; kind++) {
        candidates[kind] = (cause){.kind = kind};
        savings[kind] = find_saving(counts, card, &candidates[kind]);
    }
    cause_list ranked = {0};
    part_times left = time_of_launch(counts, card);
    double whole_ns = part_times_total(&left);
    for (;;) {
        cause_kind next = 0;
        for (cause_kind kind = 1; kind < CAUSE_COUNT; kind++)
            if (stake_of(left, &savings[kind]) > stake_of(left, &savings[next]))
                next = kind;
        cause found = candidates[next];
        found.stake_ns = stake_of(left, &savings[next]);
        found.stake_share = found.stake_ns / whole_ns;
        if (!(found.stake_ns > least_stake_share * part_times_total(&left)))
            return ranked;
        ranked.items[ranked.count++] = found;
        part_times_add(&left, &savings[next], -1);
        savings[next] = (part_times){0};
    }
}

double steady_access_share(const launch_counts *counts, const card_figures *card)
{
    part_times saving = {0};
    FOR_EACH (const counted_access, access, counts->accesses) {
        part_times own = time_of_access(counts, access, card);
        own.memory_ns = own.atomics_ns = 0;
        part_times_add(&saving, &own, access->figures.steady_bytes / access->figures.bytes);
    }
    part_times whole = time_of_launch(counts, card);
    return counts->accesses.count > 0 ? stake_of(whole, &saving) / part_times_total(&whole) : 0;
}

double cause_figure_in(const launch_counts *own, const cause *found, const launch_counts *other,
                       bool have_lines_moved)
{
    const code_place *place = &own->lines.items[found->line].place;
    double figure = NAN;
    double most_requests = 0;
    FOR_EACH (const counted_access, access, other->accesses) {
        bool is_same = found->access && access->facts.kind == found->access->facts.kind &&
                       (have_lines_moved ||
                        code_places_equal(&other->lines.items[access->line].place, place)) &&
                       string_equal(array_of(other, access)->bounds.name,
                                    array_of(own, found->access)->bounds.name);
        if (is_same && access->figures.requests > most_requests) {
            most_requests = access->figures.requests;
            figure = figure_of(other, found->kind, access->line, access);
        }
    }
    return figure;
}
