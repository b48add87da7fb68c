/* The entries of `compare`. The first is bound as `run` would bind it. The others take its scalars
 * and arrays by name, else by position, unless their own options say otherwise. */
#include "commands/compare/entries.h"

#include "commands/compare/program_entries.h"
#include "load/compile_and_bind.h"
#include "options/parser.h"

/* The options that all entries share. Given a loaded job, only the arguments that it takes. */
static ww_status add_common_options(const command_request *typed, const loaded_job *taker,
                                    command_request *options)
{
    FOR_EACH (const setting, each, *typed) {
        bool is_taken =
            each->which != OPTION_ARGUMENT || (taker && loaded_job_takes_name(taker, each->name));
        if (each->which != OPTION_OPERAND && is_taken)
            WW_TRY(request_add_setting(options, each));
    }
    return WW_OK;
}

/* A source for the first entry's capture also takes the values that replace captured ones there. */
static ww_status take_as_source(const char *path, const compare_entry *first, command_request *own)
{
    WW_TRY(request_add(own, OPTION_SOURCE, path));
    for (const setting *each = first->own.launch.arguments; each; each = each->next)
        if (!setting_named(own->launch.arguments, each->name))
            WW_TRY(request_add_setting(own, each));
    return WW_OK;
}

ww_status entry_read(const char *written, const command_request *typed, const compare_entry *first,
                     compare_entry *entry)
{
    entry->name = written;
    const char *path;
    WW_TRY(request_parse_entry(written, &entry->own));
    WW_TRY(loaded_job_path(&entry->own, &path));
    if (first->read.captured && !path_is_capture(path)) {
        WW_TRY(take_as_source(path, first, &entry->own));
        path = first->read.captured->folder;
    } else if (entry != first && !first->read.captured && path_is_capture(path)) {
        return FAIL(WW_ERROR_ARGUMENT, "put the capture %s first: the others take its data", path);
    }
    command_request options = {0};
    ww_status status = add_common_options(typed, NULL, &options);
    if (status == WW_OK)
        status = request_overlay(&options, &entry->own);
    if (status == WW_OK)
        status = loaded_job_read(path, &options, &entry->read);
    request_free(&options);
    return status;
}

void entry_free(compare_entry *entry)
{
    variant_free(&entry->bound);
    loaded_job_free(&entry->read);
    request_free(&entry->own);
}

static const kernel_signature *signature_of(const compare_entry *entry)
{
    return &entry->read.images[0]->signature;
}

static ww_status check_arguments_are_taken(const compare_entry *entries, size_t count,
                                           const command_request *typed)
{
    FOR_EACH (const setting, each, *typed) {
        bool is_taken = each->which != OPTION_ARGUMENT;
        for (size_t i = 0; i < count; i++)
            is_taken |= loaded_job_takes_name(&entries[i].read, each->name);
        if (!is_taken)
            return setting_blame(
                each, FAIL(WW_ERROR_ARGUMENT, "no entry has a parameter `%s`", each->name));
    }
    return WW_OK;
}

/* Positions say little where the work is split among launches, so there only names count. */
static const parameter *counterpart(const compare_entry *first, const compare_entry *entry,
                                    size_t index)
{
    /* Compiled code has its types only once it is bound, and so is bound by its own options. */
    if (first->read.is_compiled || entry->read.is_compiled)
        return NULL;
    if (first->read.launch_count > 1 || entry->read.launch_count > 1)
        return signature_find(signature_of(first), signature_of(entry)->slots[index].name);
    return signature_counterpart(signature_of(first), signature_of(entry), index);
}

/* The first entry's parameter that this one follows, or NULL. */
static const parameter *leader_of(const compare_entry *first, const compare_entry *entry,
                                  size_t index)
{
    const parameter *follower = &signature_of(entry)->slots[index];
    const parameter *leader = counterpart(first, entry, index);
    if (!leader || capture_is_from_folder(entry->read.captured) ||
        leader->is_pointer != follower->is_pointer ||
        setting_named(entry->own.launch.arguments, follower->name))
        return NULL;
    return leader;
}

/* An array gets its length now and its contents later; one that is already taken is an alias. */
static ww_status follow_array(const compare_entry *first, const compare_entry *entry, size_t index,
                              command_request *options)
{
    const job_layout *layout = &first->bound.kernel.work.layout;
    const parameter *follower = &signature_of(entry)->slots[index];
    const parameter *leader = leader_of(first, entry, index);
    if (leader->type != follower->type)
        return FAIL(WW_ERROR_ARGUMENT, "its `%s` is %s, and the first entry's `%s` is %s",
                    follower->name, element_info(follower->type)->name, leader->name,
                    element_info(leader->type)->name);
    size_t buffer = launch_buffer_of(&layout->launches[0], leader);
    for (size_t i = 0; i < index; i++) {
        const parameter *earlier = leader_of(first, entry, i);
        if (earlier && earlier->is_pointer &&
            launch_buffer_of(&layout->launches[0], earlier) == buffer)
            return request_add_format(options, OPTION_ARGUMENT, "%s=" ALIAS_PREFIX "%s",
                                      follower->name, signature_of(entry)->slots[i].name);
    }
    return request_add_format(options, OPTION_ARGUMENT, "%s=zeros@%zu", follower->name,
                              divide_up(layout->buffers[buffer].count, follower->lanes));
}

