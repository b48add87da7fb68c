/* A capture as a request, whose values are the capture's own bytes. */
#include "job/import/capture_request.h"

#include "base/demangle.h"
#include "job/bind/buffers.h"
#include "job/import/main_memory.h"
#include "options/recipe.h"

#include <inttypes.h>

static const char *captured_words(const capture *given)
{
    return given->main ? MAIN_WORDS : "captured";
}

static ww_status add_argument(command_request *options, const parameter *slot, const char *shown,
                              array_view held)
{
    text value = {0};
    text_printf(&value, "%s=%s", slot->name, shown);
    setting added = {.which = OPTION_ARGUMENT, .is_from_recipe = true, .held = held};
    return request_add_text(options, added, &value);
}

static ww_status add_kernel(const capture *given, bool is_for_source, command_request *options)
{
    static const char unnamed[] = "(anonymous namespace)::";
    text name = {0};
    if (given->main)
        text_add(&name, given->main->origin.kernel);
    else if (is_for_source)
        demangle_function_name(given->launch.symbol, &name);
    else
        text_add(&name, given->launch.symbol);
    for (char *found; name.data && (found = strstr(name.data, unnamed));)
        memmove(found, found + strlen(unnamed), strlen(found + strlen(unnamed)) + 1);
    return request_add_text(options, (setting){.which = OPTION_KERNEL, .is_from_recipe = true},
                            &name);
}

static ww_status add_numbers(command_request *options, option which, size_t count,
                             const uint64_t numbers[3])
{
    setting added = {.which = which, .is_from_recipe = true, .number_count = count};
    memcpy(added.numbers, numbers, sizeof added.numbers);
    return request_add_numbers(options, added);
}

ww_status capture_add_launch(const capture *given, bool is_for_source, command_request *options)
{
    const launch_shape *shape = &given->launch.shape;
    uint64_t block[3];
    uint64_t threads[3];
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = shape->block[axis];
        threads[axis] = shape->grid[axis] * block[axis];
    }
    WW_TRY(add_kernel(given, is_for_source, options));
    WW_TRY(
        add_numbers(options, OPTION_COUNT, 1, (uint64_t[3]){threads[0] * threads[1] * threads[2]}));
    WW_TRY(add_numbers(options, OPTION_BLOCK, 3, block));
    text grid = {0};
    text_printf(&grid, "%" PRIu64 "/block.x,%" PRIu64 "/block.y,%" PRIu64 "/block.z", threads[0],
                threads[1], threads[2]);
    WW_TRY(
        request_add_text(options, (setting){.which = OPTION_GRID, .is_from_recipe = true}, &grid));
    return add_numbers(options, OPTION_SHARED, 1, (uint64_t[3]){shape->shared_bytes});
}

/* What the capture has for one of a signature's slots. */
typedef struct captured_value {
    const unsigned char *bytes;
    const captured_pointer *pointer; /* the first that lies in the slot; may be NULL */
} captured_value;

static captured_value value_of(const capture *given, const kernel_signature *signature,
                               const parameter *slot)
{
    size_t index = signature->parameter_count - 1;
    while (signature->parameters[index].offset_bytes > slot->offset_bytes)
        index--;
    size_t position = slot->offset_bytes - signature->parameters[index].offset_bytes;
    captured_value value = {
        given->launch.bytes + given->launch.parameters[index].offset_bytes + position, NULL};
    for (size_t at = 0; !value.pointer && at + sizeof(void *) <= slot->size_bytes; at++)
        value.pointer = capture_pointer_at(given, index, position + at);
    return value;
}

static ww_status add_scalar(const capture *given, const parameter *slot, captured_value value,
                            command_request *options)
{
    if (value.pointer && !given->main)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "the program passed an address in `%s`, and a source can take one only as a "
                    "plain pointer, not in an array, a union or an integer",
                    slot->name);
    any_element element;
    char shown[ELEMENT_TEXT_BYTES];
    FORMAT(shown, "%s", captured_words(given));
    if (slot->lanes == 1 && slot->type != WW_TYPE_BYTES) {
        memcpy(&element, value.bytes, slot->size_bytes);
        element_format(slot->type, element_get(slot->type, &element, 0), shown);
    }
    size_t count = slot->size_bytes / element_info(slot->type)->size_bytes;
    return add_argument(options, slot, shown, (array_view){slot->type, count, value.bytes});
}

