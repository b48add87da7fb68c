/* From a block's sampled requests to its figures. The sample gives the cost of an execution, and
 * the executions are counted in full. */
#include "check/counting/block_counter.h"

#include "check/counting/atomic_queues.h"
#include "check/counting/request_cost.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* Of the pieces that a large struct is copied in. */
enum { MOST_PIECES_JUDGED = 8 };

/* Of the launch in hand. Arrays are numbered as in its log. */
static struct {
    pthread_mutex_t lock;
    footprint read[MOST_COUNTED_ARRAYS];
    footprint written[MOST_COUNTED_ARRAYS];
    atomic_queues queues;

    /* Of the block that is being added. */
    size_t logged_arrays[MOST_COUNTED_ARRAYS];
    access_figures sampled[MOST_SAMPLED_SITES];
    double sampled_lanes[MOST_SAMPLED_SITES];
    bool has_full_warp[MOST_SAMPLED_SITES];
} launch = {.lock = PTHREAD_MUTEX_INITIALIZER};

void block_counters_forget(void)
{
    for (size_t i = 0; i < MOST_COUNTED_ARRAYS; i++) {
        footprint_free(&launch.read[i]);
        footprint_free(&launch.written[i]);
    }
    atomic_queues_clear(&launch.queues);
}

void block_counter_forget(block_counter *counter)
{
    for (size_t i = 0; i < counter->array_count; i++) {
        footprint_free(&counter->arrays[i].read.marks);
        footprint_free(&counter->arrays[i].written.marks);
    }
    request_sample_clear(&counter->sample, counter->basic_block_index.count,
                         counter->patterns.site_count);
    counter->array_count = counter->patterns.site_count = 0;
    counter->is_full = false;
    key_index_clear(&counter->access_index);
    key_index_clear(&counter->basic_block_index);
    loop_tracker_forget(&counter->loops);
}

static void clear_footprint(followed_footprint *followed)
{
    footprint_clear(&followed->marks);
    memset(followed->bytes_by_warp, 0, sizeof followed->bytes_by_warp);
}

void block_counter_begin(block_counter *counter, uint64_t block, const launch_shape *shape)
{
    counter->block = block;
    counter->thread_count = (unsigned)shape_block_threads(shape);
    counter->dropped_warps = 0;
    counter->events = 0;
    counter->is_partial = false;
    for (size_t i = 0; i < counter->array_count; i++) {
        clear_footprint(&counter->arrays[i].read);
        clear_footprint(&counter->arrays[i].written);
    }
    request_sample_clear(&counter->sample, counter->basic_block_index.count,
                         counter->patterns.site_count);
    loop_tracker_begin_block(&counter->loops, block, counter->thread_count);
    access_patterns_begin_block(&counter->patterns, shape->block[0]);
}

static unsigned warp_count_of(const block_counter *counter)
{
    return (unsigned)divide_up(counter->thread_count, WARP_THREADS);
}

static bool is_dropped(const block_counter *counter, unsigned warp)
{
    return counter->dropped_warps >> warp & 1;
}

/* A warp that was dropped is taken to add as many bytes as the last one, which never is. */
static double footprint_factor(const block_counter *counter, const followed_footprint *followed)
{
    unsigned last = warp_count_of(counter) - 1;
    size_t bytes = 0;
    for (unsigned warp = 0; warp <= last; warp++)
        bytes += larger(followed->bytes_by_warp[warp],
                        is_dropped(counter, warp) ? followed->bytes_by_warp[last] : 0);
    return (double)bytes / (double)larger(followed->marks.bytes, 1);
}

static size_t place_in_log(const count_log *log, const region *bounds)
{
    size_t place = 0;
    while (place < log->array_count && (log->arrays[place].bounds.start != bounds->start ||
                                        log->arrays[place].bounds.space != bounds->space))
        place++;
    return place;
}

static void add_arrays(block_counter *counter, block_group group, count_log *log)
{
    for (size_t i = 0; i < counter->array_count; i++) {
        followed_array *array = &counter->arrays[i];
        size_t place = place_in_log(log, array->bounds);
        if (place == log->array_count)
            log->arrays[log->array_count++] = (logged_array){.bounds = *array->bounds};
        launch.logged_arrays[i] = place;
        size_t size_bytes = array->bounds->size_bytes;
        footprint_merge(&array->read.marks, &launch.read[place], size_bytes,
                        footprint_factor(counter, &array->read), group, &log->arrays[place].read);
        footprint_merge(&array->written.marks, &launch.written[place], size_bytes,
                        footprint_factor(counter, &array->written), group,
                        &log->arrays[place].written);
    }
}

