/* A launch's arrays and variables: finding them among the job's, or adding them. */
#include "job/bind/binding.h"

#include <ctype.h>
#include <string.h>

enum { SNAPSHOT_ALIGNMENT_BYTES = 4096 };

ww_status binding_push_buffer(launch_scope *scope, const parameter *owner, const char *name)
{
    binding *bound = scope->bound;
    /* One is kept for --block-clocks. */
    if (bound->layout.buffer_count == MOST_BUFFERS - 1)
        return FAIL(WW_ERROR_UNSUPPORTED, "a job has at most %d arrays, variables and fields",
                    MOST_BUFFERS - 1);
    size_t index = bound->layout.buffer_count++;
    job_buffer *buffer = &bound->layout.buffers[index];
    *buffer = (job_buffer){.type = owner->type,
                           .field_count = owner->field_count,
                           .struct_bytes = owner->struct_bytes};
    bound->lanes[index] = owner->lanes;
    bound->origins[index] = (scoped_word){NULL, scope};
    bound->sources[index] = array_source_default(owner->type);
    if (!FORMAT(buffer->name, "%s", name))
        return FAIL(WW_ERROR_UNSUPPORTED, "the name `%s` is longer than %d bytes", name,
                    PARAMETER_NAME_BYTES - 1);
    return WW_OK;
}

ww_status binding_read_source(binding *bound, size_t index, const parameter *owner,
                              scoped_word word, const char *field)
{
    bound->origins[index] = word;
    bound->layout.buffers[index].keeps_initialiser = false;
    text declaration = {0};
    parameter_describe(owner, &declaration);
    array_request request = {word.given,         bound->source_path,
                             owner->type,        text_string(&declaration),
                             &word.scope->names, field};
    ww_status status = array_source_read(&request, &bound->sources[index]);
    text_free(&declaration);
    return setting_blame(word.given, status);
}

static ww_status add_buffer(launch_scope *scope, const parameter *owner, const char *name,
                            bool is_variable)
{
    binding *bound = scope->bound;
    size_t index = bound->layout.buffer_count;
    WW_TRY(binding_push_buffer(scope, owner, name));
    bound->layout.buffers[index].is_variable = is_variable;
    bound->layout.buffers[index].keeps_initialiser = is_variable;
    if (owner->field_count > 0)
        return binding_add_fields(scope, owner, index);
    scoped_word word = scope_argument(scope, name);
    return word.given ? binding_read_source(bound, index, owner, word, NULL) : WW_OK;
}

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
typedef struct array_wish {
    const char *name;
    const setting *mapping;    /* the word that gives that name; NULL for the parameter's own */
    const setting *definition; /* the word that says what it holds, if that was reached */
} array_wish;

