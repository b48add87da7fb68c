/* Where an array's contents come from: a fill, a list, a file or a program's memory. */
#include "job/bind/array_source.h"

#include "base/cache.h"
#include "base/random.h"
#include "base/shared_memory.h"
#include "data/npy.h"
#include "data/text_data.h"
#include "options/recipe.h"

#include <ctype.h>
#include <strings.h>

/* Beyond any device's memory, and small enough that sizes in bytes cannot overflow. */
enum { MOST_ELEMENTS_POWER = 40 };

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

/* The reader of .npy files knows the others by their first bytes, and says how to convert them. */
static bool is_binary_file(const char *path)
{
    return has_ending(path, ".npy") || has_ending(path, ".npz") || has_ending(path, ".pkl") ||
           has_ending(path, ".pt");
}

bool array_source_is_file(const char *description)
{
    return is_binary_file(description) || has_ending(description, ".csv") ||
           has_ending(description, ".tsv") || has_ending(description, ".txt");
}

static ww_status convert(host_array *array, ww_type type)
{
    host_array converted = {.type = type, .shape = array->shape};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < array->count; i++) {
        number value = element_get(array->type, array->bytes.data, i);
        status = element_check_fits(type, value);
        if (status == WW_OK)
            host_array_append(&converted, value);
    }
    text_free(&array->bytes);
    *array = converted;
    return status == WW_OK ? text_status(&array->bytes) : status;
}

static ww_status settle_type(const array_request *request, const char *path, host_array *array)
{
    if (array->type == request->type)
        return WW_OK;
    if (request->type == WW_TYPE_BYTES) {
        *array =
            (host_array){.type = WW_TYPE_BYTES, .count = array->bytes.size, .bytes = array->bytes};
        return WW_OK;
    }
    if (!request->declaration ||
        (request->type == WW_TYPE_BFLOAT16 && array->type == WW_TYPE_FLOAT32))
        return convert(array, request->type);
    if (array->is_complex)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s holds complex%zu, but the kernel takes %s\n"
                    "  save it with another precision, or change the kernel's type to %s2",
                    path, 2 * element_info(array->type)->size_bytes * CHAR_BIT,
                    request->declaration, element_info(array->type)->c_name);
    ww_type savable = request->type == WW_TYPE_BFLOAT16 ? WW_TYPE_FLOAT32 : request->type;
    return FAIL(WW_ERROR_ARGUMENT,
                "%s holds %s, but the kernel takes %s\n"
                "  save it with .astype(\"%s\"), or change the kernel's type to %s",
                path, element_info(array->type)->name, request->declaration,
                element_info(savable)->name, element_info(array->type)->c_name);
}

static ww_status read_file(const array_request *request, const char *written, host_array *array)
{
    char path[PATH_MAX];
    setting_path(request->origin, request->source_path, written, path);
    text contents = {0};
    ww_status status = file_read(path, host_memory_available_bytes() / 4, &contents);
    if (status == WW_OK && request->field)
        status = npy_parse_field(text_span(&contents), path, request->field, array);
    else if (status == WW_OK && is_binary_file(path))
        status = npy_parse(text_span(&contents), path, array);
    else if (status == WW_OK)
        status = text_data_parse(text_span(&contents), path, array);
    text_free(&contents);
    return status == WW_OK ? settle_type(request, path, array) : status;
}

/* Every configuration of a search reads the same array, so it is copied only to be converted. */
static ww_status read_held(const array_request *request, array_source *source)
{
    array_view held = request->origin->held;
    size_t size_bytes = held.count * element_info(held.type)->size_bytes;
    if (held.type != request->type && held.type != WW_TYPE_BYTES &&
        request->type != WW_TYPE_BYTES) {
        source->given = (host_array){.type = held.type, .count = held.count};
        text_append(&source->given.bytes, held.data, size_bytes);
        WW_TRY(text_status(&source->given.bytes));
        return settle_type(request, "the array", &source->given);
    }
    const element_type *element = element_info(request->type);
    if (size_bytes % element->size_bytes != 0)
        return FAIL(WW_ERROR_ARGUMENT, "%zu bytes do not make whole elements of %s", size_bytes,
                    element->name);
    source->is_borrowed = true;
    source->given.count = size_bytes / element->size_bytes;
    source->given.bytes = (text){.data = (char *)held.data, .size = size_bytes};
    return WW_OK;
}