/* Where blocks have arrays of their own the tables fill, and the earlier blocks are the sample. */
static bool has_room_for(const block_counter *counter, const count_log *log)
{
    if (counter->is_full && log->blocks[GROUP_BETWEEN] > 0)
        return false;
    size_t count = log->array_count;
    for (size_t i = 0; i < counter->array_count; i++)
        count += place_in_log(log, counter->arrays[i].bounds) == log->array_count;
    return count <= MOST_COUNTED_ARRAYS;
}

static warp_request piece_of(const block_counter *counter, const sampled_request *sampled,
                             const access_site *site, unsigned piece)
{
    warp_request request = {.lanes = sampled->lanes, .lane_bytes = site->request_bytes};
    const lane_offsets *offsets = &counter->sample.addresses.items[sampled->addresses];
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        request.offsets_bytes[lane] =
            (offsets->bytes[lane] & -site->request_bytes) + piece * site->request_bytes;
    return request;
}

static access_figures cost_of(const warp_request *request, access_site *site)
{
    /* Lanes that count at one shared address are combined, by the compiler or by the hardware. */
    cpu_access kind = site->facts.is_integer_atomic ? CPU_WRITE : site->facts.kind;
    access_figures cost =
        site->is_shared ? request_cost_in_shared(request, kind) : request_cost_in_global(request);
    for (unsigned lane = 0; site->facts.kind == CPU_ATOMIC && lane < WARP_THREADS; lane++)
        if (request->lanes >> lane & 1)
            cost.same_address = fmax(cost.same_address, request_lanes_at(request, lane));
    if (cost.wavefronts > site->facts.worst_wavefronts) {
        site->facts.worst_wavefronts = cost.wavefronts;
        site->facts.worst = *request;
    }
    return cost;
}

/* The last steps of a tree that halves its threads leave lanes that could have no work. */
static double count_usable_lanes(const block_counter *counter, const sampled_request *sampled)
{
    uint32_t count = (uint32_t)__builtin_popcount(sampled->lanes);
    bool is_halved = launch.has_full_warp[sampled->site] && sampled->warp == 0 &&
                     (sampled->lanes & (sampled->lanes + 1)) == 0 && (count & (count - 1)) == 0;
    return is_halved ? count
                     : (double)smaller(counter->thread_count - sampled->warp * WARP_THREADS,
                                       WARP_THREADS);
}

static void add_to_sample(block_counter *counter, const sampled_request *sampled)
{
    double lanes = __builtin_popcount(sampled->lanes);
    double usable = count_usable_lanes(counter, sampled);
    access_figures *sum = &launch.sampled[sampled->site];
    launch.sampled_lanes[sampled->site] += sampled->weight * lanes;
    if (sampled->site < FIRST_ACCESS_SITE) {
        figures_add(sum, &(access_figures){.requests = 1, .lanes = lanes, .usable_lanes = usable},
                    sampled->weight);
        return;
    }
    access_site *site = &counter->patterns.sites[sampled->site - FIRST_ACCESS_SITE];
    unsigned judged = site->issued_share > 0 ? smaller(site->request_count, MOST_PIECES_JUDGED) : 0;
    for (unsigned piece = 0; piece < judged; piece++) {
        warp_request request = piece_of(counter, sampled, site, piece);
        access_figures cost = cost_of(&request, site);
        cost.usable_lanes = usable;
        cost.steady_bytes = site->steady_share * cost.bytes;
        figures_add(sum, &cost,
                    sampled->weight * site->issued_share * site->request_count / judged);
    }
}

/* What the sample of a site has to be multiplied by to stand for the whole block. */
static double factor_of(const block_counter *counter, unsigned site)
{
    unsigned warp_count = warp_count_of(counter);
    double executions = 0;
    for (unsigned warp = 0; warp < warp_count; warp++)
        executions += is_dropped(counter, warp) ? 0 : counter->sample.uses[site][warp].executions;
    double followed_share = 1 - (double)__builtin_popcount(counter->dropped_warps) / warp_count;
    double sampled_lanes = launch.sampled_lanes[site];
    return sampled_lanes > 0 ? executions / followed_share / sampled_lanes : 0;
}

