/* The table of fixes, and applying a combination of its rows. */
#include "advice/fixes.h"

#include "advice/shape_fix.h"
#include "advice/source_fixes.h"
#include "job/import/compiled.h"

static unsigned propose_fast_math(fix_catalogue *catalogue)
{
    return !path_is_compiled(catalogue->source.path) && !catalogue->options->fast_math;
}

static ww_status add_fast_math(fix_changes *changes)
{
    FORMAT(changes->told.change, "--fast-math");
    return request_add(&changes->options, OPTION_FAST_MATH, "");
}

const fix_info fix_table[FIX_COUNT] = {
    [FIX_SHAPE] = {"shape", "tiny-block partial-warp tiny-grid",
                   "another launch shape suits the GPU better", FIX_KEEPS_BYTES, true,
                   propose_shapes, NULL, change_shape},
    [FIX_RESTRICT] = {"restrict", "memory-in-loop", "the compiler must assume that arrays overlap",
                      FIX_KEEPS_BYTES, false, propose_restrict, add_restrict, NULL},
    [FIX_BOUNDS] = {"launch-bounds", "register-spill low-occupancy",
                    "another number of registers suits it better", FIX_KEEPS_BYTES, true,
                    propose_bounds, set_bounds, NULL},
    [FIX_UNROLL] = {"unroll", "local-array", "the loop does little in each step", FIX_KEEPS_BYTES,
                    true, propose_unrolling, unroll_loops, NULL},
    [FIX_LITERALS] = {"float-literals", "double-in-float", "a literal is a double", FIX_ROUNDS,
                      false, propose_narrowing, narrow_literals, NULL},
    [FIX_FUNCTIONS] = {"float-functions", "double-in-float", "a maths function works on doubles",
                       FIX_ROUNDS, false, propose_narrowing, narrow_functions, NULL},
    [FIX_FAST_MATH] = {"fast-math", "", "division and maths functions are exact, and slow",
                       FIX_APPROXIMATES, false, propose_fast_math, NULL, add_fast_math},
};

static fix_changes start_changes(const fix_catalogue *catalogue, combination chosen)
{
    unsigned form = chosen.forms[FIX_SHAPE];
    return (fix_changes){.catalogue = catalogue,
                         .chosen = chosen,
                         .shape = form ? catalogue->shapes[form - 1]
                                       : catalogue->work->layout.launches[0].shape,
                         .edits = {.source = catalogue->source.contents}};
}

static ww_status make_fix(const fix_info *row, fix_changes *changes)
{
    changes->told = (fix_description){0};
    if (row->edit)
        row->edit(changes);
    return row->add_options ? row->add_options(changes) : WW_OK;
}

ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, fix_changes *changes)
{
    *changes = start_changes(catalogue, chosen);
    for (fix which = 0; which < FIX_COUNT; which++)
        if (chosen.forms[which])
            WW_TRY(make_fix(&fix_table[which], changes));
    return WW_OK;
}

void fix_changes_free(fix_changes *changes)
{
    edits_free(&changes->edits);
    request_free(&changes->options);
}

fix_description fixes_describe(const fix_catalogue *catalogue, combination chosen, fix which)
{
    fix_changes changes = start_changes(catalogue, chosen);
    make_fix(&fix_table[which], &changes);
    fix_changes_free(&changes);
    return changes.told;
}

static void slice_kernel(fix_catalogue *catalogue)
{
    source_input original = catalogue->source;
    original.is_as_is = true;
    /* Only the name as given tells overloads apart. */
    if (!original.name || !strchr(original.name, '('))
        original.name = catalogue->work->images[0]->signature.name;
    if (slice_create(&original, NOMINAL_ARCHITECTURE, &catalogue->slice) != WW_OK)
        catalogue->slice.entry = NULL;
}

void fixes_find(fix_catalogue *catalogue)
{
    if (!path_is_compiled(catalogue->source.path))
        slice_kernel(catalogue);
    for (fix which = 0; which < FIX_COUNT; which++) {
        combination alone = {0};
        alone.forms[which] = 1;
        catalogue->form_counts[which] = fix_table[which].propose(catalogue);
        if (fix_table[which].edit &&
            (!catalogue->slice.entry || fixes_describe(catalogue, alone, which).line == 0))
            catalogue->form_counts[which] = 0;
    }
}

void fixes_free(fix_catalogue *catalogue)
{
    slice_free(&catalogue->slice);
}
