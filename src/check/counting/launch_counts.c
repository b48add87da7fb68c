/* Scaling a sample of blocks to their grid. */
#include "check/counting/launch_counts.h"

#include <math.h>

/* How many blocks each of a group stands for. */
typedef struct group_weights {
    double of[GROUP_COUNT];
    bool has_both_ends;
} group_weights;

static group_weights weigh_groups(const count_log *log)
{
    double blocks = (double)shape_blocks(&log->shape);
    double ends = (double)log->blocks[GROUP_ENDS];
    double between = (double)log->blocks[GROUP_BETWEEN];
    return (group_weights){
        {between > 0 ? 1 : blocks / ends, between > 0 ? (blocks - ends) / between : 0},
        ends == fmin(blocks, 2)};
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

/* Blocks that share bytes add fewer and fewer new ones, so the extent caps what the sample says. */
static void add_footprint(const group_weights *weights, const logged_footprint *logged,
                          counted_array *array)
{
    size_t first_byte = weights->has_both_ends ? logged->first_byte : 0;
    size_t end_byte = weights->has_both_ends ? logged->end_byte : array->bounds.size_bytes;
    size_t extent_sectors = divide_up(end_byte, SECTOR_BYTES) - first_byte / SECTOR_BYTES;
    array->distinct_bytes +=
        fmin(scaled_sum(weights, logged->new_bytes), (double)(end_byte - first_byte));
    array->fetched_bytes +=
        SECTOR_BYTES * fmin(scaled_sum(weights, logged->new_sectors), (double)extent_sectors);
}

/* A place that most of the sampled blocks use is taken to be used by the others too. */
static double scaled_queue(const count_log *log, const logged_queue *queue)
{
    double sampled = (double)(log->blocks[GROUP_ENDS] + log->blocks[GROUP_BETWEEN]);
    bool is_common = 2 * (double)queue->blocks >= sampled;
    double factor = is_common ? (double)shape_blocks(&log->shape) / sampled : 1;
    return fmax(queue->in_one_block, factor * queue->in_sample);
}

static counted_array scale_array(const count_log *log, const group_weights *weights, size_t place,
                                 const launch_counts *counts)
{
    const logged_array *logged = &log->arrays[place];
    counted_array array = {logged->bounds,
                           .busiest_address = scaled_queue(log, &logged->address_queue),
                           .busiest_line = scaled_queue(log, &logged->line_queue),
                           .has_repeated_atomic = logged->address_queue.in_one_block > 0};
    add_footprint(weights, &logged->read, &array);
    add_footprint(weights, &logged->written, &array);
    double read_bytes = 0;
    FOR_EACH (const counted_access, access, counts->accesses) {
        if (access->facts.array != place)
            continue;
        const access_figures *figures = &access->figures;
        array.asked_bytes += figures->bytes;
        array.atomics += access->facts.kind == CPU_ATOMIC ? figures->lanes : 0;
        read_bytes += access->facts.kind == CPU_READ ? figures->bytes - figures->steady_bytes : 0;
    }
    double block_bytes = fmax(scaled_sum(weights, logged->read.block_bytes),
                              scaled_sum(weights, logged->written.block_bytes));
    array.reads_of_a_byte = block_bytes > 0 ? read_bytes / block_bytes : 0;
    return array;
}

static ww_status scale(const count_log *log, launch_counts *counts)
{
    if (log->has_textures)
        return FAIL(WW_ERROR_UNSUPPORTED, "textures are not counted");
    if (log->blocks[GROUP_ENDS] + log->blocks[GROUP_BETWEEN] == 0)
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
        WW_TRY(LIST_PUSH(&counts->arrays, scale_array(log, &weights, i, counts)));
    counts->shape = log->shape;
    counts->is_partial = log->is_partial;
    counts->blocks_counted = log->blocks[GROUP_ENDS] + log->blocks[GROUP_BETWEEN];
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
    return launch_counts_exist(counts) && !counts->is_partial ? bytes : NAN;
}
