/* The table of types that the compiler leaves in an image, and signatures as text. */
#include "base/elf_image.h"
#include "source/signature/launch_bounds.h"
#include "source/signature/signature.h"

#include <string.h>

extern const char embedded_signature_table[];

void signature_write_table(const kernel_signature *signature, text *code)
{
    text_add(code, embedded_signature_table);
    text_printf(code, "typedef decltype(&::%s) ww_entry_type;\n", signature->name);
    text_add(code, "extern \"C\" {\n"
                   "WW_TABLE decltype(ww::parameters_of(ww_entry_type())) ww_parameters_v1 = {};\n"
                   "WW_TABLE ww::table<");
    for (size_t i = 0; i < signature->variable_count; i++)
        text_printf(code, "%sdecltype(::%s)", i ? ", " : "", signature->variables[i].value.name);
    text_add(code, "> ww_variables_v1 = {};\n}\n");
    signature_write_fields(signature, code);
}

static table_row read_row(byte_span table, size_t index)
{
    table_row row;
    memcpy(&row, (const char *)table.data + (index + 1) * sizeof row, sizeof row);
    return row;
}

static bool find_table(byte_span image, const char *symbol, byte_span *table, size_t *count)
{
    if (!elf_find_data(image, symbol, table) || table->size < sizeof(table_row))
        return false;
    *count = table->size / sizeof(table_row) - 1;
    for (size_t i = 0; i < *count; i++) {
        table_row row = read_row(*table, i);
        if (row.type >= ELEMENT_TYPE_COUNT || row.alignment_bytes == 0 ||
            row.size_bytes > UINT32_MAX || row.alignment_bytes > UINT32_MAX)
            return false;
    }
    return true;
}

void signature_add_obstacle(kernel_signature *signature, parameter *obstructed, const char *reason)
{
    /* Place 0 stands for none, and the last byte is kept for an empty reason. */
    size_t place = smaller(signature->obstacles_size + 1, sizeof signature->obstacles - 1);
    string_format(signature->obstacles + place, sizeof signature->obstacles - place, "%s", reason);
    signature->obstacles_size = place + strlen(reason);
    obstructed->obstacle = place;
}

void signature_apply_row(kernel_signature *signature, table_row row, parameter *described)
{
    described->type = (ww_type)row.type;
    described->lanes = larger(row.lanes, 1);
    if (row.lanes == 0)
        signature_add_obstacle(signature, described,
                               "it points to a function or to an incomplete type");
    described->size_bytes = row.size_bytes;
    described->is_pointer = row.is_pointer;
    described->is_const = row.is_pointer && row.is_const;
}

bool signature_is_in(byte_span image)
{
    byte_span table;
    return elf_find_data(image, "ww_parameters_v1", &table);
}

ww_status signature_read_table(byte_span image, kernel_signature *signature)
{
    byte_span table;
    size_t count;
    if (!find_table(image, "ww_parameters_v1", &table, &count) || count > MOST_PARAMETERS)
        return FAIL(WW_ERROR_COMPILE, "the image of %s holds no readable signature",
                    signature->name);
    /* A parameter pack, or `(void)`: the names do not line up with the types. */
    if (count != signature->parameter_count)
        memset(signature->parameters, 0, sizeof signature->parameters);
    signature->parameter_count = count;

    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        parameter *described = &signature->parameters[i];
        table_row row = read_row(table, i);
        signature_apply_row(signature, row, described);
        described->offset_bytes = round_up(offset, row.alignment_bytes);
        offset = described->offset_bytes + row.size_bytes;
        if (!described->name[0]) {
            FORMAT(described->name, "arg%zu", i);
            described->is_passed_on = true;
        }
    }
    signature->parameter_bytes = offset;
    if (offset > PARAMETER_LIMIT_BYTES)
        return FAIL(WW_ERROR_UNSUPPORTED, "the parameters of %s take %zu bytes; the limit is %d",
                    signature->name, offset, PARAMETER_LIMIT_BYTES);

    if (find_table(image, "ww_variables_v1", &table, &count))
        for (size_t i = 0; i < smaller(count, signature->variable_count); i++)
            signature_apply_row(signature, read_row(table, i), &signature->variables[i].value);
    signature_read_fields(image, signature);
    signature->max_block_threads = launch_bounds_read(image);
    return WW_OK;
}

const parameter *signature_find(const kernel_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->slot_count; i++)
        if (string_equal(signature->slots[i].name, name))
            return &signature->slots[i];
    for (size_t i = 0; i < signature->parameter_count; i++)
        if (string_equal(signature->parameters[i].name, name))
            return &signature->parameters[i];
    return NULL;
}

const variable *signature_find_variable(const kernel_signature *signature, const char *name)
{
    for (size_t i = 0; i < signature->variable_count; i++)
        if (string_equal(signature->variables[i].value.name, name))
            return &signature->variables[i];
    return NULL;
}

const parameter *signature_counterpart(const kernel_signature *leader,
                                       const kernel_signature *follower, size_t index)
{
    const parameter *named = signature_find(leader, follower->slots[index].name);
    if (named || index >= leader->slot_count)
        return named;
    const parameter *placed = &leader->slots[index];
    return signature_find(follower, placed->name) ? NULL : placed;
}

void parameter_describe(const parameter *described, text *description)
{
    if (described->is_untyped) {
        text_printf(description, "%s (%zu bytes)", described->name, described->size_bytes);
        return;
    }
    text_add(description, described->is_const ? "const " : "");
    if (described->type == WW_TYPE_BYTES && described->lanes > 1)
        text_printf(description, "<%zu bytes>", described->lanes);
    else if (described->lanes > 1)
        text_printf(description, "%s[%zu]", element_info(described->type)->c_name,
                    described->lanes);
    else
        text_add(description, element_info(described->type)->c_name);
    text_printf(description, " %s%s", described->is_pointer ? "*" : "", described->name);
}

void signature_describe(const kernel_signature *signature, text *description)
{
    text_printf(description, "%s(", signature->name);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        text_add(description, i ? ", " : "");
        parameter_describe(&signature->parameters[i], description);
    }
    text_add(description, ")");
}