static ww_status follow_words(const launch_scope *scope, const parameter *pointer, array_wish *spec)
{
    *spec = (array_wish){.name = pointer->name};
    for (size_t steps = 0; steps <= scope->signature->slot_count; steps++) {
        scoped_word word = scope_argument(scope, spec->name);
        /* The job's word for an array that exists has had its effect. */
        if (!word.given || (word.scope != scope && find_array(scope, spec->name) != SIZE_MAX))
            return WW_OK;
        const char *value = setting_assigned(word.given);
        bool is_alias = string_starts(value, ALIAS_PREFIX);
        if (!is_alias && !names_an_array(scope, value)) {
            spec->definition = word.given;
            return WW_OK;
        }
        spec->mapping = word.given;
        spec->name = value + (is_alias ? strlen(ALIAS_PREFIX) : 0);
        const parameter *other = signature_find(scope->signature, spec->name);
        if (!is_alias || !other || !other->is_pointer)
            return WW_OK;
    }
    return setting_blame(spec->mapping,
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
static ww_status add_array(launch_scope *scope, const parameter *pointer, array_wish spec)
{
    const parameter *owner = signature_find(scope->signature, spec.name);
    if (owner && owner->is_pointer)
        return add_buffer(scope, owner, spec.name, false);
    if (scope->index > 0 && scope_argument(scope, spec.name).given)
        return add_buffer(scope, pointer, spec.name, false);
    if (scope->index == 0)
        set_error("%s has no array `%s`", scope->signature->name, spec.name);
    else
        set_error("the job has no array `%s`; to make one, add %s=FILL@COUNT", spec.name,
                  spec.name);
    return setting_blame(spec.mapping, WW_ERROR_ARGUMENT);
}

static ww_status bind_pointer(launch_scope *scope, const parameter *pointer, size_t first_own)
{
    job_layout *layout = &scope->bound->layout;
    array_wish spec;
    WW_TRY(follow_words(scope, pointer, &spec));
    size_t buffer = find_array(scope, spec.name);
    if (buffer < first_own && spec.definition)
        return setting_blame(
            spec.definition,
            FAIL(WW_ERROR_ARGUMENT,
                 "an earlier launch has an array `%s` already\n  leave this out to "
                 "share it, or make another: %s=other other=%s",
                 spec.name, spec.name, setting_assigned(spec.definition)));
    if (buffer == SIZE_MAX) {
        buffer = layout->buffer_count;
        WW_TRY(add_array(scope, pointer, spec));
    }
    WW_TRY(setting_blame(spec.mapping, check_suits(scope, pointer, &layout->buffers[buffer])));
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
        return add_buffer(scope, value, value->name, true);
    return WW_OK;
}

/* Contents are set once, before the job starts. */
static ww_status check_nothing_is_set_again(const launch_scope *scope, size_t first_own)
{
    const job_layout *layout = &scope->bound->layout;
    for (size_t i = 0; i < first_own; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        const setting *given = settings_find_named(scope->words, OPTION_ARGUMENT, buffer->name);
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

bool binding_has_length(const binding *bound, size_t whole)
{
    for (size_t i = whole; i <= whole + bound->layout.buffers[whole].field_count; i++)
        if (array_source_has_count(&bound->sources[i]))
            return true;
    return bound->layout.buffers[whole].is_variable;
}

const learned_length *binding_learned_length(const binding *bound, size_t whole)
{
    const learned_sizes *learned = &bound->learned;
    for (size_t i = 0; i < learned->length_count && !binding_has_length(bound, whole); i++)
        if (string_equal(learned->lengths[i].array, bound->layout.buffers[whole].name))
            return &learned->lengths[i];
    return NULL;
}

ww_status binding_guess_length(binding *bound, size_t whole, size_t *length)
{
    const learned_length *learned = binding_learned_length(bound, whole);
    uint64_t reached = 0;
    if (learned)
        WW_TRY(expression_count(string_span(learned->product), DIVIDE_UP,
                                &bound->scopes[learned->launch].names, UINT64_MAX, &reached));
    *length = larger(reached, bound->origins[whole].scope->count);
    return WW_OK;
}

/* `struct_count` is that of the structs which a field belongs to. */
static ww_status count_elements(binding *bound, size_t index, size_t struct_count)
{
    job_buffer *buffer = &bound->layout.buffers[index];
    const array_source *source = &bound->sources[index];
    const launch_scope *scope = bound->origins[index].scope;
    size_t lanes = bound->lanes[index];
    if (source->given.is_complex && lanes % 2 != 0 && buffer->type != WW_TYPE_BYTES)
        return FAIL(WW_ERROR_ARGUMENT,
                    "it holds complex values, and `%s` is not made of pairs\n"
                    "  take %s2, or save it with .view(\"%s\")",
                    buffer->name, element_info(buffer->type)->c_name,
                    element_info(buffer->type)->name);
    if (!buffer->is_variable && !buffer->is_field) {
        size_t guessed;
        WW_TRY(binding_guess_length(bound, index, &guessed));
        return array_source_count(source, lanes, guessed, &scope->names, &buffer->count);
    }
    /* A variable's lanes are all of its elements. */
    size_t wanted = buffer->is_field ? struct_count * lanes : lanes;
    WW_TRY(array_source_count(source, buffer->is_field ? lanes : 1,
                              buffer->is_field ? struct_count : lanes, &scope->names,
                              &buffer->count));
    if (buffer->count != wanted)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` has %zu elements, not %zu", buffer->name, wanted,
                    buffer->count);
    return WW_OK;
}

static ww_status size_buffer(binding *bound, size_t index, size_t struct_count)
{
    job_buffer *buffer = &bound->layout.buffers[index];
    array_source *source = &bound->sources[index];
    const launch_scope *scope = bound->origins[index].scope;
    size_t lanes = bound->lanes[index];
    WW_TRY(count_elements(bound, index, struct_count));
    buffer->shape = source->given.shape;
    if (buffer->shape.rank == 0 && lanes > 1 && (!buffer->is_variable || buffer->is_field))
        buffer->shape = (array_shape){2, {buffer->count / lanes, lanes}};
    size_t index_limit = bound->learned.index_limit ? bound->learned.index_limit : scope->count;
    return array_source_finish(source, buffer->count, index_limit, &scope->names);
}

ww_status binding_size_buffers(binding *bound, size_t first)
{
    size_t struct_count = 0;
    for (size_t i = first; i < bound->layout.buffer_count; i++) {
        job_buffer *buffer = &bound->layout.buffers[i];
        if (buffer->field_count > 0) {
            WW_TRY(binding_count_structs(bound, i, &struct_count));
            buffer->count = struct_count * buffer->struct_bytes;
        } else {
            WW_TRY(setting_blame(bound->origins[i].given, size_buffer(bound, i, struct_count)));
        }
        buffer->offset_bytes = bound->layout.snapshot_bytes;
        bound->layout.snapshot_bytes += round_up(buffer_bytes(buffer), SNAPSHOT_ALIGNMENT_BYTES);
    }
    return WW_OK;
}