static bool have_same_elements(const parameter *one, const parameter *other)
{
    return one->type == other->type && one->struct_bytes == other->struct_bytes &&
           one->field_count == other->field_count;
}

/* Of the slots with one address, the one whose array it is: the first, unless the kernel can write
 * there only as another type, since results are compared in the array's type. */
static const parameter *find_owner(const capture *given, const kernel_signature *signature,
                                   const captured_pointer *pointer)
{
    const parameter *owner = NULL;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        const captured_pointer *twin = value_of(given, signature, slot).pointer;
        if (!slot->is_pointer || !twin || twin->allocation != pointer->allocation ||
            twin->offset_bytes != pointer->offset_bytes)
            continue;
        if (!owner || (owner->is_const && !slot->is_const && !have_same_elements(owner, slot)))
            owner = slot;
    }
    return owner;
}

/* A GPU leaves anything in new memory. Zeros would pass a kernel that adds to it, or one that is
 * timed on inputs which nothing fills. Integers may be indices, so they stay small. */
static ww_status add_unwritten(const parameter *slot, size_t size_bytes, command_request *options)
{
    char fill_words[64];
    bool is_integer = slot->field_count == 0 && !element_info(slot->type)->is_float;
    FORMAT(fill_words, "%s@%zu", is_integer ? "ones" : "uniform",
           size_bytes / parameter_item_bytes(slot));
    return add_argument(options, slot, fill_words, (array_view){0});
}

static bool is_unwritten(const capture *given, const parameter *slot,
                         const captured_pointer *pointer)
{
    return pointer && given->main && given->main->allocations[pointer->allocation].is_unwritten &&
           (slot->type != WW_TYPE_BYTES || slot->field_count > 0);
}

static ww_status add_array(const capture *given, const kernel_signature *signature,
                           const parameter *slot, captured_value value, command_request *options)
{
    const captured_pointer *pointer = value.pointer;
    if (!pointer && memcmp(value.bytes, &(void *){NULL}, sizeof(void *)) != 0)
        return FAIL(WW_ERROR_UNSUPPORTED, "`%s` did not point into %s memory", slot->name,
                    given->main ? "allocated device" : "the GPU's");
    const parameter *owner = pointer ? find_owner(given, signature, pointer) : slot;
    if (owner != slot && have_same_elements(owner, slot)) {
        char alias[NAME_BYTES];
        FORMAT(alias, ALIAS_PREFIX "%s", owner->name);
        return add_argument(options, slot, alias, (array_view){0});
    }
    /* A pointer of another type has no elements of its own, while the owner is there to hold them.
     */
    const setting *owners_word = setting_named(options->launch.arguments, owner->name);
    bool has_elements = owner == slot || (owners_word && !owners_word->is_from_recipe &&
                                          !setting_is_held(owners_word));
    if (has_elements && is_unwritten(given, slot, pointer))
        return add_unwritten(slot, capture_array_bytes(given, pointer), options);
    array_view held = {WW_TYPE_BYTES, 0, value.bytes};
    if (pointer && has_elements) {
        size_t item_bytes = slot->struct_bytes ? slot->struct_bytes
                                               : slot->lanes * element_info(slot->type)->size_bytes;
        held.data = given->before[pointer->allocation].data + pointer->offset_bytes;
        held.count = capture_array_bytes(given, pointer) / larger(item_bytes, 1) * item_bytes;
    }
    return add_argument(options, slot, pointer ? captured_words(given) : "null", held);
}

ww_status capture_add_arguments(const capture *given, const kernel_signature *signature,
                                command_request *options)
{
    WW_TRY(capture_check_parameters(given, signature));
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        captured_value value = value_of(given, signature, slot);
        if (!setting_named(options->launch.arguments, slot->name))
            WW_TRY(slot->is_pointer ? add_array(given, signature, slot, value, options)
                                    : add_scalar(given, slot, value, options));
    }
    return given->main ? main_memory_add_variables(given, signature, options) : WW_OK;
}

