/* Binding what only a launch from main() has. The recorder knows no types, so it saves all that any
 * word might point to. Here the kernel's types say which words can be addresses. */
#include "job/import/main_memory.h"

#include "job/bind/buffers.h"

bool parameter_may_hold_addresses(const parameter *asked)
{
    return (asked->type == WW_TYPE_BYTES && asked->field_count == 0) ||
           asked->type == WW_TYPE_UINT64 || asked->type == WW_TYPE_INT64;
}

/* SIZE_MAX if main() has none of that name and size. */
static size_t find_variable(const capture *given, const parameter *value)
{
    const main_launch *main = given->main;
    for (size_t i = 0; i < main->recorded.variable_count; i++)
        if (string_equal(main->variables[i].name, value->name) &&
            main->variables[i].size_bytes == value->size_bytes)
            return i;
    return SIZE_MAX;
}

static ww_status fail_foreign(const char *name)
{
    return FAIL(WW_ERROR_UNSUPPORTED,
                "`%s` holds the address of a function, of a variable or of memory from a kernel's "
                "malloc, which means nothing outside the program",
                name);
}

/* A table of functions, say, which each build of the kernel fills for itself. */
static bool keeps_own_value(const capture *given, const device_variable *declared, size_t index)
{
    return given->main->variables[index].has_foreign_address && declared->has_initialiser &&
           !declared->is_set_by_host;
}

ww_status main_memory_add_variables(const capture *given, const kernel_signature *signature,
                                    command_request *options)
{
    if (signature->traits.has_hidden_state && given->main->recorded.earlier_launch_count > 0)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "an earlier launch may have changed a static variable that %s uses",
                    signature->name);
    for (size_t i = 0; i < signature->variable_count; i++) {
        const device_variable *declared = &signature->variables[i];
        const parameter *value = &declared->value;
        size_t index = find_variable(given, value);
        if (index == SIZE_MAX)
            return FAIL(WW_ERROR_UNSUPPORTED, "what main() left in `%s` is not known", value->name);
        if (signature_find(signature, value->name) && declared->is_set_by_host)
            return FAIL(WW_ERROR_UNSUPPORTED, "a variable and a parameter are both named `%s`",
                        value->name);
        if (signature_find(signature, value->name) || keeps_own_value(given, declared, index))
            continue;
        if (given->main->variables[index].has_foreign_address &&
            (value->is_pointer || parameter_may_hold_addresses(value)))
            return fail_foreign(value->name);
        if (value->is_pointer || setting_named(options->launch.arguments, value->name))
            continue;
        text word = {0};
        text_printf(&word, "%s=" MAIN_WORDS, value->name);
        array_view held = {WW_TYPE_BYTES, value->size_bytes,
                           given->main->variable_contents[index].data};
        WW_TRY(request_add_text(
            options, (setting){.which = OPTION_ARGUMENT, .is_from_recipe = true, .held = held},
            &word));
    }
    return WW_OK;
}

static ww_status add_bytes(binding *bound, const char *name, ww_type type, const text *contents)
{
    size_t index = bound->layout.buffer_count;
    size_t count = contents->size / element_info(type)->size_bytes;
    WW_TRY(binding_push_buffer(bound->scopes, &(parameter){.type = type, .lanes = 1}, name));
    bound->sources[index] =
        (array_source){.given = {.type = type,
                                 .count = count,
                                 .bytes = {.data = contents->data,
                                           .size = count * element_info(type)->size_bytes}},
                       .is_borrowed = true};
    bound->layout.buffers[index].is_from_main = true;
    return binding_size_buffers(bound, index);
}

/* SIZE_MAX if it points into none. */
static size_t find_allocation(const capture *given, uint64_t address)
{
    const captured_launch *launch = &given->launch;
    for (size_t i = 0; i < launch->allocation_count; i++)
        if (address - launch->allocations[i].address <= launch->allocations[i].size_bytes)
            return i;
    return SIZE_MAX;
}

static bool is_bound(const job_layout *layout, size_t allocation)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].region == 1 + allocation)
            return true;
    return false;
}

/* Where a stored address lies. */
typedef struct address_holder {
    const char *name;
    byte_span contents;
    ww_type target_type; /* WW_TYPE_BYTES if unknown */
} address_holder;

static ww_status add_target(const capture *given, const address_holder *holder, size_t position,
                            size_t allocation, binding *bound)
{
    char name[PARAMETER_NAME_BYTES];
    if (holder->contents.size == sizeof(void *) ? !FORMAT(name, "%s_target", holder->name)
                                                : !FORMAT(name, "%s_%zu", holder->name, position))
        FORMAT(name, "allocation_%zu", allocation);
    const text *contents = &given->before[allocation];
    ww_type type = holder->target_type;
    if (contents->size % element_info(type)->size_bytes != 0)
        type = WW_TYPE_BYTES;
    job_buffer *added = &bound->layout.buffers[bound->layout.buffer_count];
    WW_TRY(add_bytes(bound, name, type, contents));
    added->region = 1 + allocation;
    added->program_address = given->launch.allocations[allocation].address;
    added->is_untyped = type == WW_TYPE_BYTES;
    return WW_OK;
}

