/* The fixes, their table, and applying a combination of its rows. */
#include "advice/fixes.h"

#include "advice/fix_edits.h"
#include "advice/fix_shapes.h"
#include "advice/rewrite_chains.h"
#include "job/import/compiled.h"
#include "source/diff.h"

static unsigned propose_fast_math(fix_catalogue *catalogue)
{
    return !path_is_compiled(catalogue->source.path) && !catalogue->options->fast_math;
}

static ww_status add_fast_math(fix_changes *changes)
{
    FORMAT(changes->telling->change, "--fast-math");
    return request_add(&changes->options, OPTION_FAST_MATH, "");
}

/* The rows of the rewrites are in rewrite_table. */
static const fix_info fix_table[FIX_COUNT] = {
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

fix_info fix_row(fix which)
{
    if (!fix_is_rewrite(which))
        return fix_table[which];
    const rewrite_info *row = &rewrite_table[which];
    return (fix_info){.name = row->name,
                      .rules = row->rules,
                      .problem = row->problem,
                      .effect = FIX_RESTRUCTURES,
                      .has_several_forms = true};
}

combination combination_structure(combination whole)
{
    for (fix each = FIX_SHAPE; each < FIX_COUNT; each++)
        if (fix_table[each].effect != FIX_KEEPS_BYTES)
            whole.forms[each] = 0;
    return whole;
}

void fixes_slice_kernel(const fix_catalogue *catalogue, byte_span contents, source_slice *slice)
{
    source_input input = input_naming_kernel(catalogue->source, catalogue->work);
    input.contents = contents;
    input.is_as_is = true;
    if (slice_create(&input, NOMINAL_ARCHITECTURE, slice) != WW_OK)
        slice->entry = NULL;
}

static int original_line(const fix_changes *changes, byte_span source, int line)
{
    return diff_line_before(changes->catalogue->source.contents, source, line);
}

static ww_status make_rewrite(fix_changes *changes, fix which)
{
    text before = {0};
    text_append(&before, changes->file.source.data, changes->file.source.size);
    rewrite_outcome outcome = rewrite_apply(&changes->catalogue->subject, (rewrite_kind)which,
                                            changes->chosen.forms[which], &changes->file);
    FORMAT(changes->told[which].change, "%s", outcome.words);
    changes->told[which].line = original_line(changes, text_span(&before), outcome.line);
    text_free(&before);
    return outcome.verdict == REWRITE_MADE ? text_status(&changes->file.source)
                                           : FAIL(WW_ERROR_UNSUPPORTED, "%s", outcome.words);
}

static ww_status make_rewrites(fix_changes *changes)
{
    for (fix which = 0; fix_is_rewrite(which); which++)
        if (changes->chosen.forms[which])
            WW_TRY(make_rewrite(changes, which));
    const launch_formula *launch = &changes->file.launch;
    if (!launch->is_set)
        return WW_OK;
    WW_TRY(launch_formula_evaluate(launch, changes->catalogue->work, &changes->shape));
    return add_formula_options(launch, changes);
}

static ww_status make_fix(fix_changes *changes, fix which)
{
    const fix_info *row = &fix_table[which];
    changes->telling = &changes->told[which];
    if (row->edit && changes->slice->entry)
        row->edit(changes);
    changes->telling->line = original_line(changes, changes->edits.source, changes->telling->line);
    return row->add_options ? row->add_options(changes) : WW_OK;
}

static ww_status make_other_fixes(fix_changes *changes)
{
    const fix_catalogue *catalogue = changes->catalogue;
    source_slice own = {0};
    changes->slice = &catalogue->slice;
    changes->edits.source = catalogue->source.contents;
    if (combination_has_rewrite(changes->chosen)) {
        changes->slice = &own;
        changes->edits.source = text_span(&changes->file.source);
        fixes_slice_kernel(catalogue, changes->edits.source, &own);
    }
    ww_status status = WW_OK;
    for (fix which = FIX_SHAPE; status == WW_OK && which < FIX_COUNT; which++)
        if (changes->chosen.forms[which])
            status = make_fix(changes, which);
    text edited = {0};
    if (status == WW_OK)
        status = edits_apply(&changes->edits, &edited);
    edits_free(&changes->edits);
    slice_free(&own);
    changes->slice = NULL;
    text_free(&changes->file.source);
    changes->file.source = edited;
    return status;
}

ww_status fixes_apply(const fix_catalogue *catalogue, combination chosen, fix_changes *changes)
{
    *changes = (fix_changes){.catalogue = catalogue,
                             .chosen = chosen,
                             .shape = catalogue->work->layout.launches[0].shape};
    byte_span original = catalogue->source.contents;
    text_append(&changes->file.source, original.data, original.size);
    WW_TRY(text_status(&changes->file.source));
    WW_TRY(make_rewrites(changes));
    return make_other_fixes(changes);
}

void fix_changes_free(fix_changes *changes)
{
    text_free(&changes->file.source);
    request_free(&changes->options);
}

bool fixes_suit(const fix_catalogue *catalogue, combination chosen, fix changed, int registers)
{
    unsigned form = chosen.forms[changed];
    if (changed == FIX_BOUNDS && form > 0 && !bounds_suit_registers(catalogue, form, registers))
        return false;
    fix_changes changes;
    bool suits = fixes_apply(catalogue, chosen, &changes) == WW_OK &&
                 (form == 0 || !fix_table[changed].edit || changes.told[changed].line > 0);
    fix_changes_free(&changes);
    return suits;
}

void fixes_find(fix_catalogue *catalogue)
{
    if (!path_is_compiled(catalogue->source.path))
        fixes_slice_kernel(catalogue, catalogue->source.contents, &catalogue->slice);
    if (catalogue->slice.entry)
        rewrite_chains_find(catalogue);
    for (fix which = FIX_SHAPE; which < FIX_COUNT; which++)
        if (catalogue->slice.entry || !fix_table[which].edit)
            catalogue->form_counts[which] = fix_table[which].propose(catalogue);
}

void fixes_free(fix_catalogue *catalogue)
{
    if (catalogue->subject.work)
        rewrite_subject_free(&catalogue->subject);
    slice_free(&catalogue->slice);
}
