/* NumPy's .npy format, versions 1 to 3. A field of a structured array is cut out as a plain file,
 * for the usual reader. */
#include "data/npy.h"

#include "base/file.h"
#include "base/list.h"

#include <ctype.h>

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

/* Why a dtype cannot be an array's, by the letter of its kind. */
static ww_status fail_type(const char *name, const char *code)
{
    static const struct {
        const char *letters;
        const char *contents;
        const char *advice;
    } kinds[] = {
        {"[", "records with fields (a structured array)", "save each field as its own array"},
        {"O", "pickled Python objects", "make the rows equally long, and save it as numbers"},
        {"SU", "strings", "convert it with .astype(\"float32\") or another type of number"},
        {"Mm", "dates or durations", "convert it with .astype(\"int64\")"},
        {"V", "raw bytes, as bfloat16 is saved", "convert it with .astype(\"float32\")"},
        {"f", "long doubles", "convert it with .astype(\"float64\")"},
        {"c", "complex long doubles", "convert it with .astype(\"complex128\")"},
    };
    for (size_t i = 0; *code && i < COUNT_OF(kinds); i++)
        if (strchr(kinds[i].letters, *code))
            return FAIL(WW_ERROR_FILE, "%s holds %s, which a kernel cannot take\n  %s", name,
                        kinds[i].contents, kinds[i].advice);
    return damaged(name, "its dtype is unknown");
}

static ww_status read_type(const char *header, const char *name, host_array *array,
                           npy_layout *layout)
{
    const char *code = header_value(header, "descr");
    layout->is_swapped = *code == '>';
    code += strspn(code, "<>|=");
    char wanted[16];
    FORMAT(wanted, "%.*s", (int)strcspn(code, "'\""), code);
    array->is_complex = string_equal(wanted, "c8") || string_equal(wanted, "c16");
    if (array->is_complex) {
        array->type = string_equal(wanted, "c8") ? WW_TYPE_FLOAT32 : WW_TYPE_FLOAT64;
        return WW_OK;
    }
    for (ww_type type = WW_TYPE_BOOL; (int)type < ELEMENT_TYPE_COUNT; type++) {
        if (element_info(type)->npy_code && string_equal(element_info(type)->npy_code, wanted)) {
            array->type = type;
            return WW_OK;
        }
    }
    return fail_type(name, wanted);
}

static ww_status add_axis(const char *name, size_t extent, host_array *array)
{
    if (array->shape.rank == MOST_DIMENSIONS)
        return FAIL(WW_ERROR_FILE, "%s has more than %d dimensions", name, MOST_DIMENSIONS);
    array->shape.extents[array->shape.rank++] = extent;
    if (__builtin_mul_overflow(array->count, extent, &array->count))
        return damaged(name, "its shape is too large");
    return WW_OK;
}

static ww_status read_shape(const char *header, const char *name, host_array *array)
{
    const char *cursor = header_value(header, "shape");
    if (*cursor != '(')
        return damaged(name, "its header has no shape");
    array->count = 1;
    /* Python 2 wrote an L after a number. */
    for (cursor++; isdigit((unsigned char)*cursor); cursor += strspn(cursor, "L, ")) {
        char *end;
        WW_TRY(add_axis(name, strtoull(cursor, &end, 10), array));
        cursor = end;
    }
    if (*cursor != ')')
        return damaged(name, "its shape cannot be read");
    return array->is_complex ? add_axis(name, 2, array) : WW_OK;
}

static bool starts_with(byte_span file, const char *signature)
{
    return file.size >= strlen(signature) && memcmp(file.data, signature, strlen(signature)) == 0;
}

static ww_status check_signature(byte_span file, const char *name)
{
    if (starts_with(file, "PK"))
        return FAIL(WW_ERROR_FILE,
                    "%s is a zip archive, as numpy.savez() and torch.save() write\n"
                    "  save one array with numpy.save(), or unzip a .npz to get its .npy files",
                    name);
    if (starts_with(file, "\x80"))
        return FAIL(WW_ERROR_FILE, "%s is a Python pickle\n  save the array with numpy.save()",
                    name);
    if (file.size == 0)
        return damaged(name, "it is empty");
    if (memcmp(file.data, NPY_MAGIC, smaller(file.size, MAGIC_BYTES)) != 0)
        return damaged(name, "it does not start as numpy.save() writes it");
    return file.size < MAGIC_BYTES + 6 ? damaged(name, "its header is cut short") : WW_OK;
}

