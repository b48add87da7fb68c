/* NumPy's structured arrays. A field is cut out as a plain .npy file, for the usual reader. */
#include "data/npy_fields.h"

#include "base/list.h"
#include "data/npy.h"

#include <ctype.h>
#include <string.h>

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
    return npy_split(file, &header, &records) && header.size > strlen(FIELDS_START) &&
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
    npy_split(file, &stored_header, &records);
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
