/* Binding a launch's pointers and variables: finding them among the job's buffers, or adding them.
 */
#include "job/bind/pointers.h"

#include "job/bind/buffers.h"
#include "job/bind/scope.h"

#include <ctype.h>

/* Among the buffers, and then among the earlier launches' parameters. */
static size_t find_array(const launch_scope *scope, const char *name)
{
    const binding *bound = scope->bound;
    size_t buffer = layout_find_buffer(&bound->layout, name);
    for (size_t i = 0; buffer == SIZE_MAX && i < scope->index; i++) {
        const parameter *named = signature_find(bound->scopes[i].signature, name);
        if (named && named->is_pointer)
            buffer = launch_buffer_of(&bound->layout.launches[i], named);
    }
    return buffer;
}

/* In a later launch, a plain name that is neither a fill nor a number is an array of the job. */
static bool names_an_array(const launch_scope *scope, const char *value)
{
    if (scope->index == 0 || fill_is_named(string_span(value)))
        return false;
    if (find_array(scope, value) != SIZE_MAX)
        return true;
    for (const char *cursor = value; *cursor; cursor++)
        if (!isalnum((unsigned char)*cursor) && *cursor != '_')
            return false;
    return !expression_is_constant(value);
}

/* Where a pointer parameter's words lead. */
typedef struct array_target {
    const char *name;
    const setting *mapping;    /* the word that gives that name; NULL for the parameter's own */
    const setting *definition; /* the word that says what it holds, if that was reached */
} array_target;

static ww_status follow_words(const launch_scope *scope, const parameter *pointer,
                              array_target *target)
{
    *target = (array_target){.name = pointer->name};
    for (size_t steps = 0; steps <= scope->signature->slot_count; steps++) {
        scoped_setting word = scope_argument(scope, target->name);
        /* The job's word for an array that exists has had its effect. */
        if (!word.given || (word.scope != scope && find_array(scope, target->name) != SIZE_MAX))
            return WW_OK;
        const char *value = word.given->assigned;
        bool is_alias = string_starts(value, ALIAS_PREFIX);
        if (!is_alias && !names_an_array(scope, value)) {
            target->definition = word.given;
            return WW_OK;
        }
        target->mapping = word.given;
        target->name = value + (is_alias ? strlen(ALIAS_PREFIX) : 0);
        const parameter *other = signature_find(scope->signature, target->name);
        if (!is_alias || !other || !other->is_pointer)
            return WW_OK;
    }
    return setting_blame(target->mapping,
                         FAIL(WW_ERROR_ARGUMENT, "`%s` depends on itself", pointer->name));
}

static ww_status check_suits(const launch_scope *scope, const parameter *pointer,
                             const job_buffer *buffer)
{
    if (buffer->is_variable || buffer->is_field)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is a %s, so the pointer `%s` cannot be bound to it",
                    buffer->name, buffer->is_field ? "field" : "variable", pointer->name);
    bool suits = buffer->type == pointer->type && buffer->struct_bytes == pointer->struct_bytes &&
                 buffer->field_count == pointer->field_count;
    for (size_t i = 0; suits && i < pointer->field_count; i++)
        suits = buffer[1 + i].type == scope->signature->fields[pointer->first_field + i].type;
    if (suits)
        return WW_OK;
    if (string_equal(pointer->name, buffer->name))
        return FAIL(WW_ERROR_ARGUMENT,
                    "the job's array `%s` is of another type than this launch's\n"
                    "  give the launch its own: %s=other other=FILL",
                    buffer->name, buffer->name);
    return FAIL(WW_ERROR_ARGUMENT, "`%s` is %s and `%s` is %s", pointer->name,
                pointer->struct_bytes ? "one struct" : element_info(pointer->type)->name,
                buffer->name,
                buffer->struct_bytes ? "another type" : element_info(buffer->type)->name);
}

