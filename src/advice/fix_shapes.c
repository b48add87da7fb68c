/* The fix that gives a job another launch shape. */
#include "advice/fix_shapes.h"

/* Other launch shapes that could do the same work. Whether they do is seen from the output. */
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

static void describe_shape(const launch_shape *shape, fix_description *told)
{
    text launch = {0};
    write_extents(shape->grid, &launch);
    text_add(&launch, " x ");
    write_extents(shape->block, &launch);
    FORMAT(told->change, "launch %s", text_string(&launch));
    text_free(&launch);
}

/* The covering launch with another block. Callers size dynamic shared memory for their own. */
static launch_formula cover_with(const fix_catalogue *catalogue, const uint32_t block[3])
{
    launch_formula formula = catalogue->subject.covering;
    formula.is_set &=
        catalogue->is_covered && !catalogue->work->images[0]->signature.traits.uses_dynamic_shared;
    for (int axis = 0; axis < 3; axis++) {
        grid_axis *along = &formula.grid[axis];
        if (block[axis] == formula.block[axis])
            continue;
        formula.is_set &= along->extent[0] && along->per_block == formula.block[axis];
        along->per_block = formula.block[axis] = block[axis];
    }
    return formula;
}

ww_status add_formula_options(const launch_formula *formula, fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    WW_TRY(request_add_extents(&changes->options, OPTION_BLOCK, formula->block));
    const setting *written = catalogue->options->launch.grid;
    text numbers = {0};
    write_extents(catalogue->work->layout.launches[0].shape.grid, &numbers);
    text grid = {0};
    launch_formula_write_grid(formula, written ? written->value : text_string(&numbers), &grid);
    grid.failed |= numbers.failed;
    text_free(&numbers);
    return request_add_text(&changes->options, (setting){.which = OPTION_GRID}, &grid);
}

ww_status change_shape(fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    launch_shape *shape = &changes->shape;
    if (changes->file.launch.is_set)
        return FAIL(WW_ERROR_UNSUPPORTED, "a rewrite has chosen the launch");
    *shape = catalogue->shapes[changes->chosen.forms[FIX_SHAPE] - 1];
    bool has_more_threads = shape->block[0] == given->block[0];
    launch_formula formula = cover_with(catalogue, shape->block);
    if (formula.is_set && !catalogue->work->images[0]->signature.traits.reads_grid_size) {
        changes->file.launch = formula;
        WW_TRY(launch_formula_evaluate(&formula, catalogue->work, shape));
    }
    describe_shape(shape, changes->telling);

    /* A grid that follows the length should go on doing so. */
    bool needs_grid = has_more_threads || catalogue->options->launch.grid;
    if (needs_grid && changes->file.launch.is_set)
        return add_formula_options(&formula, changes);
    WW_TRY(request_add_extents(&changes->options, OPTION_BLOCK, shape->block));
    return needs_grid ? request_add_extents(&changes->options, OPTION_GRID, shape->grid) : WW_OK;
}
