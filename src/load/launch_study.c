/* A bound launch, described for the size rules. */
#include "load/launch_study.h"

#include "job/bind/buffers.h"

#include <string.h>

size_t study_buffer_of(const launch_scope *scope, const size_study *study, size_t array)
{
    return launch_buffer_of(&scope->bound->layout.launches[scope->index],
                            study->launch.arrays[array].pointer);
}

static bool is_fill(const array_source *source, const char *name)
{
    return source->fill_words.data && string_starts(source->fill_words.data, name);
}

/* Random integers may be indices, so they are all taken to be the greatest. */
static reach_values describe_values(const array_source *source, size_t count)
{
    const fill *pattern = &source->pattern;
    if (!source->fill_words.data)
        return (reach_values){.contents = text_span(&source->given.bytes)};
    if (is_fill(source, "uniform") && !element_info(pattern->type)->is_float)
        return (reach_values){.is_progression = true, .first = pattern->second - 1};
    if (!pattern->kind || fill_is_random(pattern))
        return (reach_values){0};
    reach_values values = {.is_progression = true, .first = pattern->first};
    if (is_fill(source, "iota"))
        values.step = pattern->second;
    else if (is_fill(source, "linspace") && count > 1)
        values.step = (pattern->second - pattern->first) / (number)(count - 1);
    return values;
}

static bool holds_guessed_integers(const array_source *source)
{
    return is_fill(source, "uniform") && !element_info(source->given.type)->is_float &&
           source->given.type != WW_TYPE_BYTES &&
           !memchr(source->fill_words.data, ':', source->fill_words.size);
}

static void describe_arrays(const launch_scope *scope, size_study *study)
{
    const binding *bound = scope->bound;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        reach_array *array = &study->launch.arrays[i];
        size_t index = study_buffer_of(scope, study, i);
        const job_buffer *buffer = &bound->layout.buffers[index];
        array->length = buffer_bytes(buffer) / array->item_bytes;
        array->values = describe_values(&bound->sources[index], buffer->count);
        study->has_length[i] = binding_has_length(bound, index);
        study->holds_indices[i] = holds_guessed_integers(&bound->sources[index]);
    }
}

bool study_take_greatest_floats(const launch_scope *scope, size_study *study)
{
    bool has_floats = false;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        const array_source *source = &scope->bound->sources[study_buffer_of(scope, study, i)];
        const fill *pattern = &source->pattern;
        if (!is_fill(source, "uniform") || !element_info(pattern->type)->is_float)
            continue;
        study->launch.arrays[i].values = (reach_values){
            .is_progression = true, .first = element_largest_below(pattern->type, pattern->second)};
        has_floats = true;
    }
    return has_floats;
}

void study_describe_launch(const launch_scope *scope, size_study *study)
{
    const binding *bound = scope->bound;
    const kernel_signature *signature = scope->signature;
    const job_launch *launch = &bound->layout.launches[scope->index];
    study->launch.shape = launch->shape;
    memcpy(study->launch.parameters, launch->parameters.bytes, signature->parameter_bytes);
    study->count = scope->count;
    study->has_grid = scope_grid(scope) != NULL;
    study->has_threads = scope->options->launch.count ||
                         (bound->options->launch.count && scope->count == bound->count);
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        study->takes_count[i] =
            signature_is_size(signature, slot) && !scope_argument(scope, slot->name).given;
        study->has_threads &= !study->takes_count[i];
    }
    describe_arrays(scope, study);
    for (size_t i = 0; i < signature->variable_count; i++) {
        size_t index = layout_find_buffer(&bound->layout, signature->variables[i].value.name);
        bool is_set = index != SIZE_MAX && bound->layout.buffers[index].is_variable;
        study->launch.variables[i] =
            is_set ? text_span(&bound->sources[index].given.bytes) : (byte_span){0};
    }
}
