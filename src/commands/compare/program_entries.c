/* Entries of `compare` that have their launches from main(). */
#include "commands/compare/program_entries.h"

#include "job/addresses.h"
#include "program/capture/main_launch.h"

#define UNLIKE_ADVICE                                                                              \
    ", so they cannot be compared like with like\n"                                                \
    "  make the launches agree, or describe one for both, as with -n"

static ww_status pass_over(command_context *context, const compare_entry *entry, const char *reason)
{
    bool is_wanted;
    WW_TRY(main_launch_is_wanted(context, &entry->read, NULL, &is_wanted));
    if (is_wanted)
        findings_note(&context->findings, "main() was not run for %s, because %s", entry->name,
                      reason);
    return WW_OK;
}

ww_status program_entries_take_launches(command_context *context, compare_entry *entries,
                                        size_t count)
{
    bool is_any_described = false;
    for (size_t i = 0; i < count; i++) {
        bool is_described;
        WW_TRY(main_launch_is_described(&entries[i].read, &is_described));
        is_any_described |= is_described || entries[i].read.is_compiled;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_any_described)
            WW_TRY(pass_over(context, &entries[i], "another entry has a launch without it"));
        else if (i > 0 && !capture_is_from_main(entries[0].read.captured))
            WW_TRY(pass_over(context, &entries[i], "the first entry gives the inputs"));
        else
            WW_TRY(main_launch_take(context, &entries[i].read, NULL));
        if (capture_is_from_main(entries[0].read.captured) && !entries[i].read.captured)
            findings_note(&context->findings, "%s runs in the shape of the first entry's launch",
                          entries[i].name);
    }
    return WW_OK;
}

ww_status program_entry_follow(const compare_entry *first, const compare_entry *entry,
                               command_request *options)
{
    const job *led = &first->bound.kernel.work;
    if (layout_has_linked_arrays(&led->layout))
        return FAIL(WW_ERROR_ARGUMENT,
                    "it has no launch of its own, and the first entry's arrays share or point to "
                    "each other's memory" UNLIKE_ADVICE);
    const launch_shape *shape = &led->layout.launches[0].shape;
    const kernel_signature *signature = &entry->read.images[0]->signature;
    WW_TRY(request_add_extents(options, OPTION_BLOCK, shape->block));
    WW_TRY(request_add_extents(options, OPTION_GRID, shape->grid));
    if (shape->shared_bytes > 0)
        WW_TRY(request_add_number(options, OPTION_SHARED, shape->shared_bytes));
    for (size_t i = 0; i < signature->variable_count; i++) {
        const char *name = signature->variables[i].value.name;
        const setting *given = setting_named(first->bound.kernel.options.launch.arguments, name);
        if (setting_is_held(given) && signature_find_variable(&led->images[0]->signature, name))
            WW_TRY(request_add_setting(options, given));
    }
    return WW_OK;
}

static const void *scalar_bytes(const job *work, const parameter *scalar)
{
    return work->layout.launches[0].parameters.bytes + scalar->offset_bytes;
}

static ww_status check_scalar(const job *led, const parameter *leader, const job *work,
                              const parameter *follower)
{
    text values[2] = {{0}};
    const job *const jobs[] = {led, work};
    const parameter *const scalars[] = {leader, follower};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        const parameter *scalar = scalars[i];
        /* The bytes of an opaque struct include its padding. */
        if (scalar->type != WW_TYPE_BYTES)
            text_add_elements(&values[i], (array_view){scalar->type, scalar->lanes,
                                                       scalar_bytes(jobs[i], scalar)});
    }
    ww_status status = WW_OK;
    if (!string_equal(text_string(&values[0]), text_string(&values[1])))
        status =
            FAIL(WW_ERROR_ARGUMENT,
                 "main() gives its `%s` another value than the first entry's `%s`: %s and "
                 "%s" UNLIKE_ADVICE,
                 follower->name, leader->name, text_string(&values[1]), text_string(&values[0]));
    text_free(&values[0]);
    text_free(&values[1]);
    return status;
}

/* Outputs may differ in length, as a reduction's partial results do. */
static ww_status check_array(const job *led, const parameter *leader, const job *work,
                             const parameter *follower)
{
    const job_buffer *theirs = &led->layout.buffers[launch_buffer_of(led->layout.launches, leader)];
    const job_buffer *ours =
        &work->layout.buffers[launch_buffer_of(work->layout.launches, follower)];
    bool is_input = !(theirs->is_unwritten && ours->is_unwritten) &&
                    (follower->is_read || follower->is_passed_on);
    if (theirs->type == ours->type && (theirs->count == ours->count || !is_input))
        return WW_OK;
    return FAIL(
        WW_ERROR_ARGUMENT,
        "main() makes its `%s` %s[%zu], and the first entry's `%s` is %s[%zu]" UNLIKE_ADVICE,
        follower->name, element_info(ours->type)->name, ours->count, leader->name,
        element_info(theirs->type)->name, theirs->count);
}

static bool have_same_inputs(const job *first, const job *second)
{
    return layouts_have_same_buffers(&first->layout, &second->layout) &&
           memcmp(first->inputs->data, second->inputs->data, first->layout.snapshot_bytes) == 0;
}

ww_status program_entry_check_alike(const compare_entry *first, const compare_entry *entry)
{
    const job *led = &first->bound.kernel.work;
    const job *work = &entry->bound.kernel.work;
    /* Stored addresses cannot be handed from one to the other. */
    if ((layout_holds_addresses(&led->layout) || layout_holds_addresses(&work->layout)) &&
        !have_same_inputs(led, work))
        return FAIL(WW_ERROR_ARGUMENT,
                    "its memory holds pointers, and differs from the first entry's" UNLIKE_ADVICE);
    const kernel_signature *signature = &work->images[0]->signature;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *follower = &signature->slots[i];
        const parameter *leader = signature_counterpart(&led->images[0]->signature, signature, i);
        if (leader && leader->is_pointer == follower->is_pointer)
            WW_TRY(follower->is_pointer ? check_array(led, leader, work, follower)
                                        : check_scalar(led, leader, work, follower));
    }
    return WW_OK;
}
