/* Other launch shapes that could do the same work. Whether they do is seen from the output. */
#include "advice/fixes.h"

#include <string.h>

static const uint32_t flat_blocks[][2] = {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}};
static const uint32_t tiled_blocks[][2] = {{8, 8},  {16, 16}, {32, 4}, {32, 8},
                                           {8, 32}, {4, 32},  {128, 1}};

/* Shared memory that was sized for the given block would overflow, and perhaps without a trace. */
static bool may_grow(const fix_target *target)
{
    const kernel_traits *traits = &target->work->images[0]->signature.traits;
    const char *shared = settings_value(target->words, OPTION_SHARED);
    return !traits->uses_static_shared && (!traits->uses_dynamic_shared ||
                                           (shared && span_has_word(string_span(shared), "block")));
}

/* At the same number of threads in each dimension, rounded up to whole blocks. */
static bool reshape(const fix_target *target, const uint32_t block[2], launch_shape *shape)
{
    const launch_shape *given = &target->work->layout.launches[0].shape;
    *shape = *given;
    for (int axis = 0; axis < 2; axis++) {
        uint64_t threads = (uint64_t)given->grid[axis] * given->block[axis];
        uint64_t blocks = divide_up(threads, block[axis]);
        if (blocks > (uint64_t)target->device->max_grid[axis] || block[axis] >= 2 * threads ||
            (block[axis] > given->block[axis] && !may_grow(target)))
            return false;
        shape->block[axis] = block[axis];
        shape->grid[axis] = (uint32_t)blocks;
    }
    int bound = target->work->images[0]->signature.max_block_threads;
    return memcmp(shape->block, given->block, sizeof given->block) != 0 &&
           shape_block_threads(shape) <=
               (uint64_t)(bound ? bound : target->device->max_block_threads);
}

unsigned shapes_propose(const fix_target *target, launch_shape shapes[MOST_FORMS])
{
    const kernel_traits *traits = &target->work->images[0]->signature.traits;
    const launch_shape *given = &target->work->layout.launches[0].shape;
    bool is_tiled = given->block[1] > 1 || given->grid[1] > 1;
    unsigned count = 0;
    /* A kernel that never asks for its block's size has assumed one. */
    if (traits->reads_block_size) {
        size_t block_count = is_tiled ? COUNT_OF(tiled_blocks) : COUNT_OF(flat_blocks);
        for (size_t i = 0; i < block_count; i++)
            count += reshape(target, is_tiled ? tiled_blocks[i] : flat_blocks[i], &shapes[count]);
    }
    /* One that asks for the grid's size may stride over it, and so suit a larger one. */
    for (uint32_t each = 4; traits->reads_grid_size && !is_tiled && each <= 32; each *= 8) {
        shapes[count] = *given;
        shapes[count].grid[0] = each * (uint32_t)target->device->multiprocessors;
        uint32_t usual = default_block_threads(&target->work->images[0]->signature);
        if (traits->reads_block_size && may_grow(target) && given->block[0] < usual)
            shapes[count].block[0] = usual;
        count += shapes[count].grid[0] > 2 * (uint64_t)given->grid[0];
    }
    return count;
}
