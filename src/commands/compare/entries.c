/* The entries of `compare`. The first is bound as `run` would bind it. The others take its scalars
 * and arrays by name, else by position, unless their own words say otherwise. */
#include "commands/compare/entries.h"

#include "options/recipe.h"

#include <string.h>
#include <unistd.h>

/* A path may hold spaces and colons, so it is the longest start of the entry that exists. */
static size_t measure_path(const char *written)
{
    for (size_t length = strlen(written); length > 0; length--) {
        char path[PATH_MAX];
        bool can_end = written[length] == '\0' || strchr(": \t", written[length]);
        if (can_end && FORMAT(path, "%.*s", (int)length, written) && access(path, F_OK) == 0)
            return length;
    }
    /* There is none, and the message should name the one that was meant. */
    size_t before_options =
        strstr(written, " -") ? (size_t)(strstr(written, " -") - written) : strlen(written);
    for (const char *ending = written; (ending = strstr(ending, ".cu")); ending++) {
        size_t length = (size_t)(ending - written) + strlen(".cu");
        if (length <= before_options && (!written[length] || strchr(": \t", written[length])))
            return length;
    }
    return strcspn(written, ": \t");
}

/* Template arguments may hold spaces. */
static size_t measure_kernel(const char *name)
{
    size_t length = 0;
    for (int depth = 0; name[length] && (depth > 0 || !strchr(" \t", name[length])); length++)
        depth += (name[length] == '<') - (name[length] == '>');
    return length;
}

ww_status entry_parse(const char *written, settings *own)
{
    size_t length = measure_path(written);
    WW_TRY(settings_add_format(own, OPTION_OPERAND, "%.*s", (int)length, written));
    const char *rest = written + length;
    if (*rest == ':') {
        length = measure_kernel(++rest);
        WW_TRY(settings_add_format(own, OPTION_KERNEL, "%.*s", (int)length, rest));
        rest += length;
    }

    string_list words = {0};
    ww_status status = words_split(string_span(rest), &words);
    if (status == WW_OK)
        status = settings_parse(own, string_list_view(&words), IN_ENTRIES);
    string_list_free(&words);
    return status;
}

/* The words that all entries share. Given a loaded job, only the arguments that it takes. */
static ww_status add_common_words(const settings *typed, const loaded_job *taker, settings *words)
{
    for (size_t i = 0; i < typed->count; i++) {
        const setting *each = &typed->items[i];
        char name[NAME_BYTES];
        setting_name(each, name, sizeof name);
        bool is_taken =
            each->which != OPTION_ARGUMENT || (taker && loaded_job_takes_name(taker, name));
        if (each->which != OPTION_OPERAND && is_taken)
            WW_TRY(settings_add(words, each->which, each->value, false));
    }
    return WW_OK;
}

/* A source for the first entry's capture also takes the values that replace captured ones there. */
static ww_status take_as_source(const char *path, const compare_entry *first, settings *own)
{
    WW_TRY(settings_add(own, OPTION_SOURCE, path, false));
    for (const setting *each = NULL; (each = settings_next(&first->own, OPTION_ARGUMENT, each));) {
        char name[NAME_BYTES];
        setting_name(each, name, sizeof name);
        if (settings_is_in_force(&first->own, each) &&
            !settings_find_named(own, OPTION_ARGUMENT, name))
            WW_TRY(settings_add(own, OPTION_ARGUMENT, each->value, false));
    }
    return WW_OK;
}

ww_status entry_read(const char *written, const settings *typed, const compare_entry *first,
                     compare_entry *entry)
{
    entry->name = written;
    const char *path;
    WW_TRY(entry_parse(written, &entry->own));
    WW_TRY(loaded_job_path(&entry->own, &path));
    if (first->read.captured && !path_is_capture(path)) {
        WW_TRY(take_as_source(path, first, &entry->own));
        path = first->read.captured->folder;
    } else if (entry != first && !first->read.captured && path_is_capture(path)) {
        return FAIL(WW_ERROR_ARGUMENT, "put the capture %s first: the others take its data", path);
    }
    settings words = {0};
    ww_status status = add_common_words(typed, NULL, &words);
    if (status == WW_OK)
        status = settings_extend(&words, &entry->own);
    if (status == WW_OK)
        status = loaded_job_read(path, &words, &entry->read);
    settings_free(&words);
    return status;
}

void entry_free(compare_entry *entry)
{
    variant_free(&entry->bound);
    loaded_job_free(&entry->read);
    settings_free(&entry->own);
}

static const kernel_signature *signature_of(const compare_entry *entry)
{
    return &entry->read.images[0]->signature;
}

