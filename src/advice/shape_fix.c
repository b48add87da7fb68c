/* Other launch shapes that could do the same work. Whether they do is seen from the output. */
#include "advice/shape_fix.h"

static const uint32_t flat_blocks[][2] = {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}};
static const uint32_t tiled_blocks[][2] = {{8, 8},  {16, 16}, {32, 4}, {32, 8},
                                           {8, 32}, {4, 32},  {128, 1}};

/* Shared memory that was sized for the given block would overflow, and perhaps without a trace. */
static bool may_grow(const fix_catalogue *catalogue)
{
    const kernel_traits *traits = &catalogue->work->images[0]->signature.traits;
    const setting *shared = catalogue->options->launch.shared;
    return !traits->uses_static_shared &&
           (!traits->uses_dynamic_shared ||
            (shared && span_has_word(string_span(shared->value), "block")));
}

/* At the same number of threads in each dimension, rounded up to whole blocks. */
static bool reshape(const fix_catalogue *catalogue, const uint32_t block[2], launch_shape *shape)
{
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    *shape = *given;
    for (int axis = 0; axis < 2; axis++) {
        uint64_t threads = (uint64_t)given->grid[axis] * given->block[axis];
        uint64_t blocks = divide_up(threads, block[axis]);
        if (blocks > (uint64_t)catalogue->device->max_grid[axis] || block[axis] >= 2 * threads ||
            (block[axis] > given->block[axis] && !may_grow(catalogue)))
            return false;
        shape->block[axis] = block[axis];
        shape->grid[axis] = (uint32_t)blocks;
    }
    int bound = catalogue->work->images[0]->signature.max_block_threads;
    return memcmp(shape->block, given->block, sizeof given->block) != 0 &&
           shape_block_threads(shape) <=
               (uint64_t)(bound ? bound : catalogue->device->max_block_threads);
}

unsigned propose_shapes(fix_catalogue *catalogue)
{
    launch_shape *shapes = catalogue->shapes;
    const kernel_traits *traits = &catalogue->work->images[0]->signature.traits;
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    bool is_tiled = given->block[1] > 1 || given->grid[1] > 1;
    unsigned count = 0;
    /* A kernel that never asks for its block's size has assumed one. */
    if (traits->reads_block_size) {
        size_t block_count = is_tiled ? COUNT_OF(tiled_blocks) : COUNT_OF(flat_blocks);
        for (size_t i = 0; i < block_count; i++)
            count +=
                reshape(catalogue, is_tiled ? tiled_blocks[i] : flat_blocks[i], &shapes[count]);
    }
    /* One that asks for the grid's size may stride over it, and so suit a larger one. */
    for (uint32_t each = 4; traits->reads_grid_size && !is_tiled && each <= 32; each *= 8) {
        shapes[count] = *given;
        shapes[count].grid[0] = each * (uint32_t)catalogue->device->multiprocessors;
        uint32_t usual = default_block_threads(&catalogue->work->images[0]->signature);
        if (traits->reads_block_size && may_grow(catalogue) && given->block[0] < usual)
            shapes[count].block[0] = usual;
        count += shapes[count].grid[0] > 2 * (uint64_t)given->grid[0];
    }
    return count;
}

static void write_extents(const uint32_t extents[3], text *words)
{
    for (int axis = 0; axis < (extents[2] > 1 ? 3 : extents[1] > 1 ? 2 : 1); axis++)
        text_printf(words, "%s%u", axis ? "," : "", extents[axis]);
}

ww_status change_shape(fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    const launch_shape *shape = &changes->shape;
    text launch = {0};
    write_extents(shape->grid, &launch);
    text_add(&launch, " x ");
    write_extents(shape->block, &launch);
    FORMAT(changes->told.change, "launch %s", text_string(&launch));
    text_free(&launch);

    WW_TRY(request_add_extents(&changes->options, OPTION_BLOCK, shape->block));
    /* A grid that follows the length should go on doing so. */
    bool has_more_threads = shape->block[0] == catalogue->work->layout.launches[0].shape.block[0];
    if (has_more_threads || catalogue->options->launch.grid)
        return request_add_extents(&changes->options, OPTION_GRID, shape->grid);
    return WW_OK;
}
