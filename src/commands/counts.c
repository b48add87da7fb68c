/* The counts of a launch and of its lines, as JSON. */
#include "commands/counts.h"

#include "check/wording.h"

#include <math.h>

card_figures card_of(const command_context *context, const launch_costs *costs)
{
    const device_info *device = &context->device.device;
    card_figures card = nominal_card;
    if (device->is_host)
        return card;
    card.name = NULL;
    card.multiprocessors = device->multiprocessors;
    if (device->clock_khz > 0)
        card.cycles_per_ns = device->clock_khz / 1e6;
    double size = card.multiprocessors * card.cycles_per_ns /
                  (nominal_card.multiprocessors * nominal_card.cycles_per_ns);
    card.float32_per_ns *= size;
    card.float64_per_ns *= size;
    card.bytes_per_ns =
        costs->memory_ceiling > 0 ? costs->memory_ceiling / 1e9 : card.bytes_per_ns * size;
    return card;
}

/* The sums of one line, or of all. */
typedef struct kind_sums {
    access_figures global[CPU_ATOMIC + 1];
    access_figures shared[CPU_ATOMIC + 1];
    access_figures all;
    double same_address;
    double reads_of_a_byte;
} kind_sums;

static void add_access(const launch_counts *counts, const counted_access *access, kind_sums *sums)
{
    cpu_access kind = access->facts.kind;
    figures_add(is_in_shared(counts, access) ? &sums->shared[kind] : &sums->global[kind],
                &access->figures, 1);
    figures_add(&sums->all, &access->figures, 1);
    if (kind == CPU_ATOMIC)
        sums->same_address =
            fmax(sums->same_address, cause_rules[CAUSE_ATOMIC_CONTENTION].figure(counts, access));
    if (is_varying_global_read(counts, access))
        sums->reads_of_a_byte =
            fmax(sums->reads_of_a_byte, array_of(counts, access)->reads_of_a_byte);
}

static void describe_sums(const kind_sums *sums, json_t *described)
{
    const struct {
        const char *key;
        double count;
    } totals[] = {{"load_requests", sums->global[CPU_READ].requests},
                  {"load_sectors", sums->global[CPU_READ].sectors},
                  {"store_requests", sums->global[CPU_WRITE].requests},
                  {"store_sectors", sums->global[CPU_WRITE].sectors},
                  {"shared_loads", sums->shared[CPU_READ].requests},
                  {"shared_load_wavefronts", sums->shared[CPU_READ].wavefronts},
                  {"shared_stores", sums->shared[CPU_WRITE].requests},
                  {"shared_store_wavefronts", sums->shared[CPU_WRITE].wavefronts},
                  {"atomic_requests", sums->global[CPU_ATOMIC].requests},
                  {"shared_atomics", sums->shared[CPU_ATOMIC].requests},
                  {"atomics_on_one_address", sums->same_address}};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        result_set(described, totals[i].key, json_integer(llround(totals[i].count)));
    result_set(described, "bytes_per_lane", result_figure(sums->all.bytes / sums->all.lanes));
    result_set(described, "active_lanes", result_figure(sums->all.lanes / sums->all.requests));
    result_set(described, "reads_of_a_byte",
               result_figure(sums->reads_of_a_byte > 0 ? sums->reads_of_a_byte : NAN));
}

/* Each part of the card counts by its share of the whole time. */
static double cost_share(const part_times *line, const part_times *whole)
{
    double whole_ns = part_times_total(whole);
    return (line->memory_ns * whole->memory_ns + line->cache_ns * whole->cache_ns +
            line->issue_ns * whole->issue_ns + line->atomics_ns * whole->atomics_ns) /
           (whole_ns * whole_ns);
}

static bool are_alike(const counted_access *first, const counted_access *second)
{
    return first->line == second->line && first->facts.array == second->facts.array &&
           first->facts.kind == second->facts.kind;
}

/* With the others of its line, array and kind. NULL if one of those comes before it. */
static json_t *describe_access(const launch_counts *counts, const counted_access *access)
{
    access_figures sum = {0};
    FOR_EACH (const counted_access, other, counts->accesses) {
        if (other < access && are_alike(other, access))
            return NULL;
        figures_add(&sum, &other->figures, are_alike(other, access));
    }
    bool is_shared = is_in_shared(counts, access);
    return json_pack("{s:o, s:s, s:s, s:I, s:f, s:f, s:f, s:f}", "array",
                     result_string(array_of(counts, access)->bounds.name), "verb",
                     access_verb(access->facts.kind), "space", is_shared ? "shared" : "global",
                     "requests", (json_int_t)llround(sum.requests),
                     is_shared ? "wavefronts_per_request" : "sectors_per_request",
                     (is_shared ? sum.wavefronts : sum.sectors) / sum.requests, "best_per_request",
                     (is_shared ? sum.needed_wavefronts : sum.needed_sectors) / sum.requests,
                     "bytes_per_lane", sum.bytes / sum.lanes, "active_lanes",
                     sum.lanes / sum.requests);
}