static void place(const capture *given, size_t allocation, size_t offset_bytes, binding *bound,
                  size_t buffer)
{
    job_buffer *placed = &bound->layout.buffers[buffer];
    placed->region = 1 + allocation;
    placed->region_offset_bytes = offset_bytes;
    placed->is_from_main = given->main != NULL;
    if (given->main)
        placed->program_address = given->launch.allocations[allocation].address + offset_bytes;
    else
        bound->captured_outputs[buffer] = capture_after(given, allocation) + offset_bytes;
}

static ww_status add_rest(const capture *given, size_t allocation, size_t offset_bytes,
                          size_t size_bytes, binding *bound)
{
    char name[PARAMETER_NAME_BYTES];
    FORMAT(name, offset_bytes ? "allocation_%zu_at_%zu" : "allocation_%zu", allocation,
           offset_bytes);
    size_t index = bound->layout.buffer_count;
    WW_TRY(
        binding_push_buffer(bound->scopes, &(parameter){.type = WW_TYPE_UINT8, .lanes = 1}, name));
    bound->sources[index] =
        (array_source){.given = {.type = WW_TYPE_UINT8,
                                 .count = size_bytes,
                                 .bytes = {.data = given->before[allocation].data + offset_bytes,
                                           .size = size_bytes}},
                       .is_borrowed = true};
    place(given, allocation, offset_bytes, bound, index);
    bound->layout.buffers[index].is_untyped = given->main != NULL;
    return binding_size_buffers(bound, index);
}

/* What lies between the arrays of an allocation, or after the last whole element, is the kernel's
 * to reach as well. */
static ww_status fill_gaps(const capture *given, size_t allocation, binding *bound)
{
    const job_layout *layout = &bound->layout;
    size_t size_bytes = given->launch.allocations[allocation].size_bytes;
    for (size_t covered = 0; covered < size_bytes;) {
        const job_buffer *next = NULL;
        bool is_bound = false;
        for (const job_buffer *each = layout->buffers;
             each < layout->buffers + layout->buffer_count; each++) {
            is_bound |= each->region == 1 + allocation;
            if (each->region == 1 + allocation && each->count > 0 &&
                each->region_offset_bytes >= covered &&
                (!next || each->region_offset_bytes < next->region_offset_bytes))
                next = each;
        }
        size_t start_bytes = next ? next->region_offset_bytes : size_bytes;
        if (is_bound && start_bytes > covered)
            WW_TRY(add_rest(given, allocation, covered, start_bytes - covered, bound));
        covered = start_bytes + (next ? buffer_bytes(next) : 0);
    }
    return WW_OK;
}

/* A kernel may reach below its pointers, as into the halo of a grid. */
static ww_status add_lead(const capture *given, size_t allocation, binding *bound)
{
    size_t lead_bytes = SIZE_MAX;
    for (size_t i = 0; i < given->launch.pointer_count; i++)
        if (given->launch.pointers[i].allocation == allocation)
            lead_bytes = smaller(lead_bytes, given->launch.pointers[i].offset_bytes);
    if (lead_bytes == 0 || lead_bytes == SIZE_MAX)
        return WW_OK;
    return add_rest(given, allocation, 0, lead_bytes, bound);
}

ww_status capture_arrange(const capture *given, binding *bound)
{
    const kernel_signature *signature = bound->scopes[0].signature;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        const setting *word = setting_named(bound->options->launch.arguments, slot->name);
        const captured_pointer *pointer = value_of(given, signature, slot).pointer;
        if (!slot->is_pointer || string_starts(word->assigned, ALIAS_PREFIX) ||
            !(setting_is_held(word) || is_unwritten(given, slot, pointer)))
            continue;
        size_t buffer = launch_buffer_of(&bound->layout.launches[0], slot);
        bound->layout.buffers[buffer].is_unwritten = !setting_is_held(word);
        if (pointer)
            place(given, pointer->allocation, pointer->offset_bytes, bound, buffer);
        else
            bound->layout.buffers[buffer].is_null = true;
    }
    for (size_t i = 0; i < given->launch.allocation_count; i++)
        WW_TRY(given->main ? fill_gaps(given, i, bound) : add_lead(given, i, bound));
    return given->main ? main_memory_arrange(given, bound) : WW_OK;
}

