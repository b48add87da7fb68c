/* A job's buffers: adding one, with one more for each field of its structs, reading their contents,
 * and giving them lengths. */
#include "job/bind/buffers.h"

#include "job/bind/scope.h"

#include <math.h>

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

static ww_status read_source(binding *bound, size_t index, const parameter *owner,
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

/* From here on, a float64 does not hold every integer. */
static const number inexact_from = 0x1p53L;

static bool is_fill(const setting *given)
{
    byte_span description = string_span(given->assigned);
    return fill_is_named(span_take(&description, '@'));
}

/* The field's own word, or else the fill of the nearest struct that it is part of. */
static ww_status read_field(launch_scope *scope, const parameter *field, size_t index, size_t whole)
{
    const job_buffer *buffers = scope->bound->layout.buffers;
    char name[PARAMETER_NAME_BYTES];
    FORMAT(name, "%s", buffers[index].name);
    scoped_setting word = scope_argument(scope, name);
    while (!word.given && !string_equal(name, buffers[whole].name)) {
        *strrchr(name, '.') = '\0';
        word = scope_argument(scope, name);
        if (!word.given || is_fill(word.given))
            continue;
        if (string_equal(name, buffers[whole].name))
            return WW_OK;
        return setting_blame(word.given, FAIL(WW_ERROR_ARGUMENT,
                                              "`%s` is a struct, so it takes a fill; give lists "
                                              "and files to its fields, such as %s",
                                              name, buffers[index].name));
    }
    return word.given ? read_source(scope->bound, index, field, word, NULL) : WW_OK;
}

/* Gives a field its columns of rows that are `width` numbers wide. */
static ww_status take_columns(const host_array *rows, size_t width, size_t column,
                              const job_buffer *field, array_source *source)
{
    *source = (array_source){.given.type = field->type};
    for (size_t first = column; first < rows->count; first += width) {
        for (size_t lane = 0; lane < field->field_lanes; lane++) {
            number value = element_get(rows->type, rows->bytes.data, first + lane);
            if (element_check_fits(field->type, value) != WW_OK)
                return FAIL(WW_ERROR_ARGUMENT, "for `%s`, %s", field->name, ww_last_error());
            if (!element_info(field->type)->is_float && fabsl(value) >= inexact_from)
                return FAIL(WW_ERROR_ARGUMENT, "give integers this large to `%s` by itself",
                            field->name);
            host_array_append(&source->given, value);
        }
    }
    return text_status(&source->given.bytes);
}

/* A list or a file for the whole holds the fields in order, one struct after another. */
static ww_status deal_rows(binding *bound, size_t whole, scoped_setting word)
{
    job_buffer *buffers = bound->layout.buffers;
    size_t last = whole + buffers[whole].field_count;
    size_t width = 0;
    for (size_t i = whole + 1; i <= last; i++)
        width += buffers[i].field_lanes;
    if (width == 0)
        return WW_OK;
    array_request request = {word.given, bound->source_path, WW_TYPE_FLOAT64,
                             NULL,       &word.scope->names, NULL};
    array_source rows;
    ww_status status = array_source_read(&request, &rows);
    const array_shape *shape = &rows.given.shape;
    bool is_table = shape->rank == 2 && shape->extents[0] > 1 && shape->extents[1] > 1;
    if (status == WW_OK &&
        (rows.given.count % width != 0 || (is_table && shape->extents[1] != width)))
        status = FAIL(WW_ERROR_ARGUMENT, "each struct of `%s` takes a row of %zu numbers",
                      buffers[whole].name, width);
    for (size_t i = whole + 1, column = 0; status == WW_OK && i <= last; i++) {
        if (!bound->origins[i].given) {
            status = take_columns(&rows.given, width, column, &buffers[i], &bound->sources[i]);
            bound->origins[i] = word;
            buffers[i].keeps_initialiser = false;
        }
        column += buffers[i].field_lanes;
    }
    array_source_free(&rows);
    return setting_blame(word.given, status);
}

/* A program's array holds the structs as the kernel lays them out. */
static ww_status deal_held(binding *bound, size_t whole, scoped_setting word)
{
    job_buffer *buffers = bound->layout.buffers;
    array_view held = word.given->held;
    size_t size_bytes = held.count * element_info(held.type)->size_bytes;
    size_t struct_bytes = buffers[whole].struct_bytes;
    if (size_bytes % struct_bytes != 0)
        return FAIL(WW_ERROR_ARGUMENT, "%zu bytes do not make whole structs of %zu", size_bytes,
                    struct_bytes);
    for (size_t i = whole + 1; i <= whole + buffers[whole].field_count; i++) {
        if (bound->origins[i].given)
            continue;
        bound->origins[i] = word;
        bound->sources[i] = (array_source){.given.type = buffers[i].type};
        host_array *column = &bound->sources[i].given;
        column->count = size_bytes / struct_bytes * buffers[i].field_lanes;
        size_t field_bytes = buffers[i].field_lanes * element_info(buffers[i].type)->size_bytes;
        for (size_t at = buffers[i].field_offset_bytes; at < size_bytes; at += struct_bytes)
            text_append(&column->bytes, (const char *)held.data + at, field_bytes);
        WW_TRY(text_status(&column->bytes));
    }
    return WW_OK;
}

static ww_status read_structured(launch_scope *scope, const parameter *owner, size_t whole,
                                 scoped_setting word)
{
    for (size_t i = 0; i < owner->field_count; i++) {
        const parameter *field = &scope->signature->fields[owner->first_field + i];
        if (!scope->bound->origins[whole + 1 + i].given)
            WW_TRY(read_source(scope->bound, whole + 1 + i, field, word, field->name));
    }
    return WW_OK;
}

/* `whole` is the last buffer. */
static ww_status add_fields(launch_scope *scope, const parameter *owner, size_t whole)
{
    binding *bound = scope->bound;
    job_buffer *buffers = bound->layout.buffers;
    for (size_t i = 0; i < owner->field_count; i++) {
        const parameter *field = &scope->signature->fields[owner->first_field + i];
        char name[NAME_BYTES];
        FORMAT(name, "%s.%s", buffers[whole].name, field->name);
        WW_TRY(binding_push_buffer(scope, field, name));
        job_buffer *added = &buffers[whole + 1 + i];
        added->is_field = true;
        added->is_variable = added->keeps_initialiser = buffers[whole].is_variable;
        added->field_offset_bytes = field->offset_bytes;
        added->field_lanes = field->lanes;
        WW_TRY(read_field(scope, field, whole + 1 + i, whole));
    }
    scoped_setting word = scope_argument(scope, buffers[whole].name);
    if (!word.given)
        return WW_OK;
    if (setting_is_held(word.given))
        return setting_blame(word.given, deal_held(bound, whole, word));
    if (array_source_has_fields(word.given, bound->source_path))
        return read_structured(scope, owner, whole, word);
    if (!is_fill(word.given))
        return deal_rows(bound, whole, word);
    /* Of the whole's own source, only the length is used. */
    return buffers[whole].is_variable ? WW_OK : read_source(bound, whole, owner, word, NULL);
}

ww_status binding_add_buffer(launch_scope *scope, const parameter *owner, const char *name,
                             bool is_variable)
{
    binding *bound = scope->bound;
    size_t index = bound->layout.buffer_count;
    WW_TRY(binding_push_buffer(scope, owner, name));
    bound->layout.buffers[index].is_variable = is_variable;
    bound->layout.buffers[index].keeps_initialiser = is_variable;
    if (owner->field_count > 0)
        return add_fields(scope, owner, index);
    scoped_setting word = scope_argument(scope, name);
    return word.given ? read_source(bound, index, owner, word, NULL) : WW_OK;
}
