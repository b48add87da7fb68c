/* NumPy's .npy format, versions 1 to 3. */
#include "base/file.h"
#include "base/list.h"
#include "job/data.h"

#include <ctype.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, HEADER_LIMIT_BYTES = 65536, HEADER_ALIGNMENT_BYTES = 64 };

typedef struct npy_layout {
    bool is_swapped;
    bool is_column_major;
} npy_layout;

static ww_status damaged(const char *name, const char *what)
{
    return FAIL(WW_ERROR_FILE, "%s is not a valid .npy file: %s", name, what);
}

/* The text after `'key':` in the header's dictionary. */
static const char *header_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static ww_status read_type(const char *header, const char *name, host_array *array,
                           npy_layout *layout)
{
    const char *code = header_value(header, "descr");
    if (*code == '[')
        return FAIL(WW_ERROR_FILE, "%s holds records with fields, not plain numbers", name);
    layout->is_swapped = *code == '>';
    code += strspn(code, "<>|=");
    char wanted[16];
    FORMAT(wanted, "%.*s", (int)strcspn(code, "'\""), code);
    for (ww_type type = WW_TYPE_BOOL; (int)type < ELEMENT_TYPE_COUNT; type++) {
        if (element_info(type)->npy_code && string_equal(element_info(type)->npy_code, wanted)) {
            array->type = type;
            return WW_OK;
        }
    }
    return FAIL(WW_ERROR_FILE, "%s has the dtype '%s'; warpwatch reads bool, integers and floats",
                name, wanted);
}

static ww_status read_shape(const char *header, const char *name, host_array *array)
{
    const char *cursor = header_value(header, "shape");
    if (*cursor != '(')
        return damaged(name, "its header has no shape");
    array->count = 1;
    for (cursor++; isdigit((unsigned char)*cursor); cursor += strspn(cursor, "L, ")) {
        if (array->shape.rank == MOST_DIMENSIONS)
            return FAIL(WW_ERROR_FILE, "%s has more than %d dimensions", name, MOST_DIMENSIONS);
        char *end;
        size_t extent = strtoull(cursor, &end, 10);
        cursor = end;
        array->shape.extents[array->shape.rank++] = extent;
        if (__builtin_mul_overflow(array->count, extent, &array->count))
            return damaged(name, "its shape is too large");
    }
    return *cursor == ')' ? WW_OK : damaged(name, "its shape cannot be read");
}

static ww_status read_header(byte_span *file, const char *name, host_array *array,
                             npy_layout *layout)
{
    const unsigned char *bytes = file->data;
    if (file->size < MAGIC_BYTES + 6 || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return damaged(name, "it does not start as numpy.save() writes it");
    int version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return damaged(name, "its version is unknown");
    size_t start = MAGIC_BYTES + (version == 1 ? 4 : 6);
    size_t length = 0;
    memcpy(&length, bytes + MAGIC_BYTES + 2, start - MAGIC_BYTES - 2);
    if (length >= HEADER_LIMIT_BYTES || length > file->size - start)
        return damaged(name, "its header is cut short");

    char header[HEADER_LIMIT_BYTES];
    FORMAT(header, "%.*s", (int)length, (const char *)bytes + start);
    *file = (byte_span){bytes + start + length, file->size - start - length};
    layout->is_column_major = string_starts(header_value(header, "fortran_order"), "True");
    WW_TRY(read_type(header, name, array, layout));
    return read_shape(header, name, array);
}

static size_t column_major_position(const array_shape *shape, size_t row_major_position)
{
    size_t position = 0;
    for (size_t axis = shape->rank; axis > 0; axis--) {
        size_t extent = shape->extents[axis - 1];
        position = position * extent + row_major_position % extent;
        row_major_position /= extent;
    }
    return position;
}

static void rearrange(const char *stored, npy_layout layout, host_array *array)
{
    size_t size = element_info(array->type)->size_bytes;
    for (size_t i = 0; i < array->count; i++) {
        size_t position = layout.is_column_major ? column_major_position(&array->shape, i) : i;
        for (size_t byte = 0; byte < size; byte++)
            array->bytes.data[i * size + byte] =
                stored[position * size + (layout.is_swapped ? size - 1 - byte : byte)];
    }
}

ww_status npy_parse(byte_span file, const char *name, host_array *array)
{
    *array = (host_array){0};
    npy_layout layout = {0};
    WW_TRY(read_header(&file, name, array, &layout));
    size_t size = element_info(array->type)->size_bytes;
    if (file.size / size < array->count)
        return FAIL(WW_ERROR_FILE, "%s is cut short: it holds %zu of its %zu elements", name,
                    file.size / size, array->count);
    text_append(&array->bytes, file.data, array->count * size);
    WW_TRY(text_status(&array->bytes));
    if (layout.is_swapped || layout.is_column_major)
        rearrange(file.data, layout, array);
    return WW_OK;
}

static ww_status write_native(const char *path, array_view array, const array_shape *shape)
{
    const element_type *info = element_info(array.type);
    text header = {0};
    text_printf(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                info->size_bytes == 1 ? '|' : '<', info->npy_code);
    for (size_t axis = 0; axis < larger(shape->rank, 1); axis++)
        text_printf(&header, "%zu,", shape->rank ? shape->extents[axis] : array.count);
    text_add(&header, "), }");
    unsigned char start[] = MAGIC "\x01\x00..";
    size_t start_bytes = sizeof start - 1;
    size_t length = round_up(start_bytes + header.size + 1, HEADER_ALIGNMENT_BYTES) - start_bytes;
    text_printf(&header, "%*s\n", (int)(length - header.size - 1), "");
    start[start_bytes - 2] = length & 0xff;
    start[start_bytes - 1] = length >> 8;

    byte_span parts[] = {
        {start, start_bytes}, text_span(&header), {array.data, array.count * info->size_bytes}};
    ww_status status = text_status(&header);
    if (status == WW_OK)
        status = file_write(path, parts, COUNT_OF(parts));
    text_free(&header);
    return status;
}

ww_status npy_write(const char *path, array_view array, const array_shape *shape)
{
    if (element_info(array.type)->npy_code)
        return write_native(path, array, shape);
    /* NumPy has no bfloat16, and float32 holds each of its values. */
    host_array widened = {.type = WW_TYPE_FLOAT32};
    for (size_t i = 0; i < array.count; i++)
        host_array_append(&widened, element_get(array.type, array.data, i));
    ww_status status = text_status(&widened.bytes);
    if (status == WW_OK)
        status = write_native(path, (array_view){widened.type, widened.count, widened.bytes.data},
                              shape);
    text_free(&widened.bytes);
    return status;
}