static json_t *describe_line(const launch_counts *counts, size_t line, const card_figures *card,
                             const source_input *source)
{
    const code_place *place = &counts->lines.items[line].place;
    kind_sums sums = {0};
    json_t *accesses = json_array();
    FOR_EACH (const counted_access, access, counts->accesses) {
        if (access->line != line)
            continue;
        add_access(counts, access, &sums);
        json_array_append_new(accesses, describe_access(counts, access));
    }
    const access_figures *computed = &counts->lines.items[line].work.instructions;
    part_times own = time_of_line(counts, line, card);
    part_times whole = time_of_launch(counts, card);
    json_t *described = json_pack(
        "{s:o, s:i}", "file", result_string(code_place_file(place, source)), "line", place->line);
    describe_sums(&sums, described);
    result_set(described, "accesses", accesses);
    result_set(described, "instructions", json_integer(llround(computed->requests)));
    result_set(described, "instruction_lanes", result_figure(computed->lanes / computed->requests));
    result_set(described, "cost_share", result_figure(fmin(cost_share(&own, &whole), 1)));
    return described;
}

static bool comes_before(const code_place *first, const code_place *second)
{
    int order = strcmp(first->file, second->file);
    return order != 0 ? order < 0 : first->line < second->line;
}

/* In the order of the source. What the compiler gives no line is only in the sums. */
static json_t *describe_lines(const launch_counts *counts, const card_figures *card,
                              const source_input *source)
{
    json_t *described = json_array();
    for (size_t line = 0; line < counts->lines.count; line++) {
        const code_place *place = &counts->lines.items[line].place;
        size_t earlier = 0;
        for (size_t other = 0; other < line; other++)
            earlier += counts->lines.items[other].place.line > 0 &&
                       comes_before(&counts->lines.items[other].place, place);
        if (place->line > 0)
            json_array_insert_new(described, earlier, describe_line(counts, line, card, source));
    }
    return described;
}

/* That of the first cause which has one, or else the one that takes longest. */
static const counted_access *choose_drawn(const launch_counts *counts, const cause_list *causes,
                                          const card_figures *card)
{
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i].access)
            return causes->items[i].access;
    const counted_access *drawn = NULL;
    double longest_ns = 0;
    FOR_EACH (const counted_access, access, counts->accesses) {
        part_times own = time_of_access(counts, access, card);
        if (part_times_total(&own) > longest_ns) {
            longest_ns = part_times_total(&own);
            drawn = access;
        }
    }
    return drawn;
}

/* An idle lane has null for its offset. */
static json_t *describe_warp(const launch_counts *counts, const counted_access *access)
{
    const warp_request *request = &access->facts.worst;
    json_t *offsets = json_array();
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        json_array_append_new(offsets, request->lanes >> lane & 1
                                           ? json_integer(request->offsets_bytes[lane])
                                           : json_null());
    return json_pack(
        "{s:i, s:o, s:s, s:b, s:i, s:f, s:o}", "line", counts->lines.items[access->line].place.line,
        "array", result_string(array_of(counts, access)->bounds.name), "verb",
        access_verb(access->facts.kind), "is_shared", is_in_shared(counts, access), "lane_bytes",
        (int)request->lane_bytes, "wavefronts", access->facts.worst_wavefronts, "offsets", offsets);
}

void counts_describe(const launch_counts *counts, const cause_list *causes,
                     const card_figures *card, const source_input *source, json_t *result)
{
    if (!launch_counts_exist(counts)) {
        result_set(result, "counts", json_null());
        result_set(result, "no_counts", result_string(counts->absence));
        return;
    }
    kind_sums sums = {0};
    FOR_EACH (const counted_access, access, counts->accesses)
        add_access(counts, access, &sums);
    json_t *described =
        json_pack("{s:I, s:I, s:b}", "blocks_counted", (json_int_t)counts->blocks_counted, "blocks",
                  (json_int_t)shape_blocks(&counts->shape), "partial", counts->is_partial);
    describe_sums(&sums, described);
    result_set(described, "distinct_bytes", result_figure(launch_counts_distinct_bytes(counts)));
    const counted_work *work = &counts->work;
    result_set(described, "flops",
               result_figure(counts->arithmetic_absence[0]
                                 ? NAN
                                 : round(work->float32_operations + work->float64_operations)));
    result_set(described, "lines", describe_lines(counts, card, source));
    result_set(result, "counts", described);

    const counted_access *drawn = choose_drawn(counts, causes, card);
    if (drawn && result_page(result))
        result_set(result_page(result), "warp", describe_warp(counts, drawn));
}
