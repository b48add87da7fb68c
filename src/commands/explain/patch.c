/* Writing the patch. A new launch goes into the file's own launches and into its recipe, or else
 * into the command that repeats the gain. */
#include "commands/explain/patch.h"

#include "advice/fixes.h"
#include "commands/parts.h"
#include "job/bind/overrides.h"
#include "program/run/main_choice.h"
#include "rewrite/launch_sites.h"
#include "source/diff.h"

typedef struct patching {
    command_context *context;
    const loaded_job *given;
    fix_changes changes;
    edit_list edits;         /* of the changes' text */
    bool keeps_shape_out;    /* of the recipe */
    bool is_main_relaunched; /* its launch comes from main(), and has been edited there */
} patching;

static bool is_launch_word(const setting *asked)
{
    return asked->which == OPTION_BLOCK || asked->which == OPTION_GRID ||
           asked->which == OPTION_COUNT;
}

static ww_status edit_launches(patching *state)
{
    const loaded_job *given = state->given;
    const fix_changes *changes = &state->changes;
    if (!changes->file.launch.is_set)
        return WW_OK;
    source_slice slice;
    launch_sites sites = {0};
    fixes_slice_kernel(changes->catalogue, state->edits.source, &slice);
    ww_status status = slice.entry ? launch_sites_edit(&slice, &given->images[0]->signature,
                                                       &changes->file.launch, &state->edits, &sites)
                                   : WW_OK;
    FOR_EACH (const left_site, left, sites.left)
        findings_note(
            &state->context->findings,
            "the patch leaves the launch at %s:%d as it is, since %s; it stays right, but "
            "may gain less",
            given->path,
            diff_line_before(text_span(&given->original), state->edits.source, left->line),
            left->reason);
    if (capture_is_from_main(given->captured) && sites.edited_count > 0 && sites.left.count == 0) {
        const char *file = given->captured->main->origin.file;
        state->is_main_relaunched =
            string_equal(file, given->path) || file_is_same(file, given->path);
    }
    free(sites.left.items);
    slice_free(&slice);
    return status;
}

/* A capture's shape suits its own data alone, and one in the recipe would keep a main() from ever
 * running, unless the recipe does that already. */
static bool must_keep_shape_out(const command_context *context, const loaded_job *given)
{
    if (given->captured || context->missed_launch.size > 0)
        return true;
    bool skips_main = false;
    FOR_EACH (const setting, each, given->options)
        skips_main |=
            each->is_from_recipe && (is_launch_word(each) || each->which == OPTION_ARGUMENT ||
                                     each->which == OPTION_NO_MAIN);
    return !skips_main && main_is_in_file(given);
}

/* Where nothing else gave the count, it may have come from the old grid. */
static ww_status keep_count(patching *state)
{
    const loaded_job *given = state->given;
    command_request *options = &state->changes.options;
    if (given->captured || !options->launch.grid || !given->options.launch.grid ||
        given->bound->count_origin != COUNT_GUESSED)
        return WW_OK;
    return request_add_number(options, OPTION_COUNT, given->bound->count);
}

static void add_recipe(patching *state)
{
    const loaded_job *given = state->given;
    const command_request *options = &state->changes.options;
    if (state->keeps_shape_out ? !options->fast_math : options->count == 0)
        return;
    text words = {0};
    /* A -k in the recipe would choose the kernel from then on, with fixed template arguments. */
    bool is_chosen_by_main = capture_is_from_main(given->captured) && !given->typed.launch.kernel;
    if (given->options.launch.kernel && !is_chosen_by_main) {
        text_add(&words, " -k");
        text_add_shell_word(&words, given->images[0]->signature.name);
    }
    if (state->keeps_shape_out)
        text_add(&words, " --fast-math");
    else
        request_write(options, &words);
    const char *end = (const char *)state->edits.source.data + state->edits.source.size;
    const char *line_end = edits_line_end(&state->edits);
    edits_add(&state->edits, end, 0, "%s// warpwatch:%s%s", end[-1] == '\n' ? "" : line_end,
              text_string(&words), line_end);
    text_free(&words);
}