static ww_status follow(const capture *given, const address_holder *holder, binding *bound,
                        bool *holds_addresses)
{
    for (size_t i = 0; i < holder->contents.size / sizeof(uint64_t); i++) {
        uint64_t word;
        memcpy(&word, (const char *)holder->contents.data + i * sizeof word, sizeof word);
        size_t allocation = word ? find_allocation(given, word) : SIZE_MAX;
        if (allocation == SIZE_MAX)
            continue;
        *holds_addresses = true;
        if (!is_bound(&bound->layout, allocation))
            WW_TRY(add_target(given, holder, i, allocation, bound));
    }
    return WW_OK;
}

static ww_status follow_parameters(const capture *given, binding *bound)
{
    const kernel_signature *signature = bound->scopes[0].signature;
    job_launch *launch = &bound->layout.launches[0];
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        if (slot->is_pointer || !parameter_may_hold_addresses(slot) ||
            slot->offset_bytes % sizeof(void *) != 0)
            continue;
        size_t whole = signature->parameter_count - 1;
        while (signature->parameters[whole].offset_bytes > slot->offset_bytes)
            whole--;
        if (given->main->recorded.has_foreign_address[whole])
            return fail_foreign(slot->name);
        address_holder holder = {
            slot->name, {launch->parameters.bytes + slot->offset_bytes, slot->size_bytes}, 0};
        WW_TRY(follow(given, &holder, bound, &launch->holds_addresses));
    }
    return WW_OK;
}

/* Other jobs leave such a variable alone, since no argument could fill it. */
static ww_status add_pointer_variable(const capture *given, const parameter *value,
                                      const text *contents, binding *bound)
{
    job_buffer *added = &bound->layout.buffers[bound->layout.buffer_count];
    WW_TRY(add_bytes(bound, value->name, WW_TYPE_BYTES, contents));
    added->is_variable = true;
    address_holder holder = {value->name, text_span(contents), value->type};
    WW_TRY(follow(given, &holder, bound, &added->holds_addresses));
    if (!added->holds_addresses && memcmp(contents->data, &(void *){NULL}, sizeof(void *)) != 0)
        return FAIL(WW_ERROR_UNSUPPORTED, "`%s` does not point into device memory", value->name);
    return WW_OK;
}

static ww_status arrange_variable(const capture *given, const device_variable *declared,
                                  binding *bound)
{
    const parameter *value = &declared->value;
    size_t index = find_variable(given, value);
    const text *contents = &given->main->variable_contents[index];
    if (signature_find(bound->scopes[0].signature, value->name) ||
        keeps_own_value(given, declared, index))
        return WW_OK;
    if (value->is_pointer)
        return add_pointer_variable(given, value, contents, bound);
    job_buffer *whole = &bound->layout.buffers[layout_find_buffer(&bound->layout, value->name)];
    for (size_t i = 0; i <= whole->field_count; i++)
        whole[i].keeps_initialiser = false;
    whole->is_from_main = true;
    if (!parameter_may_hold_addresses(value))
        return WW_OK;
    return follow(given, &(address_holder){value->name, text_span(contents), 0}, bound,
                  &whole->holds_addresses);
}

static ww_status follow_array(const capture *given, job_buffer *buffer, binding *bound)
{
    parameter element = {.type = buffer->type, .field_count = buffer->field_count};
    if (buffer->region == 0 || !parameter_may_hold_addresses(&element))
        return WW_OK;
    size_t allocation = buffer->region - 1;
    const recorded_piece *piece = &given->main->allocations[allocation];
    if (piece->is_unwritten)
        return WW_OK;
    if (piece->has_foreign_address)
        return fail_foreign(buffer->name);
    byte_span contents = {given->before[allocation].data + buffer->region_offset_bytes,
                          buffer_bytes(buffer)};
    return follow(given, &(address_holder){buffer->name, contents, 0}, bound,
                  &buffer->holds_addresses);
}

ww_status main_memory_arrange(const capture *given, binding *bound)
{
    const kernel_signature *signature = bound->scopes[0].signature;
    WW_TRY(follow_parameters(given, bound));
    for (size_t i = 0; i < signature->variable_count; i++)
        WW_TRY(arrange_variable(given, &signature->variables[i], bound));
    /* The list grows meanwhile. */
    for (size_t i = 0; i < bound->layout.buffer_count; i++)
        WW_TRY(follow_array(given, &bound->layout.buffers[i], bound));
    return WW_OK;
}