static bool add_basic_block(const block_counter *counter, unsigned site, block_group group,
                            count_log *log)
{
    uint32_t code = counter->basic_block_codes[site];
    size_t place = 0;
    while (place < log->basic_block_count && log->basic_blocks[place].code != code)
        place++;
    if (place == MOST_BASIC_BLOCKS)
        return false;
    if (place == log->basic_block_count)
        log->basic_blocks[log->basic_block_count++] = (logged_basic_block){.code = code};
    figures_add(&log->basic_blocks[place].figures[group], &launch.sampled[site],
                factor_of(counter, site));
    return true;
}

static access_facts logged_facts(const access_site *site)
{
    access_facts facts = site->facts;
    facts.array = launch.logged_arrays[facts.array];
    return facts;
}

static bool add_access(const block_counter *counter, unsigned site, block_group group,
                       count_log *log)
{
    access_facts facts = logged_facts(&counter->patterns.sites[site - FIRST_ACCESS_SITE]);
    logged_access *logged = log->accesses;
    while (logged < log->accesses + log->access_count &&
           (logged->facts.code != facts.code || logged->facts.kind != facts.kind ||
            logged->facts.array != facts.array))
        logged++;
    if (logged == log->accesses + MOST_COUNTED_ACCESSES)
        return false;
    if (logged == log->accesses + log->access_count)
        log->accesses[log->access_count++] = (logged_access){.facts = facts};
    if (facts.worst_wavefronts > logged->facts.worst_wavefronts)
        logged->facts = facts;
    figures_add(&logged->figures[group], &launch.sampled[site], factor_of(counter, site));
    return true;
}

static void add_atomics(const block_counter *counter, block_group group, count_log *log)
{
    FOR_EACH (const sampled_request, sampled, counter->sample.requests) {
        if (sampled->site < FIRST_ACCESS_SITE || is_dropped(counter, sampled->warp))
            continue;
        const access_site *site = &counter->patterns.sites[sampled->site - FIRST_ACCESS_SITE];
        if (site->facts.kind != CPU_ATOMIC || site->is_shared)
            continue;
        access_facts facts = logged_facts(site);
        warp_request request = piece_of(counter, sampled, site, 0);
        atomic_queues_add(&launch.queues, log, &facts, &request,
                          sampled->weight * factor_of(counter, sampled->site), group);
    }
}

static void add_requests(block_counter *counter, block_group group, count_log *log)
{
    memset(launch.sampled, 0, sizeof launch.sampled);
    memset(launch.sampled_lanes, 0, sizeof launch.sampled_lanes);
    memset(launch.has_full_warp, 0, sizeof launch.has_full_warp);
    FOR_EACH (const sampled_request, sampled, counter->sample.requests)
        launch.has_full_warp[sampled->site] |= sampled->lanes == UINT32_MAX;
    FOR_EACH (const sampled_request, sampled, counter->sample.requests)
        if (!is_dropped(counter, sampled->warp))
            add_to_sample(counter, sampled);
    for (unsigned site = 0; site < MOST_SAMPLED_SITES; site++) {
        if (launch.sampled[site].requests == 0)
            continue;
        log->is_partial |= site < FIRST_ACCESS_SITE ? !add_basic_block(counter, site, group, log)
                                                    : !add_access(counter, site, group, log);
    }
    add_atomics(counter, group, log);
}

void block_counter_finish(block_counter *counter, count_log *log)
{
    bool is_end = counter->block == 0 || counter->block + 1 == shape_blocks(&log->shape);
    block_group group = is_end ? GROUP_ENDS : GROUP_BETWEEN;
    access_patterns_conclude(&counter->patterns);
    pthread_mutex_lock(&launch.lock);
    log->events += counter->events;
    log->busy_blocks += counter->sample.addresses.count > 0;
    if (has_room_for(counter, log)) {
        log->is_partial |= counter->is_partial || counter->is_full;
        add_arrays(counter, group, log);
        log->blocks[group]++;
        add_requests(counter, group, log);
    }
    pthread_mutex_unlock(&launch.lock);
}
