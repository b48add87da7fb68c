/* A job's buffers: adding one, reading its contents, and giving it a length. */
#include "job/bind/buffers.h"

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
    bound->origins[index] = (scoped_setting){NULL, scope};
    bound->sources[index] = array_source_default(owner->type);
    if (!FORMAT(buffer->name, "%s", name))
        return FAIL(WW_ERROR_UNSUPPORTED, "the name `%s` is longer than %d bytes", name,
                    PARAMETER_NAME_BYTES - 1);
    return WW_OK;
}

ww_status binding_read_source(binding *bound, size_t index, const parameter *owner,
                              scoped_setting word, const char *field)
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

/* The length, in vectors or structs, of an array that has none of its own. */
static ww_status guess_length(binding *bound, size_t whole, size_t *length)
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
        WW_TRY(guess_length(bound, index, &guessed));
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

static ww_status count_structs(binding *bound, size_t whole, size_t *count)
{
    const job_buffer *buffer = &bound->layout.buffers[whole];
    if (buffer->is_variable) {
        *count = bound->lanes[whole] / buffer->struct_bytes;
        return WW_OK;
    }
    /* The first that has a length of its own decides, and the others must then agree. */
    size_t decider = whole + buffer->field_count;
    while (decider > whole && !array_source_has_count(&bound->sources[decider]))
        decider--;
    if (array_source_has_count(&bound->sources[whole]))
        decider = whole;
    scoped_setting word = bound->origins[decider];
    size_t guessed;
    size_t elements;
    WW_TRY(guess_length(bound, whole, &guessed));
    WW_TRY(setting_blame(word.given,
                         array_source_count(&bound->sources[decider], bound->lanes[decider],
                                            guessed, &word.scope->names, &elements)));
    *count = elements / bound->lanes[decider];
    array_source whole_size = array_source_default(WW_TYPE_BYTES);
    return setting_blame(
        word.given, array_source_count(&whole_size, buffer->struct_bytes, *count, NULL, &elements));
}

ww_status binding_size_buffers(binding *bound, size_t first)
{
    size_t struct_count = 0;
    for (size_t i = first; i < bound->layout.buffer_count; i++) {
        job_buffer *buffer = &bound->layout.buffers[i];
        if (buffer->field_count > 0) {
            WW_TRY(count_structs(bound, i, &struct_count));
            buffer->count = struct_count * buffer->struct_bytes;
        } else {
            WW_TRY(setting_blame(bound->origins[i].given, size_buffer(bound, i, struct_count)));
        }
        buffer->offset_bytes = bound->layout.snapshot_bytes;
        bound->layout.snapshot_bytes += round_up(buffer_bytes(buffer), SNAPSHOT_ALIGNMENT_BYTES);
    }
    return WW_OK;
}