static ww_status follow_scalar(const job_layout *layout, const parameter *leader,
                               const parameter *follower, command_request *options)
{
    text value = {0};
    const void *slot = layout->launches[0].parameters.bytes + leader->offset_bytes;
    text_add_elements(&value, (array_view){leader->type, leader->lanes, slot});
    ww_status status =
        request_add_format(options, OPTION_ARGUMENT, "%s=%s", follower->name, text_string(&value));
    text_free(&value);
    return status;
}

static ww_status follow_first(const compare_entry *first, const compare_entry *entry,
                              command_request *options)
{
    const loaded_job *led = &first->bound.kernel;
    if (capture_is_from_main(entry->read.captured))
        return request_add_number(options, OPTION_SEED, led->bound->seed);
    if (capture_is_from_main(led->captured))
        WW_TRY(program_entry_follow(first, entry, options));
    WW_TRY(request_add_number(options, OPTION_COUNT, led->bound->count));
    WW_TRY(request_add_number(options, OPTION_SEED, led->bound->seed));
    for (size_t i = 0; i < signature_of(entry)->slot_count; i++) {
        const parameter *leader = leader_of(first, entry, i);
        if (leader && leader->is_pointer)
            WW_TRY(follow_array(first, entry, i, options));
        else if (leader)
            WW_TRY(
                follow_scalar(&led->work.layout, leader, &signature_of(entry)->slots[i], options));
    }
    return WW_OK;
}

static void take_contents(const job *led, const job_buffer *leader, const compare_entry *entry,
                          const job_buffer *follower)
{
    if (leader->type == follower->type && follower->field_count == 0 &&
        !setting_named(entry->own.launch.arguments, follower->name))
        memcpy(entry->bound.kernel.work.inputs->data + follower->offset_bytes,
               led->inputs->data + leader->offset_bytes,
               smaller(buffer_bytes(leader), buffer_bytes(follower)));
}

static void pair_buffer(const compare_entry *first, compare_entry *entry, size_t theirs,
                        size_t ours, bool takes_contents)
{
    const job *led = &first->bound.kernel.work;
    const job *work = &entry->bound.kernel.work;
    const job_buffer *leader = &led->layout.buffers[theirs];
    const job_buffer *follower = &work->layout.buffers[ours];
    /* Fields go by position where the structs are laid out alike, and else by name. */
    size_t field_count = buffers_have_same_type(leader, follower) ? leader->field_count : 0;
    for (size_t i = 0; i <= field_count; i++) {
        entry->partners[theirs + i] = ours + i;
        if (takes_contents && entry != first && !capture_is_from_folder(entry->read.captured))
            take_contents(led, &leader[i], entry, &follower[i]);
    }
}

static void pair_buffers(const compare_entry *first, compare_entry *entry)
{
    const job *led = &first->bound.kernel.work;
    const job *work = &entry->bound.kernel.work;
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        entry->partners[i] = SIZE_MAX;
    for (size_t i = 0; i < signature_of(entry)->slot_count; i++) {
        const parameter *pointer = &signature_of(entry)->slots[i];
        const parameter *other = counterpart(first, entry, i);
        if (pointer->is_pointer && other && other->is_pointer)
            pair_buffer(first, entry, launch_buffer_of(&led->layout.launches[0], other),
                        launch_buffer_of(&work->layout.launches[0], pointer),
                        leader_of(first, entry, i) != NULL);
    }
    for (size_t i = 0; i < led->layout.buffer_count; i++) {
        const job_buffer *leader = &led->layout.buffers[i];
        size_t ours = layout_find_buffer(&work->layout, leader->name);
        if (entry->partners[i] == SIZE_MAX && ours != SIZE_MAX)
            pair_buffer(first, entry, i, ours,
                        (!leader->is_variable || capture_is_from_main(entry->read.captured)) &&
                            leader->count == work->layout.buffers[ours].count);
    }
}

static ww_status bind_entry(compare_entry *first, compare_entry *entry,
                            const command_request *typed, const device_info *device)
{
    command_request options = {0};
    ww_status status = add_common_options(typed, &entry->read, &options);
    if (status == WW_OK && entry != first)
        status = follow_first(first, entry, &options);
    if (status == WW_OK)
        status = request_overlay(&options, &entry->own);
    request_free(&entry->read.typed);
    if (status == WW_OK) {
        variant_build(&entry->bound, &entry->read, text_span(&entry->read.original), &options,
                      device);
        status = entry->bound.outcome.status;
    }
    request_free(&options);
    WW_TRY(status);
    WW_TRY(loaded_job_fill(&entry->bound.kernel));
    if (entry != first && capture_is_from_main(entry->read.captured))
        WW_TRY(program_entry_check_alike(first, entry));
    pair_buffers(first, entry);
    return WW_OK;
}

static ww_status blame(const compare_entry *entry, ww_status status)
{
    return status == WW_OK ? WW_OK : FAIL(status, "%s: %s", entry->name, ww_last_error());
}

ww_status entries_build(compare_entry *entries, size_t count, const command_request *typed,
                        const device_info *device)
{
    for (size_t i = 0; i < count; i++)
        WW_TRY(loaded_job_compile(&entries[i].read, device));
    WW_TRY(check_arguments_are_taken(entries, count, typed));
    for (size_t i = 0; i < count; i++)
        WW_TRY(blame(&entries[i], bind_entry(entries, &entries[i], typed, device)));
    return WW_OK;
}

ww_status entries_launch(compare_entry *entries, size_t count, worker *runner)
{
    for (size_t i = 0; i < count; i++)
        WW_TRY(blame(&entries[i], variant_run(&entries[i].bound, NULL, runner)));
    return WW_OK;
}
