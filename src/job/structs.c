/* Structs in a snapshot: between the device's layout and a column for each field. */
#include "job/structs.h"

#include "data/npy.h"

static size_t field_bytes(const job_buffer *field)
{
    return field->field_lanes * element_info(field->type)->size_bytes;
}

static void move_field(const job_buffer *whole, const job_buffer *field,
                       const shared_memory *snapshot, bool is_packing)
{
    size_t size_bytes = field_bytes(field);
    char *packed = snapshot->data + whole->offset_bytes + field->field_offset_bytes;
    char *column = snapshot->data + field->offset_bytes;
    for (size_t i = 0; i < whole->count / whole->struct_bytes; i++) {
        memcpy(is_packing ? packed : column, is_packing ? column : packed, size_bytes);
        packed += whole->struct_bytes;
        column += size_bytes;
    }
}

void structs_pack(const job_buffer *whole, const shared_memory *snapshot)
{
    for (size_t i = 1; i <= whole->field_count; i++)
        move_field(whole, &whole[i], snapshot, true);
}

void structs_unpack_field(const job_buffer *whole, const job_buffer *field,
                          const shared_memory *snapshot)
{
    move_field(whole, field, snapshot, false);
}

/* NumPy takes a nameless field of raw bytes for padding. */
static void describe_padding(size_t size_bytes, text *header)
{
    if (size_bytes > 0)
        text_printf(header, "('', '|V%zu'), ", size_bytes);
}

static ww_status describe_fields(const job_buffer *whole, text *header)
{
    size_t end_bytes = 0;
    for (const job_buffer *field = whole + 1; field <= whole + whole->field_count; field++) {
        const char *code = element_info(field->type)->npy_code;
        if (!code)
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "NumPy has no %s, so save `%s` and the other fields one by one",
                        element_info(field->type)->name, field->name);
        describe_padding(field->field_offset_bytes - end_bytes, header);
        text_printf(header, "('%s', '<%s'", field->name + strlen(whole->name) + 1, code);
        if (field->field_lanes > 1)
            text_printf(header, ", (%zu,)", field->field_lanes);
        text_add(header, "), ");
        end_bytes = field->field_offset_bytes + field_bytes(field);
    }
    describe_padding(whole->struct_bytes - end_bytes, header);
    return WW_OK;
}

ww_status structs_save(const char *path, const job_buffer *whole, const void *data)
{
    text header = {0};
    text_add(&header, "{'descr': [");
    ww_status status = describe_fields(whole, &header);
    text_printf(&header, "], 'fortran_order': False, 'shape': (%zu,), }",
                whole->count / whole->struct_bytes);
    /* Version 3 has its header in UTF-8, as a field's name may be. */
    if (status == WW_OK)
        status = npy_write_parts(path, 3, &header, (byte_span){data, whole->count});
    text_free(&header);
    return status;
}