/* A name that is mapped to must be a parameter's, or have a word that says what it holds. */
static ww_status add_array(launch_scope *scope, const parameter *pointer, array_target target)
{
    const parameter *owner = signature_find(scope->signature, target.name);
    if (owner && owner->is_pointer)
        return binding_add_buffer(scope, owner, target.name, false);
    if (scope->index > 0 && scope_argument(scope, target.name).given)
        return binding_add_buffer(scope, pointer, target.name, false);
    if (scope->index == 0)
        set_error("%s has no array `%s`", scope->signature->name, target.name);
    else
        set_error("the job has no array `%s`; to make one, add %s=FILL@COUNT", target.name,
                  target.name);
    return setting_blame(target.mapping, WW_ERROR_ARGUMENT);
}

static ww_status bind_pointer(launch_scope *scope, const parameter *pointer, size_t first_own)
{
    job_layout *layout = &scope->bound->layout;
    array_target target;
    WW_TRY(follow_words(scope, pointer, &target));
    size_t buffer = find_array(scope, target.name);
    if (buffer < first_own && target.definition)
        return setting_blame(
            target.definition,
            FAIL(WW_ERROR_ARGUMENT,
                 "an earlier launch has an array `%s` already\n  leave this out to "
                 "share it, or make another: %s=other other=%s",
                 target.name, target.name, target.definition->assigned));
    if (buffer == SIZE_MAX) {
        buffer = layout->buffer_count;
        WW_TRY(add_array(scope, pointer, target));
    }
    WW_TRY(setting_blame(target.mapping, check_suits(scope, pointer, &layout->buffers[buffer])));
    job_launch *launch = &layout->launches[scope->index];
    if (launch->relocation_count == MOST_PARAMETERS)
        return FAIL(WW_ERROR_UNSUPPORTED, "a launch has at most %d pointers", MOST_PARAMETERS);
    launch->relocations[launch->relocation_count++] = (relocation){pointer->offset_bytes, buffer};
    return WW_OK;
}

static ww_status bind_variable(launch_scope *scope, const parameter *value)
{
    const binding *bound = scope->bound;
    size_t buffer = layout_find_buffer(&bound->layout, value->name);
    bool is_shared = false;
    for (size_t i = 0; i < scope->index; i++)
        is_shared |= signature_find_variable(bound->scopes[i].signature, value->name) != NULL;
    if (value->is_pointer || signature_find(scope->signature, value->name) ||
        (buffer != SIZE_MAX && !bound->layout.buffers[buffer].is_variable)) {
        if (bound->layout.launch_count == 1 || (value->is_pointer && !is_shared))
            return WW_OK;
        return FAIL(WW_ERROR_UNSUPPORTED, "launches cannot share the variable `%s`, since %s",
                    value->name,
                    value->is_pointer ? "it is a pointer: pass the array as a parameter"
                                      : "a parameter has that name too: rename one");
    }
    if (buffer == SIZE_MAX)
        return binding_add_buffer(scope, value, value->name, true);
    return WW_OK;
}

/* Contents are set once, before the job starts. */
static ww_status check_nothing_is_set_again(const launch_scope *scope, size_t first_own)
{
    const job_layout *layout = &scope->bound->layout;
    for (size_t i = 0; i < first_own; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        const setting *given = setting_named(scope->options->launch.arguments, buffer->name);
        if (given && !signature_find(scope->signature, buffer->name))
            return setting_blame(given, FAIL(WW_ERROR_ARGUMENT,
                                             "an earlier launch has `%s` too, so give its contents "
                                             "outside --then",
                                             buffer->name));
    }
    return WW_OK;
}

ww_status scope_add_buffers(launch_scope *scope)
{
    const kernel_signature *signature = scope->signature;
    size_t first_own = scope->bound->layout.buffer_count;
    WW_TRY(check_nothing_is_set_again(scope, first_own));
    for (size_t i = 0; i < signature->slot_count; i++)
        if (signature->slots[i].is_pointer)
            WW_TRY(bind_pointer(scope, &signature->slots[i], first_own));
    for (size_t i = 0; i < signature->variable_count; i++)
        WW_TRY(bind_variable(scope, &signature->variables[i].value));
    return WW_OK;
}