/* --block and --grid would switch main() off, and lose to a --set of the shape. */
static void write_changes(const patching *state, text *command)
{
    const loaded_job *given = state->given;
    bool was_set = overrides_set_shape(&given->options);
    FOR_EACH (const setting, each, state->changes.options) {
        bool is_shape = each->which == OPTION_BLOCK || each->which == OPTION_GRID;
        if (is_shape && (was_set || capture_is_from_main(given->captured))) {
            text set = {0};
            text_printf(&set, "%s=%s", each->which == OPTION_BLOCK ? "block" : "grid", each->value);
            if (was_set || !state->is_main_relaunched) {
                text_add(command, " --set");
                text_add_shell_word(command, text_string(&set));
            }
            text_free(&set);
        } else if (state->keeps_shape_out) {
            setting_write(each, command);
        }
    }
    request_write_program_words(&given->typed, command);
}

static void note_new_shape(const patching *state)
{
    const loaded_job *given = state->given;
    const launch_shape *shape = &state->changes.shape;
    if (!capture_is_from_main(given->captured) || state->is_main_relaunched ||
        !state->changes.options.launch.block)
        return;
    command_request numbers = {0};
    const launch_origin *origin = &given->captured->main->origin;
    if (request_add_extents(&numbers, OPTION_GRID, shape->grid) == WW_OK &&
        request_add_extents(&numbers, OPTION_BLOCK, shape->block) == WW_OK)
        findings_note(
            &state->context->findings,
            "the patch leaves main()'s launch at %s:%d as it is; for the whole gain, give "
            "it a grid of dim3(%s) and a block of dim3(%s)",
            origin->file, origin->line, numbers.launch.grid->value, numbers.launch.block->value);
    request_free(&numbers);
}

static json_t *describe_patch(const patching *state, bool is_empty)
{
    const loaded_job *given = state->given;
    text apply = {0};
    if (!setting_is_held(given->typed.operands)) {
        text_add(&apply, "patch --binary");
        text_add_shell_word(&apply, given->path);
        text_add_shell_word(&apply, given->options.patch_path);
    }
    text run = {0};
    write_run_command(&given->typed, &state->changes.options, &run);
    if (run.size > 0)
        write_changes(state, &run);
    json_t *described =
        json_pack("{s:o, s:b, s:o, s:o}", "file", result_string(given->options.patch_path), "empty",
                  is_empty, "apply", result_string(apply.data), "command", result_string(run.data));
    text_free(&run);
    text_free(&apply);
    return described;
}

static ww_status make_text(patching *state, text *patched)
{
    state->edits.source = text_span(&state->changes.file.source);
    state->keeps_shape_out = must_keep_shape_out(state->context, state->given);
    WW_TRY(keep_count(state));
    WW_TRY(edit_launches(state));
    add_recipe(state);
    return edits_apply(&state->edits, patched);
}

ww_status patch_write(command_context *context, const loaded_job *given,
                      const fix_catalogue *catalogue, combination identical, combination fastest)
{
    patching state = {.context = context, .given = given};
    combination chosen = given->options.allows_rounding ? fastest : identical;
    text patched = {0};
    text diff = {0};
    if (context->device.device.is_host && !combination_is_empty(chosen))
        text_add(&diff,
                 "# Not timed: warpwatch chose this by its counts, on a machine with no GPU.\n");
    ww_status status = fixes_apply(catalogue, chosen, &state.changes);
    if (status == WW_OK)
        status = make_text(&state, &patched);
    if (status == WW_OK)
        status = diff_write(text_span(&given->original), text_span(&patched), given->path, &diff);
    if (status == WW_OK)
        status = file_write_text(given->options.patch_path, &diff);
    if (status == WW_OK) {
        result_set(context->result, "patch", describe_patch(&state, diff.size == 0));
        note_new_shape(&state);
    }
    text_free(&diff);
    text_free(&patched);
    edits_free(&state.edits);
    fix_changes_free(&state.changes);
    return status;
}
