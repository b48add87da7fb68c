/* The verdict on headroom. Pure: data in, data out. */
#include "advice/headroom.h"

#include "base/units.h"

#include <math.h>

static const char by_memory[] = "memory";
static const char by_arithmetic[] = "arithmetic";
static const char by_atomics[] = "atomics";
static const char by_threads[] = "too few threads";
static const char by_launch[] = "launch cost";

static const double near_floor = 1.25;
/* Writes that stay in the cache can halve a time. Anything quicker shows that the floor is wrong.
 */
static const double least_plausible = 0.5;
static const double starved_slowdown = 2;

bool is_near_floor(double times_floor)
{
    return times_floor <= near_floor;
}

static bool has_whole_counts(const headroom_facts *facts)
{
    return launch_counts_exist(facts->counts) && !facts->counts->is_partial;
}

static void find_floor(const headroom_facts *facts, headroom *verdict, text *reason)
{
    const counted_work *work = &facts->counts->work;
    double memory_ns = facts->bytes / facts->card->bytes_per_ns;
    double arithmetic_ns = facts->stated_arithmetic_ns;
    if (isnan(arithmetic_ns) && has_whole_counts(facts))
        arithmetic_ns = arithmetic_floor_ns(work, facts->card);
    double work_ns = fmax(memory_ns, arithmetic_ns);
    if (isnan(work_ns))
        return;
    verdict->floor_ns = fmax(work_ns, facts->card->launch_ns);
    if (verdict->floor_ns > work_ns) {
        verdict->floor_by = by_launch;
        text_add(reason, "to launch any kernel");
    } else if (work_ns == memory_ns) {
        verdict->floor_by = by_memory;
        text_printf(reason, "to move its %s", units_bytes(facts->bytes).text);
    } else {
        verdict->floor_by = by_arithmetic;
        text_add(reason, "to do its arithmetic");
    }
}

/* They take the caches' time even where they do not queue. */
static double time_of_serving_atomics(const launch_counts *counts, const card_figures *card)
{
    double sum_ns = 0;
    FOR_EACH (const counted_access, access, counts->accesses)
        if (access->facts.kind == CPU_ATOMIC)
            sum_ns += time_of_access(counts, access, card).cache_ns;
    return sum_ns;
}

/* Too few threads bound it if they cost more than all else that is above the floor. */
static const char *find_bound(const headroom_facts *facts, const headroom *verdict)
{
    if (is_near_floor(verdict->times_floor))
        return verdict->floor_by;
    const launch_counts *counts = facts->counts;
    if (!launch_counts_exist(counts))
        return NULL;
    part_times times = time_of_launch(counts, facts->card);
    double busy_ns = fmax(part_times_total(&times), facts->card->launch_ns);
    double starving = estimate_kernel_ns(counts, facts->card) / busy_ns;
    if (starving >= fmax(starved_slowdown, busy_ns / verdict->floor_ns) ||
        2 * shape_block_threads(&counts->shape) <= WARP_THREADS)
        return by_threads;
    double served_ns = time_of_serving_atomics(counts, facts->card);
    double memory_ns = fmax(times.memory_ns, times.cache_ns);
    double others_ns = fmax(fmax(times.memory_ns, times.cache_ns - served_ns), times.issue_ns);
    if (fmax(times.atomics_ns, served_ns) > others_ns)
        return by_atomics;
    return times.issue_ns > memory_ns ? by_arithmetic : by_memory;
}

static void write_message(const headroom_facts *facts, const char *reason, headroom *verdict)
{
    text message = {0};
    if (verdict->bound)
        text_printf(&message, "bound by %s. ", verdict->bound);
    else
        text_add(&message, "what bounds it cannot be told without counts. ");
    text_printf(&message, "The floor is %s, %s", units_time(verdict->floor_ns).text, reason);
    bool is_within_launch = verdict->floor_by == by_launch && verdict->times_floor < 1;
    text_printf(&message, ", and %s %s %s", is_within_launch ? "its own work" : "it",
                facts->card->name ? "would take about" : "takes",
                units_time(verdict->time_ns).text);
    if (verdict->times_floor > 1)
        text_printf(&message, ", which is %s that", units_ratio(verdict->times_floor).text);
    if (is_near_floor(verdict->times_floor))
        text_add(&message, verdict->floor_by == by_launch
                               ? ": only more work in each launch would gain"
                               : ": only less work would gain much");
    if (launch_counts_exist(facts->counts) && facts->counts->arithmetic_absence[0])
        text_printf(&message, "\nits arithmetic is left out: %s",
                    facts->counts->arithmetic_absence);
    if (facts->card->name)
        text_printf(&message, "\nthis is an estimate for an %s", facts->card->name);
    FORMAT(verdict->message, "%s", text_string(&message));
    text_free(&message);
}

static headroom no_verdict(const char *why)
{
    headroom verdict = {.floor_ns = NAN, .time_ns = NAN, .times_floor = NAN};
    FORMAT(verdict.message, "cannot be told, since %s", why);
    return verdict;
}

static headroom judge_by_start(const headroom_facts *facts)
{
    headroom verdict = {.floor_ns = NAN, .time_ns = NAN, .times_floor = NAN};
    verdict.bound = find_bound(facts, &verdict);
    FORMAT(verdict.message,
           "bound by %s, to judge by its start. The floor cannot be told, since it is "
           "too long to count\nthis is an estimate for an %s",
           verdict.bound, facts->card->name);
    return verdict;
}

headroom headroom_judge(const headroom_facts *facts)
{
    headroom verdict = {.time_ns = facts->measured_ns};
    if (isnan(verdict.time_ns) && !launch_counts_exist(facts->counts))
        return no_verdict("it has neither a measured time nor counts");
    if (isnan(verdict.time_ns) && facts->counts->is_partial)
        return judge_by_start(facts);
    if (isnan(verdict.time_ns))
        verdict.time_ns = estimate_kernel_ns(facts->counts, facts->card);
    text reason = {0};
    find_floor(facts, &verdict, &reason);
    verdict.times_floor = verdict.time_ns / verdict.floor_ns;
    if (!verdict.floor_by) {
        verdict = no_verdict("the work that it has to do, or this GPU's ceiling, is unknown");
    } else if (verdict.floor_by != by_launch && verdict.times_floor < least_plausible) {
        verdict = no_verdict("it takes less time than its work should: it may find its data in the "
                             "cache, or --bytes and --flops can state the true work");
    } else {
        verdict.bound = find_bound(facts, &verdict);
        write_message(facts, text_string(&reason), &verdict);
    }
    text_free(&reason);
    return verdict;
}

cause_list headroom_causes(const headroom *verdict, const launch_counts *counts,
                           const card_figures *card)
{
    bool is_at_floor =
        verdict->floor_by && verdict->floor_by != by_launch && is_near_floor(verdict->times_floor);
    return is_at_floor && !card->name ? (cause_list){0} : causes_find(counts, card);
}