static ww_status check_arguments_are_taken(const compare_entry *entries, size_t count,
                                           const settings *typed)
{
    for (const setting *each = NULL; (each = settings_next(typed, OPTION_ARGUMENT, each));) {
        char name[NAME_BYTES];
        setting_name(each, name, sizeof name);
        bool is_taken = false;
        for (size_t i = 0; i < count; i++)
            is_taken |= loaded_job_takes_name(&entries[i].read, name);
        if (!is_taken)
            return setting_blame(each,
                                 FAIL(WW_ERROR_ARGUMENT, "no entry has a parameter `%s`", name));
    }
    return WW_OK;
}

/* Positions say little where the work is split among launches, so there only names count. */
static const parameter *counterpart(const compare_entry *first, const compare_entry *entry,
                                    size_t index)
{
    /* Compiled code has its types only once it is bound, and so is bound by its own words. */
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
    if (!leader || entry->read.captured || leader->is_pointer != follower->is_pointer ||
        settings_find_named(&entry->own, OPTION_ARGUMENT, follower->name))
        return NULL;
    return leader;
}

/* An array gets its length now and its contents later; one that is already taken is an alias. */
static ww_status follow_array(const compare_entry *first, const compare_entry *entry, size_t index,
                              settings *words)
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
            return settings_add_format(words, OPTION_ARGUMENT, "%s=same:%s", follower->name,
                                       signature_of(entry)->slots[i].name);
    }
    return settings_add_format(words, OPTION_ARGUMENT, "%s=zeros@%zu", follower->name,
                               divide_up(layout->buffers[buffer].count, follower->lanes));
}

static ww_status follow_scalar(const job_layout *layout, const parameter *leader,
                               const parameter *follower, settings *words)
{
    text value = {0};
    for (size_t lane = 0; lane < leader->lanes; lane++) {
        char shown[ELEMENT_TEXT_BYTES];
        element_format(leader->type,
                       element_get(leader->type,
                                   layout->launches[0].parameters.bytes + leader->offset_bytes,
                                   lane),
                       shown);
        text_join(&value, ",", shown);
    }
    ww_status status =
        settings_add_format(words, OPTION_ARGUMENT, "%s=%s", follower->name, text_string(&value));
    text_free(&value);
    return status;
}

static ww_status follow_first(const compare_entry *first, const compare_entry *entry,
                              settings *words)
{
    const loaded_job *led = &first->bound.kernel;
    WW_TRY(settings_add_format(words, OPTION_COUNT, "%zu", led->bound->count));
    WW_TRY(settings_add_format(words, OPTION_SEED, "%llu", (unsigned long long)led->bound->seed));
    for (size_t i = 0; i < signature_of(entry)->slot_count; i++) {
        const parameter *leader = leader_of(first, entry, i);
        if (leader && leader->is_pointer)
            WW_TRY(follow_array(first, entry, i, words));
        else if (leader)
            WW_TRY(follow_scalar(&led->work.layout, leader, &signature_of(entry)->slots[i], words));
    }
    return WW_OK;
}

static void take_contents(const job *led, const job_buffer *leader, const compare_entry *entry,
                          const job_buffer *follower)
{
    if (leader->type == follower->type && follower->field_count == 0 &&
        !settings_find_named(&entry->own, OPTION_ARGUMENT, follower->name))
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
        if (takes_contents && entry != first && !entry->read.captured)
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
                        !leader->is_variable && leader->count == work->layout.buffers[ours].count);
    }
}

static ww_status bind_entry(compare_entry *first, compare_entry *entry, const settings *typed,
                            const device_info *device)
{
    settings words = {0};
    ww_status status = add_common_words(typed, &entry->read, &words);
    if (status == WW_OK && entry != first)
        status = follow_first(first, entry, &words);
    if (status == WW_OK)
        status = settings_extend(&words, &entry->own);
    settings_free(&entry->read.typed);
    if (status == WW_OK) {
        variant_build(&entry->bound, &entry->read, text_span(&entry->read.original), &words,
                      device);
        status = entry->bound.status;
    }
    settings_free(&words);
    WW_TRY(status);
    WW_TRY(loaded_job_fill(&entry->bound.kernel));
    pair_buffers(first, entry);
    return WW_OK;
}

static ww_status blame(const compare_entry *entry, ww_status status)
{
    return status == WW_OK ? WW_OK : FAIL(status, "%s: %s", entry->name, ww_last_error());
}

ww_status entries_prepare(compare_entry *entries, size_t count, const settings *typed,
                          const device_info *device)
{
    for (size_t i = 0; i < count; i++)
        WW_TRY(loaded_job_compile(&entries[i].read, device));
    WW_TRY(check_arguments_are_taken(entries, count, typed));
    for (size_t i = 0; i < count; i++)
        WW_TRY(blame(&entries[i], bind_entry(entries, &entries[i], typed, device)));
    return WW_OK;
}
