/* The fields of an array or a variable of structs, each as a buffer with words of its own. */
#include "job/bind/struct_buffers.h"

#include "job/bind/buffers.h"
#include "job/bind/scope.h"

#include <math.h>
#include <string.h>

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
    return word.given ? binding_read_source(scope->bound, index, field, word, NULL) : WW_OK;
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
            WW_TRY(binding_read_source(scope->bound, whole + 1 + i, field, word, field->name));
    }
    return WW_OK;
}

ww_status binding_add_fields(launch_scope *scope, const parameter *owner, size_t whole)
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
    return buffers[whole].is_variable ? WW_OK
                                      : binding_read_source(bound, whole, owner, word, NULL);
}