bool array_source_has_fields(const setting *origin, const char *source_path)
{
    char path[PATH_MAX];
    setting_path(origin, source_path, origin->assigned, path);
    text contents = {0};
    bool has_fields = has_ending(path, ".npy") &&
                      file_read(path, host_memory_available_bytes() / 4, &contents) == WW_OK &&
                      npy_has_fields(text_span(&contents));
    text_free(&contents);
    return has_fields;
}

static ww_status read_list(const array_request *request, byte_span list, host_array *array)
{
    while (list.data) {
        number value;
        WW_TRY(expression_element(span_take(&list, ','), request->type, request->names, &value));
        host_array_append(array, value);
    }
    return text_status(&array->bytes);
}

static ww_status fail_unknown_form(const char *description)
{
    char word[64];
    FORMAT(word, "%.*s", (int)strcspn(description, ":@"), description);
    string_list names = {0};
    fill_list_names(&names);
    const char *nearest = string_nearest(word, &names);
    if (nearest)
        set_error("`%s` is not a fill; did you mean `%s`?", word, nearest);
    else
        set_error("an array is a fill (zeros, ones, full:V, iota, linspace:A:B, uniform, normal), "
                  "a list (1,2,1), or a .npy, .csv or .txt file");
    string_list_free(&names);
    return WW_ERROR_ARGUMENT;
}

ww_status array_source_read(const array_request *request, array_source *source)
{
    *source = (array_source){.given.type = request->type};
    if (setting_is_held(request->origin))
        return read_held(request, source);
    const char *description = request->origin->assigned;
    if (array_source_is_file(description))
        return read_file(request, description, &source->given);

    byte_span rest = string_span(description);
    byte_span head = span_take(&rest, '@');
    if (fill_is_named(head)) {
        source->fill_words = head;
        source->count_words = rest;
        return WW_OK;
    }
    ww_status status = read_list(request, string_span(description), &source->given);
    bool looks_like_list =
        isdigit((unsigned char)description[0]) || strchr(description, ',') || description[0] == '-';
    return status == WW_OK || looks_like_list ? status : fail_unknown_form(description);
}

void array_source_free(array_source *source)
{
    if (!source->is_borrowed)
        text_free(&source->given.bytes);
}

array_source array_source_default(ww_type type)
{
    return (array_source){.given.type = type, .fill_words = string_span("uniform")};
}

ww_status array_source_count(const array_source *source, size_t lanes, size_t default_values,
                             const name_scope *names, size_t *count)
{
    if (!source->fill_words.data) {
        *count = source->given.count;
        if (*count % lanes != 0)
            return FAIL(WW_ERROR_ARGUMENT, "%zu numbers do not make whole vectors of %zu", *count,
                        lanes);
        return WW_OK;
    }
    uint64_t values = default_values;
    if (source->count_words.data)
        WW_TRY(expression_count(source->count_words, DIVIDE_UP, names, UINT64_MAX, &values));
    if (values > ((uint64_t)1 << MOST_ELEMENTS_POWER) / lanes)
        return FAIL(
            WW_ERROR_MEMORY,
            "too little memory: no device holds %llu elements; the limit for an array is 2^%d",
            (unsigned long long)values, MOST_ELEMENTS_POWER);
    *count = values * lanes;
    return WW_OK;
}

ww_status array_source_finish(array_source *source, size_t count, size_t integer_limit,
                              const name_scope *names)
{
    if (!source->fill_words.data)
        return WW_OK;
    return fill_parse(source->fill_words, source->given.type, count, integer_limit, names,
                      &source->pattern);
}

bool array_sources_equal(const array_source *first, const array_source *second)
{
    byte_span one = text_span(&first->given.bytes);
    byte_span other = text_span(&second->given.bytes);
    return first->pattern.kind == second->pattern.kind &&
           first->pattern.first == second->pattern.first &&
           first->pattern.second == second->pattern.second && one.size == other.size &&
           (one.data == other.data || memcmp(one.data, other.data, one.size) == 0);
}

void array_source_write(const array_source *source, uint64_t seed, const char *name, void *data,
                        size_t count)
{
    if (source->fill_words.data) {
        cache_key key = {0};
        cache_key_add_string(&key, name);
        fill_write(&source->pattern, random_bits(key.words[0], seed), data, count);
    } else if (source->given.bytes.size > 0) {
        memcpy(data, source->given.bytes.data, source->given.bytes.size);
    }
}
