/* Scaling a sample of blocks to their grid. */
#include "check/counting/launch_counts.h"

#include <math.h>

/* How many blocks each of a group stands for. */
typedef struct group_weights {
    double of[GROUP_COUNT];
    double blocks;
    double sampled_blocks;
    bool has_both_ends;
    bool has_many_between;
} group_weights;

static group_weights weigh_groups(const count_log *log)
{
    enum { MANY_BLOCKS = 4 };
    double blocks = (double)shape_blocks(&log->shape);
    double ends = (double)log->blocks[GROUP_ENDS];
    double between = (double)log->blocks[GROUP_BETWEEN];
    return (group_weights){
        {between > 0 ? 1 : blocks / ends, between > 0 ? (blocks - ends) / between : 0},
        blocks,
        ends + between,
        ends == fmin(blocks, 2),
        between >= MANY_BLOCKS};
}

static double scaled_sum(const group_weights *weights, const double sums[GROUP_COUNT])
{
    return weights->of[GROUP_ENDS] * sums[GROUP_ENDS] +
           weights->of[GROUP_BETWEEN] * sums[GROUP_BETWEEN];
}

static access_figures scaled_figures(const group_weights *weights,
                                     const access_figures figures[GROUP_COUNT])
{
    access_figures sum = {0};
    for (size_t group = 0; group < GROUP_COUNT; group++)
        figures_add(&sum, &figures[group], weights->of[group]);
    return sum;
}

/* How many pieces of this size the launch's bytes can lie in. An array that only one of many
 * sampled blocks uses stands for those of the other blocks too, and so has no such bound. */
static double extent_in(size_t unit_bytes, const group_weights *weights,
                        const logged_footprint *logged, const region *bounds)
{
    if (logged->blocks == 1 && weights->has_many_between)
        return INFINITY;
    size_t first_byte = weights->has_both_ends ? logged->first_byte : 0;
    size_t end_byte = weights->has_both_ends ? logged->end_byte : bounds->size_bytes;
    size_t count = divide_up(end_byte, unit_bytes) - first_byte / unit_bytes;
    return (double)count;
}

/* Blocks that share bytes add fewer and fewer new ones, so the extent caps what the sample says. */
static double distinct_bytes_of(const group_weights *weights, const logged_footprint *logged,
                                const region *bounds)
{
    return fmin(scaled_sum(weights, logged->new_bytes), extent_in(1, weights, logged, bounds));
}

/* At most: a piece that is larger than a sector may hold several. */
static double pieces_of(size_t unit_bytes, const group_weights *weights,
                        const logged_footprint *logged, const region *bounds)
{
    return fmin(scaled_sum(weights, logged->new_sectors),
                extent_in(unit_bytes, weights, logged, bounds));
}

/* A place that most of the sampled blocks use is taken to be used by the others too. */
static bool is_common(const group_weights *weights, const logged_queue *queue)
{
    return 2 * (double)queue->blocks >= weights->sampled_blocks;
}

static double scaled_queue(const group_weights *weights, const logged_queue *queue)
{
    double factor = is_common(weights, queue) ? weights->blocks / weights->sampled_blocks : 1;
    return fmax(queue->in_one_block, factor * queue->in_sample);
}

/* The sample may have few of the blocks that meet at one place. But the busiest place has at least
 * an even share of all the atomics. */
static void scale_queues(const group_weights *weights, const logged_array *logged,
                         double lane_bytes, counted_array *array)
{
    const logged_queue *queue = &logged->address_queue;
    double addresses = distinct_bytes_of(weights, &logged->written, &logged->bounds) / lane_bytes;
    double lines = pieces_of(CACHE_LINE_BYTES, weights, &logged->written, &logged->bounds);
    array->busiest_address =
        fmax(scaled_queue(weights, queue), array->atomics / fmax(addresses, 1));
    array->busiest_line = fmax(scaled_queue(weights, &logged->line_queue),
                               scaled_sum(weights, logged->line_turns) / fmax(lines, 1));
    array->has_repeated_atomic = queue->in_one_block > 0;
    array->queuing_blocks =
        is_common(weights, queue)
            ? weights->blocks
            : fmin(round(array->busiest_address / fmax(queue->in_one_block, 1)), weights->blocks);
}