/* A source's recipe beside a capture. Its compile options are a part of what the source means, and
 * count. Its other words were written for the recipe's own data, and would take the baseline away
 * from the launch that the program made, so they are only reported. */
static bool is_compile_option(option which)
{
    return which == OPTION_DEFINE || which == OPTION_INCLUDE || which == OPTION_FAST_MATH;
}

static ww_status merge_for_kernel(const char *path, byte_span source, const char *kernel,
                                  const command_request *typed, command_request *merged)
{
    command_request asked = {0};
    ww_status status = request_add(&asked, OPTION_KERNEL, kernel);
    if (status == WW_OK)
        status = request_overlay(&asked, typed);
    if (status == WW_OK)
        status = recipe_merge(path, source, &asked, merged);
    request_free(&asked);
    return status;
}

static bool recipe_names_kernel(const command_request *merged)
{
    const setting *first = merged->items;
    while (first->which != OPTION_KERNEL)
        first++;
    return first->is_from_recipe;
}

/* A capture has its kernel's full name, and a recipe may leave the namespaces out. */
ww_status capture_recipe_merge(const char *path, byte_span source, const char *kernel,
                               const command_request *typed, command_request *merged)
{
    for (;;) {
        WW_TRY(merge_for_kernel(path, source, kernel, typed, merged));
        const char *scope_end = strstr(kernel, "::");
        if (recipe_names_kernel(merged) || !scope_end || scope_end > kernel + strcspn(kernel, "<"))
            return WW_OK;
        kernel = scope_end + strlen("::");
        request_free(merged);
    }
}

/* Where a word of the recipe is to be listed; NULL if it would have had no effect anyway. */
static text *list_for(const command_request *merged, const setting *word, capture_recipe *sorted)
{
    if (word->which == OPTION_KERNEL) {
        /* It has chosen these lines, and says more only by its template arguments. */
        const char *arguments = strchr(word->value, '<');
        bool says_more = arguments && !string_ends(merged->launch.kernel, arguments);
        return says_more ? &sorted->others : NULL;
    }
    if (word->which == OPTION_BLOCK || word->which == OPTION_GRID || word->which == OPTION_SHARED)
        return word->is_overridden ? NULL : &sorted->shape;
    for (const setting *later = word + 1; later < merged->items + merged->count; later++)
        if (later->which == word->which && string_equal(later->name, word->name))
            return NULL;
    return is_compile_option(word->which) ? &sorted->compile_options : &sorted->others;
}

ww_status capture_recipe_read(const char *path, byte_span source, const command_request *typed,
                              command_request *options, capture_recipe *sorted)
{
    command_request merged = {0};
    ww_status status = capture_recipe_merge(path, source, options->launch.kernel, typed, &merged);
    for (size_t i = 0; status == WW_OK && i < merged.count; i++) {
        const setting *each = &merged.items[i];
        if (!each->is_from_recipe)
            continue;
        text *list = list_for(&merged, each, sorted);
        if (list) {
            setting_write(each, list);
            status = text_status(list);
        }
        if (status == WW_OK && is_compile_option(each->which))
            status = request_add_setting(options, each);
    }
    request_free(&merged);
    return status;
}

void capture_recipe_free(capture_recipe *freed)
{
    text_free(&freed->compile_options);
    text_free(&freed->shape);
    text_free(&freed->others);
}

void capture_recipe_describe(const capture_recipe *sorted, const char *path, finding_list *findings)
{
    if (sorted->compile_options.size > 0)
        findings_note(findings, "%s is compiled with its recipe's%s", path,
                      text_string(&sorted->compile_options));
    const char *shape = text_string(&sorted->shape);
    if (*shape)
        findings_note(
            findings,
            "the recipe of %s has%s, but the captured launch is kept; to time that shape "
            "on a saved capture, add%s to the command, or to this file's entry in `compare`",
            path, shape, shape);
    if (sorted->others.size > 0)
        findings_note(findings, "with a capture, these words of the recipe of %s are not used:%s",
                      path, text_string(&sorted->others));
}