static bool split_file(byte_span file, byte_span *header, byte_span *elements)
{
    const char *bytes = file.data;
    if (file.size < MAGIC_BYTES + 6 || memcmp(bytes, NPY_MAGIC, MAGIC_BYTES) != 0)
        return false;
    size_t length_bytes = bytes[MAGIC_BYTES] == 1 ? 2 : 4;
    size_t start = MAGIC_BYTES + 2 + length_bytes;
    size_t length = 0;
    memcpy(&length, bytes + MAGIC_BYTES + 2, length_bytes);
    if (length > file.size - start)
        return false;
    *header = (byte_span){bytes + start, length};
    *elements = (byte_span){bytes + start + length, file.size - start - length};
    return true;
}

/* Leaves the elements in *file. */
static ww_status read_header(byte_span *file, const char *name, host_array *array,
                             npy_layout *layout)
{
    WW_TRY(check_signature(*file, name));
    int version = ((const unsigned char *)file->data)[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return damaged(name, "its version is unknown");
    byte_span stored;
    if (!split_file(*file, &stored, file))
        return damaged(name, "its header is cut short");

    /* Only a list of fields makes a header longer, and its start is enough to refuse it. */
    char header[HEADER_LIMIT_BYTES];
    FORMAT(header, "%.*s", (int)smaller(stored.size, sizeof header), (const char *)stored.data);
    WW_TRY(read_type(header, name, array, layout));
    const char *order = header_value(header, "fortran_order");
    layout->is_column_major = string_starts(order, "True");
    if (!layout->is_column_major && !string_starts(order, "False"))
        return damaged(name, "its header has no order");
    return read_shape(header, name, array);
}

/* The two parts of a complex value stay together in either order. */
static size_t column_major_position(const host_array *array, size_t row_major_position)
{
    size_t parts = array->is_complex ? 2 : 1;
    size_t rest = row_major_position / parts;
    size_t position = 0;
    for (size_t axis = array->shape.rank - array->is_complex; axis > 0; axis--) {
        size_t extent = array->shape.extents[axis - 1];
        position = position * extent + rest % extent;
        rest /= extent;
    }
    return position * parts + row_major_position % parts;
}

static void rearrange(const char *stored, npy_layout layout, host_array *array)
{
    size_t size = element_info(array->type)->size_bytes;
    for (size_t i = 0; i < array->count; i++) {
        size_t position = layout.is_column_major ? column_major_position(array, i) : i;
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
    size_t used = array->count * size;
    if (starts_with((byte_span){(const char *)file.data + used, file.size - used}, NPY_MAGIC))
        return FAIL(WW_ERROR_FILE, "%s holds several arrays\n  save each in its own file", name);
    if (file.size > used)
        return damaged(name, "it is longer than its shape says");
    text_append(&array->bytes, file.data, used);
    WW_TRY(text_status(&array->bytes));
    if (layout.is_swapped || layout.is_column_major)
        rearrange(file.data, layout, array);
    /* NumPy takes any other byte as true, and C++ only 1. */
    for (size_t i = 0; array->type == WW_TYPE_BOOL && i < used; i++)
        array->bytes.data[i] = array->bytes.data[i] != 0;
    return WW_OK;
}

ww_status npy_write_parts(const char *path, int version, text *header, byte_span elements)
{
    char start[MAGIC_BYTES + 2] = NPY_MAGIC;
    start[MAGIC_BYTES] = (char)version;
    size_t length_bytes = version == 1 ? 2 : 4;
    size_t used_bytes = sizeof start + length_bytes + header->size + 1;
    text_printf(header, "%*s\n", (int)(round_up(used_bytes, HEADER_ALIGNMENT_BYTES) - used_bytes),
                "");
    byte_span parts[] = {
        {start, sizeof start}, {&header->size, length_bytes}, text_span(header), elements};
    ww_status status = text_status(header);
    if (status == WW_OK)
        status = file_write(path, parts, COUNT_OF(parts));
    text_free(header);
    return status;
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
    return npy_write_parts(path, 1, &header,
                           (byte_span){array.data, array.count * info->size_bytes});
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

#define FIELDS_START "{'descr': ["
enum { DEEPEST_FIELD = 8, FIELD_NAME_BYTES = 256, RECORD_LIMIT_BYTES = 1 << 30 };

typedef struct field_search {
    const char *cursor; /* in the header */
    const char *wanted;
    size_t record_bytes; /* so far */
    text names;
    /* Of the wanted field. */
    char code[16];
    size_t offset_bytes;
    size_t size_bytes;
    size_t lanes;
} field_search;

bool npy_has_fields(byte_span file)
{
    byte_span header;
    byte_span records;
    return split_file(file, &header, &records) && header.size > strlen(FIELDS_START) &&
           memcmp(header.data, FIELDS_START, strlen(FIELDS_START)) == 0;
}

/* Commas only separate, so they are skipped with the spaces. */
static bool take(field_search *search, const char *mark)
{
    search->cursor += strspn(search->cursor, ", ");
    if (!string_starts(search->cursor, mark))
        return false;
    search->cursor += strlen(mark);
    return true;
}

static bool take_string(field_search *search, char *string, size_t size)
{
    if (!take(search, "'"))
        return false;
    size_t length = strcspn(search->cursor, "'");
    bool fits = string_format(string, size, "%.*s", (int)length, search->cursor);
    search->cursor += length;
    return take(search, "'") && fits;
}

/* The product of a tuple, or 1 if there is none. */
static bool take_extents(field_search *search, size_t *product)
{
    *product = 1;
    if (!take(search, "("))
        return true;
    while (!take(search, ")")) {
        char *end;
        if (!isdigit((unsigned char)*search->cursor) ||
            __builtin_mul_overflow(*product, strtoull(search->cursor, &end, 10), product))
            return false;
        search->cursor = end;
    }
    return true;
}

/* Such as `'<f4', (3,)`. Where a code's number is not its size, the file's length will not fit. */
static bool take_numbers(field_search *search, const char *name)
{
    char code[sizeof search->code];
    size_t lanes;
    size_t size_bytes;
    if (!take_string(search, code, sizeof code) || strlen(code) < 3 ||
        !take_extents(search, &lanes) ||
        __builtin_mul_overflow(strtoull(code + 2, NULL, 10), lanes, &size_bytes) ||
        size_bytes > RECORD_LIMIT_BYTES)
        return false;
    if (code[1] != 'V')
        text_join(&search->names, ", ", name);
    if (string_equal(name, search->wanted)) {
        FORMAT(search->code, "%s", code);
        search->offset_bytes = search->record_bytes;
        search->size_bytes = size_bytes;
        search->lanes = lanes;
    }
    search->record_bytes += size_bytes;
    return true;
}

/* Reads from after a list's `[` to after its `]`. */
static bool take_fields(field_search *search, const char *outer, int depth)
{
    while (!take(search, "]")) {
        char own[FIELD_NAME_BYTES];
        char name[FIELD_NAME_BYTES];
        if (depth == DEEPEST_FIELD || !take(search, "(") || !take_string(search, own, sizeof own))
            return false;
        FORMAT(name, "%s%s%s", outer, *outer ? "." : "", own);
        bool is_read =
            take(search, "[") ? take_fields(search, name, depth + 1) : take_numbers(search, name);
        if (!is_read || !take(search, ")"))
            return false;
    }
    return true;
}

static ww_status cut_field(field_search *search, byte_span records, const char *name, text *plain)
{
    size_t count;
    if (!take(search, FIELDS_START) || !take_fields(search, "", 0) ||
        !take(search, "'fortran_order': False") || !take(search, "'shape':") ||
        !take_extents(search, &count) || search->record_bytes == 0 ||
        records.size % search->record_bytes != 0 || records.size / search->record_bytes != count)
        return FAIL(
            WW_ERROR_FILE,
            "%s is cut short, is in Fortran order, or has fields other than numbers, arrays "
            "of numbers and structs of them\n  save each field as its own array",
            name);
    if (!search->code[0])
        return FAIL(WW_ERROR_ARGUMENT, "%s has no field `%s`; it has %s", name, search->wanted,
                    text_string(&search->names));
    char header[128];
    char lanes[32] = "";
    if (search->lanes != 1)
        FORMAT(lanes, "%zu", search->lanes);
    FORMAT(header, "{'descr': '%s', 'fortran_order': False, 'shape': (%zu,%s)}", search->code,
           count, lanes);
    text_printf(plain, NPY_MAGIC "%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    for (size_t i = 0; i < count; i++)
        text_append(plain,
                    (const char *)records.data + i * search->record_bytes + search->offset_bytes,
                    search->size_bytes);
    return text_status(plain);
}

ww_status npy_parse_field(byte_span file, const char *name, const char *field, host_array *array)
{
    byte_span stored_header = {0};
    byte_span records = {0};
    split_file(file, &stored_header, &records);
    text header = {0};
    text plain = {0};
    text_append(&header, stored_header.data, stored_header.size);
    field_search search = {.cursor = text_string(&header), .wanted = field};
    ww_status status = cut_field(&search, records, name, &plain);
    if (status == WW_OK)
        status = npy_parse(text_span(&plain), name, array);
    text_free(&search.names);
    text_free(&plain);
    text_free(&header);
    return status;
}