static counted_array scale_array(const logged_array *logged, const group_weights *weights,
                                 size_t place, const launch_counts *counts)
{
    counted_array array = {.bounds = logged->bounds, .written_end_byte = logged->written.end_byte};
    const logged_footprint *footprints[] = {&logged->read, &logged->written};
    for (size_t i = 0; i < COUNT_OF(footprints); i++) {
        array.distinct_bytes += distinct_bytes_of(weights, footprints[i], &array.bounds);
        array.fetched_bytes +=
            SECTOR_BYTES * pieces_of(SECTOR_BYTES, weights, footprints[i], &array.bounds);
    }
    double atomic_bytes = 0;
    double read_bytes = 0;
    FOR_EACH (const counted_access, access, counts->accesses) {
        if (access->facts.array != place)
            continue;
        const access_figures *figures = &access->figures;
        array.asked_bytes += figures->bytes;
        array.atomics += access->facts.kind == CPU_ATOMIC ? figures->lanes : 0;
        atomic_bytes += access->facts.kind == CPU_ATOMIC ? figures->bytes : 0;
        read_bytes += access->facts.kind == CPU_READ ? figures->bytes - figures->steady_bytes : 0;
    }
    double block_bytes = fmax(scaled_sum(weights, logged->read.block_bytes),
                              scaled_sum(weights, logged->written.block_bytes));
    array.reads_of_a_byte = block_bytes > 0 ? read_bytes / block_bytes : 0;
    array.is_common_table =
        logged->written.blocks == 0 && block_bytes / weights->blocks > 0.9 * array.distinct_bytes;
    if (array.atomics > 0 && !space_is_shared(array.bounds.space))
        scale_queues(weights, logged, atomic_bytes / array.atomics, &array);
    return array;
}

static ww_status scale(const count_log *log, launch_counts *counts)
{
    if (log->has_textures)
        return FAIL(WW_ERROR_UNSUPPORTED, "textures are not counted");
    if (count_log_blocks(log) == 0)
        return FAIL(WW_ERROR_FAULT, "no block ran to its end on the CPU");
    group_weights weights = weigh_groups(log);
    for (const logged_access *each = log->accesses; each < log->accesses + log->access_count;
         each++)
        WW_TRY(
            LIST_PUSH(&counts->accesses,
                      ((counted_access){each->facts, scaled_figures(&weights, each->figures), 0})));
    for (size_t i = 0; i < log->basic_block_count; i++) {
        const logged_basic_block *each = &log->basic_blocks[i];
        WW_TRY(LIST_PUSH(
            &counts->basic_blocks,
            ((counted_basic_block){each->code, scaled_figures(&weights, each->figures)})));
    }
    for (size_t i = 0; i < log->array_count; i++)
        WW_TRY(LIST_PUSH(&counts->arrays, scale_array(&log->arrays[i], &weights, i, counts)));
    counts->shape = log->shape;
    counts->is_partial = log->is_partial;
    counts->blocks_counted = count_log_blocks(log);
    return WW_OK;
}

void launch_counts_read(const count_log *log, launch_counts *counts)
{
    *counts = (launch_counts){0};
    if (scale(log, counts) == WW_OK)
        return;
    launch_counts_free(counts);
    FORMAT(counts->absence, "%s", ww_last_error());
}

void launch_counts_free(launch_counts *counts)
{
    free(counts->arrays.items);
    free(counts->accesses.items);
    free(counts->basic_blocks.items);
    free(counts->lines.items);
    *counts = (launch_counts){0};
}

double launch_counts_distinct_bytes(const launch_counts *counts)
{
    double bytes = 0;
    FOR_EACH (const counted_array, array, counts->arrays)
        bytes += array->distinct_bytes;
    return launch_counts_exist(counts) && !counts->is_partial ? round(bytes) : NAN;
}
